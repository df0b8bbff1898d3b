#include "executor/queues/queue.h"

static bool poll_nothing(void *queue, tpe_task *task) {
    (void)queue, (void)task;
    return false;
}

static size_t size_nothing(void *queue) {
    (void)queue;
    return 0;
}

static void sift_nothing(void *queue, bool in_order, tpe_sieve_fn sieve, void *context) {
    (void)queue, (void)in_order, (void)sieve, (void)context;
}

static void close_nothing(void *queue) {
    (void)queue;
}

static int64_t trim_nothing(void *queue, bool all) {
    (void)queue, (void)all;
    return TPE_FOREVER;
}

static void enrol_nobody(void *queue, bool is_worker) {
    (void)queue, (void)is_worker;
}

static bool take_nothing(void *queue, const tpe_future *future, tpe_task *entry) {
    (void)queue, (void)future, (void)entry;
    return false;
}

static tpe_inlet no_inlet(void *queue) {
    (void)queue;
    return (tpe_inlet){0};
}

tpe_queue_impl tpe_queue_with_defaults(tpe_queue_impl impl) {
    if (impl.kind == TPE_HANDOFF) { /* it need not close: what it accepts, a worker has */
        impl.ops.poll = poll_nothing;
        impl.ops.size = size_nothing;
        impl.ops.sift = sift_nothing;
        impl.ops.close = close_nothing;
    }
    impl.offer_ready = impl.offer_ready ? impl.offer_ready : impl.ops.offer;
    impl.inlet = impl.inlet ? impl.inlet : no_inlet;
    impl.poll_ready = impl.poll_ready ? impl.poll_ready : impl.ops.poll;
    impl.trim = impl.trim ? impl.trim : trim_nothing;
    impl.local_part = impl.local_part ? impl.local_part : size_nothing;
    impl.enrol = impl.enrol ? impl.enrol : enrol_nobody;
    impl.take_own = impl.take_own ? impl.take_own : take_nothing;
    return impl;
}

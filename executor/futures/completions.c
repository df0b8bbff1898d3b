/* The completion service. Settled futures are pushed on a stack with no lock; a taker that has run
 * out takes the whole stack and turns it over. So the two sides seldom need each other's lines. */
#include "executor/futures/completions.h"

#include "executor/futures/entry.h"
#include "executor/pool/pool.h"

struct tpe_completions {
    alignas(TPE_APART) tpe_listener listener;
    _Atomic(tpe_future *) arrived; /* latest first, each with a reference; or `closed` */
    /* Falls with each delivery, and rises by `followed` when the owner is done. Whoever brings it
     * to zero frees the service. */
    _Atomic int64_t balance;
    tpe_waitlist takers;

    alignas(TPE_APART) tpe_pool *pool;
    unsigned generation;
    int64_t spin_ns;
    _Atomic int64_t followed;
    pthread_mutex_t lock;
    tpe_future *ready; /* earliest first */
};

static tpe_future closed;

static void adjust_balance(tpe_completions *service, int64_t change) {
    if (atomic_fetch_add(&service->balance, change) + change == 0)
        free(service);
}

static bool push(tpe_completions *service, tpe_future *future) {
    tpe_future *latest = atomic_load(&service->arrived);
    do {
        if (latest == &closed)
            return false;
        future->next_delivered = latest;
    } while (!atomic_compare_exchange_weak(&service->arrived, &latest, future));
    return true;
}

static void deliver(tpe_future *future, bool was_accepted) {
    tpe_completions *service = (tpe_completions *)future->listener;
    if (was_accepted && !push(service, tpe_future_retain(future)))
        tpe_future_release(future);
    tpe_waitlist_wake_one(&service->takers);
    adjust_balance(service, -1);
}

void tpe_completions_follow(tpe_completions *service, tpe_future *future) {
    atomic_fetch_add(&service->followed, 1);
    future->listener = &service->listener;
}

int tpe_completions_create(tpe_completions **created, tpe_pool *pool) {
    if (!created)
        return TPE_EINVAL;
    *created = NULL;
    int error = TPE_CHECK(pool);
    if (error)
        return error;
    tpe_completions *service = tpe_alloc_apart(sizeof *service);
    if (!service)
        return TPE_ENOMEM;
    service->listener.deliver = deliver;
    service->pool = pool;
    service->generation = tpe_fork_generation;
    service->spin_ns = TPE_MICROSECONDS(pool->outcome_spin_us);
    pthread_mutex_init(&service->lock, NULL);
    *created = service;
    return 0;
}

int tpe_completions_submit(tpe_completions *service, const tpe_callable *callable,
                           tpe_future **holder) {
    if (holder)
        *holder = NULL;
    tpe_future *future;
    int error = TPE_CHECK(service);
    if (!error)
        error = tpe_future_make(service->pool, callable, &future);
    if (error)
        return error;
    tpe_completions_follow(service, future);
    return tpe_future_submit(service->pool, future, NULL, holder);
}

static tpe_future *turned_over(tpe_future *stack) {
    tpe_future *turned = NULL;
    for (tpe_future *next; stack; stack = next) {
        next = stack->next_delivered;
        stack->next_delivered = turned;
        turned = stack;
    }
    return turned;
}

typedef struct taking {
    tpe_completions *service;
    tpe_future **taken;
} taking;

static int attempt_take(void *context) {
    taking *self = context;
    tpe_completions *service = self->service;
    pthread_mutex_lock(&service->lock);
    tpe_future *first = service->ready;
    if (!first && atomic_load(&service->arrived))
        first = turned_over(atomic_exchange(&service->arrived, NULL));
    if (first)
        service->ready = first->next_delivered;
    pthread_mutex_unlock(&service->lock);
    *self->taken = first;
    return first ? 0 : TPE_NOT_YET;
}

int tpe_completions_take(tpe_completions *service, int64_t timeout_ns, tpe_future **future) {
    if (!future)
        return TPE_EINVAL;
    *future = NULL;
    int error = TPE_CHECK(service);
    return error ? error
                 : tpe_waitlist_watch(&service->takers, attempt_take, &(taking){service, future},
                                      timeout_ns, service->spin_ns);
}

static void release_all(tpe_future *untaken) {
    for (tpe_future *next; untaken; untaken = next) {
        next = untaken->next_delivered;
        tpe_future_release(untaken);
    }
}

void tpe_completions_destroy(tpe_completions *service) {
    if (TPE_CHECK(service))
        return;
    release_all(service->ready);
    release_all(atomic_exchange(&service->arrived, &closed));
    adjust_balance(service, atomic_load(&service->followed));
}

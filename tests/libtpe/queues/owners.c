/* When a lock-free queue's counters are owned, what revokes them, and how seldom. The barriers are
 * the kernel's own, counted on their way. */
#include "executor/seams.h"
#include "executor/threads/barrier.h"
#include "tests/libtpe/support/suite.h"
#include "tests/libtpe/support/wrap.h"
#include "tests/sandbox.h"
#include "variants/queues/counter.h"
#include "variants/queues/lock_free.h"

#include <sys/syscall.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

enum { ENOUGH_TO_OWN = TPE_SHORTEST_PROBATION + 3 * TPE_STEPS_PER_BID, CAPACITY = 100 };

static const tpe_queue_impl *const impl = &tpe_slot_linked_queue;
static void *queue;
static atomic_int barriers, wrong_answers;
static uintptr_t offered, taken;

WRAP(bool, tpe_process_barrier, void) {
    barriers++;
    return __real_tpe_process_barrier();
}

static tpe_owner *paused_owner;
static atomic_int yields;

static void let_the_owner_run(void) {
    if (paused_owner)
        paused_owner->advancing = false;
}

WRAP(int, sched_yield, void) {
    yields++;
    let_the_owner_run();
    return __real_sched_yield();
}

WRAP(void, tpe_nap, long duration_ns) {
    let_the_owner_run();
    __real_tpe_nap(duration_ns);
}

static tpe_counter *answering;

/* However slow the owner, its answer comes in time. */
WRAP(int64_t, tpe_spin_for, int64_t duration_ns) {
    while (answering && answering->awaited)
        __real_sched_yield();
    return __real_tpe_spin_for(duration_ns);
}

static int never_run(void *arg) {
    (void)arg;
    return 0;
}

static tpe_task next_task(void) {
    return (tpe_task){.run = never_run, .arg = (void *)offered}; // NOLINT(*-no-int-to-ptr)
}

static bool offer(void) {
    tpe_task task = next_task();
    bool accepted = impl->inlet(queue).offer(queue, &task) == 0;
    offered += accepted;
    return accepted;
}

static bool take(void) {
    tpe_task task;
    bool found = impl->poll_ready(queue, &task);
    wrong_answers += found && (uintptr_t)task.arg != taken++;
    return found;
}

static void pass_tasks(int count) {
    while (count-- > 0)
        wrong_answers += !offer() || !take();
}

static void create(const tpe_variant *variant) {
    barriers = wrong_answers = 0;
    offered = taken = 0;
    if (impl->ops.create(&queue, &(tpe_config){.capacity = CAPACITY, .variant = variant}) != 0)
        abort();
}

static void create_owned(void) {
    if (!tpe_enable_process_barrier())
        skip();
    create(&(tpe_variant){.pacing = &tpe_pacing_off});
    pass_tasks(ENOUGH_TO_OWN);
}

static int destroy(void **state) {
    (void)state;
    if (queue)
        impl->ops.destroy(queue);
    queue = NULL;
    return wrong_answers;
}

static void *call(void *function) {
    wrong_answers += !(*(bool (**)(void))function)();
    return NULL;
}

/* Calls a function that must return true, and says how many barriers it took. */
static int barriers_in_another_thread(bool (*function)(void)) {
    int before = barriers;
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, call, (void *)&function));
    assert_ok(pthread_join(thread, NULL));
    return barriers - before;
}

static bool is_refused(void) {
    return !offer();
}

static bool is_empty(void) {
    return impl->ops.size(queue) == 0;
}

static bool holds_one(void) {
    return impl->ops.size(queue) == 1;
}

static bool offer_batch(void) {
    tpe_task task = next_task();
    offered++;
    return impl->offer_many(queue, &task, 1) == 1;
}

static int take_any(const tpe_task *task, void *context) {
    (void)context;
    wrong_answers += (uintptr_t)task->arg != taken++;
    return TPE_SIFT_TAKE;
}

static bool remove_all(void) {
    impl->ops.sift(queue, true, take_any, NULL);
    return taken == offered;
}

static bool close_queue(void) {
    impl->ops.close(queue);
    return true;
}

static bool halve_capacity(void) {
    return impl->ops.set_capacity(queue, CAPACITY / 2) == 0;
}

static int fill(void) {
    while (offer()) {
    }
    return (int)(offered - taken);
}

/* Must run before any queue is made. The kernel refuses a barrier that was not registered for. */
static void barrier_is_ready_before_the_first_pool(void **state) {
    (void)state;
#if __has_include(<sys/single_threaded.h>)
    if (!__libc_single_threaded) /* a sanitizer's */
        skip();
#endif
    bool was_ready = tpe_process_barrier();
    if (!tpe_enable_process_barrier())
        skip();
    assert_true(was_ready);
}

static tpe_owner *init_and_own(tpe_counter *counter) {
    tpe_counter_init(counter, true);
    for (uint64_t seen = 0; !tpe_counter_own_record(counter); seen++) {
        assert_true(tpe_counter_advance(counter, seen));
        tpe_counter_bid(counter, seen + 1);
    }
    return tpe_counter_own_record(counter);
}

static void *revoke_counter(void *counter) {
    tpe_counter_revoke(counter);
    return NULL;
}

static void an_owner_that_answers_spares_the_barrier(void **state) {
    (void)state;
    static tpe_counter counter;
    init_and_own(&counter);
    uint64_t position = tpe_counter_position(&counter);
    answering = &counter;
    barriers = 0;
    pthread_t revoker;
    assert_ok(pthread_create(&revoker, NULL, revoke_counter, &counter));
    while (tpe_counter_advance(&counter, TPE_OWNED | position))
        position++;
    tpe_counter_revoke(&counter);
    assert_ok(pthread_join(revoker, NULL));
    answering = NULL;
    assert_int_equal(barriers, 0);
    assert_int_equal(counter.value, position);
}

static void a_paused_owner_is_awaited_by_sleeping_and_never_by_yielding(void **state) {
    (void)state;
    static tpe_counter counter;
    tpe_owner *owner = init_and_own(&counter);
    paused_owner = owner;
    owner->advancing = true;
    yields = 0;
    tpe_counter_revoke(&counter);
    paused_owner = NULL;
    assert_false(owner->advancing);
    assert_int_equal(yields, 0);
}

static void each_end_is_revoked_once_and_keeps_its_order(void **state) {
    (void)state;
    create_owned();
    assert_true(offer());
    assert_int_equal(barriers_in_another_thread(holds_one), 0);
    for (int expected = 1; expected >= 0; expected--) {
        assert_int_equal(barriers_in_another_thread(offer), expected);
        assert_int_equal(barriers_in_another_thread(take), expected);
    }
    pass_tasks(ENOUGH_TO_OWN);
}

static void empty_is_never_said_from_an_owned_tail(void **state) {
    (void)state;
    create_owned();
    assert_int_equal(barriers_in_another_thread(is_empty), 1);
}

static void full_is_never_said_from_an_owned_head(void **state) {
    (void)state;
    create_owned();
    for (int i = 0; i < CAPACITY; i++)
        assert_true(offer());
    assert_int_equal(barriers_in_another_thread(is_refused), 2); /* one is for the tail */
}

static void a_batch_and_a_removal_revoke(void **state) {
    (void)state;
    create_owned();
    assert_int_equal(barriers_in_another_thread(offer_batch), 1);
    assert_int_equal(barriers_in_another_thread(remove_all), 1);
    assert_false(take());
}

static void an_owner_heeds_a_close_at_once(void **state) {
    (void)state;
    create_owned();
    assert_int_equal(barriers_in_another_thread(close_queue), 1);
    assert_false(offer());
}

static void an_owner_heeds_a_lower_capacity_at_once(void **state) {
    (void)state;
    create_owned();
    assert_int_equal(barriers_in_another_thread(halve_capacity), 1);
    assert_int_equal(fill(), CAPACITY / 2);
}

static void an_owner_fills_the_queue_exactly_and_needs_no_barrier(void **state) {
    (void)state;
    create_owned();
    assert_int_equal(fill(), CAPACITY);
    assert_int_equal(barriers, 0);
}

static void short_ownerships_grow_rare(void **state) {
    (void)state;
    create_owned();
    for (int visits = 0; visits < 64; visits++) {
        barriers_in_another_thread(is_empty);
        pass_tasks(TPE_STEPS_PER_BARRIER / 2);
    }
    assert_in_range(barriers, 1, 8); /* as many doublings make the probation outlast the test */
}

static bool has_no_sandbox;

static bool create_in_a_sandbox(void) {
    has_no_sandbox = !deny_system_call(SYS_membarrier);
    create(NULL);
    return true;
}

static bool offer_in_a_sandbox(void) {
    has_no_sandbox = !deny_system_call(SYS_membarrier);
    return offer();
}

static void nobody_owns_in_a_sandbox(void **state) {
    (void)state;
    barriers_in_another_thread(create_in_a_sandbox);
    if (has_no_sandbox)
        skip();
    pass_tasks(ENOUGH_TO_OWN);
    assert_int_equal(barriers_in_another_thread(offer), 0);
}

static void a_later_sandbox_ends_ownership_for_good(void **state) {
    (void)state;
    create_owned();
    assert_int_equal(barriers_in_another_thread(offer_in_a_sandbox), 1);
    if (has_no_sandbox)
        skip();
    pass_tasks(4 * ENOUGH_TO_OWN);
    assert_int_equal(barriers_in_another_thread(offer), 0);
}

#define TEST(function) cmocka_unit_test_teardown(function, destroy)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(barrier_is_ready_before_the_first_pool),
        TEST(an_owner_that_answers_spares_the_barrier),
        TEST(a_paused_owner_is_awaited_by_sleeping_and_never_by_yielding),
        TEST(each_end_is_revoked_once_and_keeps_its_order),
        TEST(empty_is_never_said_from_an_owned_tail),
        TEST(full_is_never_said_from_an_owned_head),
        TEST(a_batch_and_a_removal_revoke),
        TEST(an_owner_heeds_a_close_at_once),
        TEST(an_owner_heeds_a_lower_capacity_at_once),
        TEST(an_owner_fills_the_queue_exactly_and_needs_no_barrier),
        TEST(short_ownerships_grow_rare),
        TEST(nobody_owns_in_a_sandbox),
        TEST(a_later_sandbox_ends_ownership_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every queue answers as a sequential one would, wherever a thread is paused. For each random
 * script, each thread in turn is paused at each of its steps while the others carry on; so a queue
 * that is falsely full or empty meanwhile, or loses, repeats or tears a task, fails here.
 *
 * An argument multiplies the number of scripts. */
#include "tests/libtpe/queues/trial.h"
#include "variants/queues/lock_free.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { LOCK_FREE = LOOSE_SIZE | LOOSE_RESIZE, SHARDED = BY_NODE | LOOSE_RESIZE };
enum { ARRAY, SLOT_ARRAY, SLOT_LINKED, FAIR_HANDOFF, SHARDED_SLOT_ARRAY };

static const subject subjects[] = {
    [ARRAY] = {"array", &tpe_array_queue, .kind = TPE_QUEUE_ARRAY},
    [SLOT_ARRAY] = {"lock-free array", &tpe_slot_array_queue, TPE_QUEUE_ARRAY, .traits = LOCK_FREE},
    [SLOT_LINKED] = {"lock-free linked, unbounded", &tpe_slot_linked_queue, TPE_QUEUE_LINKED,
                     LOCK_FREE, .unbounded = true},
    [FAIR_HANDOFF] = {"lock-free synchronous, fair", &tpe_handoff_queue, TPE_QUEUE_SYNCHRONOUS,
                      .unbounded = true, .fair = true},
    [SHARDED_SLOT_ARRAY] = {"sharded lock-free array", &tpe_slot_array_queue, TPE_QUEUE_ARRAY,
                            .traits = SHARDED},
    {"linked", &tpe_linked_queue, .kind = TPE_QUEUE_LINKED},
    {"linked, unbounded", &tpe_linked_queue, TPE_QUEUE_LINKED, .unbounded = true},
    {"lock-free array of reserved segments", &tpe_slot_array_queue, TPE_QUEUE_ARRAY, LOCK_FREE,
     .more_room = 5},
    {"lock-free linked", &tpe_slot_linked_queue, TPE_QUEUE_LINKED, .traits = LOCK_FREE},
    {"synchronous", &tpe_synchronous_queue, TPE_QUEUE_SYNCHRONOUS, LATEST_FIRST, .unbounded = true},
    {"synchronous, fair", &tpe_synchronous_queue, TPE_QUEUE_SYNCHRONOUS, .unbounded = true,
     .fair = true},
    {"lock-free synchronous", &tpe_handoff_queue, TPE_QUEUE_SYNCHRONOUS, LATEST_FIRST,
     .unbounded = true},
    {"priority", &tpe_priority_queue, TPE_QUEUE_PRIORITY, .traits = RANKED},
    {"delay, all due", &tpe_delay_queue, TPE_QUEUE_DELAY, RANKED, .unbounded = true},
    {"timers, all due", &tpe_timer_queue, TPE_QUEUE_DELAY, RANKED, .unbounded = true},
    {"sharded array", &tpe_array_queue, TPE_QUEUE_ARRAY, .traits = SHARDED},
    {"stealing array", &tpe_slot_array_queue, TPE_QUEUE_ARRAY, .traits = LOCK_FREE | BY_WORKER},
    {"stealing linked, with room to lend", &tpe_slot_linked_queue, TPE_QUEUE_LINKED,
     LOCK_FREE | BY_WORKER, .more_room = 4},
    {"stealing linked, unbounded", &tpe_slot_linked_queue, TPE_QUEUE_LINKED, LOCK_FREE | BY_WORKER,
     .unbounded = true},
    {"stealing locked array", &tpe_array_queue, TPE_QUEUE_ARRAY, LOOSE_RESIZE | BY_WORKER,
     .more_room = 2},
    {"sharded linked", &tpe_linked_queue, TPE_QUEUE_LINKED, .traits = SHARDED},
    {"sharded lock-free linked", &tpe_slot_linked_queue, TPE_QUEUE_LINKED, .traits = SHARDED},
};
enum { SUBJECTS = sizeof subjects / sizeof *subjects };

static long trials_each = 20000;

typedef enum verdict { SOUND, WRONG_ANSWER, HANG } verdict;

static history last_history;

/* Stops at the first history that is not sound. */
static verdict explore(const subject *tested, fault planted) {
    static const int jitters[] = {4, 12, 40, 400};
    long trials = 0;
    for (uint64_t script = 0; trials < trials_each; script++) {
        plan schedule = {.victim = (int)(script % THREADS), .fault = planted};
        for (run_result result = {.paused = true}; result.paused; schedule.pause_at++) {
            schedule.seed = (uint64_t)++trials << 32;
            schedule.jitter = jitters[random_below(&schedule.seed, 4)];
            result = run_trial(tested, script / THREADS << 32, &schedule, &last_history);
            if (!result.finished)
                return HANG;
            if (!is_linearizable(&last_history))
                return WRONG_ANSWER;
        }
    }
    return SOUND;
}

static void answers_as_a_sequential_queue(void **state) {
    verdict found = explore(*state, NO_FAULT);
    if (found != SOUND)
        print_history(&last_history);
    assert_int_equal(found, SOUND);
}

static void notices_broken_primitives(void **state) {
    (void)state;
    assert_int_equal(explore(&subjects[SLOT_ARRAY], FAULT_LATE_STORES), WRONG_ANSWER);
    assert_int_equal(explore(&subjects[SLOT_LINKED], FAULT_LATE_STORES), WRONG_ANSWER);
    assert_int_equal(explore(&subjects[SLOT_ARRAY], FAULT_SPLIT_CAS), WRONG_ANSWER);
    assert_int_equal(explore(&subjects[FAIR_HANDOFF], FAULT_SPLIT_CAS), WRONG_ANSWER);
    assert_int_equal(explore(&subjects[SLOT_ARRAY], FAULT_LOST_BITS), WRONG_ANSWER);
    assert_int_equal(explore(&subjects[ARRAY], FAULT_NO_LOCKS), WRONG_ANSWER);
    assert_int_equal(explore(&subjects[ARRAY], FAULT_NO_UNLOCKS), HANG);
}

static verdict explore_instead(int original, const tpe_queue_impl *impl) {
    subject altered = subjects[original];
    altered.impl = impl;
    return explore(&altered, NO_FAULT);
}

/* The usual lock-free ring: it answers from the slot, and so is wrong behind a paused offer. */
static void notices_a_falsely_empty_queue(void **state) {
    (void)state;
    tpe_queue_impl hasty = tpe_slot_array_queue;
    hasty.ops.poll = hasty.poll_ready;
    assert_int_equal(explore_instead(SLOT_ARRAY, &hasty), WRONG_ANSWER);
}

static int offers_under_way;

static int offer_unless_contended(void *queue, const tpe_task *task) {
    int error = offers_under_way++ ? TPE_EREJECTED : tpe_slot_array_queue.ops.offer(queue, task);
    offers_under_way--;
    return error;
}

static void notices_a_falsely_full_queue(void **state) {
    (void)state;
    tpe_queue_impl timid = tpe_slot_array_queue;
    timid.ops.offer = offer_unless_contended;
    assert_int_equal(explore_instead(SLOT_ARRAY, &timid), WRONG_ANSWER);
    assert_int_equal(explore_instead(SHARDED_SLOT_ARRAY, &timid), WRONG_ANSWER);
}

static void notices_the_wrong_order(void **state) {
    (void)state;
    assert_int_equal(explore_instead(ARRAY, &tpe_priority_queue), WRONG_ANSWER);
    assert_int_equal(explore_instead(SHARDED_SLOT_ARRAY, &tpe_priority_queue), WRONG_ANSWER);
    subject unfair = subjects[FAIR_HANDOFF];
    unfair.fair = false;
    assert_int_equal(explore(&unfair, NO_FAULT), WRONG_ANSWER);
}

static void notices_a_sift_that_skips_tasks(void **state) {
    (void)state;
    tpe_queue_impl blind = tpe_slot_array_queue;
    blind.ops.sift = tpe_queue_with_defaults(tpe_synchronous_queue).ops.sift;
    assert_int_equal(explore_instead(SLOT_ARRAY, &blind), WRONG_ANSWER);
    assert_int_equal(explore_instead(SHARDED_SLOT_ARRAY, &blind), WRONG_ANSWER);
}

int main(int argc, char **argv) {
    if (argc > 1)
        trials_each *= strtol(argv[1], NULL, 10);
    struct CMUnitTest queues[SUBJECTS];
    for (int i = 0; i < SUBJECTS; i++)
        queues[i] = (struct CMUnitTest){.name = subjects[i].name,
                                        .test_func = answers_as_a_sequential_queue,
                                        .initial_state = (void *)&subjects[i]};
    const struct CMUnitTest checker[] = {
        cmocka_unit_test(notices_broken_primitives),
        cmocka_unit_test(notices_a_falsely_empty_queue),
        cmocka_unit_test(notices_a_falsely_full_queue),
        cmocka_unit_test(notices_the_wrong_order),
        cmocka_unit_test(notices_a_sift_that_skips_tasks),
    };
    int failures = cmocka_run_group_tests(queues, NULL, NULL);
    return failures + cmocka_run_group_tests(checker, NULL, NULL) > 0;
}

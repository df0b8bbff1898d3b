/* Tasks that workers submit: they stay within every rule but that of order. */
#include "tests/libtpe/support/fixture.h"
#include "tests/libtpe/support/unfence.h"

#include <stdlib.h>

enum { CAPACITY = 40, DEPTH = 13 };

static probe *children[CAPACITY + 1];

/* Answers how many were accepted. */
static int execute_children(probe *self) {
    (void)self;
    unfence(pool);
    int count = 0;
    while (children[count] && try_execute(children[count]) == 0)
        count++;
    return count;
}

/* A worker that submits them, and is then held. */
static probe *parent_of(int count, probe *(*make)(void)) {
    for (int i = 0; i <= CAPACITY; i++)
        children[i] = i < count ? make() : NULL;
    probe *parent = held();
    parent->action = execute_children;
    execute(parent);
    assert_eventually(parent->answer > 0);
    return parent;
}

static void the_bound_counts_every_task(void) {
    for (int kept = 1; kept <= CAPACITY; kept += 13) {
        create_sized(1, 1, CAPACITY);
        probe *parent = parent_of(kept, quick);
        assert_int_equal(parent->answer, kept);
        assert_int_equal(stats().queued, kept);
        for (int room = CAPACITY - kept; room > 0; room--)
            execute(quick());
        assert_int_equal(try_execute(quick()), TPE_EREJECTED);
        finish(parent);
        assert_idle();
    }
}

static int execute_until_refused(probe *self) {
    WAIT_UNTIL(self->other->runs > 0);
    int count = 0;
    while (count <= CAPACITY && tpe_execute(pool, do_nothing, NULL) == 0)
        count++;
    return count + 1;
}

static int borrow_and_go_on(probe *self) {
    unfence(pool);
    self->befores++;
    return execute_until_refused(self);
}

static void a_lowered_bound_holds_for_a_worker(void) {
    create_sized(1, 1, CAPACITY);
    probe *go = quick(), *parent = execute(doing_to(borrow_and_go_on, go));
    assert_eventually(parent->befores > 0);
    assert_ok(tpe_set_capacity(pool, 3));
    in_background(go);
    assert_int_equal(answer_of(parent), 3 + 1);
}

static void kept_tasks_can_be_removed_evicted_and_handed_back(void) {
    create_sized(1, 1, 8);
    parent_of(4, quick);
    assert_true(tpe_remove(pool, probe_run, children[1], NULL));
    assert_int_equal(children[1]->disposals, 1);
    assert_queue(children[0], children[2], children[3]);

    assert_ok(tpe_set_capacity(pool, 3));
    assert_ok(tpe_set_reject(pool, tpe_reject_discard_oldest));
    execute(quick());
    assert_int_equal(children[0]->disposals, 1);

    tpe_task_list unrun;
    assert_ok(tpe_shutdown_now(pool, &unrun));
    assert_int_equal(unrun.count, 3);
    for (size_t i = 0; i < unrun.count; i++)
        tpe_task_dispose(&unrun.tasks[i]);
    free(unrun.tasks);
    assert_terminates();
}

static void idle_workers_take_what_a_blocked_one_has_kept(void) {
    create_sized(4, 4, CAPACITY);
    assert_ok(tpe_prestart_all(pool, NULL));
    parent_of(3, held);
    assert_pool(4, 4, 0);
}

static void kept_tasks_outlive_a_failed_worker_and_shutdown(void) {
    create_sized(1, 1, CAPACITY);
    probe *parent = parent_of(5, quick);
    children[3]->failure = parent->failure = 7;
    assert_ok(tpe_shutdown(pool));
    finish(parent);
    assert_terminates();
    for (int i = 0; i < 5; i++)
        assert_int_equal(children[i]->runs, 1);
    assert_int_equal(stats().failed, 2);
}

static int shut_down_and_execute(probe *self) {
    unfence(pool);
    return tpe_shutdown(pool) ? TPE_EINVAL : execute_other(self);
}

static void a_worker_is_refused_after_shutdown(void) {
    create_sized(1, 1, CAPACITY);
    assert_int_equal(answer_of(execute(doing_to(shut_down_and_execute, quick()))), TPE_EREJECTED);
}

static atomic_bool chain_ends;
static int64_t link_ns;

static int go_on_for_ever(void *arg) {
    if (link_ns > 0)
        nap(link_ns);
    return chain_ends || tpe_execute(pool, go_on_for_ever, arg) != TPE_EINVAL ? 0 : 1;
}

static int bury_other(probe *self) {
    return execute_other(self) + go_on_for_ever(NULL);
}

static void assert_chain_starves_nobody(int64_t task_ns) {
    create_sized(1, 1, CAPACITY);
    link_ns = task_ns;
    chain_ends = false;
    probe *buried = quick();
    assert_ok(answer_of(execute(doing_to(bury_other, buried))));
    probe *first = execute(quick()), *second = execute(quick());
    WAIT_UNTIL(buried->runs > 0 && second->runs > 0);
    bool all_ran = buried->runs > 0 && second->runs > 0;
    chain_ends = true;
    assert_true(all_ran && started_in_order(first, second));
}

static void an_endless_chain_starves_nobody(void) {
    assert_chain_starves_nobody(0);
}

/* So slow that a deque's oldest task is due at every fair turn. */
static void a_slow_endless_chain_starves_nobody(void) {
    assert_chain_starves_nobody(MOMENT / 4);
}

static atomic_int nodes;
static char depths[DEPTH + 1];

static int branch(void *depth) {
    nodes++;
    for (int i = 0; i < 2 && depth != &depths[DEPTH]; i++)
        if (tpe_execute(pool, branch, (char *)depth + 1) != 0)
            return 1;
    return 0;
}

static void a_tree_runs_whole_and_is_counted(void) {
    create_sized(3, 3, 2 << DEPTH);
    nodes = 0;
    assert_ok(tpe_execute(pool, branch, depths));
    assert_idle();
    assert_int_equal(nodes, (2 << DEPTH) - 1);
    assert_int_equal(stats().completed, nodes);
}

static int execute_many_at_once(probe *self) {
    tpe_task tasks[CAPACITY + 1];
    for (int i = 0; i <= CAPACITY; i++)
        tasks[i] = (tpe_task){.run = do_nothing};
    size_t some, rest;
    self->other->answer = tpe_execute_batch(pool, tasks, CAPACITY / 2, &some) +
                          tpe_execute_batch(pool, tasks, CAPACITY + 1, &rest);
    return (int)(some + rest);
}

static void a_workers_batch_stops_at_the_bound(void) {
    create_sized(1, 1, CAPACITY);
    probe *result = quick();
    assert_int_equal(answer_of(execute(doing_to(execute_many_at_once, result))), CAPACITY);
    assert_int_equal(result->answer, TPE_EREJECTED);
}

#define DEQUES (STEALS | HAS_SHARDS)

TOPIC(stealing, CHECK(the_bound_counts_every_task, DEQUES),
      CHECK(a_lowered_bound_holds_for_a_worker, DEQUES),
      CHECK(kept_tasks_can_be_removed_evicted_and_handed_back, DEQUES),
      CHECK(idle_workers_take_what_a_blocked_one_has_kept, DEQUES),
      CHECK(kept_tasks_outlive_a_failed_worker_and_shutdown, DEQUES),
      CHECK(a_worker_is_refused_after_shutdown, DEQUES),
      CHECK(an_endless_chain_starves_nobody, DEQUES),
      CHECK(a_slow_endless_chain_starves_nobody, DEQUES),
      CHECK(a_tree_runs_whole_and_is_counted, DEQUES),
      CHECK(a_workers_batch_stops_at_the_bound, DEQUES));

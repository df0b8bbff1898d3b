/* The delay queues against a plain model, on seeded scripts and a clock that the test moves. */
#include "executor/tasks/future.h"
#include "executor/threads/clock.h"
#include "tests/libtpe/support/wrap.h"
#include "variants/queues/lock_free.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_TASKS = 6000, SCRIPTS = 60, STEPS = 3000, SPIKE_STEPS = 30000 };

static uint64_t random_state;
static int64_t clock_ns;

static int64_t draw(int64_t limit) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((random_state >> 11) % (uint64_t)limit);
}

/* It creeps, and now and then leaps in the middle of a call, as it would over a preemption. */
WRAP(int, clock_gettime, clockid_t clock, struct timespec *now) {
    (void)clock;
    clock_ns += draw(50) ? draw(200) : draw(TPE_MILLISECONDS(8));
    *now = (struct timespec){clock_ns / TPE_SECONDS(1), clock_ns % TPE_SECONDS(1)};
    return 0;
}

static struct {
    tpe_queue_impl impl;
    void *queue;
    tpe_task model[MOST_TASKS]; /* in leaving order */
    size_t count;
    int64_t longest_delay;
    tpe_future *gone; /* the last to leave */
} subject;

static int never_run(void *arg) {
    (void)arg;
    return 0;
}

static tpe_task task_due_at(int64_t due, tpe_timing timing) {
    if (timing == TPE_UNSCHEDULED)
        return (tpe_task){.run = never_run, .arg = malloc(1), .due_ns = due};
    tpe_future *future = tpe_future_new(&(tpe_callable){0});
    future->timing = timing;
    return (tpe_task){never_run, future, tpe_future_dispose_entry, .due_ns = due};
}

static tpe_task random_task(void) {
    int64_t grain = subject.longest_delay / 8, delay = draw(subject.longest_delay);
    switch (draw(12)) {
    case 0:
    case 1:
        return task_due_at(clock_ns, TPE_UNSCHEDULED);
    case 2:
        return task_due_at(clock_ns, TPE_AT_ONCE);
    case 3: /* its submitter was held up */
        return task_due_at(clock_ns - draw(1000), TPE_AT_ONCE);
    case 4: /* catching up */
        return task_due_at(clock_ns - delay, TPE_AT_FIXED_RATE);
    case 5:
        return task_due_at(draw(8) ? clock_ns + subject.longest_delay : TPE_FOREVER,
                           TPE_AFTER_DELAY);
    case 6: /* ties among timers */
        return task_due_at((clock_ns + delay) / grain * grain, TPE_AFTER_DELAY);
    case 7: /* and with tasks that have no delay */
        return task_due_at(clock_ns, TPE_AFTER_DELAY);
    default:
        return task_due_at(clock_ns + delay, TPE_AFTER_DELAY);
    }
}

static void offer(void) {
    if (subject.count == MOST_TASKS)
        return;
    tpe_task task = random_task();
    assert_int_equal(subject.impl.ops.offer(subject.queue, &task), 0);
    size_t place = subject.count++;
    for (; place > 0 && subject.model[place - 1].due_ns > task.due_ns; place--)
        subject.model[place] = subject.model[place - 1];
    subject.model[place] = task;
}

static void forget(size_t place) {
    tpe_task *task = &subject.model[place];
    if (tpe_future_of(task)) {
        free(subject.gone);
        subject.gone = task->arg;
    } else {
        free(task->arg);
    }
    memmove(task, task + 1, (--subject.count - place) * sizeof *task);
}

static void expect_head(const tpe_task *task) {
    assert_true(subject.count > 0);
    assert_ptr_equal(task->arg, subject.model[0].arg);
    assert_int_equal(task->due_ns, subject.model[0].due_ns);
    forget(0);
}

static void poll_once(void) {
    int64_t before = clock_ns;
    tpe_task task;
    if ((draw(2) ? subject.impl.ops.poll : subject.impl.poll_ready)(subject.queue, &task)) {
        assert_true(task.due_ns <= clock_ns);
        expect_head(&task);
    } else {
        assert_true(subject.count == 0 || subject.model[0].due_ns > before);
        assert_true(subject.impl.next_due(subject.queue) > before); /* or a worker would spin */
    }
}

static void cancel(void) {
    size_t place = subject.count ? (size_t)draw((int64_t)subject.count) : 0;
    tpe_future *future = subject.count ? tpe_future_of(&subject.model[place]) : NULL;
    bool may_be_last = draw(4) == 0;
    bool (*remove)(void *, tpe_future *) =
        may_be_last ? subject.impl.remove_future : subject.impl.remove_unless_last;
    if (subject.gone && draw(16) == 0)
        assert_false(remove(subject.queue, subject.gone));
    if (!future)
        return;
    bool expected = may_be_last || subject.count > 1;
    assert_int_equal(remove(subject.queue, future), expected);
    if (expected)
        forget(place);
}

typedef struct {
    bool in_order;
    size_t seen;
    bool taken[MOST_TASKS];
} sifting;

static int take_some(const tpe_task *task, void *context) {
    sifting *state = context;
    size_t place = state->in_order ? state->seen : 0;
    while (!state->in_order && place < subject.count && subject.model[place].arg != task->arg)
        place++;
    assert_true(place < subject.count);
    assert_ptr_equal(task->arg, subject.model[place].arg);
    state->seen++;
    state->taken[place] = draw(10) == 0;
    return state->taken[place] ? TPE_SIFT_TAKE : TPE_SIFT_KEEP;
}

static void sift(void) {
    sifting state = {.in_order = draw(2)};
    subject.impl.ops.sift(subject.queue, state.in_order, take_some, &state);
    assert_int_equal(state.seen, subject.count);
    for (size_t place = subject.count; place-- > 0;)
        if (state.taken[place])
            forget(place);
}

/* `offers` is a percentage. */
static void play(int steps, int64_t offers, int64_t polls) {
    for (int step = 0; step < steps; step++) {
        if (draw(steps) < 2)
            sift();
        else if (draw(20) == 0)
            clock_ns += draw(subject.longest_delay / 20);
        else if (draw(100) < offers)
            offer();
        else if (draw(100) < polls)
            poll_once();
        else
            cancel();
        assert_int_equal(subject.impl.ops.size(subject.queue), subject.count);
        int64_t due = subject.impl.next_due(subject.queue);
        assert_true(subject.count ? due <= subject.model[0].due_ns : due == TPE_FOREVER);
    }
}

static void follows_the_model(void **state) {
    subject.impl = tpe_queue_with_defaults(*(const tpe_queue_impl *)*state);
    const tpe_config config = {.queue = TPE_QUEUE_DELAY, .capacity = TPE_UNBOUNDED};
    for (int script = 0; script < SCRIPTS; script++) {
        random_state = script;
        clock_ns = TPE_DAYS(1);
        subject.longest_delay = TPE_MICROSECONDS(10) << script % 24;
        assert_int_equal(subject.impl.ops.create(&subject.queue, &config), 0);
        if (script % 20 == 0) { /* far enough to grow the arrays, and give them back */
            play(SPIKE_STEPS / 3, 90, 50);
            play(SPIKE_STEPS, 20, 95);
        }
        for (int phase = 0; phase < 3; phase++)
            play(STEPS / 3, 35 + draw(35), draw(100));
        for (tpe_task task; subject.impl.poll_early(subject.queue, &task);)
            expect_head(&task);
        assert_int_equal(subject.count, 0);
        subject.impl.ops.destroy(subject.queue);
    }
    free(subject.gone);
    subject.gone = NULL;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"the heap follows the model", follows_the_model,
         .initial_state = (void *)&tpe_delay_queue},
        {"the timer queue follows the model", follows_the_model,
         .initial_state = (void *)&tpe_timer_queue},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

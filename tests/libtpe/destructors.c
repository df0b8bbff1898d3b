/* Thread-local destructors that call the pool which their thread has just left. The linker's --wrap
 * stops the clock, so that a starter's time limit cannot hide a wait for itself.
 * Usage: destructors [PATTERN] */
#include "executor/pool/state.h"
#include "tests/libtpe/support/fixture.h"
#include "tests/libtpe/support/wrap.h"

static _Thread_local bool on_stopped_clock;
static atomic_bool clock_is_stopped;
static pthread_key_t key;

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now) {
    if (!on_stopped_clock || !clock_is_stopped)
        return __real_clock_gettime(clock, now);
    /* It still creeps, or a spin of microseconds for a contended lock would never end. */
    static _Thread_local long read_ns;
    *now = (struct timespec){.tv_nsec = read_ns += 100};
    return 0;
}

static void run_when_released(void *value) {
    probe *self = value;
    WAIT_UNTIL(!self->held);
    self->answer = self->action(self);
    self->ends++;
}

static int leave_other_to_destructor(probe *self) {
    return pthread_setspecific(key, self->other);
}

/* Every thread that the pool may have is then in the destructor, or waiting to join it. */
static probe *hold_in_destructor(probe *last_words) {
    create_sized(0, 1, 2);
    assert_ok(tpe_set_keep_alive(pool, 0));
    last_words->held = true;
    for (int i = 0; i < 3; i++) {
        ended(execute(i ? quick() : doing_to(leave_other_to_destructor, last_words)));
        assert_pool(0, 0, 0);
    }
    return last_words;
}

static int execute_on_stopped_clock(probe *self) {
    on_stopped_clock = true;
    return execute_other(self);
}

static void submit_from_destructor(bool behind_a_starter) {
    probe *destructor = hold_in_destructor(doing_to(execute_on_stopped_clock, quick()));
    clock_is_stopped = true;
    if (behind_a_starter) {
        in_background(doing_to(execute_on_stopped_clock, quick()));
        assert_eventually(tpe_worker_count(pool) == 1);
    }
    destructor->held = false;
    WAIT_UNTIL(destructor->ends > 0);
    int ends = destructor->ends;
    clock_is_stopped = false;
    assert_int_equal(ends, 1);
    join_background();
}

static void destructor_that_submits_does_not_wait_for_itself(void) {
    submit_from_destructor(false);
}

static void starter_does_not_wait_for_a_destructor_that_waits_for_it(void) {
    submit_from_destructor(true);
}

static int destroy_pool(probe *self) {
    (void)self;
    return tpe_destroy(pool);
}

static void destructor_cannot_destroy_its_own_pool(void) {
    probe *destructor = hold_in_destructor(doing(destroy_pool));
    destructor->held = false;
    assert_int_equal(answer_of(destructor), TPE_EDEADLOCK);
}

static TOPIC(destructors, CHECK(destructor_that_submits_does_not_wait_for_itself, ANY),
             CHECK(starter_does_not_wait_for_a_destructor_that_waits_for_it, ANY),
             CHECK(destructor_cannot_destroy_its_own_pool, ANY));

int main(int argc, char **argv) {
    if (pthread_key_create(&key, run_when_released) != 0)
        return EXIT_FAILURE;
    return run_topics((const topic *[]){&destructors_topic, NULL}, argc > 1 ? argv[1] : NULL,
                      fixture_tidy);
}

#include "executor/threads/thread.h"

#include "executor/threads/clock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RELAX_SPINS = 32, RELAX_YIELDS = 64, RELAX_NAP_NS = 50000 };

/* Initial-exec keeps access to one load, and the dynamic loader out of the library's needs. */
static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    tpe_thread own;
    tpe_thread *adopted;
} local;

tpe_thread *tpe_current_thread(void) {
    return local.adopted ? local.adopted : &local.own;
}

void tpe_thread_adopt(tpe_thread *thread) {
    local.adopted = thread;
}

void tpe_scope_enter(tpe_scope *scope, tpe_pool *pool) {
    tpe_thread *self = tpe_current_thread();
    *scope = (tpe_scope){pool, self->scope};
    self->scope = scope;
}

void tpe_scope_leave(const tpe_scope *scope) {
    tpe_current_thread()->scope = scope->outer;
}

bool tpe_is_inside(const tpe_pool *pool) {
    const tpe_scope *scope = tpe_current_thread()->scope;
    while (scope && scope->pool != pool)
        scope = scope->outer;
    return scope != NULL;
}

void tpe_signal_kick(tpe_thread *thread) {
    syscall(SYS_futex, &thread->signals, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* False once the deadline has passed. The bitset form takes an absolute monotonic time. */
static bool sleep_while_equal(atomic_uint *word, unsigned value, int64_t deadline) {
    struct timespec until = {deadline / TPE_SECONDS(1), deadline % TPE_SECONDS(1)};
    long result = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value,
                          deadline == TPE_FOREVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    return result == 0 || errno != ETIMEDOUT;
}

bool tpe_signal_await(tpe_thread *self, unsigned signals, int64_t deadline) {
    /* Both sides change the one word, so either we see the signal or its sender sees ASLEEP. */
    unsigned word = atomic_fetch_or(&self->signals, TPE_SIGNAL_ASLEEP) | TPE_SIGNAL_ASLEEP;
    /* The kernel would stretch even a deadline that has passed by its timer slack. */
    bool in_time = !tpe_has_passed(deadline);
    while (in_time && !(word & signals)) {
        in_time = sleep_while_equal(&self->signals, word, deadline);
        word = atomic_load(&self->signals);
    }
    return atomic_fetch_and(&self->signals, ~(unsigned)TPE_SIGNAL_ASLEEP) & signals;
}

void tpe_relax(unsigned *turns) {
    if (*turns >= RELAX_SPINS + RELAX_YIELDS) /* a yield never reaches a lower priority */
        nanosleep(&(struct timespec){.tv_nsec = RELAX_NAP_NS}, NULL);
    else if ((*turns)++ >= RELAX_SPINS)
        sched_yield();
    else
        tpe_cpu_pause(1);
}

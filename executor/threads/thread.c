#include "executor/threads/thread.h"

#include "executor/threads/clock.h"
#include "executor/threads/guard.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RELAX_SPINS = 32, RELAX_YIELDS = 64, RELAX_NAP_NS = 50000 };

/* The kernel's numbers. Its headers do not come with every libc. */
enum { FUTEX_WAKE_PRIVATE = 129, FUTEX_WAIT_BITSET_PRIVATE = 137, FUTEX_BITSET_MATCH_ANY = -1 };

#ifndef SYS_futex /* 32-bit systems that never had a 32-bit time_t */
#define SYS_futex SYS_futex_time64
#endif

static TPE_THREAD_LOCAL tpe_thread own_thread;
TPE_THREAD_LOCAL tpe_thread *tpe_adopted_thread;
TPE_THREAD_LOCAL const tpe_pool *tpe_plain_pool;

tpe_thread *tpe_current_thread(void) {
    return tpe_adopted_thread ? tpe_adopted_thread : &own_thread;
}

void tpe_thread_adopt(tpe_thread *thread) {
    tpe_adopted_thread = thread;
}

void tpe_thread_leave_pools(void) {
    if (tpe_adopted_thread) {
        sigset_t none;
        sigemptyset(&none);
        pthread_sigmask(SIG_SETMASK, &none, NULL);
    }
    tpe_adopted_thread = NULL;
    tpe_plain_pool = NULL;
    own_thread.scope = NULL;
    own_thread.left = NULL;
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
    return scope || own_thread.left == pool;
}

void tpe_futex_wake(tpe_thread *thread) {
    syscall(SYS_futex, &thread->signals, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* The bitset form takes an absolute monotonic time. */
static long futex_wait(long call, atomic_uint *word, unsigned value, const void *until) {
    return syscall(call, word, FUTEX_WAIT_BITSET_PRIVATE, value, until, NULL,
                   FUTEX_BITSET_MATCH_ANY);
}

/* Each system call has its own layout of a time, whatever libc's struct timespec may be. */
static long futex_wait_until(atomic_uint *word, unsigned value, int64_t deadline) {
    if (deadline == TPE_FOREVER)
        return futex_wait(SYS_futex, word, value, NULL);
    const int64_t until[] = {deadline / TPE_SECONDS(1), deadline % TPE_SECONDS(1)};
#ifdef SYS_futex_time64
    long result = futex_wait(SYS_futex_time64, word, value, until);
    if (result == 0 || (errno != ENOSYS && errno != EPERM)) /* before Linux 5.1, or filtered */
        return result;
    return futex_wait(SYS_futex, word, value,
                      (const int32_t[]){tpe_sooner(until[0], INT32_MAX), until[1]});
#else
    return futex_wait(SYS_futex, word, value, until);
#endif
}

/* False once the deadline has passed. A bare system call is no cancellation point; it becomes one
 * by allowing asynchronous cancellation for just that long. */
static bool sleep_while_equal(atomic_uint *word, unsigned value, int64_t deadline,
                              bool cancellable) {
    int type = PTHREAD_CANCEL_DEFERRED;
    if (cancellable)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
    bool in_time = futex_wait_until(word, value, deadline) == 0 || errno != ETIMEDOUT;
    if (cancellable)
        pthread_setcanceltype(type, &type);
    return in_time;
}

bool tpe_signal_await(tpe_thread *self, unsigned signals, int64_t deadline) {
    /* Both sides change the one word, so either we see the signal or its sender sees ASLEEP. */
    unsigned word = atomic_fetch_or(&self->signals, TPE_SIGNAL_ASLEEP) | TPE_SIGNAL_ASLEEP;
    /* The kernel would stretch even a deadline that has passed by its timer slack. */
    bool in_time = !tpe_has_passed(deadline);
    while (in_time && !(word & signals)) {
        in_time = sleep_while_equal(&self->signals, word, deadline, signals & TPE_SIGNAL_INTERRUPT);
        word = atomic_load(&self->signals);
    }
    return atomic_fetch_and(&self->signals, ~(unsigned)TPE_SIGNAL_ASLEEP) & signals;
}

int64_t tpe_spin_for(int64_t duration_ns) {
    int64_t began = tpe_now(), spent;
    do {
        tpe_cpu_pause();
        spent = tpe_now() - began;
    } while (spent < duration_ns);
    return spent;
}

void tpe_nap(long duration_ns) {
    int cancellation = tpe_disable_cancellation();
    nanosleep(&(struct timespec){.tv_nsec = duration_ns}, NULL);
    tpe_restore_cancellation(cancellation);
}

void tpe_relax(unsigned *turns) {
    if (*turns >= RELAX_SPINS + RELAX_YIELDS) /* a yield never reaches a lower priority */
        tpe_nap(RELAX_NAP_NS);
    else if ((*turns)++ >= RELAX_SPINS)
        sched_yield();
    else
        tpe_cpu_pause();
}

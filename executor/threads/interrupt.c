/* The public face of a thread's signals: interruption, sleep and parking. */
#include "executor/threads/clock.h"
#include "executor/threads/thread.h"

void tpe_send_interrupt(tpe_thread *thread) {
    unsigned before = atomic_load(&thread->signals);
    while (!atomic_compare_exchange_weak(&thread->signals, &before,
                                         (before | TPE_SIGNAL_INTERRUPT) + TPE_ONE_INTERRUPT)) {
    }
    if ((before & (TPE_SIGNAL_ASLEEP | TPE_SIGNAL_INTERRUPT)) == TPE_SIGNAL_ASLEEP)
        tpe_futex_wake(thread);
}

/* A task that sets its own flag is, as a rule, putting back an interrupt that it has had. */
void tpe_interrupt(tpe_thread *thread) {
    if (thread == tpe_current_thread())
        tpe_signal(thread, TPE_SIGNAL_INTERRUPT);
    else if (thread)
        tpe_send_interrupt(thread);
}

bool tpe_is_interrupted(const tpe_thread *thread) {
    return thread && tpe_signal_is_set(thread, TPE_SIGNAL_INTERRUPT);
}

bool tpe_interrupted(void) {
    return tpe_signal_take(tpe_current_thread(), TPE_SIGNAL_INTERRUPT);
}

int tpe_sleep(int64_t duration_ns) {
    tpe_signal_await(tpe_current_thread(), TPE_SIGNAL_INTERRUPT, tpe_deadline(duration_ns));
    return tpe_interrupted() ? TPE_EINTERRUPTED : 0;
}

int tpe_park(int64_t timeout_ns) {
    tpe_thread *self = tpe_current_thread();
    tpe_signal_await(self, TPE_SIGNAL_PERMIT | TPE_SIGNAL_INTERRUPT, tpe_deadline(timeout_ns));
    if (tpe_signal_take(self, TPE_SIGNAL_PERMIT))
        return 0;
    return tpe_interrupted() ? TPE_EINTERRUPTED : TPE_ETIMEDOUT;
}

void tpe_unpark(tpe_thread *thread) {
    if (thread)
        tpe_signal(thread, TPE_SIGNAL_PERMIT);
}

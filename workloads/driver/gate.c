#include "workloads/driver/gate.h"

#include "workloads/clock.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHUT, OPEN, SHUT_WITH_SLEEPER };

enum { LOOKS_PER_CLOCK_READ = 128 };

static bool is_open(gate *self) {
    return atomic_load_explicit(&self->state, memory_order_acquire) == OPEN;
}

/* No pause instruction: it would add tens of nanoseconds to a round trip of a few hundred. */
static bool opens_at_once(gate *self) {
    for (int i = 0; i < LOOKS_PER_CLOCK_READ; i++)
        if (is_open(self))
            return true;
    return false;
}

static bool opens_soon(gate *self, gate_patience patience) {
    if (patience.spin_ns + patience.yield_ns == 0)
        return false;
    int64_t start_ns = clock_now_ns();
    for (int64_t waited_ns = 0; waited_ns < patience.spin_ns + patience.yield_ns;
         waited_ns = clock_now_ns() - start_ns) {
        /* The worker that would open the gate may be waiting for this very CPU. */
        if (waited_ns >= patience.spin_ns)
            sched_yield();
        if (opens_at_once(self))
            return true;
    }
    return false;
}

void gate_pass(gate *self, gate_patience patience) {
    int shut = SHUT;
    if (!is_open(self) && !opens_soon(self, patience) &&
        atomic_compare_exchange_strong(&self->state, &shut, SHUT_WITH_SLEEPER)) {
        while (!is_open(self))
            syscall(SYS_futex, &self->state, FUTEX_WAIT_PRIVATE, SHUT_WITH_SLEEPER, NULL, NULL, 0);
    }
    atomic_store_explicit(&self->state, SHUT, memory_order_relaxed);
}

bool gate_pass_until(gate *self, int64_t deadline_ns) {
    int shut = SHUT;
    struct timespec deadline = clock_timespec(deadline_ns);
    if (atomic_compare_exchange_strong(&self->state, &shut, SHUT_WITH_SLEEPER)) {
        while (!is_open(self) && clock_now_ns() < deadline_ns)
            syscall(SYS_futex, &self->state, FUTEX_WAIT_BITSET_PRIVATE, SHUT_WITH_SLEEPER,
                    &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
    }
    return atomic_exchange(&self->state, SHUT) == OPEN;
}

void gate_open(gate *self) {
    if (atomic_exchange(&self->state, OPEN) == SHUT_WITH_SLEEPER)
        syscall(SYS_futex, &self->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

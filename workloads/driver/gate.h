/* One thread waits until another lets it through; then the gate is shut again. */
#ifndef WORKLOADS_DRIVER_GATE_H
#define WORKLOADS_DRIVER_GATE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is shut. */
typedef struct {
    atomic_int state;
} gate;

/* Spins for spin_ns, then yields for yield_ns, then sleeps. */
typedef struct {
    int64_t spin_ns;
    int64_t yield_ns;
} gate_patience;

void gate_pass(gate *self, gate_patience patience);

/* Sleeps at once. False if the gate is still shut at the deadline. */
bool gate_pass_until(gate *self, int64_t deadline_ns);

/* What came before this call happens before the return from gate_pass. */
void gate_open(gate *self);

#endif

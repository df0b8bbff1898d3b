/* The callers' side of a timed load: they offer attempts, see how each ends, and retry or give up.
 */
#ifndef WORKLOADS_DRIVER_ATTEMPTS_H
#define WORKLOADS_DRIVER_ATTEMPTS_H

#include "workloads/driver/run.h"

/* Waits until the attempt is due, and submits it. For a client with a time-out, returns the
 * ticket, which it must release once the attempt is concluded; otherwise NULL. */
long_ticket *attempt_offer(submitter *self, attempt one);

attempt attempt_of(const ticket *issued);

/* The pool has done with the attempt. Returns whether that answered its request. */
bool attempt_end(ledger *own, ticket *issued, request_fate fate, int64_t now_ns);

/* Its deadline has passed. Does nothing if it is already concluded. */
void attempt_time_out(ledger *own, long_ticket *issued);

#endif

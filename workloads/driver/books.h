/* The books: each thread counts what it offers and finishes in a ledger that only it writes.
 *
 * A ledger outlives its thread and goes to the next new one, so there are only as many as there
 * were threads at once. They last as long as the process, as some pools' threads do. */
#ifndef WORKLOADS_DRIVER_BOOKS_H
#define WORKLOADS_DRIVER_BOOKS_H

#include "workloads/driver/driver.h"
#include "workloads/driver/tickets.h"

#include <stdalign.h>
#include <stdatomic.h>

typedef enum {
    BOOK_COMPLETED,
    BOOK_BALANCE, /* checksums of the tasks offered, less those of the tasks finished */
    BOOK_OFFERED,
    BOOK_REJECTED,
    BOOK_DROPPED,
    BOOK_STARTED, /* not kept for the empty tasks of a dispatch shape */
    BOOK_FAILED,
    BOOK_RETRIES,
    BOOK_COLUMNS,
} book_column;

/* A dispatch shape books everything as measured, and subtracts the totals at the warm-up's end.
 * Called tasks are kept apart from the arrivals' attempts, whenever their request was due. */
typedef enum { PHASE_MEASURED, PHASE_WARMUP, PHASE_CALLED, PHASES } book_phase;

typedef enum {
    REQUESTS_BEGUN,
    REQUESTS_ENDED_EARLY, /* during the warm-up; the next two count the rest */
    REQUESTS_ANSWERED,
    REQUESTS_UNANSWERED,
    REQUEST_COLUMNS,
} request_column;

typedef struct {
    task_counts tasks;
    request_counts callers;
} class_books;

enum { WAITS_BEGUN, WAITS_ENDED, WAIT_EVENTS };

/* What shows a deadlock. One thread may begin what another ends. */
typedef struct {
    _Atomic uint64_t unfinished[WORKLOAD_MAX_POOLS][WAIT_EVENTS]; /* tasks */
    /* Threads of the first pool that wait for tasks of the second. */
    _Atomic uint64_t callers[WORKLOAD_MAX_POOLS][WORKLOAD_MAX_POOLS][WAIT_EVENTS];
} wait_books;

enum { NO_POOL = WORKLOAD_MAX_POOLS };

typedef struct {
    uint64_t of[BOOK_COLUMNS];
    uint64_t caller_started, caller_ran;
    uint64_t workers; /* the most threads at once that ran tasks and did not submit any */
} book_totals;

enum { LEDGER_TIMINGS = 16 };

typedef struct ledger {
    alignas(128) _Atomic uint64_t counts[PHASES][BOOK_COLUMNS];
    _Atomic uint64_t requests[REQUEST_COLUMNS];
    _Atomic(wait_books *) waits;
    /* Read by others only once the pools have stopped. Most runs need none of what is pointed to,
     * so it is allocated when first used. */
    class_books first_class, *other_classes;
    recovery_tally *recovery;
    ticket_stock tickets;
    unsigned pool; /* whose worker the thread is, while it runs a task */
    bool of_retrier;
    unsigned calling; /* how many calls it is submitting, one within another */
    request_tally tally;
    uint64_t attempts_cut_short, attempts_caller_ran;
    int64_t service_ns;
    size_t timing_count;
    task_timing timings[LEDGER_TIMINGS];

    atomic_bool of_submitter;
    struct ledger *next;
    struct ledger *next_spare;
} ledger;

extern _Thread_local ledger *books_own_ledger __attribute__((tls_model("initial-exec")));

ledger *books_claim_ledger(void);

static inline ledger *books_ledger(void) {
    return G_LIKELY(books_own_ledger) ? books_own_ledger : books_claim_ledger();
}

/* With one writer this needs no read-modify-write. The release pairs with the acquire in
 * books_add_up: whoever sees a task counted also sees what it did. */
static inline void ledger_count(_Atomic uint64_t *count, uint64_t change) {
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + change,
                          memory_order_release);
}

static inline void ledger_add(ledger *own, book_phase phase, book_column column, uint64_t change) {
    ledger_count(&own->counts[phase][column], change);
}

static inline class_books *ledger_class(ledger *own, unsigned class_index) {
    if (class_index == 0)
        return &own->first_class;
    if (!own->other_classes)
        own->other_classes = g_new0(class_books, WORKLOAD_MAX_CLASSES - 1);
    return &own->other_classes[class_index - 1];
}

recovery_tally *ledger_recovery(ledger *own);
wait_books *ledger_waits(ledger *own);

/* Not linear, so that losing tasks 2 and 3 is not made up for by repeating 1 and 4. */
static inline uint64_t books_checksum(uint64_t number) {
    uint64_t product = number * 0x9e3779b97f4a7c15U;
    return product ^ (product >> 32);
}

/* Books the end of a task as BOOK_COMPLETED, BOOK_REJECTED or BOOK_DROPPED. */
static inline void ledger_settle(ledger *own, book_phase phase, book_column how, uint64_t number) {
    ledger_add(own, phase, BOOK_BALANCE, -books_checksum(number));
    ledger_add(own, phase, how, 1);
}

/* Blanks every ledger, and frees what it points to. No task may be running. */
void books_reset(void);

/* The head of the list of all ledgers. */
ledger *books_first_ledger(void);

/* Adds every ledger's counts for `phase` to `totals`. */
void books_add_up(book_phase phase, book_totals *totals);

uint64_t books_requests(request_column column);

/* Adds up the classes and the recovery. No task may be running. */
void books_add_up_classes(unsigned class_count, workload_outcome *outcome);

static inline uint64_t books_finished(const book_totals *totals) {
    return totals->of[BOOK_COMPLETED] + totals->of[BOOK_REJECTED] + totals->of[BOOK_DROPPED];
}

/* Totals taken during a run may see a task finished before they see it offered. */
static inline uint64_t books_unfinished(const book_totals *totals) {
    uint64_t finished = books_finished(totals);
    return totals->of[BOOK_OFFERED] > finished ? totals->of[BOOK_OFFERED] - finished : 0;
}

/* Whether every task offered was finished exactly once. */
bool books_check(const book_totals *totals, GError **error);

#endif

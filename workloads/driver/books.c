#include "workloads/driver/books.h"

#include <inttypes.h>
#include <pthread.h>

_Thread_local ledger *books_own_ledger;

static _Atomic(ledger *) all_ledgers;

/* Taken only when a thread runs its first task and when it ends. */
static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static ledger *spares;

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_end_key;

static void add_spare(ledger *spare) {
    pthread_mutex_lock(&spares_lock);
    spare->next_spare = spares;
    spares = spare;
    pthread_mutex_unlock(&spares_lock);
}

/* A submitter's ledger waits for books_reset, or a worker's tasks would count as the caller's. */
static void on_thread_end(void *own) {
    books_own_ledger = NULL;
    if (!atomic_load(&((ledger *)own)->of_submitter))
        add_spare(own);
}

static void create_key(void) {
    pthread_key_create(&thread_end_key, on_thread_end);
}

ledger *books_claim_ledger(void) {
    pthread_once(&key_once, create_key);
    pthread_mutex_lock(&spares_lock);
    ledger *own = spares;
    if (own) {
        spares = own->next_spare;
    } else {
        own = g_aligned_alloc(1, sizeof *own, alignof(ledger));
        *own = (ledger){.next = atomic_load(&all_ledgers)};
        atomic_store(&all_ledgers, own);
    }
    pthread_mutex_unlock(&spares_lock);
    pthread_setspecific(thread_end_key, own);
    books_own_ledger = own;
    return own;
}

ledger *books_first_ledger(void) {
    return atomic_load(&all_ledgers);
}

recovery_tally *ledger_recovery(ledger *own) {
    if (!own->recovery)
        own->recovery = g_new0(recovery_tally, 1);
    return own->recovery;
}

wait_books *ledger_waits(ledger *own) {
    if (!atomic_load_explicit(&own->waits, memory_order_relaxed))
        atomic_store(&own->waits, g_new0(wait_books, 1));
    return atomic_load_explicit(&own->waits, memory_order_relaxed);
}

void books_reset(void) {
    for (ledger *each = books_first_ledger(); each; each = each->next) {
        for (int phase = 0; phase < PHASES; phase++)
            for (int column = 0; column < BOOK_COLUMNS; column++)
                atomic_store(&each->counts[phase][column], 0);
        for (int column = 0; column < REQUEST_COLUMNS; column++)
            atomic_store(&each->requests[column], 0);
        g_free(atomic_exchange(&each->waits, NULL));
        each->first_class = (class_books){0};
        g_free(g_steal_pointer(&each->other_classes));
        g_free(g_steal_pointer(&each->recovery));
        ticket_stock_clear(&each->tickets);
        each->tally = (request_tally){0};
        each->of_retrier = false;
        each->attempts_cut_short = 0;
        each->attempts_caller_ran = 0;
        each->service_ns = 0;
        each->timing_count = 0;
        if (atomic_exchange(&each->of_submitter, false))
            add_spare(each);
    }
}

void books_add_up(book_phase phase, book_totals *totals) {
    uint64_t workers = 0;
    for (ledger *each = books_first_ledger(); each; each = each->next) {
        uint64_t counts[BOOK_COLUMNS];
        for (int column = 0; column < BOOK_COLUMNS; column++) {
            counts[column] =
                atomic_load_explicit(&each->counts[phase][column], memory_order_acquire);
            totals->of[column] += counts[column];
        }
        if (atomic_load_explicit(&each->of_submitter, memory_order_relaxed)) {
            totals->caller_started += counts[BOOK_STARTED];
            totals->caller_ran += counts[BOOK_COMPLETED];
        } else if (counts[BOOK_STARTED] || counts[BOOK_COMPLETED]) {
            workers++;
        }
    }
    totals->workers = MAX(totals->workers, workers);
}

uint64_t books_requests(request_column column) {
    uint64_t sum = 0;
    for (ledger *each = books_first_ledger(); each; each = each->next)
        sum += atomic_load_explicit(&each->requests[column], memory_order_acquire);
    return sum;
}

void books_add_up_classes(unsigned class_count, workload_outcome *outcome) {
    for (ledger *each = books_first_ledger(); each; each = each->next) {
        for (unsigned i = 0; i < (each->other_classes ? class_count : 1); i++) {
            task_counts_add(&outcome->classes[i].tasks, &ledger_class(each, i)->tasks);
            request_counts_add(&outcome->classes[i].callers, &ledger_class(each, i)->callers);
        }
        for (unsigned group = 0; each->recovery && group < RECOVERY_GROUPS; group++) {
            outcome->recovery.requests[group] += each->recovery->requests[group];
            outcome->recovery.unanswered[group] += each->recovery->unanswered[group];
        }
    }
}

bool books_check(const book_totals *totals, GError **error) {
    const uint64_t *of = totals->of;
    if (of[BOOK_OFFERED] != books_finished(totals))
        return workload_fail(error, WORKLOAD_ERROR_BOOKS,
                             "the books do not balance: %" PRIu64 " tasks offered, but %" PRIu64
                             " completed, %" PRIu64 " rejected and %" PRIu64 " dropped",
                             of[BOOK_OFFERED], of[BOOK_COMPLETED], of[BOOK_REJECTED],
                             of[BOOK_DROPPED]);
    if (of[BOOK_BALANCE] != 0)
        return workload_fail(error, WORKLOAD_ERROR_BOOKS,
                             "the books do not balance: one task ran twice and another was lost");
    return true;
}

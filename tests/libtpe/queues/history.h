/* What threads asked of a queue and were told, and whether a sequential queue could have said so.
 *
 * Items are small numbers. In a synchronous queue they are the waiting workers: enlisting puts one
 * in, and an offer takes one out. */
#ifndef TESTS_LIBTPE_QUEUES_HISTORY_H
#define TESTS_LIBTPE_QUEUES_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_ITEMS = 48, MOST_CALLS = 160, NO_ITEM = -1, TORN_ITEM = MOST_ITEMS };

typedef enum verb { PUT, TAKE, TAKE_IF_READY, SIZE, SIFT, RESIZE, TRIM, CLOSE, WITHDRAW } verb;

typedef struct call {
    verb verb;
    int thread;
    int began, returned; /* ticks of one counter */
    int item;            /* put, withdrawn or taken; NO_ITEM if a take found none */
    int number;          /* a put's rank, a size, a new capacity */
    bool accepted;       /* a put or a withdrawal */

    bool in_order, stopped; /* a sift */
    int8_t shown[MOST_ITEMS];
    int shown_count;
    uint64_t sifted_out; /* one bit for each item */
} call;

/* Where a queue's promise is other than that of a FIFO under one lock. */
enum {
    RANKED = 1 << 0,       /* the lowest rank leaves first, and equals in order */
    LATEST_FIRST = 1 << 1, /* a stack */
    BY_NODE = 1 << 2,      /* in order only for each node, which is the thread's number modulo 2 */
    LOOSE_SIZE = 1 << 3,   /* while items leave, a size may be too low, but never falsely zero */
    LOOSE_RESIZE = 1 << 4, /* a put that overlaps a resize may be judged by either capacity */
    BY_WORKER = 1 << 5,    /* in order only for the last thread: the others are workers */
    IN_PARTS = BY_NODE | BY_WORKER,
};

/* Holds at most one resize. */
typedef struct history {
    unsigned traits;
    int capacity;
    call calls[MOST_CALLS]; /* in the order in which they began */
    int count, ticks;
} history;

call *begin_call(history *record, verb what, int thread);
void end_call(history *record, call *ended);

/* True if each call can be given a moment within its span such that, in that order, the answers are
 * those of a sequential queue. A sift has two moments, with nothing leaving between them: it sees
 * the items at one, and drops those that it took at the other. */
bool is_linearizable(const history *record);

void print_history(const history *record);

#endif

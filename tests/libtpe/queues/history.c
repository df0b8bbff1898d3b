#include "tests/libtpe/queues/history.h"

#include "tests/libtpe/queues/scheduler.h"

#include <stdio.h>
#include <string.h>

call *begin_call(history *record, verb what, int thread) {
    call *begun = &record->calls[record->count++];
    *begun = (call){.verb = what, .thread = thread, .began = ++record->ticks, .item = NO_ITEM};
    return begun;
}

void end_call(history *record, call *ended) {
    ended->returned = ++record->ticks;
}

static bool has_item(uint64_t set, int item) {
    return set >> item & 1;
}

static bool is_take(const call *each) {
    return each->verb == TAKE || each->verb == TAKE_IF_READY;
}

static bool was_shown(const call *sift, int item) {
    return memchr(sift->shown, item, sift->shown_count) != NULL;
}

/* Another call that overlaps this one, and whose verb has its bit in `verbs`; or NULL. */
static const call *overlapping(const history *record, const call *self, unsigned verbs) {
    for (const call *other = record->calls; other < record->calls + record->count; other++)
        if (other != self && has_item(verbs, other->verb) && other->began < self->returned &&
            self->began < other->returned)
            return other;
    return NULL;
}

/* ---- The sequential queue: each function says whether it would have given the call's answer ----
 */

typedef struct model {
    int8_t items[MOST_ITEMS], ranks[MOST_ITEMS]; /* items in leaving order; ranks by item */
    int count, capacity;
    int sifts; /* between their two moments */
    bool closed;
} model;

static bool drop_item(model *queue, int item) {
    int8_t *found = memchr(queue->items, item, queue->count);
    if (found)
        memmove(found, found + 1, queue->items + --queue->count - found);
    return found != NULL;
}

static bool model_put(model *queue, const history *record, const call *put) {
    if (queue->closed)
        return !put->accepted;
    const call *resize =
        record->traits & LOOSE_RESIZE ? overlapping(record, put, 1 << RESIZE) : NULL;
    int one = resize ? record->capacity : queue->capacity;
    int other = resize ? resize->number : queue->capacity;
    if (put->accepted != (queue->count < one) && put->accepted != (queue->count < other))
        return false;
    if (!put->accepted)
        return true;
    int place = record->traits & LATEST_FIRST ? 0 : queue->count;
    while (record->traits & RANKED && place > 0 &&
           queue->ranks[queue->items[place - 1]] > put->number)
        place--;
    memmove(&queue->items[place + 1], &queue->items[place], queue->count++ - place);
    queue->items[place] = (int8_t)put->item;
    queue->ranks[put->item] = (int8_t)put->number;
    return true;
}

static bool model_take(model *queue, const history *record, const call *take) {
    if (take->item == NO_ITEM)
        return queue->count == 0 || (take->verb == TAKE_IF_READY && overlapping(record, take, ~0U));
    bool is_next = queue->sifts == 0 && queue->items[0] == take->item;
    return (is_next || record->traits & IN_PARTS) && drop_item(queue, take->item);
}

static bool model_size(const model *queue, const history *record, const call *size) {
    const unsigned leaving = 1 << TAKE | 1 << TAKE_IF_READY | 1 << SIFT;
    return size->number == queue->count ||
           (record->traits & LOOSE_SIZE && size->number > 0 && size->number < queue->count &&
            overlapping(record, size, leaving));
}

static bool model_sift_sees(model *queue, const history *record, const call *sift) {
    if (record->traits & IN_PARTS) /* one node after another: see nodes_keep_order */
        return true;
    uint64_t distinct = 0;
    for (int i = 0; i < sift->shown_count; i++) {
        if (has_item(distinct, sift->shown[i]) ||
            !memchr(queue->items, sift->shown[i], queue->count))
            return false;
        distinct |= UINT64_C(1) << sift->shown[i];
    }
    return queue->sifts++ == 0 && (sift->stopped || sift->shown_count == queue->count) &&
           (!sift->in_order || memcmp(sift->shown, queue->items, sift->shown_count) == 0);
}

static bool model_sift_drops(model *queue, const call *sift) {
    queue->sifts = 0;
    for (int item = 0; item <= TORN_ITEM; item++)
        if (has_item(sift->sifted_out, item) && !drop_item(queue, item))
            return false;
    return true;
}

static bool model_answers(model *queue, const history *record, const call *next, int moment) {
    switch (next->verb) {
    case PUT:
        return model_put(queue, record, next);
    case TAKE:
    case TAKE_IF_READY:
        return model_take(queue, record, next);
    case SIZE:
        return model_size(queue, record, next);
    case SIFT:
        return moment == 0 ? model_sift_sees(queue, record, next) : model_sift_drops(queue, next);
    case WITHDRAW:
        return drop_item(queue, next->item) == next->accepted;
    case RESIZE:
        queue->capacity = next->number;
        return true;
    case CLOSE:
        queue->closed = true;
        return true;
    case TRIM:
        return true;
    }
    return false;
}

/* ---- The search for an order (Wing and Gong, 1993) ---- */

typedef struct search {
    model queue;
    int next[THREADS];   /* each thread's first call that is not yet placed */
    int moment[THREADS]; /* how many of that call's moments are */
} search;

static int next_call_of(const history *record, int thread, int from) {
    while (from < record->count && record->calls[from].thread != thread)
        from++;
    return from;
}

static bool can_finish(const history *record, const search *so_far) {
    int first_return = record->ticks + 1;
    for (int thread = 0; thread < THREADS; thread++)
        if (so_far->next[thread] < record->count &&
            record->calls[so_far->next[thread]].returned < first_return)
            first_return = record->calls[so_far->next[thread]].returned;

    for (int thread = 0; thread < THREADS; thread++) {
        const call *next = &record->calls[so_far->next[thread]];
        if (so_far->next[thread] == record->count || next->began > first_return)
            continue;
        search further = *so_far;
        if (!model_answers(&further.queue, record, next, further.moment[thread]++))
            continue;
        if (next->verb != SIFT || further.moment[thread] == 2) {
            further.next[thread] = next_call_of(record, thread, further.next[thread] + 1);
            further.moment[thread] = 0;
        }
        if (can_finish(record, &further))
            return true;
    }
    return first_return > record->ticks;
}

/* ---- Sharded queues: the model sees a bag, and this adds the order ---- */

/* Whether the item was in the queue for the whole of the call. */
static bool stayed_through(const history *record, const call *put, const call *during) {
    if (put->verb != PUT || !put->accepted || put->returned > during->began)
        return false;
    for (const call *each = record->calls; each < record->calls + record->count; each++)
        if (each->began < during->returned &&
            (is_take(each) ? each->item == put->item : has_item(each->sifted_out, put->item)))
            return false;
    return true;
}

static bool are_in_order(const history *record, const call *put, const call *later) {
    return record->traits & BY_WORKER ? put->thread == THREADS - 1 && later->thread == THREADS - 1
                                      : put->thread % 2 == later->thread % 2;
}

static bool was_overtaken(const history *record, const call *put, const call *take) {
    for (const call *later = put; later < record->calls + record->count; later++)
        if (later->verb == PUT && later->item == take->item)
            return are_in_order(record, put, later) && later->began > put->returned;
    return false;
}

static bool nodes_keep_order(const history *record) {
    const call *end = record->calls + record->count;
    for (const call *each = record->calls; each < end; each++) {
        for (const call *put = record->calls; put < each; put++) {
            bool passed_over =
                each->verb == SIFT
                    ? !each->stopped && put->verb == PUT && !was_shown(each, put->item)
                    : is_take(each) && was_overtaken(record, put, each);
            if (passed_over && stayed_through(record, put, each))
                return false;
        }
    }
    return true;
}

bool is_linearizable(const history *record) {
    search start = {.queue.capacity = record->capacity};
    for (int thread = 0; thread < THREADS; thread++)
        start.next[thread] = next_call_of(record, thread, 0);
    return can_finish(record, &start) && (!(record->traits & IN_PARTS) || nodes_keep_order(record));
}

void print_history(const history *record) {
    static const char *const verbs[] = {"put",    "take", "take-if-ready", "size",    "sift",
                                        "resize", "trim", "close",         "withdraw"};
    printf("capacity %d\n", record->capacity);
    for (const call *each = record->calls; each < record->calls + record->count; each++) {
        printf("%3d..%-3d thread %d %-13s item %2d number %d%s", each->began, each->returned,
               each->thread, verbs[each->verb], each->item, each->number,
               each->accepted ? " accepted" : "");
        for (int i = 0; i < each->shown_count; i++)
            printf(" %s %d", has_item(each->sifted_out, each->shown[i]) ? "took" : "kept",
                   each->shown[i]);
        printf("%s\n", each->stopped ? " and stopped" : "");
    }
}

/* A delay queue that sorts a timer only when its time draws near, since most are cancelled before
 * then. Under one lock, each task is in one of three parts:
 *
 *   prompt   tasks with no delay, first in, first out, while their deadlines come in that order
 *   near     a heap, of timers that are due by the horizon
 *   distant  the rest, unsorted behind the heap in its array: one goes in or out in O(1)
 *
 * Order rests on `distant_due` alone, before which no distant timer is due. The earlier of the two
 * heads leaves only if it comes before that. Otherwise a scan moves the horizon on, far enough that
 * scans take a small share of the time however many timers there are. */
#include "executor/memory.h"
#include "executor/queues/binary_heap.h"
#include "executor/queues/lock.h"
#include "executor/threads/clock.h"
#include "variants/queues/lock_free.h"
#include "variants/queues/pacing.h"

enum {
    HORIZON_NS_PER_TIMER = 4000, /* a scan takes about a thousandth of that */
    LEAST_HORIZON_NS = 1000000,

    /* In tasks. */
    SLOTS_KEPT = 2048,
    FUTURES_AHEAD = 8,
    POLLS_PER_DISTANCE_CHECK = 32,
    CLOSE_BEHIND = 192,
    FAR_BEHIND = 768,
};

typedef struct timer_queue {
    atomic_bool locked;
    /* Written under the lock and read without it, as hints, so relaxed. */
    _Atomic int64_t first_due;   /* no task is due before it */
    _Atomic int64_t latest_time; /* that the clock is known to have shown */
    _Atomic uint64_t prompt_in, prompt_out;

    bool paced, closed;
    uint64_t next_serial;
    tpe_heap_entry *prompt; /* a ring */
    size_t prompt_slots;    /* a power of two, or 0 */
    tpe_heap near;          /* has room for the tasks of all three parts, so no move can fail */
    size_t timers;          /* near and distant, with the vacancy */
    /* The slot of the distant timer that was cancelled last, kept for the next one. It is seldom in
     * the cache, and this way nobody waits for it to be fetched. */
    size_t vacancy;
    bool has_vacancy;
    int64_t horizon, distant_due;
} timer_queue;

#define PEEK(hint) atomic_load_explicit(&(hint), memory_order_relaxed)
#define POST(hint, value) atomic_store_explicit(&(hint), value, memory_order_relaxed)

TPE_HOT bool try_lock(timer_queue *queue) {
    return !atomic_exchange_explicit(&queue->locked, true, memory_order_acquire);
}

/* Stands aside as tpe_lock_queue does, and then gives up the CPU. */
TPE_RARE void wait_for_lock(timer_queue *queue) {
    unsigned tries = 0, turns = 0;
    do {
        if (tries++ < TPE_TRIES_BEFORE_SLEEP)
            tpe_spin_for(TPE_NS_BETWEEN_TRIES);
        else
            tpe_relax(&turns);
    } while (!try_lock(queue));
}

/* Not a mutex: with no sleepers to wake, unlocking is a plain store, and saves a fifth of the time
 * to schedule and cancel. */
TPE_HOT void lock(timer_queue *queue) {
    if (TPE_UNLIKELY(!try_lock(queue)))
        wait_for_lock(queue);
}

TPE_HOT void unlock(timer_queue *queue) {
    atomic_store_explicit(&queue->locked, false, memory_order_release);
}

TPE_HOT size_t prompt_count(const timer_queue *queue) {
    return PEEK(queue->prompt_in) - PEEK(queue->prompt_out);
}

TPE_HOT size_t task_count(const timer_queue *queue) {
    return queue->timers - queue->has_vacancy + prompt_count(queue);
}

TPE_HOT tpe_heap_entry *prompt_at(const timer_queue *queue, uint64_t position) {
    return &queue->prompt[position & (queue->prompt_slots - 1)];
}

/* Of the prompt and near tasks; NULL if there are none. */
TPE_HOT const tpe_heap_entry *sorted_head(const timer_queue *queue) {
    const tpe_heap_entry *near = queue->near.count ? queue->near.entries : NULL;
    if (prompt_count(queue) == 0)
        return near;
    const tpe_heap_entry *prompt = prompt_at(queue, PEEK(queue->prompt_out));
    return near && tpe_heap_order(&queue->near, near, prompt) < 0 ? near : prompt;
}

TPE_HOT bool has_distant(const timer_queue *queue) {
    return queue->timers - queue->has_vacancy > queue->near.count;
}

/* The clock is read only when its last reading does not settle it. */
TPE_HOT bool has_passed(timer_queue *queue, int64_t deadline) {
    if (deadline <= PEEK(queue->latest_time))
        return true;
    if (deadline == TPE_FOREVER)
        return false;
    int64_t now = tpe_now();
    if (now >= deadline) /* or each look of a spinning worker would take the lock's cache line */
        POST(queue->latest_time, now);
    return now >= deadline;
}

TPE_RARE void give_back_memory(timer_queue *queue) {
    tpe_heap_shrink(&queue->near, task_count(queue), SLOTS_KEPT);
    if (prompt_count(queue) == 0 && queue->prompt_slots > queue->near.slots) {
        free(queue->prompt);
        queue->prompt = NULL;
        queue->prompt_slots = 0;
    }
}

/* Call after tasks have left or moved. */
TPE_HOT void settle(timer_queue *queue) {
    if (!has_distant(queue))
        queue->distant_due = TPE_FOREVER;
    const tpe_heap_entry *head = sorted_head(queue);
    POST(queue->first_due, tpe_sooner(head ? head->task.due_ns : TPE_FOREVER, queue->distant_due));
    if (TPE_UNLIKELY(
            (queue->near.slots > SLOTS_KEPT && task_count(queue) < queue->near.slots / 4) ||
            queue->prompt_slots > queue->near.slots))
        give_back_memory(queue);
}

/* A future is marked exactly while it is a distant timer. */
TPE_HOT void place_distant(timer_queue *queue, size_t index, const tpe_heap_entry *entry) {
    tpe_heap_place(&queue->near, index, entry, true);
}

TPE_HOT void close_gap(timer_queue *queue, size_t index) {
    if (index < --queue->timers)
        place_distant(queue, index, &queue->near.entries[queue->timers]);
}

/* Comes before anything that moves timers or looks through them. */
TPE_HOT void close_vacancy(timer_queue *queue) {
    if (queue->has_vacancy)
        close_gap(queue, queue->vacancy);
    queue->has_vacancy = false;
}

/* Makes a distant timer a near one. The first distant timer, whose slot the heap takes, gets its
 * place. */
static void sort_in(timer_queue *queue, size_t index) {
    tpe_heap *near = &queue->near;
    tpe_heap_entry moving = near->entries[index];
    if (index > near->count)
        place_distant(queue, index, &near->entries[near->count]);
    tpe_heap_push(near, moving);
}

TPE_RARE void sort_until(timer_queue *queue, int64_t limit) {
    int64_t first_left = TPE_FOREVER;
    close_vacancy(queue);
    for (size_t i = queue->near.count; i < queue->timers; i++) {
        int64_t due = queue->near.entries[i].task.due_ns;
        if (due <= limit)
            sort_in(queue, i);
        else
            first_left = tpe_sooner(first_left, due);
    }
    queue->distant_due = first_left;
}

TPE_RARE void move_horizon(timer_queue *queue) {
    int64_t distant = (int64_t)(queue->timers - queue->near.count);
    queue->horizon = tpe_deadline(LEAST_HORIZON_NS + distant * HORIZON_NS_PER_TIMER);
    sort_until(queue, queue->horizon);
    settle(queue);
}

/* Only the heap can lose a task from its middle. A task comes this way once at most. */
TPE_RARE void sort_prompt_tasks(timer_queue *queue) {
    close_vacancy(queue);
    for (uint64_t position = PEEK(queue->prompt_out); position < PEEK(queue->prompt_in);) {
        queue->near.entries[queue->timers] = *prompt_at(queue, position++);
        sort_in(queue, queue->timers++);
    }
    POST(queue->prompt_out, PEEK(queue->prompt_in));
}

TPE_HOT void remove_near(timer_queue *queue, size_t index) {
    close_vacancy(queue);
    tpe_heap_remove_at(&queue->near, index);
    close_gap(queue, queue->near.count);
}

TPE_HOT void remove_distant(timer_queue *queue, tpe_future *future) {
    close_vacancy(queue);
    queue->vacancy = PEEK(future->heap_index) / 2;
    queue->has_vacancy = true;
    POST(future->heap_index, 0);
    tpe_prepare_to_write(&queue->near.entries[queue->vacancy]);
    tpe_prepare_to_write(&queue->near.entries[queue->vacancy].serial);
}

TPE_RARE bool grow_ring(timer_queue *queue) {
    size_t slots = queue->near.slots;
    tpe_heap_entry *ring = malloc(slots * sizeof *ring);
    if (!ring)
        return false;
    for (uint64_t position = PEEK(queue->prompt_out); position < PEEK(queue->prompt_in); position++)
        ring[position & (slots - 1)] = *prompt_at(queue, position);
    free(queue->prompt);
    queue->prompt = ring;
    queue->prompt_slots = slots;
    return true;
}

/* False if the task has to wait among the timers. */
TPE_HOT bool add_prompt(timer_queue *queue, const tpe_task *task) {
    const tpe_future *future = tpe_future_of(task);
    if (future && tpe_future_is_delayed(future))
        return false;
    uint64_t in = PEEK(queue->prompt_in);
    size_t count = prompt_count(queue);
    if ((count > 0 && task->due_ns < prompt_at(queue, in - 1)->task.due_ns) ||
        (count == queue->prompt_slots && !grow_ring(queue)))
        return false;
    tpe_prepare_to_write(prompt_at(queue, in + FUTURES_AHEAD));
    *prompt_at(queue, in) = (tpe_heap_entry){*task, queue->next_serial++};
    POST(queue->prompt_in, in + 1);
    return true;
}

TPE_HOT void add_timer(timer_queue *queue, const tpe_task *task) {
    size_t index = queue->has_vacancy ? queue->vacancy : queue->timers++;
    queue->has_vacancy = false;
    place_distant(queue, index, &(tpe_heap_entry){*task, queue->next_serial++});
    if (task->due_ns <= queue->horizon)
        sort_in(queue, index);
    else
        queue->distant_due = tpe_sooner(queue->distant_due, task->due_ns);
}

TPE_HOT int insert(timer_queue *queue, const tpe_task *task, bool even_if_closed) {
    int error = 0;
    lock(queue);
    if (queue->closed && !even_if_closed) {
        error = TPE_EREJECTED;
    } else if (task_count(queue) == queue->near.slots && !tpe_heap_grow(&queue->near)) {
        error = TPE_ENOMEM;
    } else {
        if (!add_prompt(queue, task))
            add_timer(queue, task);
        POST(queue->first_due, tpe_sooner(PEEK(queue->first_due), task->due_ns));
    }
    unlock(queue);
    return error;
}

static int timers_offer(void *self, const tpe_task *task) {
    return insert(self, task, false);
}

static int timers_offer_again(void *self, const tpe_task *task) {
    return insert(self, task, true);
}

TPE_HOT void take(timer_queue *queue, const tpe_heap_entry *head, tpe_task *task) {
    *task = head->task;
    if (head == queue->near.entries) {
        remove_near(queue, 0);
    } else {
        uint64_t out = PEEK(queue->prompt_out);
        POST(queue->prompt_out, out + 1);
        if (prompt_count(queue) > FUTURES_AHEAD)
            tpe_future_prefetch(prompt_at(queue, out + FUTURES_AHEAD)->task.arg);
    }
    settle(queue);
}

/* NULL if no task is due. */
TPE_HOT const tpe_heap_entry *due_head(timer_queue *queue) {
    while (has_passed(queue, PEEK(queue->first_due))) {
        if (TPE_LIKELY(PEEK(queue->first_due) < queue->distant_due))
            return sorted_head(queue);
        move_horizon(queue);
    }
    return NULL;
}

static bool timers_poll(void *self, tpe_task *task) {
    timer_queue *queue = self;
    lock(queue);
    const tpe_heap_entry *head = due_head(queue);
    if (head)
        take(queue, head, task);
    unlock(queue);
    return head != NULL;
}

/* A spinning worker leaves the lock alone until a task is due, and then lets a flood pull ahead, as
 * in slot_queue.c. */
static bool timers_poll_ready(void *self, tpe_task *task) {
    timer_queue *queue = self;
    int64_t due = PEEK(queue->first_due);
    if (!has_passed(queue, due))
        return false;
    uint64_t out = PEEK(queue->prompt_out), in = PEEK(queue->prompt_in);
    if (out % POLLS_PER_DISTANCE_CHECK == 0 && in > out && in - out < CLOSE_BEHIND && queue->paced)
        tpe_let_pull_ahead(&queue->prompt_in, in, out + FAR_BEHIND, TPE_PACE_OF_FUTURES);
    return timers_poll(queue, task);
}

static bool timers_poll_early(void *self, tpe_task *task) {
    timer_queue *queue = self;
    lock(queue);
    sort_until(queue, TPE_FOREVER);
    const tpe_heap_entry *head = sorted_head(queue);
    if (head)
        take(queue, head, task);
    unlock(queue);
    return head != NULL;
}

/* May be early, if the first distant timer has been removed. A poll at that time puts it right. */
static int64_t timers_next_due(void *self) {
    timer_queue *queue = self;
    lock(queue);
    int64_t due = PEEK(queue->first_due);
    unlock(queue);
    return due;
}

static size_t timers_size(void *self) {
    timer_queue *queue = self;
    lock(queue);
    size_t count = task_count(queue);
    unlock(queue);
    return count;
}

static void timers_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    timer_queue *queue = self;
    lock(queue);
    sort_prompt_tasks(queue);
    sort_until(queue, TPE_FOREVER);
    tpe_heap_sift(&queue->near, in_order, sieve, context);
    queue->timers = queue->near.count;
    settle(queue);
    unlock(queue);
}

/* The future is here, or in no queue. */
TPE_HOT bool remove_own(timer_queue *queue, tpe_future *future) {
    if (TPE_UNLIKELY(!tpe_future_is_delayed(future)))
        sort_prompt_tasks(queue);
    if (PEEK(future->heap_index) % 2) {
        remove_distant(queue, future);
    } else {
        size_t index = tpe_heap_find(&queue->near, queue->near.count, future);
        if (index == queue->near.count)
            return false;
        remove_near(queue, index);
    }
    settle(queue);
    return true;
}

static bool timers_remove_unless_last(void *self, tpe_future *future) {
    timer_queue *queue = self;
    lock(queue);
    bool removed = task_count(queue) > 1 && remove_own(queue, future);
    unlock(queue);
    return removed;
}

/* The future may be another pool's. */
static bool timers_remove_future(void *self, tpe_future *future) {
    timer_queue *queue = self;
    lock(queue);
    close_vacancy(queue);
    if (!tpe_future_is_delayed(future))
        sort_prompt_tasks(queue);
    bool removed = tpe_heap_find(&queue->near, queue->timers, future) < queue->timers &&
                   remove_own(queue, future);
    unlock(queue);
    return removed;
}

static void timers_close(void *self) {
    timer_queue *queue = self;
    lock(queue);
    queue->closed = true;
    unlock(queue);
}

static int timers_create(void **self, const tpe_config *config) {
    timer_queue *queue = tpe_alloc_apart(sizeof *queue);
    if (!queue)
        return TPE_ENOMEM;
    atomic_init(&queue->first_due, TPE_FOREVER);
    queue->paced = tpe_is_paced(config);
    queue->near.by_deadline = true;
    queue->distant_due = TPE_FOREVER;
    *self = queue;
    return 0;
}

static void timers_destroy(void *self) {
    timer_queue *queue = self;
    free(queue->near.entries);
    free(queue->prompt);
    free(queue);
}

const tpe_queue_impl tpe_timer_queue = {
    .kind = TPE_TIMERS,
    .ops = {.create = timers_create,
            .destroy = timers_destroy,
            .offer = timers_offer,
            .poll = timers_poll,
            .size = timers_size,
            .sift = timers_sift,
            .close = timers_close},
    .poll_ready = timers_poll_ready,
    .next_due = timers_next_due,
    .poll_early = timers_poll_early,
    .offer_again = timers_offer_again,
    .remove_future = timers_remove_future,
    .remove_unless_last = timers_remove_unless_last,
};

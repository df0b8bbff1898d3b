/* Work stealing. What a worker submits goes to its own deque, and it takes the newest first. All
 * else goes to one shared queue, in order. A worker that finds neither steals another's oldest.
 *
 * The bound is exact because a deque holds tasks only in room that it has on *loan*, and the shared
 * queue's capacity is lowered by all that is lent. An offer that is refused while anything is lent
 * stops every owner, recalls the unused room, and tries again.
 *
 * One lock covers the loans and all visits to deques. Its holder needs no turn at its own deque, so
 * an owner that meets a visitor takes the lock instead. A deque with no loan is empty, and idle
 * workers repay theirs; so while nothing is lent, every call is just the shared queue's.
 *
 * The pool pairs each offer and poll with its idle counts and its blocked submitters. An unfenced
 * owner orders neither, so the other side does: a poll that finds nothing, and an offer that is
 * refused, have visited every deque with a loan. */
#include "executor/queues/deque.h"
#include "executor/queues/lock.h"
#include "executor/seams.h"
#include "executor/tasks/future.h"
#include "executor/threads/clock.h"
#include "variants/barrier.h"

#ifndef STEAL_ONE_UP_TO /* tests make it tiny */
#define STEAL_ONE_UP_TO 64
#endif

enum {
    MOST_STOLEN = 256,
    /* Each such turn opens another branch of a recursion, and may cost a barrier. */
    OLDEST_TURN_INTERVAL_NS = 10000000,
    LOAN_SHARE = 8, /* a loan is at most this part of the free room, unless more is needed now */
};

/* A deque and its account. It outlives its worker, with any tasks, and goes to the next. */
typedef struct shard {
    alignas(TPE_APART) tpe_deque deque; /* its limit is within the loan */
    alignas(TPE_APART) atomic_size_t loan; /* these change under the lock */
    int node;
    bool owned;
    struct shard *next; /* fixed */
} shard;

typedef struct stealing_queue {
    void *shared;
    tpe_queue_impl part;
    /* Odd while anything is lent, and never the same twice. */
    _Atomic uint64_t lending;
    _Atomic(shard *) shards;
    int *node_of_cpu, cpu_count;
    _Atomic int64_t next_oldest_turn;

    alignas(TPE_APART) pthread_mutex_t lock;
    int64_t capacity, lent;
    bool closed, has_barrier;
    shard *last_relieved;
} stealing_queue;

/* NULL unless the caller is a worker of this queue, and has submitted or stolen before. */
TPE_HOT shard *own_shard(const stealing_queue *queue) {
    return (shard *)tpe_own_deque(queue);
}

TPE_HOT bool is_lending(stealing_queue *queue) {
    return atomic_load(&queue->lending) % 2;
}

/* Whether nothing has been lent from when `lending` was read until now. */
static bool lent_nothing_since(stealing_queue *queue, uint64_t lending) {
    return lending % 2 == 0 && atomic_load(&queue->lending) == lending;
}

static size_t loan_of(const shard *account) {
    return atomic_load_explicit(&account->loan, memory_order_relaxed);
}

static size_t count_of(const shard *account) {
    return tpe_deque_count(&account->deque);
}

static size_t node_here(void *self) {
    stealing_queue *queue = self;
    int cpu = queue->cpu_count > 0 ? sched_getcpu() : -1;
    return cpu >= 0 && cpu < queue->cpu_count && queue->node_of_cpu[cpu] > 0
               ? queue->node_of_cpu[cpu]
               : 0;
}

#define EACH_SHARD(each, queue)                                                                    \
    for (shard * (each) = atomic_load(&(queue)->shards); (each); (each) = (each)->next)

/* ---- Loans: all under the lock, and with a turn at the deque ---- */

static void set_loan(stealing_queue *queue, shard *account, size_t loan, size_t limit) {
    queue->lent += (int64_t)loan - (int64_t)loan_of(account);
    atomic_store_explicit(&account->loan, loan, memory_order_relaxed);
    account->deque.limit = limit;
}

/* `lending` is odd from before the capacity falls until after it is whole again. */
static void publish_loans(stealing_queue *queue) {
    if (queue->lent > 0 && !is_lending(queue))
        atomic_fetch_add(&queue->lending, 1);
    int64_t left = queue->capacity - queue->lent;
    queue->part.ops.set_capacity(queue->shared, left > 0 ? left : 0);
    if (queue->lent == 0 && is_lending(queue))
        atomic_fetch_add(&queue->lending, 1);
}

static void recall_loan(stealing_queue *queue, shard *account) {
    set_loan(queue, account, count_of(account), 0);
}

/* One place is kept back, for an offer that has read the capacity before it fell. Only one such
 * offer can succeed, since each claims the one position that it read before that. */
static int64_t room_to_lend(stealing_queue *queue) {
    return queue->capacity - queue->lent - (int64_t)queue->part.ops.size(queue->shared) - 1;
}

/* Gets room in the caller's own deque for `more` tasks, and as a rule for many more. */
static bool borrow(stealing_queue *queue, shard *own, size_t more) {
    size_t count = count_of(own);
    if (count + more <= own->deque.limit)
        return true;
    int64_t room = room_to_lend(queue) + (int64_t)(loan_of(own) - count);
    if (queue->closed || room < (int64_t)more || !tpe_deque_reserve(&own->deque, count + more))
        return false;
    size_t loan = count + more + (size_t)tpe_sooner((room - (int64_t)more) / LOAN_SHARE,
                                                    (int64_t)(tpe_deque_slots(&own->deque) - count - more));
    set_loan(queue, own, loan, loan);
    publish_loans(queue);
    own->node = (int)node_here(queue);
    if (room_to_lend(queue) >= 0)
        return true;
    recall_loan(queue, own);
    publish_loans(queue);
    return false;
}

/* The caller's own shard, which it gets now if it has none. NULL if it is no worker, or out of
 * memory. */
static shard *claim_shard(stealing_queue *queue) {
    if (tpe_this_worker.queue != queue || tpe_this_worker.deque)
        return own_shard(queue);
    shard *claimed = atomic_load(&queue->shards);
    while (claimed && claimed->owned)
        claimed = claimed->next;
    if (!claimed) {
        claimed = tpe_alloc_apart(sizeof *claimed);
        if (!claimed)
            return NULL;
        tpe_deque_end_visit(&claimed->deque, queue->has_barrier);
        claimed->next = atomic_load(&queue->shards);
        atomic_store(&queue->shards, claimed);
    }
    claimed->owned = true;
    tpe_this_worker.deque = &claimed->deque;
    return claimed;
}

/* ---- Visits: all under the lock ---- */

static void run_barrier(stealing_queue *queue) {
    if (!tpe_process_barrier())
        queue->has_barrier = false;
}

static bool is_visited(const shard *account) {
    return atomic_load_explicit(&account->deque.access, memory_order_relaxed) == TPE_VISITED;
}

/* Takes the lock, and a turn at every deque that may hold tasks, with one barrier for all. */
static void stop_owners(stealing_queue *queue) {
    tpe_lock_queue(&queue->lock);
    bool unfenced = false;
    EACH_SHARD(each, queue)
        if (loan_of(each) > 0 && each != own_shard(queue))
            unfenced |= tpe_deque_knock(&each->deque);
    if (unfenced)
        run_barrier(queue);
    EACH_SHARD(each, queue)
        if (is_visited(each))
            tpe_deque_await_turn(&each->deque);
}

static void resume_owners(stealing_queue *queue) {
    EACH_SHARD(each, queue)
        if (is_visited(each))
            tpe_deque_end_visit(&each->deque, queue->has_barrier);
    pthread_mutex_unlock(&queue->lock);
}

/* With the owners stopped. */
static void recall_loans(stealing_queue *queue) {
    EACH_SHARD(each, queue)
        if (loan_of(each) > 0)
            recall_loan(queue, each);
    publish_loans(queue);
}

/* The fullest deque, on the caller's node if any there has tasks. */
static shard *choose_victim(stealing_queue *queue) {
    int here = (int)node_here(queue);
    shard *best = NULL;
    size_t most = 0;
    EACH_SHARD(each, queue) {
        size_t count = count_of(each);
        int nearer = best ? (each->node == here) - (best->node == here) : 0;
        if (count > 0 && (nearer > 0 || (nearer == 0 && count > most))) {
            best = each;
            most = count;
        }
    }
    return best;
}

/* A short deque is a recursion, whose oldest task is half its work. A long one is a loop, and one
 * task would not pay for the visit. The tasks take their room with them. */
static void steal_more(stealing_queue *queue, shard *victim) {
    size_t count = count_of(victim);
    if (count <= STEAL_ONE_UP_TO)
        return;
    size_t more = (size_t)tpe_sooner((int64_t)(count - STEAL_ONE_UP_TO + 1) / 2, MOST_STOLEN);
    shard *own = claim_shard(queue);
    if (!own || own == victim || !tpe_deque_reserve(&own->deque, count_of(own) + more))
        return;
    set_loan(queue, victim, loan_of(victim) - more, victim->deque.limit > more ? victim->deque.limit - more : 0);
    set_loan(queue, own, loan_of(own) + more, own->deque.limit);
    own->node = (int)node_here(queue);
    for (tpe_task task; more > 0; more--) {
        tpe_deque_take(&victim->deque, 0, &task);
        tpe_deque_push(&own->deque, count_of(own), &task);
    }
}

/* The victim may be the caller's own. */
static bool steal(stealing_queue *queue, shard *victim, tpe_task *task) {
    bool visits = victim != own_shard(queue);
    if (visits) {
        if (tpe_deque_knock(&victim->deque))
            run_barrier(queue);
        tpe_deque_await_turn(&victim->deque);
    }
    bool found = count_of(victim) > 0;
    if (found) {
        tpe_deque_take(&victim->deque, 0, task);
        steal_more(queue, victim);
    }
    if (visits)
        tpe_deque_end_visit(&victim->deque, queue->has_barrier);
    return found;
}

/* ---- The owner's turn, for when it cannot go unfenced ---- */

/* True if the turn is the lock. */
static bool begin_turn(stealing_queue *queue, shard *own) {
    if (tpe_deque_enter(&own->deque))
        return false;
    tpe_lock_queue(&queue->lock);
    return true;
}

static void end_turn(stealing_queue *queue, shard *own, bool locked) {
    if (locked)
        pthread_mutex_unlock(&queue->lock);
    else
        tpe_deque_leave(&own->deque);
}

/* ---- Offers ---- */

TPE_RARE int offer_after_refusal(stealing_queue *queue, const tpe_task *task) {
    uint64_t lending = atomic_load(&queue->lending);
    if (lending == 0)
        return TPE_EREJECTED;
    int error = queue->part.ops.offer(queue->shared, task);
    if (error != TPE_EREJECTED || lent_nothing_since(queue, lending))
        return error;
    stop_owners(queue);
    recall_loans(queue);
    error = queue->part.ops.offer(queue->shared, task);
    resume_owners(queue);
    return error;
}

TPE_HOT int offer_to_shared(stealing_queue *queue, const tpe_task *task) {
    int error = queue->part.ops.offer(queue->shared, task);
    return TPE_UNLIKELY(error == TPE_EREJECTED) ? offer_after_refusal(queue, task) : error;
}

TPE_RARE int offer_as_worker(stealing_queue *queue, const tpe_task *task) {
    shard *own = own_shard(queue);
    bool pushed = false;
    if (own && tpe_deque_enter(&own->deque)) {
        pushed = tpe_deque_push_within_limit(&own->deque, task);
        tpe_deque_leave(&own->deque);
    }
    if (!pushed) {
        tpe_lock_queue(&queue->lock);
        own = claim_shard(queue);
        pushed = own && borrow(queue, own, 1) && tpe_deque_push_within_limit(&own->deque, task);
        pthread_mutex_unlock(&queue->lock);
    }
    return pushed ? 0 : offer_to_shared(queue, task);
}

static int stealing_offer(void *self, const tpe_task *task) {
    if (TPE_LIKELY(tpe_this_worker.queue != self))
        return offer_to_shared(self, task);
    tpe_deque *own = tpe_this_worker.deque;
    return own && tpe_try_keep(own, task) ? 0 : offer_as_worker(self, task);
}

/* ---- Polls ---- */

static bool deques_seem_empty(stealing_queue *queue) {
    EACH_SHARD(each, queue)
        if (count_of(each) > 0)
            return false;
    return true;
}

static void repay(stealing_queue *queue, shard *own) {
    recall_loan(queue, own);
    publish_loans(queue);
    if (count_of(own) == 0)
        tpe_deque_shrink(&own->deque);
}

/* Lock. Each deque with tasks in turn. */
static shard *next_to_relieve(stealing_queue *queue) {
    shard *after = queue->last_relieved ? queue->last_relieved->next : NULL;
    while (after && count_of(after) == 0)
        after = after->next;
    for (shard *each = atomic_load(&queue->shards); each && !after; each = each->next)
        after = count_of(each) > 0 ? each : NULL;
    queue->last_relieved = after;
    return after;
}

/* Busy workers never steal, and never reach their own oldest tasks. So every few milliseconds one
 * of them takes the oldest of some deque, and no task waits for ever. */
static bool take_oldest_if_due(stealing_queue *queue, tpe_task *task) {
    int64_t now = tpe_coarse_now();
    if (now < atomic_load_explicit(&queue->next_oldest_turn, memory_order_relaxed) ||
        pthread_mutex_trylock(&queue->lock) != 0)
        return false;
    atomic_store_explicit(&queue->next_oldest_turn, now + OLDEST_TURN_INTERVAL_NS,
                          memory_order_relaxed);
    shard *victim = next_to_relieve(queue);
    bool found = victim && steal(queue, victim, task);
    pthread_mutex_unlock(&queue->lock);
    return found;
}

static bool pop_own(stealing_queue *queue, shard *own, tpe_task *task) {
    bool locked = begin_turn(queue, own);
    bool found = tpe_deque_pop(&own->deque, task);
    end_turn(queue, own, locked);
    return found;
}

static bool steal_or_repay(stealing_queue *queue, shard *own, tpe_task *task) {
    bool owes = own && loan_of(own) > 0;
    if (!owes && deques_seem_empty(queue))
        return false;
    tpe_lock_queue(&queue->lock);
    shard *victim = choose_victim(queue);
    bool found = victim && steal(queue, victim, task);
    if (!found && owes)
        repay(queue, own);
    pthread_mutex_unlock(&queue->lock);
    return found;
}

TPE_RARE bool poll_in_order_of_preference(stealing_queue *queue, tpe_task *task) {
    if (tpe_this_worker.polls_until_fair_turn-- == 0) {
        tpe_this_worker.polls_until_fair_turn = TPE_POLLS_PER_FAIR_TURN;
        if (take_oldest_if_due(queue, task) || queue->part.poll_ready(queue->shared, task))
            return true;
    }
    shard *own = own_shard(queue);
    return (own && count_of(own) > 0 && pop_own(queue, own, task)) ||
           queue->part.poll_ready(queue->shared, task) || steal_or_repay(queue, own, task);
}

static bool stealing_poll_ready(void *self, tpe_task *task) {
    stealing_queue *queue = self;
    return is_lending(queue) ? poll_in_order_of_preference(queue, task)
                             : queue->part.poll_ready(queue->shared, task);
}

/* Oldest first, as those who evict or drain expect. */
static bool stealing_poll(void *self, tpe_task *task) {
    stealing_queue *queue = self;
    uint64_t lending = atomic_load(&queue->lending);
    bool found = queue->part.ops.poll(queue->shared, task);
    if (found || lent_nothing_since(queue, lending))
        return found;
    stop_owners(queue);
    shard *victim = choose_victim(queue);
    if (victim)
        tpe_deque_take(&victim->deque, 0, task);
    else
        recall_loans(queue); /* so that the next poll need visit nobody */
    found = victim || queue->part.ops.poll(queue->shared, task);
    resume_owners(queue);
    return found;
}

TPE_RARE bool search_own_deque(stealing_queue *queue, shard *own, const tpe_future *future,
                               tpe_task *task) {
    bool locked = begin_turn(queue, own);
    bool found = tpe_deque_take_future(&own->deque, future, task);
    end_turn(queue, own, locked);
    return found;
}

static bool stealing_take_own(void *self, const tpe_future *future, tpe_task *task) {
    shard *own = own_shard(self);
    if (TPE_UNLIKELY(!own))
        return false;
    if (TPE_LIKELY(tpe_deque_enter_unfenced(&own->deque))) {
        size_t count = count_of(own);
        bool found = count > 0 && tpe_future_of(tpe_deque_at(&own->deque, count - 1)) == future &&
                     tpe_deque_pop(&own->deque, task);
        tpe_deque_leave(&own->deque);
        if (TPE_LIKELY(found))
            return true;
    }
    return search_own_deque(self, own, future, task);
}

/* ---- The rest ---- */

static size_t stealing_size(void *self) {
    stealing_queue *queue = self;
    uint64_t lending = atomic_load(&queue->lending);
    size_t size = queue->part.ops.size(queue->shared);
    if (lent_nothing_since(queue, lending))
        return size;
    stop_owners(queue);
    size = queue->part.ops.size(queue->shared);
    EACH_SHARD(each, queue)
        size += count_of(each);
    resume_owners(queue);
    return size;
}

static bool stealing_is_empty(void *self) {
    stealing_queue *queue = self;
    return (!is_lending(queue) ||
            (deques_seem_empty(queue) && queue->part.ops.size(queue->shared) == 0)) &&
           stealing_size(queue) == 0;
}

typedef struct sifting {
    tpe_sieve_fn sieve;
    void *context;
    bool stopped;
} sifting;

static int sieve_and_note_stop(const tpe_task *task, void *context) {
    sifting *self = context;
    int verdict = self->sieve(task, self->context);
    self->stopped = verdict & TPE_SIFT_STOP;
    return verdict;
}

static void stealing_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    stealing_queue *queue = self;
    sifting shared = {.sieve = sieve, .context = context};
    stop_owners(queue);
    queue->part.ops.sift(queue->shared, in_order, sieve_and_note_stop, &shared);
    bool goes_on = !shared.stopped;
    EACH_SHARD(each, queue)
        if (goes_on && count_of(each) > 0)
            goes_on = tpe_deque_sift(&each->deque, sieve, context);
    resume_owners(queue);
}

static void stealing_close(void *self) {
    stealing_queue *queue = self;
    stop_owners(queue);
    queue->closed = true;
    queue->part.ops.close(queue->shared);
    recall_loans(queue);
    resume_owners(queue);
}

static int stealing_set_capacity(void *self, int64_t capacity) {
    stealing_queue *queue = self;
    stop_owners(queue);
    queue->capacity = capacity;
    recall_loans(queue);
    resume_owners(queue);
    return 0;
}

static int64_t stealing_trim(void *self, bool all) {
    stealing_queue *queue = self;
    shard *own = own_shard(queue);
    if (own) { /* its loan may have been recalled, which leaves the ring */
        tpe_lock_queue(&queue->lock);
        repay(queue, own);
        pthread_mutex_unlock(&queue->lock);
    }
    return queue->part.trim(queue->shared, all);
}

static void stealing_enrol(void *self, bool is_worker) {
    stealing_queue *queue = self;
    shard *own = own_shard(queue);
    if (own) {
        tpe_lock_queue(&queue->lock);
        own->owned = false;
        pthread_mutex_unlock(&queue->lock);
    }
    tpe_this_worker = (tpe_deque_owner){.queue = is_worker ? queue : NULL};
}

static void stealing_destroy(void *self) {
    stealing_queue *queue = self;
    for (shard *each = atomic_load(&queue->shards), *next; each; each = next) {
        next = each->next;
        free(each->deque.ring);
        free(each);
    }
    queue->part.ops.destroy(queue->shared);
    free(queue->node_of_cpu);
    free(queue);
}

static int copy_node_map(stealing_queue *queue, const tpe_variant *variant) {
    if (!variant->node_of_cpu || variant->cpu_count < 1)
        return 0;
    queue->node_of_cpu = calloc(variant->cpu_count, sizeof *queue->node_of_cpu);
    if (!queue->node_of_cpu)
        return TPE_ENOMEM;
    queue->cpu_count = variant->cpu_count;
    memcpy(queue->node_of_cpu, variant->node_of_cpu, queue->cpu_count * sizeof(int));
    return 0;
}

static int stealing_create(void **self, const tpe_config *config, const tpe_queue_impl *part) {
    stealing_queue *queue = tpe_alloc_apart(sizeof *queue);
    int error = queue ? copy_node_map(queue, config->variant) : TPE_ENOMEM;
    if (!error)
        error = part->ops.create(&queue->shared, config);
    if (error) {
        free(queue ? queue->node_of_cpu : NULL);
        free(queue);
        return error;
    }
    queue->part = *part;
    queue->capacity = config->capacity;
    queue->has_barrier = tpe_enable_process_barrier();
    pthread_mutex_init(&queue->lock, NULL);
    *self = queue;
    return 0;
}

static const tpe_queue_impl stealing_impl = {
    .ops = {.destroy = stealing_destroy,
            .offer = stealing_offer,
            .poll = stealing_poll,
            .size = stealing_size,
            .sift = stealing_sift,
            .close = stealing_close,
            .set_capacity = stealing_set_capacity},
    .poll_ready = stealing_poll_ready,
    .is_empty = stealing_is_empty,
    .trim = stealing_trim,
    .local_part = node_here,
    .enrol = stealing_enrol,
    .take_own = stealing_take_own,
};

const struct tpe_shard tpe_shard_worker = {stealing_create, &stealing_impl, .steals = true};

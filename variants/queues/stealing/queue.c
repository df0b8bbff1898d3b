/* The stealing queue's operations. */
#include "executor/seams.h"
#include "executor/tasks/future.h"
#include "executor/threads/barrier.h"
#include "executor/threads/clock.h"
#include "variants/queues/stealing/stealing.h"

/* Each such turn opens another branch of a recursion, and may cost a barrier. */
enum { OLDEST_TURN_INTERVAL_NS = 10000000 };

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

TPE_RARE int offer_as_worker(stealing_queue *queue, const tpe_task *task) {
    shard *own = own_shard(queue);
    bool pushed = false;
    if (own && tpe_deque_enter(&own->deque)) {
        pushed = tpe_deque_push_within_limit(&own->deque, task, task->due_ns);
        tpe_deque_leave(&own->deque);
    }
    if (!pushed) {
        tpe_lock_queue(&queue->lock);
        own = tpe_claim_shard(queue);
        pushed = own && tpe_borrow(queue, own, 1) &&
                 tpe_deque_push_within_limit(&own->deque, task, task->due_ns);
        pthread_mutex_unlock(&queue->lock);
    }
    return pushed ? 0 : queue->part.ops.offer(queue->shared, task);
}

static int stealing_offer_ready(void *self, const tpe_task *task) {
    stealing_queue *queue = self;
    if (TPE_LIKELY(tpe_this_worker.queue != queue))
        return queue->part.ops.offer(queue->shared, task);
    tpe_deque *own = tpe_this_worker.deque;
    return own && tpe_try_keep(own, task, task->due_ns) ? 0 : offer_as_worker(queue, task);
}

static tpe_inlet stealing_inlet(void *self) {
    stealing_queue *queue = self;
    return queue->part.inlet(queue->shared);
}

static int stealing_offer(void *self, const tpe_task *task) {
    stealing_queue *queue = self;
    uint64_t lending = atomic_load(&queue->lending);
    int error = stealing_offer_ready(queue, task);
    if (error != TPE_EREJECTED || lent_nothing_since(queue, lending))
        return error;
    tpe_stop_owners(queue);
    tpe_recall_loans(queue);
    error = queue->part.ops.offer(queue->shared, task);
    tpe_resume_owners(queue);
    return error;
}

/* Under the lock: a loan allows for only one task that is on its way to the shared queue. */
static size_t stealing_offer_many(void *self, const tpe_task *tasks, size_t count) {
    stealing_queue *queue = self;
    tpe_lock_queue(&queue->lock);
    shard *own = tpe_claim_shard(queue);
    if (own && tpe_borrow(queue, own, count))
        for (size_t i = 0; i < count; i++)
            tpe_deque_push(&own->deque, &tasks[i]);
    else
        count = queue->part.offer_many(queue->shared, tasks, count);
    pthread_mutex_unlock(&queue->lock);
    return count;
}

/* ---- Polls ---- */

static bool deques_seem_empty(stealing_queue *queue) {
    EACH_SHARD (each, queue)
        if (count_of(each) > 0)
            return false;
    return true;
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
    shard *victim = tpe_next_to_relieve(queue);
    bool found = victim && tpe_steal(queue, victim, task);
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
    shard *victim = tpe_choose_victim(queue);
    bool found = victim && tpe_steal(queue, victim, task);
    if (!found && owes)
        tpe_repay(queue, own);
    pthread_mutex_unlock(&queue->lock);
    return found;
}

/* Among slow tasks an oldest one is due at every turn. So a turn that goes to it is followed at
 * once by another, which is the shared queue's. */
static bool take_fair_turn(stealing_queue *queue, tpe_task *task) {
    bool took_oldest = !tpe_this_worker.took_oldest && take_oldest_if_due(queue, task);
    tpe_this_worker.took_oldest = took_oldest;
    tpe_this_worker.polls_until_fair_turn = took_oldest ? 0 : TPE_POLLS_PER_FAIR_TURN;
    return took_oldest || queue->part.poll_ready(queue->shared, task);
}

TPE_RARE bool poll_in_order_of_preference(stealing_queue *queue, tpe_task *task) {
    if (tpe_this_worker.polls_until_fair_turn-- == 0 && take_fair_turn(queue, task))
        return true;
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
    tpe_stop_owners(queue);
    shard *victim = tpe_choose_victim(queue);
    if (victim)
        tpe_deque_take(&victim->deque, 0, task);
    else
        tpe_recall_loans(queue); /* so that the next poll need visit nobody */
    found = victim || queue->part.ops.poll(queue->shared, task);
    tpe_resume_owners(queue);
    return found;
}

static bool stealing_take_own(void *self, const tpe_future *future, tpe_task *entry) {
    shard *own = own_shard(self);
    if (!own)
        return false;
    bool locked = begin_turn(self, own);
    bool found = tpe_deque_take_future(&own->deque, future, entry);
    end_turn(self, own, locked);
    return found;
}

/* ---- The rest ---- */

static size_t stealing_size(void *self) {
    stealing_queue *queue = self;
    uint64_t lending = atomic_load(&queue->lending);
    size_t size = queue->part.ops.size(queue->shared);
    if (lent_nothing_since(queue, lending))
        return size;
    tpe_stop_owners(queue);
    size = queue->part.ops.size(queue->shared);
    EACH_SHARD (each, queue)
        size += count_of(each);
    tpe_resume_owners(queue);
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
    tpe_stop_owners(queue);
    queue->part.ops.sift(queue->shared, in_order, sieve_and_note_stop, &shared);
    bool goes_on = !shared.stopped;
    EACH_SHARD (each, queue)
        if (goes_on && count_of(each) > 0)
            goes_on = tpe_deque_sift(&each->deque, sieve, context);
    tpe_resume_owners(queue);
}

static void stealing_close(void *self) {
    stealing_queue *queue = self;
    tpe_stop_owners(queue);
    queue->closed = true;
    queue->part.ops.close(queue->shared);
    tpe_recall_loans(queue);
    tpe_resume_owners(queue);
}

static int stealing_set_capacity(void *self, int64_t capacity) {
    stealing_queue *queue = self;
    tpe_stop_owners(queue);
    queue->capacity = capacity;
    tpe_recall_loans(queue);
    tpe_resume_owners(queue);
    return 0;
}

static int64_t stealing_trim(void *self, bool all) {
    stealing_queue *queue = self;
    shard *own = own_shard(queue);
    if (own) { /* its loan may have been recalled, which leaves the array */
        tpe_lock_queue(&queue->lock);
        tpe_repay(queue, own);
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
        free(each->deque.array);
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
    .offer_many = stealing_offer_many,
    .offer_ready = stealing_offer_ready,
    .inlet = stealing_inlet,
    .poll_ready = stealing_poll_ready,
    .is_empty = stealing_is_empty,
    .trim = stealing_trim,
    .local_part = tpe_node_here,
    .enrol = stealing_enrol,
    .take_own = stealing_take_own,
};

const struct tpe_shard tpe_shard_worker = {stealing_create, &stealing_impl, .steals = true};

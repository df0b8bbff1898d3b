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
#ifndef TPE_STEALING_H
#define TPE_STEALING_H

#include "executor/queues/deque.h"
#include "executor/queues/lock.h"
#include "executor/queues/queue.h"

/* A deque and its account. It outlives its worker, with any tasks, and goes to the next. */
typedef struct shard {
    alignas(TPE_APART) tpe_deque deque;    /* its limit is within the loan */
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
static inline bool lent_nothing_since(stealing_queue *queue, uint64_t lending) {
    return lending % 2 == 0 && atomic_load(&queue->lending) == lending;
}

static inline size_t loan_of(const shard *account) {
    return atomic_load_explicit(&account->loan, memory_order_relaxed);
}

static inline size_t count_of(const shard *account) {
    return tpe_deque_count(&account->deque);
}

#define EACH_SHARD(each, queue)                                                                    \
    for (shard * (each) = atomic_load(&(queue)->shards); (each); (each) = (each)->next)

/* ---- loans.c: under the lock, and with a turn at the deque ---- */

size_t tpe_node_here(void *self); /* needs neither */

/* Changes to loans take effect with the second call, unless they cancel out. */
void tpe_set_loan(stealing_queue *queue, shard *account, size_t loan, size_t limit);
void tpe_publish_loans(stealing_queue *queue);
/* Takes back all unused room. With the owners stopped. */
void tpe_recall_loans(stealing_queue *queue);

/* Gets room in the caller's own deque for `more` tasks, and as a rule for many more. */
bool tpe_borrow(stealing_queue *queue, shard *own, size_t more);
void tpe_repay(stealing_queue *queue, shard *own);

/* The caller's own shard, which it gets now if it has none. NULL if it is no worker, or out of
 * memory. */
shard *tpe_claim_shard(stealing_queue *queue);

/* ---- visits.c ---- */

/* Takes the lock, and a turn at every deque that may hold tasks, with one barrier for all. */
void tpe_stop_owners(stealing_queue *queue);
void tpe_resume_owners(stealing_queue *queue);

/* The rest need the lock. Victims are NULL if no deque has tasks, and may be the caller's own. */

/* The fullest deque, on the caller's node if any there has tasks. */
shard *tpe_choose_victim(stealing_queue *queue);
/* Each deque with tasks in turn. */
shard *tpe_next_to_relieve(stealing_queue *queue);
/* Takes the victim's oldest task, and may move more to the caller's deque. */
bool tpe_steal(stealing_queue *queue, shard *victim, tpe_task *task);

#endif

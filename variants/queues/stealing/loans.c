/* Lending the queue's room to deques. */
#include "executor/threads/clock.h"
#include "variants/queues/stealing/stealing.h"

enum { LOAN_SHARE = 8 }; /* a loan is at most this part of the free room, beyond what is needed */

size_t tpe_node_here(void *self) {
    stealing_queue *queue = self;
    int cpu = queue->cpu_count > 0 ? sched_getcpu() : -1;
    return cpu >= 0 && cpu < queue->cpu_count && queue->node_of_cpu[cpu] > 0
               ? queue->node_of_cpu[cpu]
               : 0;
}

void tpe_set_loan(stealing_queue *queue, shard *account, size_t loan, size_t limit) {
    queue->lent += (int64_t)loan - (int64_t)loan_of(account);
    atomic_store_explicit(&account->loan, loan, memory_order_relaxed);
    tpe_deque_set_limit(&account->deque, limit);
}

/* `lending` is odd from before the capacity falls until after it is whole again. */
void tpe_publish_loans(stealing_queue *queue) {
    if (queue->lent > 0 && !is_lending(queue))
        atomic_fetch_add(&queue->lending, 1);
    int64_t left = queue->capacity - queue->lent;
    queue->part.ops.set_capacity(queue->shared, left > 0 ? left : 0);
    if (queue->lent == 0 && is_lending(queue))
        atomic_fetch_add(&queue->lending, 1);
}

static void recall_loan(stealing_queue *queue, shard *account) {
    tpe_set_loan(queue, account, count_of(account), 0);
}

/* One place is kept back, for an offer that has read the capacity before it fell. Only one such
 * offer can succeed, since each claims the one position that it read before that. */
static int64_t room_to_lend(stealing_queue *queue) {
    return queue->capacity - queue->lent - (int64_t)queue->part.ops.size(queue->shared) - 1;
}

bool tpe_borrow(stealing_queue *queue, shard *own, size_t more) {
    size_t count = count_of(own);
    if (count + more <= tpe_deque_limit(&own->deque))
        return true;
    int64_t room = room_to_lend(queue) + (int64_t)(loan_of(own) - count);
    if (queue->closed || room < (int64_t)more || !tpe_deque_reserve(&own->deque, count + more))
        return false;
    size_t loan = count + more +
                  (size_t)tpe_sooner((room - (int64_t)more) / LOAN_SHARE,
                                     (int64_t)(tpe_deque_slots(&own->deque) - count - more));
    tpe_set_loan(queue, own, loan, loan);
    tpe_publish_loans(queue);
    own->node = (int)tpe_node_here(queue);
    if (room_to_lend(queue) >= 0)
        return true;
    recall_loan(queue, own);
    tpe_publish_loans(queue);
    return false;
}

shard *tpe_claim_shard(stealing_queue *queue) {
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

void tpe_recall_loans(stealing_queue *queue) {
    EACH_SHARD (each, queue)
        if (loan_of(each) > 0)
            recall_loan(queue, each);
    tpe_publish_loans(queue);
}

void tpe_repay(stealing_queue *queue, shard *own) {
    recall_loan(queue, own);
    tpe_publish_loans(queue);
    if (count_of(own) == 0)
        tpe_deque_shrink(&own->deque);
}

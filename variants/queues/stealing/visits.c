/* Reaching into other workers' deques. */
#include "executor/threads/barrier.h"
#include "executor/threads/clock.h"
#include "variants/queues/stealing/stealing.h"

#ifndef STEAL_ONE_UP_TO /* tests make it tiny */
#define STEAL_ONE_UP_TO 64
#endif

enum { MOST_STOLEN = 256 };

static void run_barrier(stealing_queue *queue) {
    if (!tpe_process_barrier())
        queue->has_barrier = false;
}

static bool is_visited(const shard *account) {
    return atomic_load_explicit(&account->deque.access, memory_order_relaxed) == TPE_VISITED;
}

void tpe_stop_owners(stealing_queue *queue) {
    tpe_lock_queue(&queue->lock);
    bool unfenced = false;
    EACH_SHARD (each, queue)
        if (loan_of(each) > 0 && each != own_shard(queue))
            unfenced |= tpe_deque_knock(&each->deque);
    if (unfenced)
        run_barrier(queue);
    EACH_SHARD (each, queue)
        if (is_visited(each))
            tpe_deque_await_turn(&each->deque);
}

void tpe_resume_owners(stealing_queue *queue) {
    EACH_SHARD (each, queue)
        if (is_visited(each))
            tpe_deque_end_visit(&each->deque, queue->has_barrier);
    pthread_mutex_unlock(&queue->lock);
}

shard *tpe_choose_victim(stealing_queue *queue) {
    int here = (int)tpe_node_here(queue);
    shard *best = NULL;
    size_t most = 0;
    EACH_SHARD (each, queue) {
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
    shard *own = tpe_claim_shard(queue);
    if (!own || own == victim || !tpe_deque_reserve(&own->deque, count_of(own) + more))
        return;
    size_t limit = tpe_deque_limit(&victim->deque);
    tpe_set_loan(queue, victim, loan_of(victim) - more, limit > more ? limit - more : 0);
    tpe_set_loan(queue, own, loan_of(own) + more, tpe_deque_limit(&own->deque));
    own->node = (int)tpe_node_here(queue);
    for (tpe_task task; more > 0; more--) {
        tpe_deque_take(&victim->deque, 0, &task);
        tpe_deque_push(&own->deque, &task);
    }
}

bool tpe_steal(stealing_queue *queue, shard *victim, tpe_task *task) {
    bool visits = &victim->deque != tpe_this_worker.deque;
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

shard *tpe_next_to_relieve(stealing_queue *queue) {
    shard *after = queue->last_relieved ? queue->last_relieved->next : NULL;
    while (after && count_of(after) == 0)
        after = after->next;
    for (shard *each = atomic_load(&queue->shards); each && !after; each = each->next)
        after = count_of(each) > 0 ? each : NULL;
    queue->last_relieved = after;
    return after;
}

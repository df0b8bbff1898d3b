/* Tasks submit tasks. The producer plants roots, and books each as a whole tree of offers; so the
 * backlog, and the end of the run, follow from the books with no shared count. */
#include "workloads/driver/shapes/dispatch.h"
#include "workloads/driver/shapes/feed.h"
#include "workloads/driver/shapes/shapes.h"

enum { USUAL_TREE_SIZE = 8191, NODE_MASK = (1 << TREE_NODE_BITS) - 1 };

/* The producer has no CPU to itself here, and may get one a millisecond late. A flood's backlog
 * would be gone by then on the quickest pools, which would sit idle. */
enum { MOST_BOOKED = 4 * FEED_BACKLOG };

/* A worker cannot wait for room in its own pool's queue, so there must always be some. */
static uint64_t max_backlog(size_t capacity) {
    return MIN(capacity, MOST_BOOKED);
}

unsigned tree_size(const workload_spec *spec, size_t capacity, GError **error) {
    unsigned size = spec->batch;
    if (size == 0) {
        double by_time = FEED_BACKLOG_NS / (task_spec_mean_ns(&spec->task) + 1);
        uint64_t by_room = MIN(max_backlog(capacity) / 4, USUAL_TREE_SIZE);
        size = MAX((unsigned)MIN(by_time, (double)by_room), 3);
    }
    if (size > capacity) {
        refuse_setting(error, "capacity", NULL,
                       "a tree of %u tasks needs a queue that holds as many", size);
        return 0;
    }
    return size;
}

static uint64_t descendants(uint64_t number) {
    uint64_t size = current_run.plan.tree_size, count = 0;
    for (uint64_t first = 2 * (number & NODE_MASK) + 1, width = 2; first < size;
         first = 2 * first + 1, width *= 2)
        count += MIN(width, size - first);
    return count;
}

/* Returns what the child adds to the balance. */
static inline uint64_t offer_child(ledger *own, workload_task_fn task, uint64_t child) {
    if (G_LIKELY(dispatch_submit(task, child)))
        return books_checksum(child);
    ledger_add(own, PHASE_MEASURED, BOOK_REJECTED, 1 + descendants(child));
    return 0;
}

static inline bool is_leaf(uint64_t number) {
    return 2 * (number & NODE_MASK) + 1 >= current_run.plan.tree_size;
}

/* Apart, so that a leaf saves no registers. */
G_GNUC_NO_INLINE static int branch(ledger *own, workload_task_fn task, uint64_t number) {
    uint64_t node = number & NODE_MASK, left = number + node + 1;
    uint64_t balance = offer_child(own, task, left);
    if (G_LIKELY(2 * node + 2 < current_run.plan.tree_size))
        balance += offer_child(own, task, left + 1);
    ledger_add(own, PHASE_MEASURED, BOOK_BALANCE, balance - books_checksum(number));
    ledger_add(own, PHASE_MEASURED, BOOK_COMPLETED, 1);
    return 0;
}

static inline int finish(ledger *own, workload_task_fn task, uint64_t number) {
    if (!is_leaf(number))
        return branch(own, task, number);
    ledger_settle(own, PHASE_MEASURED, BOOK_COMPLETED, number);
    return 0;
}

static int empty_task(void *arg) {
    return finish(books_ledger(), empty_task, (uintptr_t)arg);
}

static int working_task(void *arg) {
    ledger *own = books_ledger();
    uint64_t number = dispatch_number(arg);
    int status = dispatch_work(own, number, arg);
    finish(own, working_task, number);
    return status;
}

static void dispose(void *arg) {
    uint64_t number = dispatch_drop(arg);
    ledger_add(books_ledger(), PHASE_MEASURED, BOOK_DROPPED, descendants(number));
}

void plant_roots(submitter *producer, workload_task_fn root) {
    feed(producer, &(feed_plan){
                       .task = root,
                       .stride = 1 << TREE_NODE_BITS,
                       .weight = current_run.plan.tree_size,
                       .max_backlog = max_backlog(current_run.pools[0].capacity),
                   });
}

static void submit_all(submitter *self) {
    plant_roots(self, current_run.plan.works ? working_task : empty_task);
}

const load_shape tree_shape = {
    .submit_all = submit_all, .dispose = dispose, .empty_task = empty_task};

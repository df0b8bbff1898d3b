/* Recursive fork and join. The producer plants roots, as for a tree, and the pool splits each in
 * its own way. Every task ends in one leaf, and the count of leaves comes back through the joins.
 */
#include "workloads/driver/shapes/dispatch.h"
#include "workloads/driver/shapes/shapes.h"

static void empty_leaf(uint64_t number G_GNUC_UNUSED) {
    ledger_add(books_ledger(), PHASE_MEASURED, BOOK_COMPLETED, 1);
}

static void working_leaf(uint64_t number) {
    dispatch_work(books_ledger(), number, NULL);
    empty_leaf(number);
}

static int root_task(void *arg) {
    const workload_pool *pool = &current_run.pools[0];
    uint64_t number = (uintptr_t)arg, size = current_run.plan.tree_size;
    uint64_t leaves = pool->fork_join(
        pool->handle, current_run.plan.works ? working_leaf : empty_leaf, number, size);
    ledger_add(books_ledger(), PHASE_MEASURED, BOOK_BALANCE,
               leaves - size - books_checksum(number));
    return 0;
}

static void dispose(void *arg) {
    dispatch_drop(arg);
    ledger_add(books_ledger(), PHASE_MEASURED, BOOK_DROPPED, current_run.plan.tree_size - 1);
}

static void submit_all(submitter *self) {
    plant_roots(self, root_task);
}

const load_shape fork_join_shape = {.submit_all = submit_all, .dispose = dispose};

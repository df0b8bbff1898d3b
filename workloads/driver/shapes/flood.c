/* Producers hand over tasks as fast as the pool takes them. */
#include "workloads/driver/shapes/dispatch.h"
#include "workloads/driver/shapes/feed.h"
#include "workloads/driver/shapes/shapes.h"

enum { USUAL_BATCH = 256 };

static int empty_task(void *arg) {
    ledger_settle(books_ledger(), PHASE_MEASURED, BOOK_COMPLETED, (uintptr_t)arg);
    return 0;
}

static int working_task(void *arg) {
    return dispatch_complete(dispatch_number(arg), arg);
}

static void dispose(void *arg) {
    dispatch_drop(arg);
}

/* A bounded queue is left to fill, since that is what makes a pool grow past its core. */
static void submit_all(submitter *self) {
    const workload_spec *spec = current_run.spec;
    bool queue_is_the_bound = current_run.pools[0].capacity < WORKLOAD_MAX_BACKLOG;
    feed(self, &(feed_plan){
                   .task = current_run.plan.works ? working_task : empty_task,
                   .stride = 1,
                   .weight = 1,
                   .batch = spec->load != LOAD_BATCHES ? 0
                            : spec->batch              ? spec->batch
                                                       : USUAL_BATCH,
                   .max_backlog = queue_is_the_bound ? 0 : FEED_BACKLOG,
               });
}

const load_shape flood_shape = {
    .submit_all = submit_all, .dispose = dispose, .empty_task = empty_task};

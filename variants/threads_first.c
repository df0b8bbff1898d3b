/* Tomcat's and Dubbo's growth: a task waits in the queue only if a free worker is about to take it,
 * or the pool is at max. */
#include "executor/seams.h"

static bool tasks_outnumber_workers(size_t waiting_tasks, int free_workers) {
    return waiting_tasks > (size_t)free_workers;
}

const struct tpe_growth tpe_growth_threads_first = {tasks_outnumber_workers};

/* Tomcat's and Dubbo's growth: a task waits in the queue only if a free worker is about to take it,
 * or the pool is at max. `auto` has a limit of its own in place of max. */
#include "executor/seams.h"
#include "variants/auto/controller.h"
#include "variants/quota.h"

static bool tasks_outnumber_workers(size_t waiting_tasks, int free_workers) {
    return waiting_tasks > (size_t)free_workers;
}

const struct tpe_growth tpe_growth_threads_first = {.wants_worker = tasks_outnumber_workers};

const struct tpe_growth tpe_growth_auto = {
    .wants_worker = tasks_outnumber_workers,
    .controller_size = sizeof(tpe_controller),
    .next_limit = tpe_controller_step,
    .cpu_quota = tpe_cpu_quota,
};

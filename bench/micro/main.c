/* The program behind `poolbench micro`. It stands apart so that no other command, and no trial,
 * has to load Google Benchmark and the C++ library. */
#include "bench/micro/cases/pools.h"
#include "bench/micro/shim.h"
#include "workloads/machine/machine.h"

#include <stdio.h>
#include <stdlib.h>

/* X(name) stands for `const micro_operation name_operation`, defined under cases/. */
/* clang-format off */
#define OPERATIONS(X) \
    X(offer_poll) X(hand_off) \
    X(count_read) X(count_update) \
    X(thread_create) X(pool_create) \
    X(execute) X(execute_blocking) X(submit_blocking) X(idle) \
    X(future_round_trip) X(future_batch) X(invoke_all) X(invoke_any) X(completions) \
    X(schedule_run) X(schedule_fire) X(schedule_timeout) X(schedule_cancel) \
    X(api_execute) X(api_load_log) X(api_submit_get) X(api_invoke_all) X(api_invoke_any) \
    X(api_completions) X(api_schedule_run) X(api_schedule_cancel) X(api_periodic) \
    X(api_cancel_purge) X(api_cancel_join) X(api_remove_oldest) X(api_remove_newest) \
    X(api_remove_priority) X(api_get_queue) X(api_shutdown) X(api_shutdown_now) \
    X(api_prestart_destroy) X(api_scheduler_end) X(api_resize) X(api_setters) X(api_get_stats) \
    X(api_hand_off)
/* clang-format on */

#define DECLARE(name) extern const micro_operation name##_operation;
#define ROW(name) &name##_operation,

OPERATIONS(DECLARE)
static const micro_operation *const operations[] = {OPERATIONS(ROW)};

void micro_fail(const char *condition, const char *file, int line) {
    fflush(stdout);
    fprintf(stderr, "poolbench: a benchmark went wrong: %s does not hold (%s:%d)\n", condition,
            file, line);
    _Exit(1);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(machine) host = machine_open(&error);
    if (!host) {
        fprintf(stderr, "poolbench: %s\n", error->message);
        return 1;
    }
    /* Google Benchmark's own count of CPUs ignores taskset and quotas. */
    pool_workers = (int)machine_whole_cpus(host);
    g_autofree char *workers = g_strdup_printf("%d", pool_workers);
    shim_describe("machine", host->name);
    shim_describe("workers", workers);

    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        shim_add(operations[i], MAX(pool_workers, 2));
    if (!shim_run(argc, argv))
        return 2;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    fputs("poolbench: cannot write the output\n", stderr);
    return 1;
}

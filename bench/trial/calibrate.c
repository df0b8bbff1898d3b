#include "bench/trial/calibrate.h"

#include "bench/support/error.h"
#include "results/statistics.h"
#include "workloads/clock.h"

#include <tpe.h>

enum {
    STARTS = 8,
    WAKES = 56,
    DISPATCHES = 8192,
    /* Long enough for the CPUs to go idle, as they do between the tasks of a service. */
    PAUSE_NS = 600000,
    /* No CPU takes this long to wake, so a round that lost more waited for another process. */
    MOST_IDLE_NS = 200000,
};

typedef struct {
    double oversleep_ns, delay_ns, cpu_ns;
} round_costs;

static int note_start(void *started_ns) {
    *(int64_t *)started_ns = clock_now_ns();
    return 0;
}

static int do_nothing(void *arg) {
    (void)arg;
    return 0;
}

/* On a busy machine most rounds can wait for a CPU, so a plain median would not do. If all did, the
 * round's CPU time stands in. */
static double undisturbed_median(const double *ns, size_t rounds, double cpu_ns) {
    double kept_ns[WAKES];
    size_t kept = 0;
    for (size_t i = 0; i < rounds; i++)
        if (ns[i] <= cpu_ns + MOST_IDLE_NS)
            kept_ns[kept++] = ns[i];
    return kept ? statistics_median(kept_ns, kept).median : cpu_ns;
}

/* Each round sleeps and then submits one task. */
static int time_rounds(tpe_pool *pool, size_t rounds, round_costs *costs) {
    int64_t submitted_ns[WAKES], started_ns[WAKES];
    double oversleep_ns[WAKES], delay_ns[WAKES], cpu_ns[WAKES];
    int error = 0;
    for (size_t i = 0; i < rounds && !error; i++) {
        int64_t cpu_before_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
        int64_t due_ns = clock_now_ns() + PAUSE_NS;
        clock_sleep_until(due_ns);
        submitted_ns[i] = clock_now_ns();
        error = tpe_execute(pool, note_start, &started_ns[i]);
        oversleep_ns[i] = (double)(submitted_ns[i] - due_ns);
        cpu_ns[i] = (double)(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before_ns);
    }
    int wait_error = tpe_await_idle(pool, TPE_FOREVER);
    if (error || wait_error)
        return error ? error : wait_error;
    for (size_t i = 0; i < rounds; i++)
        delay_ns[i] = (double)(started_ns[i] - submitted_ns[i]);
    costs->cpu_ns = statistics_median(cpu_ns, rounds).median;
    costs->oversleep_ns = undisturbed_median(oversleep_ns, rounds, costs->cpu_ns);
    costs->delay_ns = undisturbed_median(delay_ns, rounds, costs->cpu_ns);
    return 0;
}

static int time_dispatch(tpe_pool *pool, double *ns_per_task) {
    int64_t before_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    int error = 0;
    for (int i = 0; i < DISPATCHES && !error; i++)
        error = tpe_execute(pool, do_nothing, NULL);
    error = error ? error : tpe_await_idle(pool, TPE_FOREVER);
    *ns_per_task = (double)(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns) / DISPATCHES;
    return error;
}

/* A pool below its core size starts a thread for each task, and after that wakes one. */
static int measure(tpe_pool *pool, model_costs *costs) {
    round_costs start, wake;
    double dispatch_ns;
    int error = time_rounds(pool, STARTS, &start);
    error = error ? error : time_rounds(pool, WAKES, &wake);
    error = error ? error : time_dispatch(pool, &dispatch_ns);
    if (error)
        return error;
    double switch_cpu_ns = wake.cpu_ns / 2; /* the submitter's and the worker's */
    *costs = (model_costs){.start_ns = start.delay_ns,
                           .wake_ns = wake.delay_ns,
                           .oversleep_ns = wake.oversleep_ns,
                           .start_cpu_ns = MAX(start.cpu_ns - switch_cpu_ns, 0),
                           .switch_cpu_ns = switch_cpu_ns,
                           .dispatch_ns = dispatch_ns};
    return 0;
}

bool calibrate_costs(model_costs *costs, GError **error) {
    tpe_pool *pool;
    int code =
        tpe_create(&pool, &(tpe_config){.core = STARTS, .max = STARTS, .capacity = DISPATCHES});
    if (code == 0) {
        code = measure(pool, costs);
        int destroy_code = tpe_destroy(pool);
        code = code ? code : destroy_code;
    }
    return code == 0 || failure(error, "cannot calibrate the simulator: %s", tpe_strerror(code));
}

#include "bench/tune/output/caveats.h"

#include "bench/tune/log_rules.h"
#include "bench/tune/output/phrases.h"
#include "bench/tune/search/deadlock.h"
#include "bench/verdict/log_limits.h"

/* A log needs this many requests to have a p99. */
enum { TELLING_REQUESTS = 100 };
/* A simulated percentile with fewer requests past it is a rough one. */
enum { TELLING_BEYOND = 30 };

/* Summed over the classes. */
static double mean_ns(const tune_job *job, step_kind kind) {
    const workload_spec *spec = &job->question.workload;
    double sum = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++)
        sum += task_mean_ns(workload_task(spec, i), kind);
    return sum;
}

/* What was done to the log's costs, and what no input shows. */
static void put_assumptions(const tune_job *job, GString *out) {
    const log_findings *found = job->findings;
    if (found && found->callers == 1 && job->asked.log.playback.speed <= 1)
        g_string_append(out, " The log's requests never overlap, as from a load test with one "
                             "thread, so it understates a real load; scale it with --log-speed.");
    else if (found && log_is_closed_loop(found))
        g_string_append(out,
                        " The log's arrivals waited for answers, so it may understate the demand.");
    if (found && found->all.unserved > 0 && found->all.mean_duration_ns > 0)
        g_string_append(out,
                        " Requests that were not served are taken to cost what the others did.");
    if (found && found->queued && found->waiting_share > 0)
        g_string_append_printf(
            out, " The logged pool is taken to be %u threads behind a first-in, first-out queue%s.",
            found->reading->waiting.threads,
            found->reading->waiting.spread_assumed ? ", and the spread of its work is assumed"
                                                   : "");
    if (found && found->ceiling_per_s > 0)
        g_string_append_printf(out,
                               " A limit behind the pool ends at about %s, whatever the pool; "
                               "the simulated figures leave it out.",
                               rate_of(found->ceiling_per_s).text);
    else if (job->question.workload.resource_count > 0 && mean_ns(job, STEP_BLOCK) > 0)
        g_string_append(
            out, " Whatever tasks block on, other than the resources, is taken to have no limit.");
    else if (!job->given.values[SETTING_DOWNSTREAM] && job->question.workload.load != LOAD_FLOOD &&
             (job->own.log ? job->own.log->mean_block_ns > 0 : mean_ns(job, STEP_BLOCK) > 0))
        g_string_append_printf(
            out, " Whatever tasks block on, such as a database, is taken to have no limit%s.",
            question_has_incident(&job->question) ? "; give its connections and time per request "
                                                    "with --downstream and --downstream-time"
                                                  : "");
}

static void put_targets(const tune_job *job, GString *out) {
    const tune_question *question = &job->question;
    if (job->target_implied)
        g_string_append(
            out,
            " With no --slo, the target is taken to be twice the p99 of requests that never wait.");
    for (unsigned i = 0; i < question->target_count; i++) {
        const scenario_target *target = &question->targets[i];
        double requests = job->own.log && job->own.log->has_block
                              ? (double)job->own.log->count
                              : predict_long_run_requests(question) * question->effort;
        double beyond = job->own.log ? 1 : TELLING_BEYOND;
        if (target->class_name && requests < question_requests_for(question, i, beyond))
            g_string_append_printf(
                out, " Only about %.0f of the requests are of %s, which is few for its target.",
                requests * question->shares[i], target->class_name);
    }
}

static void put_deadlocks(const tune_job *job, const tune_answer *answer, GString *out) {
    for (unsigned i = 0; i < job->question.pool_count; i++) {
        const model_pool *pool = &answer->shown->pools.of[i];
        if (deadlock_is_possible(&job->question, pool, i))
            g_string_append_printf(
                out,
                " Since %s waits for its own tasks and has a queue, a large enough overload "
                "deadlocks it at any size; give those tasks a pool of their own.",
                pool_in_words(pool));
    }
}

char *caveat_of(const tune_job *job, const tune_answer *answer) {
    GString *out = g_string_new(NULL);
    const tune_question *question = &job->question;
    unsigned worst = answer->long_run.verdict.worst_target;
    g_autofree char *of_pool = log_pool_assumption(job->findings);
    if (of_pool && answer->diagnosis.obstacle != OBSTACLE_CEILING)
        g_string_append(out, of_pool);
    put_deadlocks(job, answer, out);
    put_targets(job, out);
    if (answer->hurried)
        g_string_append(out, " The budget cut the search short, so fewer threads may do.");
    if (question->slowdown < job->slower.slowdown)
        g_string_append_printf(out,
                               " The headroom covers the rate alone: with blocked times %s longer "
                               "too, no pool meets %s%s.",
                               share_of(job->slower.slowdown - 1).text, the_targets(job),
                               question_has_incident(question) ? " and recovers" : "");
    if (answer->unavoidable_misses > 0)
        g_string_append_printf(
            out, " The target is for the long run: about %.0f%% of short runs miss it by luck.",
            100 * answer->unavoidable_misses);
    if (job_plays_stretch(job) && question_has_target(question))
        g_string_append_printf(out, " Over the log as a whole, %s is %s (simulated).",
                               statistic_in_words(&question->targets[worst]),
                               time_of(answer->long_run.figures.latency_ns[worst]).text);
    if (answer->shown->runs->len == 0 && question_has_target(question) &&
        question->targets[worst].ns < 2 * TUNE_MOST_LAG_NS)
        g_string_append_printf(
            out,
            " A real scheduler can add up to %s to the slowest tasks, which the model leaves out.",
            time_of(TUNE_MOST_LAG_NS).text);
    if (job->own.log && job->own.log->count < TELLING_REQUESTS)
        g_string_append_printf(out, " A log of %zu request%s says little about a service.",
                               job->own.log->count, plural((double)job->own.log->count));
    if (job->own.log && !job->own.log->has_cpu && mean_ns(job, STEP_COMPUTE) == 0)
        g_string_append(out,
                        " Tasks are taken to use no CPU; give --cpus-busy, --cpu-share or --cpu.");
    put_assumptions(job, out);
    char *text = g_string_free(out, out->len == 0);
    return text ? g_strchug(text) : NULL;
}

#include "bench/tune/output/caveats.h"

#include "bench/tune/log_rules.h"
#include "bench/tune/output/phrases.h"

/* A log needs this many requests to have a p99. */
enum { TELLING_REQUESTS = 100 };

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
    else if (!job->given.values[SETTING_DOWNSTREAM] && job->question.workload.load != LOAD_FLOOD &&
             (job->own.log ? job->own.log->mean_block_ns > 0
                           : job->given.values[SETTING_BLOCK] != NULL))
        g_string_append(out,
                        " Whatever tasks block on, such as a database, is taken to have no limit.");
}

char *caveat_of(const tune_job *job, const tune_answer *answer) {
    GString *out = g_string_new(NULL);
    const tune_question *question = &job->question;
    if (question->slowdown < job->slower.slowdown)
        g_string_append_printf(out,
                               " The headroom covers the rate alone: with blocked times %s longer "
                               "too, no pool meets the target.",
                               share_of(job->slower.slowdown - 1).text);
    if (answer->unavoidable_misses > 0)
        g_string_append_printf(
            out, " The target is for the long run: about %.0f%% of short runs miss it by luck.",
            100 * answer->unavoidable_misses);
    if (job_plays_stretch(job) && question->limit_ns > 0)
        g_string_append_printf(out, " Over the log as a whole, %s is %s (simulated).",
                               statistic(job), time_of(answer->long_run.latency_ns).text);
    if (answer->shown->runs->len == 0 && question->limit_ns > 0 &&
        question->limit_ns < 2 * TUNE_MOST_LAG_NS)
        g_string_append_printf(
            out,
            " A real scheduler can add up to %s to the slowest tasks, which the model leaves out.",
            time_of(TUNE_MOST_LAG_NS).text);
    if (job->own.log && job->own.log->count < TELLING_REQUESTS)
        g_string_append_printf(out, " A log of %zu request%s says little about a service.",
                               job->own.log->count, plural((double)job->own.log->count));
    if (job->own.log && !job->own.log->has_cpu &&
        task_mean_ns(&job->question.workload.task, STEP_COMPUTE) == 0)
        g_string_append(out,
                        " Tasks are taken to use no CPU; give --cpus-busy, --cpu-share or --cpu.");
    put_assumptions(job, out);
    char *text = g_string_free(out, out->len == 0);
    return text ? g_strchug(text) : NULL;
}

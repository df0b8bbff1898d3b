#include "bench/tune/output/reasons.h"

#include "bench/settings/parts.h"
#include "bench/tune/output/phrases.h"
#include "bench/tune/search/deadlock.h"

/* Contention keeps real throughput this far below a ceiling that sets it. */
static const double near_ceiling = 0.8;

/* ---- Advice ---- */

static void explain_busy(const tune_job *job, const tune_answer *answer, unsigned pool,
                         GString *out) {
    const tune_question *question = &job->question;
    const char *name = question->pools.of[pool].name;
    if (name || workload_has_calls(&question->workload)) {
        g_string_append_printf(out, " On average, %s keeps %s threads busy",
                               pool_in_words(&question->pools.of[pool]),
                               figure(answer->long_run.busy_threads[pool]).text);
        return;
    }
    /* Clients that wait longer ask less often. */
    double busy = question->workload.load == LOAD_CLIENTS
                      ? answer->long_run.throughput_per_s * question_task_ns(question) / 1e9
                      : question_busy_threads(question, pool);
    g_string_append_printf(out, " A task holds a thread for %s, so %s are busy on average",
                           time_of(question_task_ns(question)).text, figure(busy).text);
}

static void explain_max(const tune_job *job, const tune_answer *answer, unsigned pool,
                        GString *out) {
    const tune_question *question = &job->question;
    const model_pool *advised = &answer->shown->pools.of[pool];
    const tune_prediction *fewer = &answer->one_fewer[pool];
    unsigned worst = fewer->verdict.worst_target;
    explain_busy(job, answer, pool, out);
    bool for_other_ends = deadlock_is_possible(question, advised, pool) ||
                          (answer->through && advised->max > answer->untroubled.of[pool].max);
    if (fewer->verdict.worst_ratio == 0 || for_other_ends) {
        g_string_append(out, ".");
        return;
    }
    g_string_append_printf(out, "; with max %u, ", advised->max - 1);
    if (fewer->verdict.misses & MISS_LOSSES && fewer->figures.lost_share > VERDICT_MOST_FAILED)
        g_string_append_printf(out, "%s of tasks would be refused.",
                               share_of(fewer->figures.lost_share).text);
    else if (prediction_is_overloaded(fewer))
        g_string_append(out, "the pool would be overloaded.");
    else if (!prediction_meets(fewer))
        g_string_append_printf(out, "%s would be %s.",
                               statistic_in_words(&question->targets[worst]),
                               time_of(fewer->figures.latency_ns[worst]).text);
    else if (answer->hurried)
        g_string_append_printf(out, "%s may hold too.", the_targets(job));
    else if (answer->ranges[pool].max.to > 0 && answer->ranges[pool].max.from < advised->max)
        g_string_append(out,
                        "it holds in the long run, but with too little margin for short ones.");
    else
        g_string_append_printf(out, "there is too little margin%s.",
                               question->pool_count > 1 ? "" : " to hold run after run");
}

static void explain_core(const tune_question *question, const tune_pools *pools, GString *out) {
    bool small = false, equal = false, several = question->pool_count > 1;
    for (unsigned i = 0; i < question->pool_count; i++) {
        const model_pool *pool = &pools->of[i];
        if (question->bounds[i].core_fixed || pool->max == 1)
            continue;
        small |= pool->threads_first;
        equal |= !pool->threads_first && pool->core == pool->max && pool->capacity > 0;
    }
    const char *which = several ? " where a pool" : ", since this pool";
    if (small)
        g_string_append_printf(out, " Core can be small%s adds threads before it queues.", which);
    if (equal)
        g_string_append_printf(out, " Core equals max%s grows only once its queue is full.", which);
}

char *reason_for_target(const tune_job *job, const tune_answer *answer) {
    const tune_question *question = &job->question;
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < question->pool_count; i++) {
        const model_pool *pool = &answer->shown->pools.of[i];
        if (question->bounds[i].as_given) {
            g_string_append_printf(out, " The pool %s stays as given.", pool->name);
            continue;
        }
        explain_max(job, answer, i, out);
        if (question->bounds[i].unqueued)
            g_string_append(out,
                            " It has no queue, since it waits for its own tasks: with a queue, "
                            "enough requests at once would deadlock it at any size.");
    }
    explain_core(question, &answer->shown->pools, out);
    return g_strchug(g_string_free(out, FALSE));
}

char *reason_for_knee(const tune_job *job, const tune_answer *answer) {
    static const char *const limits[] = {"the most threads allowed", "the CPUs", "the lock",
                                         "what tasks hold downstream"};
    const tune_question *question = &job->question;
    workload_demand demand = question_demand(question, NULL);
    demand_resource scarcest = workload_bottleneck(&demand, DEMAND_THREADS);
    bool load_limits =
        question->workload.load != LOAD_FLOOD &&
        answer->peak_per_s < near_ceiling * workload_ceiling_per_s(&demand, scarcest);
    bool falls_short =
        question->workload.load != LOAD_FLOOD && question->workload.load != LOAD_CLIENTS &&
        question_rate_per_s(question) * question->load > workload_ceiling_per_s(&demand, scarcest);
    return g_strdup_printf("More threads add little: the best of the sizes tried reached %s, a "
                           "ceiling set by %s.%s Give --slo to size for latency.",
                           rate_of(answer->peak_per_s).text,
                           load_limits ? "the load itself"
                                       : limits[MIN(scarcest, DEMAND_DOWNSTREAM)],
                           falls_short ? " No pool carries this load." : "");
}

static void put_range(GPtrArray *phrases, const tune_job *job, unsigned pool, setting_id id,
                      size_range range) {
    if (range.to > 0)
        g_ptr_array_add(phrases,
                        g_strdup_printf("%s from %zu to %s%zu",
                                        settings_pool_key(&job->given, pool, id), range.from,
                                        range.open ? "at least " : "", range.to));
}

char *ranges_of(const tune_job *job, const tune_answer *answer) {
    const tune_question *question = &job->question;
    g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < question->pool_count; i++) {
        put_range(phrases, job, i, SETTING_MAX, answer->ranges[i].max);
        put_range(phrases, job, i, SETTING_CAPACITY, answer->ranges[i].capacity);
    }
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < phrases->len; i++)
        g_string_append_printf(out, "%s%s",
                               i ? list_joint(i, phrases->len)
                               : answer->through
                                   ? "Sizes that hold and recover, changed one at a time: "
                                   : "Sizes that hold, changed one at a time: ",
                               (char *)phrases->pdata[i]);
    g_string_append_printf(out, "%s%s up to %s (simulated).", phrases->len ? ". " : "",
                           question->target_count == 1 ? "The target holds" : "The targets hold",
                           demand_in_words(job, answer->highest_load, question->slowdown).text);
    return g_string_free(out, FALSE);
}

static short_text cost_in_words(incident_cost cost) {
    if (cost.deadlocked)
        return short_format("the service would deadlock");
    if (!isfinite(cost.recovery_ns))
        return short_format("the service would never recover");
    return short_format("%.0f request%s would fail, and it would recover %s", cost.failed_requests,
                        plural(round(cost.failed_requests)),
                        recovery_in_words(cost.recovery_ns).text);
}

char *reason_for_incident(const tune_job *job, const tune_answer *answer) {
    const tune_question *question = &job->question;
    if (!answer->through || pools_equal(question, &answer->untroubled, &answer->shown->pools))
        return NULL;
    return g_strdup_printf(
        "The incident changes the advice. For the steady load, %s would do; through the incident, "
        "%s (simulated).",
        changed_sizes_in_words(question, &answer->untroubled, &answer->shown->pools),
        cost_in_words(answer->untroubled_cost).text);
}

/* ---- No advice ---- */

const char *obstacle_name(const tune_diagnosis *diagnosis) {
    static const char *const obstacles[] = {
        [OBSTACLE_TASK] = "task",           [OBSTACLE_TIMEOUT] = "timeout",
        [OBSTACLE_SCHEDULER] = "scheduler", [OBSTACLE_SETTINGS] = "settings",
        [OBSTACLE_RECOVERY] = "recovery",   [OBSTACLE_CEILING] = "downstream"};
    return diagnosis->obstacle == OBSTACLE_RESOURCE ? diagnosis->scarcest.name
                                                    : obstacles[diagnosis->obstacle];
}

static void put_shortage(const tune_job *job, const tune_diagnosis *found, GString *out) {
    const bottleneck *scarcest = &found->scarcest;
    g_autofree char *what = bottleneck_describe(scarcest);
    g_string_append_printf(out, "The %sbottleneck is %s",
                           found->obstacle == OBSTACLE_TASK ? "next " : "", what);
    if (scarcest->kind == BOTTLENECK_LOCK)
        g_string_append_printf(out, ": this load holds it for %s of the time",
                               share_of(scarcest->needed).text);
    else if (scarcest->kind != BOTTLENECK_QUEUE)
        g_string_append_printf(out, ": this load keeps %s busy", figure(scarcest->needed).text);
    if (scarcest->needed < scarcest->units && job->question.workload.load != LOAD_CLIENTS)
        g_string_append(out, ", and its peaks make tasks wait too long");
    g_string_append_c(out, '.');
    if (found->enough_units)
        g_string_append_printf(out, " It would take %u %s%s (simulated).", found->enough_units,
                               scarcest->kind == BOTTLENECK_CPU ? "CPUs" : "units",
                               found->obstacle == OBSTACLE_TASK ? " to come near that latency"
                                                                : "");
}

static void put_fixed(const tune_job *job, const tune_diagnosis *found, GString *out) {
    const tune_question *question = &job->question;
    bool grows_late = false;
    g_string_append(out, "The bottleneck is what you fixed:");
    for (unsigned i = 0; i < question->pool_count; i++) {
        const pool_bounds *bounds = &question->bounds[i];
        const model_pool *pool = &question->pools.of[i];
        if (bounds->as_given || !(found->unfixed_pools >> i & 1))
            continue;
        const struct {
            bool fixed;
            setting_id id;
        } sizes[] = {{bounds->core_fixed, SETTING_CORE},
                     {bounds->max_fixed, SETTING_MAX},
                     {bounds->capacity_fixed && !bounds->unqueued,
                      pool->capacity ? SETTING_CAPACITY : SETTING_QUEUE}};
        for (size_t j = 0; j < G_N_ELEMENTS(sizes); j++)
            if (sizes[j].fixed)
                g_string_append_printf(out, " --%s",
                                       settings_pool_key(&job->given, i, sizes[j].id));
        grows_late |= bounds->core_fixed && bounds->capacity_fixed && pool->capacity > 0 &&
                      pool->core < bounds->most_max && !pool->threads_first;
    }
    g_string_append_printf(
        out, ".%s%s%s Leave a size out, and tune chooses it.",
        grows_late ? " Such a pool grows past core only once its queue is full." : "",
        found->deadlocks ? " With those sizes, the service deadlocks." : "",
        found->never_recovers ? " With those sizes, the service does not recover from the incident."
                              : "");
}

static double longest_lag_ns(const tune_question *question) {
    double lag_ns = 0;
    for (unsigned i = 0; i < question->target_count; i++)
        lag_ns = fmax(lag_ns, question->corrections[i].lag_ns);
    return lag_ns;
}

char *reason_for_obstacle(const tune_job *job, const tune_diagnosis *found) {
    const tune_question *question = &job->question;
    const scenario_target *target = &question->targets[found->target];
    GString *out = g_string_new(NULL);
    if (found->obstacle == OBSTACLE_TASK)
        g_string_printf(out,
                        "The bottleneck is the task itself: with no waiting at all, %s is %s%s. ",
                        statistic_in_words(target), time_of(found->alone_ns).text,
                        found->alone_ns <= target->ns ? ", which leaves too little margin" : "");
    if (found->obstacle == OBSTACLE_TIMEOUT)
        g_string_printf(out,
                        "The bottleneck is the time-out: with no waiting at all, %s of attempts "
                        "outlast it. Raise the timeout, or allow retries.",
                        share_of(found->timed_out_share).text);
    if (found->obstacle == OBSTACLE_SCHEDULER)
        g_string_printf(out,
                        "The bottleneck is this machine's scheduler: in real runs it added %s to "
                        "the latency, which the simulated figures below leave out. Other work on "
                        "the machine makes that worse.",
                        time_of(longest_lag_ns(question)).text);
    if (found->obstacle == OBSTACLE_RECOVERY)
        g_string_printf(out,
                        "The bottleneck is the recovery: some sizes meet %s, but none of those "
                        "recovers in good time from %s. Try expire, fewer retries or a retry-wait.",
                        the_targets(job), incident_in_words(&question->incident).text);
    if (found->obstacle == OBSTACLE_SETTINGS)
        put_fixed(job, found, out);
    if (found->resource_is_short)
        put_shortage(job, found, out);
    return g_strchomp(g_string_free(out, FALSE));
}

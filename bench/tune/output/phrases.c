#include "bench/tune/output/phrases.h"

short_text load_in_words(const tune_job *job, double load) {
    const workload_spec *spec = &job->question.workload;
    double clients = scaled_clients(spec, load);
    switch (spec->load) {
    case LOAD_RATE:
        if (spec->arrival.kind == ARRIVAL_RAMP)
            return short_format("a ramp to %s",
                                rate_of(spec->arrival.final_rate_per_s * load).text);
        return rate_of(spec->arrival.rate_per_s * load);
    case LOAD_CLIENTS:
        return short_format("%.0f client%s", clients, plural(clients));
    case LOAD_LOG:
        return short_format("%sx the log's load", figure(load).text);
    default:
        return short_format("a flood");
    }
}

short_text demand_in_words(const tune_job *job, double load, double slowdown) {
    short_text slower = short_format(" with blocked times %s longer", share_of(slowdown - 1).text);
    return short_format("%s%s", load_in_words(job, load).text, slowdown > 1 ? slower.text : "");
}

short_text incident_in_words(const incident_spec *incident) {
    short_text length = time_of((double)incident->for_ns), factor = figure(incident->factor);
    if (incident->kind == INCIDENT_PAUSE)
        return short_format("a pause of %s", length.text);
    return short_format("%s of %s times the %s", length.text, factor.text,
                        incident->kind == INCIDENT_SLOW ? "blocked time" : "rate");
}

short_text recovery_in_words(double recovery_ns) {
    if (!isfinite(recovery_ns))
        return short_format("never");
    return recovery_ns == 0 ? short_format("at once")
                            : short_format("after %s", time_of(recovery_ns).text);
}

static const char *of_class(const scenario_target *target, const char *what) {
    g_autofree char *text = g_strjoin(" ", target->class_name, what, NULL);
    return target->class_name ? g_intern_string(text) : what;
}

const char *statistic_in_words(const scenario_target *target) {
    const char *worst = target->class_name ? "worst latency" : "the worst latency";
    return of_class(target, target->metric == METRIC_LATENCY_MAX
                                ? worst
                                : time_statistics[target->metric - METRIC_LATENCY_MEAN].name);
}

const char *target_label(const scenario_target *target) {
    return of_class(target, metric_table[target->metric].label);
}

const char *targets_in_words(const tune_question *question) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (unsigned i = 0; i < question->target_count; i++)
        g_string_append_printf(out, "%s%s ≤ %s", list_joint(i, question->target_count),
                               statistic_in_words(&question->targets[i]),
                               time_of(question->targets[i].ns).text);
    return g_intern_string(out->str);
}

static bool is_named(const tune_question *question, const tune_pools *pools,
                     const tune_pools *other, unsigned i) {
    return !question->bounds[i].as_given && !(other && sizes_equal(&pools->of[i], &other->of[i]));
}

const char *changed_sizes_in_words(const tune_question *question, const tune_pools *pools,
                                   const tune_pools *other) {
    unsigned count = 0, done = 0;
    for (unsigned i = 0; i < question->pool_count; i++)
        count += is_named(question, pools, other, i);
    g_autoptr(GString) out = g_string_new(NULL);
    for (unsigned i = 0; i < question->pool_count; i++) {
        const model_pool *pool = &pools->of[i];
        short_text queue = short_format("capacity %zu", pool->capacity);
        short_text sizes = short_format("core %u, max %u, %s", pool->core, pool->max,
                                        pool->capacity ? queue.text : "no queue");
        if (!pool->name)
            g_string_append(out, sizes.text);
        else if (is_named(question, pools, other, i))
            g_string_append_printf(out, "%s%s (%s)", list_joint(done++, count), pool->name,
                                   sizes.text);
    }
    return g_intern_string(out->str);
}

const char *sizes_in_words(const tune_question *question, const tune_pools *pools) {
    return changed_sizes_in_words(question, pools, NULL);
}

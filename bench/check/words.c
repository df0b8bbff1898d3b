#include "bench/check/show.h"
#include "bench/pools/simulator.h"
#include "bench/verdict/log_limits.h"
#include "results/formats/quantity.h"

#include <math.h>

/* The model's limits are good to about this share. */
static const double narrow_margin = 0.03;
/* A log needs this many requests to have a p99. */
enum { TELLING_REQUESTS = 100 };

/* The rate of a limit is rounded down, since it must still hold. */
static short_text rate_at(const checked_service *service, double times) {
    const workload_spec *spec = &service->asked.load;
    if (spec->load == LOAD_CLIENTS)
        return short_format("%.0f client%s", spec->clients * times,
                            plural(round(spec->clients * times)));
    double per_s = spec->log ? service->findings->rate_per_s * service->asked.log.playback.speed
                             : fmax(spec->arrival.rate_per_s, spec->arrival.final_rate_per_s);
    if (!isfinite(per_s) || per_s <= 0)
        return short_format("%.3g times the log's pace", times);
    return quantity_round(times == 1 ? per_s : three_digits_down(per_s * times), "/s");
}

/* A clause for the gravest of the misses. */
static char *how_it_misses(const checked_service *service, verdict judged) {
    if (judged.misses & MISS_DEADLOCK)
        return g_strdup("it deadlocks");
    if (judged.misses & MISS_LOSSES)
        return g_strdup("it loses requests");
    if (judged.misses & MISS_BACKLOG)
        return g_strdup("its backlog keeps growing");
    if (judged.misses & MISS_LATENCY)
        return g_strdup_printf("it misses %s", service->asked.targets[judged.worst_target].text);
    return g_strdup("it does not recover from the incident");
}

static char *verdict_in_words(const checked_service *service, const check_answer *answer) {
    short_text load = rate_at(service, 1);
    double cost = check_incident_cost(answer);
    short_text recovers =
        cost > 0 ? short_format(", and recovers from the incident, which fails %.0f request%s",
                                cost, plural(cost))
                 : short_format(", and recovers from the incident");
    if (answer->ok)
        return g_strdup_printf("OK: at %s it %s%s.", load.text,
                               service->asked.target_count == 0   ? "keeps up"
                               : service->asked.target_count == 1 ? "meets its target"
                                                                  : "meets its targets",
                               answer->incident ? recovers.text : "");
    verdict judged = answer->steady->judged;
    judged.misses = judged.misses ? judged.misses : check_answer_misses(answer);
    g_autofree char *how = judged.misses
                               ? how_it_misses(service, judged)
                               : g_strdup("its busiest time reaches a limit behind the pool");
    return g_strdup_printf("Not OK: at %s %s.", load.text, how);
}

static char *headline_of(const checked_service *service, const check_answer *answer) {
    g_autofree char *judged = verdict_in_words(service, answer);
    g_autofree char *assumed = log_pool_assumption(service->findings);
    return g_strjoin(" ", judged, assumed, NULL);
}

bool check_meets_target(const checked_service *service, const check_answer *answer,
                        unsigned index) {
    const probe *steady = answer->steady;
    const scenario_target *target = &service->asked.targets[index];
    double failed = record_value(
        steady->record, (part_metric){PART_CLASS, target->class_name, METRIC_FAILED_SHARE});
    bool loses = steady->judged.misses & MISS_LOSSES && failed > VERDICT_MOST_FAILED;
    return !(steady->judged.misses & (MISS_DEADLOCK | MISS_BACKLOG)) && !loses &&
           target_is_met(target, steady->figures.latency_ns[index]);
}

static columns *targets_table(const checked_service *service, const check_answer *answer) {
    const probe *steady = answer->steady;
    if (service->asked.target_count == 0 || steady->record->status != TRIAL_OK)
        return NULL;
    columns *table = columns_new();
    columns_left(table, answer->incident ? "target, without the incident" : "target");
    columns_right(table, "simulated");
    columns_right(table, "failed");
    columns_left(table, "verdict");
    columns_end_row(table);
    for (unsigned i = 0; i < service->asked.target_count; i++) {
        const scenario_target *target = &service->asked.targets[i];
        part_metric failed = {PART_CLASS, target->class_name, METRIC_FAILED_SHARE};
        g_autofree char *text = printable_text(target->text);
        columns_left(table, text);
        columns_right(table, steady->judged.misses & MISS_BACKLOG
                                 ? "growing"
                                 : quantity(steady->figures.latency_ns[i], "ns").text);
        columns_right(table, quantity_round(record_value(steady->record, failed), "share").text);
        columns_left(table, check_meets_target(service, answer, i) ? "met" : "missed");
        columns_end_row(table);
    }
    return table;
}

static char *bottleneck_in_words(const bottleneck *blamed) {
    g_autofree char *what = bottleneck_describe(blamed);
    return g_strdup_printf(
        "%s%s", blamed->kind == BOTTLENECK_TASK ? "the cause is " : "the bottleneck is ", what);
}

static void tell_of_miss(const check_answer *answer, GPtrArray *said) {
    const probe *steady = answer->steady;
    if (steady->record->status == TRIAL_DEADLOCKED) {
        lines_add(said, "Deadlock: %s.", steady->record->cause);
        return;
    }
    const verdict_figures *figures = &steady->figures;
    short_text lost = short_format(", and %s of attempts are refused or dropped",
                                   quantity_round(figures->lost_share, "share").text);
    if (steady->judged.misses & MISS_LOSSES)
        lines_add(said, "Losses: %s of requests get no answer%s.",
                  quantity_round(figures->failed_share, "share").text,
                  figures->lost_share > figures->failed_share ? lost.text : "");
    if (!check_answer_misses(answer) || answer->behind_pool)
        return;
    const bottleneck *blamed = &answer->blamed;
    g_autofree char *what = bottleneck_describe(blamed);
    short_text needed = short_format(", where the load would keep %s busy on average",
                                     quantity_round(blamed->needed, "").text);
    lines_add(said, "Bottleneck: %s%s.", what,
              steady->judged.misses && blamed->needed > 0 && blamed->kind != BOTTLENECK_LOCK
                  ? needed.text
                  : "");
}

static char *what_lies_past(const checked_service *service, const stress_limit *limit) {
    g_autofree char *how = how_it_misses(service, limit->missed);
    g_autofree char *why = bottleneck_in_words(&limit->blamed);
    return g_strdup_printf("%s; %s", how, why);
}

static void tell_of_limit(const checked_service *service, const stress_limit *limit,
                          stress_kind kind, GPtrArray *said) {
    const char *label = kind == STRESS_LOAD ? "Load" : "Slowdown";
    short_text extent = kind == STRESS_LOAD
                            ? short_format("%.4g times the load (%s)", limit->times,
                                           rate_at(service, limit->times).text)
                            : short_format("%.4g times the blocked and held times", limit->times);
    if (kind == STRESS_LOAD && service->asked.load.load == LOAD_CLIENTS)
        extent = short_format("%s, %.3g times the load", rate_at(service, limit->times).text,
                              limit->times);
    if (limit->kind == LIMIT_NO_EFFECT) {
        lines_add(said, "%s: tasks never block, so it makes no difference.", label);
    } else if (limit->kind == LIMIT_NOT_REACHED) {
        lines_add(said, "%s: it holds at %s, the most that was tried.", label, extent.text);
    } else if (limit->kind == LIMIT_CEILING) {
        lines_add(said,
                  "%s: it holds up to %s. Then the busiest time nears a limit behind the pool, of "
                  "about %s in the log, which more threads would not lift.",
                  label, extent.text, quantity_round(service->findings->ceiling_per_s, "/s").text);
    } else if (limit->kind == LIMIT_CLOSED_LOOP) {
        lines_add(said,
                  "%s: it holds at %s. The log's arrivals may have waited for answers, so it shows "
                  "nothing of a higher load.",
                  label, rate_at(service, limit->times).text);
    } else if (limit->times == 0) {
        lines_add(said, "%s: it misses however %s.", label,
                  kind == STRESS_LOAD ? "light the load" : "short the blocked and held times");
    } else {
        g_autofree char *past = what_lies_past(service, limit);
        lines_add(said, "%s: it holds up to %s. Past that %s.", label, extent.text, past);
    }
}

static short_text cost_of_incident(const check_answer *answer) {
    const probe *incident = answer->incident;
    double cost = check_incident_cost(answer);
    if (isnan(cost))
        return (short_text){0};
    if (cost == 0)
        return short_format(" It fails no requests%s.",
                            incident->judged.misses ? " within the run" : "");
    return short_format(" It fails %s%.0f request%s, or %s of the usual traffic.",
                        incident->judged.misses ? "at least " : "", cost, plural(cost),
                        quantity_round(1e9 * cost / incident->usual_per_s, "ns").text);
}

static void tell_of_incident(const checked_service *service, const check_answer *answer,
                             GPtrArray *said) {
    const verdict_figures *figures = &answer->incident->figures;
    short_text outcome = figures->deadlocked           ? short_format("deadlocks")
                         : isinf(figures->recovery_ns) ? short_format("does not recover")
                         : figures->recovery_ns == 0
                             ? short_format("recovers at once")
                             : short_format("recovers %s after its end",
                                            quantity_round(figures->recovery_ns, "ns").text);
    lines_add(said, "Incident (%s for %s): it %s.%s",
              settings_text(&service->point, SETTING_INCIDENT),
              quantity_round((double)service->asked.load.incident.for_ns, "ns").text, outcome.text,
              cost_of_incident(answer).text);
}

static void tell_of_doubts(const checked_service *service, const check_answer *answer,
                           GPtrArray *said) {
    const scenario *asked = &service->asked;
    double nearest = fabs(answer->limits[STRESS_LOAD].modelled - 1);
    if (asked->load.load != LOAD_CLIENTS && !(answer->steady->judged.misses & MISS_BACKLOG) &&
        (nearest < narrow_margin ||
         fabs(answer->limits[STRESS_SLOWDOWN].modelled - 1) < narrow_margin))
        lines_add(said, "It is so near its limit that a real run could go either way.");
    if (model_is_unsure(asked))
        lines_add(said, "Clients may come back before the threads that answered them, and be "
                        "refused; only a real run shows how often.");
    if (service->findings && log_hides_higher_loads(service->findings) &&
        asked->log.playback.speed > 1)
        lines_add(said, "The log does not show that the service behaves the same above the pace "
                        "that it carried.");
    if (asked->load.log && asked->load.log->count < TELLING_REQUESTS)
        lines_add(said, "A log of %zu request%s says little about a service.",
                  asked->load.log->count, plural((double)asked->load.log->count));
}

static void assume_of_load(const checked_service *service, GPtrArray *said) {
    const workload_spec *spec = &service->asked.load;
    if (spec->log && spec->log->count > PROBE_MOST_LOGGED)
        lines_add(said,
                  "The busiest million or so of the log's requests stand for a load that goes on.");
    else if (spec->log)
        lines_add(said, "The log repeats, as a load that goes on.");
    else if (spec->load == LOAD_RATE && spec->arrival.kind == ARRIVAL_RAMP)
        lines_add(said, "The ramp's highest rate goes on.");
    else if (spec->load == LOAD_RATE && spec->arrival.kind == ARRIVAL_POISSON)
        lines_add(said, "Requests arrive at random, with no bursts.");
    if (spec->incident.kind != INCIDENT_NONE)
        lines_add(said, "Latency and losses count only without the incident.");
    if (service->asked.target_count == 0)
        lines_add(said, "Any latency will do, since there is no --slo.");
}

static void assume_of_tasks(const checked_service *service, GPtrArray *said) {
    const workload_spec *spec = &service->asked.load;
    double blocked_ns = spec->log ? spec->log->mean_block_ns : 0;
    for (unsigned i = 0; i < MAX(spec->class_count, 1); i++)
        blocked_ns += task_mean_ns(workload_task(spec, i), STEP_BLOCK);
    if (blocked_ns > 0 && !(service->findings && service->findings->ceiling_per_s > 0))
        lines_add(said, spec->resource_count || spec->task.downstream_slots
                            ? "Whatever else tasks block on has no limit."
                            : "Whatever tasks block on, such as a database, has no limit.");
    if (blocked_ns > 0 && service->findings && service->findings->ceiling_per_s == 0 &&
        service->findings->peak_per_s > 0 && spec->log->has_block)
        lines_add(said, "The log cannot show a limit above the %s that it sustained.",
                  quantity_round(service->findings->peak_per_s, "/s").text);
    if (spec->log && !spec->log->has_cpu && task_mean_ns(&spec->task, STEP_COMPUTE) == 0)
        lines_add(said, "Tasks use no CPU; give --cpus-busy, --cpu-share or --cpu.");
    double cpus = model_supply(&service->host, 0).cpus;
    lines_add(said, "The service has %g CPU%s to itself%s.", cpus, plural(cpus),
              service->point.values[SETTING_CPUS] ? "" : ", as here; --cpus changes that");
}

static void assume_of_pools(const checked_service *service, GPtrArray *said) {
    for (unsigned i = 0; i < service->asked.pool_count; i++) {
        const pool_spec *pool = &service->asked.pools[i];
        const char *name = pool->name ? pool->name : pool->kind;
        if (pool->max == POOL_NO_MAX)
            lines_add(said, "The pool %s can have about %.0f threads.", name,
                      100 * round(service->pools[i].max / 100.0));
        if (pool_find(pool->kind)->unfair)
            lines_add(said,
                      "The pool %s serves tasks in order; the real one may not, which lengthens "
                      "its tail.",
                      name);
    }
    if (service->spins)
        lines_add(said, "Idle threads use no CPU, though yours spin.");
}

check_words words_of_check(const checked_service *service, const check_answer *answer) {
    const model_costs *costs = &service->host.costs;
    g_autofree char *headline = headline_of(service, answer);
    check_words words = {
        .headline = printable_text(headline),
        .targets = targets_table(service, answer),
        .findings = g_ptr_array_new_with_free_func(g_free),
        .doubts = g_ptr_array_new_with_free_func(g_free),
        .assumptions = g_ptr_array_new_with_free_func(g_free),
        .method = g_strdup(costs->extra_cpu.ns + costs->extra_block.ns > 0
                               ? "One task was timed on real threads, and all else is simulated; "
                                 "poolbench run tries the same settings on real threads."
                               : "All of this is simulated; poolbench run tries the same settings "
                                 "on real threads."),
    };
    tell_of_miss(answer, words.findings);
    for (stress_kind kind = 0; kind < STRESS_KINDS; kind++)
        tell_of_limit(service, &answer->limits[kind], kind, words.findings);
    if (answer->incident)
        tell_of_incident(service, answer, words.findings);
    tell_of_doubts(service, answer, words.doubts);
    assume_of_load(service, words.assumptions);
    assume_of_tasks(service, words.assumptions);
    assume_of_pools(service, words.assumptions);
    return words;
}

void check_words_clear(check_words *words) {
    g_free(words->headline);
    if (words->targets)
        columns_free(words->targets);
    g_ptr_array_unref(words->findings);
    g_ptr_array_unref(words->doubts);
    g_ptr_array_unref(words->assumptions);
    g_free(words->method);
}

char *check_text(const check_words *words) {
    GString *out = g_string_new(NULL);
    paragraph_append(out, words->headline);
    for (unsigned i = 0; i < words->doubts->len; i++)
        paragraph_append(out, words->doubts->pdata[i]);
    g_string_append_c(out, '\n');
    if (words->targets) {
        columns_append_to(words->targets, out);
        g_string_append_c(out, '\n');
    }
    for (unsigned i = 0; i < words->findings->len; i++)
        list_item_append(out, words->findings->pdata[i]);
    g_autoptr(GString) assumed = g_string_new("Assumed:");
    for (unsigned i = 0; i < words->assumptions->len; i++)
        g_string_append_printf(assumed, " %s", (const char *)words->assumptions->pdata[i]);
    paragraph_append(g_string_append_c(out, '\n'), assumed->str);
    paragraph_append(out, words->method);
    return g_string_free(out, FALSE);
}

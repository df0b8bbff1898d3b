#include "results/metric.h"

#include <glib.h>

const char *const part_kind_names[PART_KINDS] = {"classes", "pools"};

const time_statistic time_statistics[TIME_STATISTIC_COUNT] = {
    {"mean", 0}, {"p50", 50}, {"p90", 90}, {"p95", 95}, {"p99", 99}, {"p99.9", 99.9}, {"max", 100},
};

#define TIMES(GROUP, name, alias, label)                                                           \
    [METRIC_##GROUP##_MEAN] = {name ".mean", alias "mean", "mean " label, "ns", BETTER_LOWER},     \
    [METRIC_##GROUP##_P50] = {name ".p50", alias "p50", "p50 " label, "ns", BETTER_LOWER},         \
    [METRIC_##GROUP##_P90] = {name ".p90", alias "p90", "p90 " label, "ns", BETTER_LOWER},         \
    [METRIC_##GROUP##_P95] = {name ".p95", alias "p95", "p95 " label, "ns", BETTER_LOWER},         \
    [METRIC_##GROUP##_P99] = {name ".p99", alias "p99", "p99 " label, "ns", BETTER_LOWER},         \
    [METRIC_##GROUP##_P999] = {name ".p999", alias "p99.9", "p99.9 " label, "ns", BETTER_LOWER},   \
    [METRIC_##GROUP##_MAX] = {name ".max", alias "worst", "worst " label, "ns", BETTER_LOWER}

static metric_info rows[METRIC_LAST_OF_PART + 1] = {
    [METRIC_OFFERED] = {"offered", "offered", "tasks offered", "", BETTER_NEITHER},
    [METRIC_COMPLETED] = {"completed", "completed", "tasks completed", "", BETTER_HIGHER},
    [METRIC_REJECTED] = {"rejected", "rejected", "tasks rejected", "", BETTER_LOWER},
    [METRIC_DROPPED] = {"dropped", "dropped", "tasks dropped", "", BETTER_LOWER},
    [METRIC_RETRIES] = {"retries", "retries", "retries", "", BETTER_NEITHER},
    [METRIC_FAILED] = {"failed", "failed", "tasks failed", "", BETTER_LOWER},
    [METRIC_CALLER_RAN] = {"caller_ran", "caller-ran", "tasks run by the caller", "",
                           BETTER_NEITHER},
    [METRIC_THROUGHPUT] = {"throughput_per_s", "throughput", "throughput", "/s", BETTER_HIGHER},
    [METRIC_LOST_SHARE] = {"lost_share", "lost", "share rejected or dropped", "share",
                           BETTER_LOWER},
    [METRIC_REQUESTS] = {"requests", "requests", "requests", "", BETTER_NEITHER},
    [METRIC_ATTEMPTS] = {"attempts", "attempts", "attempts", "", BETTER_NEITHER},
    [METRIC_TIMED_OUT] = {"timed_out", "timed-out", "attempts timed out", "", BETTER_LOWER},
    [METRIC_FAILED_SHARE] = {"failed_share", "unanswered", "share of requests failed", "share",
                             BETTER_LOWER},
    [METRIC_GOODPUT] = {"goodput_per_s", "goodput", "goodput", "/s", BETTER_HIGHER},
    [METRIC_RECOVERY] = {"recovery_ns", "recovery", "time to recover", "ns", BETTER_LOWER},
    [METRIC_RECOVERED] = {"recovered", "recovered", "recovered", "", BETTER_HIGHER},
    [METRIC_ELAPSED] = {"elapsed_ns", "elapsed", "elapsed time", "ns", BETTER_NEITHER},
    [METRIC_LARGEST_POOL] = {"largest_pool", "threads", "largest pool", "", BETTER_LOWER},
    [METRIC_THREADS_STARTED] = {"threads_started", "started", "threads started", "", BETTER_LOWER},
    [METRIC_LARGEST_QUEUE] = {"largest_queue", "backlog", "longest queue", "", BETTER_LOWER},
    [METRIC_CPU_PER_TASK] = {"cpu_ns_per_task", "cpu-per-task", "CPU time per task", "ns",
                             BETTER_LOWER},
    TIMES(LATENCY, "latency_ns", "", "latency"),
    TIMES(QUEUE_WAIT, "queue_wait_ns", "wait-", "queue wait"),
    TIMES(SERVICE, "service_ns", "service-", "service time"),
    [METRIC_GENERATOR_LAG] = {"generator_lag_ns", "lag", "p99 generator lag", "ns", BETTER_LOWER},
    [METRIC_PEAK_RESIDENT] = {"peak_resident_bytes", "resident", "peak resident memory", "bytes",
                              BETTER_LOWER},
    [METRIC_PEAK_RESERVED] = {"peak_reserved_bytes", "reserved", "peak reserved memory", "bytes",
                              BETTER_LOWER},
    [METRIC_ALLOCATED] = {"allocated_bytes", "allocated", "allocated memory", "bytes",
                          BETTER_LOWER},
    [METRIC_CONTEXT_SWITCHES] = {"context_switches", "switches", "context switches", "",
                                 BETTER_LOWER},
    [METRIC_STEAL_SHARE] = {"steal_share", "steal", "CPU time stolen", "share", BETTER_NEITHER},
    [METRIC_THROTTLED] = {"throttled_ns", "throttled", "time throttled", "ns", BETTER_LOWER},
    [METRIC_CPU_DISTANCE] = {"cpu_distance_ns", "cpu-distance", "round trip between CPUs", "ns",
                             BETTER_NEITHER},
    [METRIC_ISSUE_WIDTH] = {"issue_width", "issue-width", "instructions a cycle", "",
                            BETTER_NEITHER},
    [METRIC_TIME_PER_OP] = {"ns_per_op", "time-per-op", "time per operation", "ns", BETTER_LOWER},
    [METRIC_CPU_PER_OP] = {"cpu_ns_per_op", "cpu-per-op", "CPU time per operation", "ns",
                           BETTER_LOWER},
};

const metric_info *const metric_table = rows;

static part_metric sources[METRIC_LAST_OF_PART + 1];

metric_id metric_of_part(part_metric wanted) {
    if (!wanted.name)
        return wanted.metric;
    wanted.name = g_intern_string(wanted.name);
    for (metric_id id = METRIC_FIRST_OF_PART; id <= METRIC_LAST_OF_PART; id++) {
        part_metric *source = &sources[id];
        if (!source->name) {
            const metric_info *whole = &rows[wanted.metric];
            const char *kind = part_kind_names[wanted.kind];
            *source = wanted;
            rows[id] = (metric_info){g_strjoin(".", kind, wanted.name, whole->name, NULL),
                                     g_strjoin(".", kind, wanted.name, whole->alias, NULL),
                                     g_strdup_printf("%s %s %s", whole->label,
                                                     strstr(whole->label, " of ") ? "for" : "of",
                                                     wanted.name),
                                     whole->unit, whole->better};
        }
        if (source->kind == wanted.kind && source->name == wanted.name &&
            source->metric == wanted.metric)
            return id;
    }
    return METRIC_COUNT;
}

part_metric metric_source(metric_id metric) {
    return metric < METRIC_COUNT ? (part_metric){.metric = metric} : sources[metric];
}

static metric_id find_whole(const char *text) {
    metric_id id = 0;
    while (id < METRIC_COUNT && g_ascii_strcasecmp(text, rows[id].name) != 0 &&
           g_ascii_strcasecmp(text, rows[id].alias) != 0)
        id++;
    return id;
}

/* Names and metrics may both hold dots, so the longest ending that is a metric is taken. */
metric_id metric_find(const char *text) {
    for (part_kind kind = 0; kind < PART_KINDS; kind++) {
        size_t length = strlen(part_kind_names[kind]);
        if (strncmp(text, part_kind_names[kind], length) != 0 || text[length] != '.')
            continue;
        const char *start = text + length + 1;
        for (const char *dot = strchr(start, '.'); dot; dot = strchr(dot + 1, '.')) {
            metric_id metric = find_whole(dot + 1);
            if (metric == METRIC_COUNT)
                continue;
            g_autofree char *name = g_strndup(start, dot - start);
            return metric_of_part((part_metric){kind, name, metric});
        }
    }
    return find_whole(text);
}

const metric_id headline_metrics[HEADLINE_COUNT] = {METRIC_THROUGHPUT, METRIC_LATENCY_P99,
                                                    METRIC_TIME_PER_OP};

bool metric_is_headline(metric_id metric) {
    for (int i = 0; i < HEADLINE_COUNT; i++)
        if (headline_metrics[i] == metric)
            return true;
    return false;
}

/* From all the requests of a file to those that one trial plays. */
#include "workloads/log/log.h"

#include "workloads/log/memory.h"

#include <math.h>

static const double MOST_SPAN_NS = 4.6e18;

/* A dashboard and a log never cover quite the same time. */
static const double most_cpus_per_thread = 1.1;

static bool check_split(const log_file *file, const log_playback *how, GError **error) {
    if (how->has_cpu_share && how->cpus_busy > 0)
        return workload_refuse(error, "cpus-busy stands in for cpu-share; give one of them");
    if ((how->has_cpu_share || how->cpus_busy > 0) && !file->only_durations)
        return workload_refuse(error, "%s: %s splits durations, but this log has %s", file->name,
                               how->has_cpu_share ? "cpu-share" : "cpus-busy",
                               file->whole.has_cpu || file->whole.has_block
                                   ? "CPU or blocked time of its own"
                                   : "none; give cpu and block instead");
    return true;
}

static size_t count_before(const request_log *log, int64_t time_ns) {
    size_t low = 0, high = log->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (log->requests[middle].arrival_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void log_take_means(request_log *log) {
    double cpu_ns = 0, block_ns = 0;
    log->longest_ns = 0;
    for (const log_request *one = log->requests; one < log->requests + log->count; one++) {
        cpu_ns += one->cpu_ns;
        block_ns += one->block_ns;
        log->longest_ns = MAX(log->longest_ns, one->cpu_ns + one->block_ns);
    }
    log->mean_cpu_ns = cpu_ns / (double)MAX(log->count, 1);
    log->mean_block_ns = block_ns / (double)MAX(log->count, 1);
}

static char *summarise(const log_file *file, const request_log *log) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s log of %zu %s over %.6g s", file->format, log->count,
                    log->count == 1 ? "request" : "requests", log->span_ns / 1e9);
    if (log->has_cpu || log->has_block)
        g_string_append_printf(text, ", %.5g ms each on average",
                               (log->mean_cpu_ns + log->mean_block_ns) / 1e6);
    g_string_append(text, file->notes->str);
    if (file->only_durations && !log->has_cpu)
        g_string_append(
            text, "; durations are all blocked time unless cpu-share or cpus-busy splits them");
    else if (!log->has_cpu || !log->has_block)
        g_string_append_printf(text, "; it has no %s, which the settings supply",
                               log->has_cpu     ? "blocked times"
                               : log->has_block ? "CPU times"
                                                : "costs");
    if (log->count < file->whole.count)
        g_string_append_printf(text, "; %zu outside the window", file->whole.count - log->count);
    return g_string_free(text, FALSE);
}

static int64_t played_span_ns(const log_file *file, log_window window) {
    int64_t span_ns = 0;
    for (size_t i = 1; i < window.count; i++)
        span_ns += log_gap_ns(file, window.first + i);
    return span_ns;
}

/* Only served requests used the CPUs, and at most one on each thread at a time. */
static bool find_cpu_share(const log_file *file, log_window window, const log_playback *how,
                           double *share, GError **error) {
    *share = how->has_cpu_share ? how->cpu_share : 0;
    if (how->cpus_busy == 0)
        return true;
    double work_ns = 0, longest_ns = 1;
    for (size_t i = window.first; i < window.first + window.count; i++) {
        double ns = file->tags[i].cost_unknown ? 0 : file->whole.requests[i].block_ns;
        work_ns += ns;
        longest_ns = fmax(longest_ns, ns);
    }
    double busy = work_ns / fmax((double)played_span_ns(file, window), longest_ns);
    busy = how->threads ? fmin(busy, how->threads) : busy;
    *share = fmin(how->cpus_busy / busy, 1);
    return how->cpus_busy <= most_cpus_per_thread * busy ||
           workload_refuse(
               error,
               "cpus-busy: the log's requests kept only %.3g threads busy, which cannot "
               "use %g CPUs; give 0.6 for 60%% of one CPU, or give cpu-share",
               busy, how->cpus_busy);
}

static request_log *copy_window(const log_file *file, log_window window, double speed,
                                const log_playback *how, GError **error) {
    request_log log = {.count = window.count,
                       .first = window.first,
                       .has_cpu = file->whole.has_cpu || how->has_cpu_share || how->cpus_busy > 0,
                       .has_block = file->whole.has_block};
    if (!find_cpu_share(file, window, how, &log.cpu_share, error))
        return NULL;
    bool has_classes = file->class_count > 1;
    log.requests = log_allocate(log.count * (sizeof *log.requests + has_classes), error);
    if (!log.requests) {
        g_prefix_error(error, "%s: ", file->name);
        return NULL;
    }
    if (has_classes || !g_str_equal(file->class_names[0], LOG_UNLABELLED)) {
        log.class_names = file->class_names;
        log.class_count = file->class_count;
    }
    if (has_classes) {
        log.classes = (uint8_t *)(log.requests + log.count);
        for (size_t i = 0; i < log.count; i++)
            log.classes[i] = file->tags[window.first + i].class_index;
    }
    int64_t arrival_ns = 0;
    for (size_t i = 0; i < log.count; i++) {
        log_request one = file->whole.requests[window.first + i];
        arrival_ns += i > 0 ? log_gap_ns(file, window.first + i) : 0;
        one.arrival_ns = speed == 1 ? arrival_ns : llround((double)arrival_ns / speed);
        if (log.cpu_share > 0) {
            double cpu_ns = one.block_ns * log.cpu_share;
            one.cpu_ns = (float)cpu_ns;
            one.block_ns = (float)(one.block_ns - cpu_ns);
        }
        log.requests[i] = one;
        log.span_ns = one.arrival_ns;
    }
    log_take_means(&log);
    log.summary = summarise(file, &log);
    return g_memdup2(&log, sizeof log);
}

/* What to take from each request, or all that it has if that is less, to lower the mean of its CPU
 * or blocked time by `mean_ns`. Newton's method, which approaches from below. */
static double deduction_ns(const request_log *log, bool from_cpu, double mean_ns) {
    double each_ns = mean_ns;
    for (double missing_ns = mean_ns; missing_ns > 1e-6 * mean_ns;) {
        double taken_ns = 0, longer = 0;
        for (const log_request *one = log->requests; one < log->requests + log->count; one++) {
            double ns = from_cpu ? one->cpu_ns : one->block_ns;
            taken_ns += fmin(ns, each_ns);
            longer += ns > each_ns;
        }
        missing_ns = longer > 0 ? mean_ns - taken_ns / (double)log->count : 0;
        each_ns += missing_ns * (double)log->count / fmax(longer, 1);
    }
    return each_ns;
}

static bool has_room(const char *setting, const char *kind, double wanted_ns, double logged_ns,
                     GError **error) {
    return wanted_ns <= logged_ns * (1 + 1e-6) ||
           workload_refuse(error,
                           "%s: is part of the log's %s, which is %.4g ms on average and cannot "
                           "hold %.4g ms",
                           setting, kind, logged_ns / 1e6, wanted_ns / 1e6);
}

static bool adjust_costs(const log_file *file, const log_playback *how, request_log *log,
                         GError **error) {
    double from_cpu_ns = log->has_cpu ? how->lock_ns : 0;
    double from_block_ns = log->has_block ? how->downstream_ns : 0;
    if (file->only_durations && !log->has_cpu)
        from_block_ns += how->cpu_ns + how->lock_ns;
    const char *blocks = how->downstream_ns > 0 ? "downstream-time"
                         : how->cpu_ns > 0      ? "cpu"
                                                : "lock";
    if (!has_room("lock", "CPU time", from_cpu_ns, log->mean_cpu_ns, error) ||
        !has_room(blocks, log->has_cpu ? "blocked time" : "time", from_block_ns, log->mean_block_ns,
                  error))
        return false;

    double slowdown = how->slowdown > 0 ? how->slowdown : 1;
    double less_cpu_ns = deduction_ns(log, true, from_cpu_ns);
    double less_block_ns = deduction_ns(log, false, from_block_ns);
    for (log_request *one = log->requests; one < log->requests + log->count; one++) {
        one->cpu_ns = (float)fmax(one->cpu_ns - less_cpu_ns, 0);
        one->block_ns = (float)(fmax(one->block_ns - less_block_ns, 0) * slowdown);
        log->fingerprint =
            mix_nth(log->fingerprint, (uint64_t)one->arrival_ns) ^ log_costs_hash(one);
    }
    log_take_means(log);
    return true;
}

bool log_window_of(const log_file *file, const log_playback *how, log_window *window,
                   GError **error) {
    const request_log *whole = &file->whole;
    *window = (log_window){count_before(whole, how->from_ns), 0};
    if (how->to_ns && how->to_ns <= how->from_ns)
        return workload_refuse(error, "log-to must come after log-from");
    window->count = (how->to_ns ? count_before(whole, how->to_ns) : whole->count) - window->first;
    return window->count > 0 ||
           workload_refuse(error,
                           "%s: no request lies between log-from and log-to; the log spans %.3f s",
                           file->name, whole->span_ns / 1e9);
}

request_log *log_replay(const log_file *file, const log_playback *how, GError **error) {
    log_window window;
    if (!check_split(file, how, error) || !log_window_of(file, how, &window, error))
        return NULL;
    double speed = how->speed > 0 ? how->speed : 1;
    if ((double)played_span_ns(file, window) / speed > MOST_SPAN_NS) {
        workload_refuse(error, "%s: the replay is longer than the limit of 145 years", file->name);
        return NULL;
    }
    g_autoptr(request_log) log = copy_window(file, window, speed, how, error);
    return log && adjust_costs(file, how, log, error) ? g_steal_pointer(&log) : NULL;
}

void log_free(request_log *log) {
    if (!log)
        return;
    g_free(log->requests);
    g_free(log->summary);
    g_free(log);
}

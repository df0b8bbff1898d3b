/* The findings in words, which every command repeats. None of them holds the log's own text. */
#include "workloads/log/analysis/findings.h"
#include "workloads/log/analysis/unit.h"

/* Less waiting than this rounds to nothing. */
static const double least_told_share = 0.005;

#define SAY(said, ...) g_ptr_array_add(said, g_strdup_printf(__VA_ARGS__))

/* For at least two digits of a rate. */
static int decimals(double per_s) {
    return per_s >= 10 ? 0 : per_s >= 1 ? 1 : 3;
}

static void tell_of_failures(const log_findings *found, GPtrArray *said) {
    const log_totals *all = &found->all;
    if (all->unserved == 0 || all->mean_duration_ns == 0)
        return;
    if (all->unserved == all->requests)
        SAY(said, "No request was served, so the log does not show what one costs.");
    else if (all->failed > all->refused && all->refused == all->unserved)
        SAY(said,
            "%zu of %zu requests failed. Of those, %zu count as served, and %zu as refused or "
            "timed out, with costs drawn from the served requests of their class.",
            all->failed, all->requests, all->failed - all->refused, all->refused);
    else
        SAY(said,
            "%zu of %zu requests were refused, timed out or have no time. They count as demand, "
            "with costs drawn from the served requests of their class.",
            all->unserved, all->requests);
}

static void tell_of_waiting(const log_findings *found, GPtrArray *said) {
    const log_reading *reading = found->reading;
    const waiting_result *waiting = &reading->waiting;
    if (waiting->contradicted)
        SAY(said,
            "About %u or more requests were in service at once, so log-threads %u is too low for "
            "this log and is not used; if it covers several servers, give the sum of their "
            "threads.",
            waiting->threads, reading->threads);
    if (found->waiting_share < least_told_share)
        return;
    SAY(said, "%.0f%% of the logged time was a wait for one of %u threads, and is taken out.",
        100 * found->waiting_share, waiting->threads);
    if (waiting->spread_assumed)
        SAY(said, "The log does not show each request's wait: its stamps are too coarse, or "
                  "log-threads is too low. "
                  "The mean work of each class is from the log, but its spread is assumed, so the "
                  "tail is uncertain.");
}

static void tell_of_limits(const log_findings *found, GPtrArray *said) {
    if (log_needs_threads(found))
        SAY(said,
            "Requests queued while the service finished about %.*f/s, so durations overstate the "
            "work. Give log-threads, the max of the pool that served them, to take the waiting "
            "out.",
            decimals(found->ceiling_per_s), found->ceiling_per_s);
    else if (found->ceiling_per_s > 0)
        SAY(said,
            "Durations grow with the number in service, so a limit lies behind the pool, such as a "
            "database or the CPUs. It ends at about %.*f/s, whatever the pool.%s",
            decimals(found->ceiling_per_s), found->ceiling_per_s,
            found->reading->threads
                ? " If the log came from a smaller pool than config or log-threads says, that pool "
                  "may be the limit."
                : "");
    if (found->pool_full)
        SAY(said,
            "All %u threads were busy throughout, and a server's own log sees neither its queue "
            "nor its refusals. The demand may be well above the %.*f/s that it carried.",
            found->reading->threads, decimals(found->rate_per_s), found->rate_per_s);
    else if (found->callers > 0)
        SAY(said,
            "A closed loop of about %u %s set the pace, so the log shows nothing about a load "
            "above the %.*f/s that it carried.",
            found->callers,
            found->reading->logged->vantage == TIMED_IN_SERVER ? "callers or busy threads"
            : found->callers == 1                              ? "caller"
                                                               : "callers",
            decimals(found->rate_per_s), found->rate_per_s);
}

const char *log_doubt_text(log_doubt doubt) {
    static const char *const texts[] = {
        [LOG_DOUBT_UNIT] = "the work without the right log-unit",
        [LOG_DOUBT_DRAWN] = "bursts or queueing, since it is a histogram",
        [LOG_DOUBT_THREADS] = "the work without the right log-threads",
        [LOG_DOUBT_LIMIT] = "whether a limit, such as a database, lay behind its full pool",
        [LOG_DOUBT_STALL] = "the work of the requests that a stall held up",
        [LOG_DOUBT_PACE] = "whether a timetable or a closed loop set its steady pace"};
    return texts[doubt];
}

static void tell_of_doubt(const log_findings *found, GPtrArray *said) {
    static const char *const remedies[] = {
        [LOG_DOUBT_DRAWN] = " An access log can.",
        [LOG_DOUBT_THREADS] = "",
        [LOG_DOUBT_LIMIT] =
            " If one did, more threads will not help. Add a calmer time to the log.",
        [LOG_DOUBT_STALL] = " Leave it out with log-from or log-to.",
        [LOG_DOUBT_PACE] = " A log with finer stamps can."};
    if (found->stall_ns > 0)
        SAY(said, "No answer came for %.3g s, as when a client or its server stalls.",
            found->stall_ns / 1e9);
    if (found->doubt && found->doubt != LOG_DOUBT_UNIT)
        SAY(said, "The log cannot show %s.%s", log_doubt_text(found->doubt),
            remedies[found->doubt]);
}

GPtrArray *log_warnings(const log_findings *found) {
    GPtrArray *said = g_ptr_array_new_with_free_func(g_free);
    if (found->doubt == LOG_DOUBT_UNIT)
        g_ptr_array_add(said, unit_objection(found));
    tell_of_failures(found, said);
    tell_of_waiting(found, said);
    tell_of_limits(found, said);
    tell_of_doubt(found, said);
    if (found->idle_ns > 0)
        SAY(said, "The log holds separate runs; the %.0f s of silence between them are skipped.",
            found->idle_ns / 1e9);
    return said;
}

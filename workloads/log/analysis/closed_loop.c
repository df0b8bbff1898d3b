#include "workloads/log/analysis/closed_loop.h"

#include "workloads/log/analysis/trend.h"
#include "workloads/mix.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_uint.h>

enum {
    LEAST_VISITS = 40,
    MOST_VISITS = 40000, /* from the middle of the log, clear of a ramp at either end */
    ROUNDS = 4,          /* each caller must come back this often to be seen */
    PROBES = 96,
    LEAST_SHUFFLED = 8,
    PROBE_SEED = 0xc105ed,
};

/* Shuffling leaves an open loop as it was, give or take a half. */
static const double least_loosening = 2.5;
/* Callers who pause at random send like a Poisson stream, whose counts have a variance equal to
 * their mean. Outside this range, a timetable or bursts tie arrivals to the number in flight. */
static const double least_dispersion = 0.7, most_dispersion = 1.5;
/* Below this response of the rate to the number in flight, callers are as good as an open loop. */
static const double least_elasticity = 0.25;

typedef struct {
    unsigned callers;
    double jitter_ns;
} pacing;

/* With n callers and a fixed pause, the ith end brings arrival i + n. Finds the n for which that
 * pause is steadiest. */
static pacing steadiest_pacing(const visit_list *visits, const int64_t *ends_ns) {
    size_t most = visits->count / ROUNDS, stride = MAX(2 * most / PROBES, 1);
    size_t probes[PROBES], count = MIN(PROBES, 2 * most);
    for (size_t i = 0; i < count; i++)
        probes[i] = most + i * stride + mix_nth(PROBE_SEED, i) % stride;
    pacing best = {0, INFINITY};
    for (unsigned callers = 1; callers < most; callers++) {
        double change_ns = 0, last_ns = 0;
        for (size_t i = 0; i < count; i++) {
            double pause_ns =
                (double)(visits->at[probes[i] + callers].start_ns - ends_ns[probes[i]]);
            change_ns += i > 0 ? fabs(pause_ns - last_ns) : 0;
            last_ns = pause_ns;
        }
        if (change_ns / (double)count < best.jitter_ns)
            best = (pacing){callers, change_ns / (double)count};
    }
    return best;
}

/* Even arrivals with even durations look the same, so the steadiness must depend on which request
 * had which duration. */
static unsigned callers_with_fixed_pause(const visit_list *visits, const int64_t *ends_ns) {
    pacing found = steadiest_pacing(visits, ends_ns);
    g_autofree int64_t *shuffled_ns =
        visits_sorted_ends(visits, MAX(found.callers, LEAST_SHUFFLED));
    double chance_ns = steadiest_pacing(visits, shuffled_ns).jitter_ns;
    return chance_ns > least_loosening * found.jitter_ns ? found.callers : 0;
}

/* Those in flight cannot send, so the rate falls in proportion, to none when all are. */
static unsigned callers_with_random_pause(const visit_list *visits, const int64_t *ends_ns) {
    int64_t from_ns = visits->at[visits->count / ROUNDS / 2].start_ns,
            to_ns = visits->at[visits->count - 1].start_ns;
    int64_t tick_ns = MAX(visits->resolution_ns, 1);
    int64_t step_ns = ((to_ns - from_ns) / (int64_t)visits->count / tick_ns + 1) * tick_ns;
    trend arrivals = {0}; /* in a step, against those in flight as it begins */
    size_t started = 0, ended = 0;
    for (int64_t now_ns = from_ns; now_ns + step_ns < to_ns; now_ns += step_ns) {
        while (visits->at[started].start_ns <= now_ns)
            started++;
        while (ended < started && ends_ns[ended] <= now_ns)
            ended++;
        size_t next = started;
        while (visits->at[next].start_ns <= now_ns + step_ns)
            next++;
        trend_add(&arrivals, (double)(started - ended), (double)(next - started));
    }
    if (!trend_surely_below(&arrivals, 0))
        return 0;
    double dispersion = trend_unexplained(&arrivals) / arrivals.mean_y;
    double pausing = arrivals.mean_y / -trend_slope(&arrivals);
    bool is_closed = dispersion > least_dispersion && dispersion < most_dispersion &&
                     arrivals.mean_x > least_elasticity * pausing;
    return is_closed ? (unsigned)lround(arrivals.mean_x + pausing) : 0;
}

/* With n callers, each n requests in a row start one duration and one pause after the n before
 * them. In the means of such rounds, the rounding of stamps and the luck of pauses even out. */
typedef struct {
    double *starts_ns, *durations_ns; /* sums over the visits before each */
    size_t count;
} running_sums;

static double round_mean(const double *sums, size_t callers, size_t round) {
    return (sums[(round + 1) * callers] - sums[round * callers]) / (double)callers;
}

static double round_gap_ns(const running_sums *sums, size_t callers, size_t round) {
    return round_mean(sums->starts_ns, callers, round + 1) -
           round_mean(sums->starts_ns, callers, round);
}

/* The share of the changes in the gap, between rounds this far apart, that durations leave
 * unexplained. */
static double unexplained_share(const running_sums *sums, size_t callers, size_t apart) {
    double gaps_ns = 0, pauses_ns = 0, luck_ns = 0;
    for (size_t i = 0; i + apart + 1 < sums->count / callers; i++) {
        luck_ns += round_gap_ns(sums, callers, i) / sqrt((double)callers);
        double wider_ns = round_gap_ns(sums, callers, i + apart) - round_gap_ns(sums, callers, i);
        double slower_ns = round_mean(sums->durations_ns, callers, i + apart) -
                           round_mean(sums->durations_ns, callers, i);
        gaps_ns += fabs(wider_ns);
        pauses_ns += fabs(wider_ns - slower_ns);
    }
    /* Bursts leave more than the luck of a Poisson stream. */
    return gaps_ns > 0 && pauses_ns < luck_ns ? pauses_ns / gaps_ns : INFINITY;
}

static double mean_in_flight(const visit_list *visits) {
    int64_t span_ns = visits->at[visits->count - 1].start_ns - visits->at->start_ns;
    return visits_mean_ns(visits->at, visits->count) * (double)visits->count /
           (double)MAX(span_ns, 1);
}

static unsigned callers_by_rounds(const visit_list *visits) {
    /* An open queue can pass between neighbouring rounds, and a daily cycle between distant ones.
     */
    enum { LEAST_ROUNDS = 30, DISTANT = 4, TRIALS_PER_DOUBLING = 16, MOST_PER_BUSY_CALLER = 5 };
    static const double chance_errors = 1.5, most_unexplained = 0.95;
    g_autofree double *starts_ns = g_new0(double, visits->count + 1);
    g_autofree double *durations_ns = g_new0(double, visits->count + 1);
    for (size_t i = 0; i < visits->count; i++) {
        starts_ns[i + 1] = starts_ns[i] + (double)(visits->at[i].start_ns - visits->at->start_ns);
        durations_ns[i + 1] = durations_ns[i] + visits->at[i].ns;
    }
    running_sums sums = {starts_ns, durations_ns, visits->count};
    double in_flight = mean_in_flight(visits), best = 0;
    size_t found = 0;
    double most = fmin(MOST_PER_BUSY_CALLER * in_flight, (double)visits->count / LEAST_ROUNDS);
    for (size_t callers = (size_t)fmax(fmin(in_flight, most + 1), 1); (double)callers <= most;
         callers += 1 + callers / TRIALS_PER_DOUBLING) {
        double margin =
            most_unexplained - chance_errors * sqrt((double)callers / (double)visits->count) -
            fmax(unexplained_share(&sums, callers, 1), unexplained_share(&sums, callers, DISTANT));
        found = margin > best ? callers : found;
        best = fmax(best, margin);
    }
    return (unsigned)found;
}

/* The gaps stay even, whatever the durations do. Back to back, they would be even for one caller
 * too. */
static bool keeps_timetable(const visit_list *visits) {
    static const double back_to_back = 0.9;
    double gaps_ns = 0, pauses_ns = 0;
    for (const visit *one = visits->at; one + 2 < visits->at + visits->count; one++) {
        double wider_ns = (double)(one[2].start_ns - 2 * one[1].start_ns + one->start_ns);
        gaps_ns += fabs(wider_ns);
        pauses_ns += fabs(wider_ns - (one[1].ns - one->ns));
    }
    double span_ns = (double)(visits->at[visits->count - 1].start_ns - visits->at->start_ns);
    return gaps_ns <= pauses_ns && gaps_ns < (1 - back_to_back) * span_ns &&
           mean_in_flight(visits) < back_to_back;
}

/* Each starts soon after the last has ended. */
static bool is_one_by_one(const visit_list *visits) {
    enum { LEAST_ONE_BY_ONE = 20 };        /* fewer can fail to overlap by chance */
    static const double rounding_ns = 2e6; /* of JMeter's two clocks */
    if (visits->count < LEAST_ONE_BY_ONE)
        return false;
    const visit *last = visits->at + visits->count - 1;
    for (const visit *one = visits->at; one < last; one++)
        if ((double)(visit_end_ns(one) - one[1].start_ns) > fmin(rounding_ns, one->ns / 4))
            return false;
    return mean_in_flight(visits) > least_elasticity && !keeps_timetable(visits);
}

static visit_list middle_of(const visit_list *visits) {
    visit_list middle = *visits;
    middle.count = MIN(visits->count, MOST_VISITS);
    middle.at += (visits->count - middle.count) / 2;
    return middle;
}

/* Their counts vary less than a Poisson stream's do in all but one log in 100,000. */
static bool arrivals_are_steady(const visit_list *visits) {
    enum { PERIODS = 50, LEAST_IN_PERIOD = 10 };
    static const double most_steady_dispersion = 0.35;
    int64_t tick_ns = MAX(visits->resolution_ns, 1), from_ns = visits->at->start_ns;
    int64_t period_ns =
        (visits->at[visits->count - 1].start_ns - from_ns) / PERIODS / tick_ns * tick_ns;
    if (visits->count / PERIODS < LEAST_IN_PERIOD || period_ns == 0)
        return false;
    trend counts = {0};
    for (size_t first = 0, next = 0, period = 1; period <= PERIODS; period++, first = next) {
        while (visits->at[next].start_ns < from_ns + (int64_t)period * period_ns)
            next++;
        if (first > 0) /* callers may all start at once */
            trend_add(&counts, (double)period, (double)(next - first));
    }
    return trend_unexplained(&counts) < most_steady_dispersion * counts.mean_y;
}

/* The number in flight just after each arrival, but for the first few rounds. */
static trend in_flight_of(const visit_list *visits, const int64_t *ends_ns) {
    trend in_flight = {0};
    for (size_t i = visits->count / ROUNDS / 2, started = i, ended = 0; i < visits->count; i++) {
        int64_t now_ns = visits->at[i].start_ns;
        while (started < visits->count && visits->at[started].start_ns <= now_ns)
            started++;
        while (ended < started && ends_ns[ended] <= now_ns)
            ended++;
        if (started < visits->count)
            trend_add(&in_flight, (double)i, (double)(started - ended));
    }
    return in_flight;
}

/* Callers with short pauses keep the number in flight level, whatever the durations. It is then
 * steadier than if other requests had had them. */
static unsigned callers_with_short_pause(const visit_list *visits, const int64_t *ends_ns) {
    enum { SHUFFLED_ROUNDS = 16, CHANCE_ERRORS = 4 };
    static const double least_widening = 1.6;
    trend real = in_flight_of(visits, ends_ns);
    double rounds = real.count / fmax(real.mean_y, 1);
    g_autofree int64_t *shuffled_ns =
        visits_sorted_ends(visits, (size_t)fmax(SHUFFLED_ROUNDS * real.mean_y, LEAST_SHUFFLED));
    double loosening = fmax(exp(CHANCE_ERRORS / sqrt(rounds)), least_widening);
    bool is_level = real.yy < real.mean_y * real.count / 2 &&
                    in_flight_of(visits, shuffled_ns).yy > loosening * real.yy;
    return is_level && !arrivals_are_steady(visits)
               ? (unsigned)lround(real.mean_y / (1 - real.yy / real.count / real.mean_y))
               : 0;
}

/* Periods begin at steps of the clock, so the spreading of stamps moves no request between them. */
typedef struct {
    trend counts;    /* of each period, against its mean duration */
    trend work;      /* the total of each period's durations */
    trend durations; /* of single requests */
} periods;

/* Leaves out the first, since callers may all start at once. */
static periods periods_of(const visit_list *visits, int64_t period_ns) {
    periods all = {0};
    int64_t from_ns = visits->at->start_ns, to_ns = visits->at[visits->count - 1].start_ns;
    from_ns -= (from_ns - visits->tick_ns) % visits->resolution_ns;
    size_t next = 0;
    for (int64_t end_ns = from_ns + period_ns; end_ns < to_ns; end_ns += period_ns) {
        size_t first = next;
        for (; visits->at[next].start_ns < end_ns; next++)
            trend_add(&all.durations, 0, visits->at[next].ns);
        if (first == 0 || next == first)
            continue;
        double mean_ns = visits_mean_ns(visits->at + first, next - first);
        trend_add(&all.counts, mean_ns, (double)(next - first));
        trend_add(&all.work, 0, mean_ns * (double)(next - first));
    }
    return all;
}

/* Means that vary by more than luck come from a changing mix, such as bursts of small files. Counts
 * that vary by more than those means explain come from bursts of any kind. */
static bool is_steady(const periods *all) {
    static const double most_beyond_luck = 4;
    double luck = all->durations.yy / all->durations.count / all->counts.mean_y;
    double most_variance = most_beyond_luck * luck * all->counts.count;
    double ns_per_request = all->counts.mean_x / all->counts.mean_y;
    return all->counts.xx < most_variance &&
           all->counts.yy * pow(ns_per_request, 2) < most_variance;
}

/* Callers send fewer requests in a period whose requests happen to be slow. */
static unsigned callers_by_counts(const visit_list *visits, const periods *all) {
    enum { LEAST_PERIODS = 15 };
    static const double most_unexplained = 0.65;
    const trend *counts = &all->counts;
    if (counts->count < LEAST_PERIODS || !trend_surely_below(counts, 0))
        return 0;
    double elasticity = -trend_slope(counts) * counts->mean_x / counts->mean_y;
    bool is_closed = elasticity > least_elasticity &&
                     trend_unexplained(counts) < most_unexplained * counts->yy / counts->count;
    return is_closed ? (unsigned)lround(fmax(mean_in_flight(visits) / fmin(elasticity, 1), 1)) : 0;
}

/* Callers who hardly pause are always waiting, so each long period holds the same work. In an open
 * loop it varies by the luck of the count and by that of the durations. */
static unsigned callers_by_level_work(const visit_list *visits, const periods *all) {
    static const double chance = 1e-4;
    double freedom = all->work.count - 1;
    double of_count = all->counts.yy / freedom * pow(all->durations.mean_y, 2);
    double of_durations = all->durations.yy / all->durations.count * all->counts.mean_y;
    /* Not their sum, since a timetable has no luck of the one kind and even work none of the other.
     */
    double open_variance = 2 * fmin(of_count, of_durations);
    return all->work.yy < gsl_cdf_chisq_Pinv(chance, freedom) * open_variance
               ? (unsigned)lround(fmax(mean_in_flight(visits), 1))
               : 0;
}

/* Needs no order. Long requests spill over the edges of short periods, so longer ones are tried. */
static unsigned callers_by_seconds(const visit_list *visits) {
    enum { LEAST_PERIODS = 8, LEAST_IN_PERIOD = 30 };
    int64_t span_ns = visits->at[visits->count - 1].start_ns - visits->at->start_ns;
    int64_t least_ns = span_ns / (int64_t)visits->count * LEAST_IN_PERIOD;
    int64_t shortest_ns = (least_ns / visits->resolution_ns + 1) * visits->resolution_ns;
    unsigned callers = 0;
    for (int64_t period_ns = shortest_ns; !callers; period_ns *= 2) {
        periods all = periods_of(visits, period_ns);
        if (all.counts.count < LEAST_PERIODS || !is_steady(&all))
            break;
        callers = period_ns == shortest_ns ? callers_by_counts(visits, &all) : 0;
        callers = callers ? callers : callers_by_level_work(visits, &all);
    }
    return callers;
}

/* An open loop's queue wanders by about the square root of the number of its requests. */
static unsigned callers_of_standing_queue(const visit_list *visits) {
    enum { WANDER_PART = 4 };
    static const double rare_share = 0.02;
    g_autofree uint32_t *in_flight = visits_in_flight(visits);
    size_t first = visits->count / ROUNDS, count = visits->count - first;
    gsl_sort_uint(in_flight + first, 1, count);
    size_t rare = (size_t)(rare_share * (double)count);
    uint32_t low = in_flight[first + rare], high = in_flight[visits->count - 1 - rare];
    return 2 * low > high && high - low < sqrt((double)count) / WANDER_PART ? high + 1 : 0;
}

unsigned closed_loop_callers(const visit_list *visits, bool queued, bool refusing) {
    if (is_one_by_one(visits))
        return 1;
    if (visits->count < LEAST_VISITS)
        return 0;
    visit_list middle = middle_of(visits);
    g_autofree int64_t *ends_ns = visits_sorted_ends(&middle, 1);
    unsigned callers = callers_with_fixed_pause(&middle, ends_ns);
    callers = callers ? callers : callers_with_random_pause(&middle, ends_ns);
    /* The other signs are also those of a full queue that refuses the rest. */
    if (callers || refusing)
        return callers;
    callers = callers_by_rounds(&middle);
    if (!callers && visits_lack_order(visits))
        callers = callers_by_seconds(visits);
    callers = callers ? callers : callers_with_short_pause(&middle, ends_ns);
    return callers || !queued ? callers : callers_of_standing_queue(&middle);
}

bool closed_loop_may_hide(const visit_list *visits) {
    enum { BLURRED_TICKS = 5 };
    visit_list middle = middle_of(visits);
    return !visits_lack_order(visits) && arrivals_are_steady(&middle) &&
           visits_mean_ns(middle.at, middle.count) <=
               (double)(BLURRED_TICKS * visits->resolution_ns);
}

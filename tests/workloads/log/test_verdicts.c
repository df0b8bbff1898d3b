/* Holds the analysis to logs of known queues. LOG_CASES and LOG_SEED give a longer or another run,
 * and LOG_FAMILY only the families with that text in their names. */
#include "tests/scratch.h"
#include "tests/workloads/log/known_queue.h"
#include "workloads/log/analysis/findings.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_CASES = 20 };

typedef struct {
    known_queue queue;
    GRand *dice;
    double full_rate; /* that keeps every thread busy */
    unsigned said;    /* as log-threads, if not the truth */
} trial;

/* Without log-threads, and with it. */
typedef struct {
    const known_queue *queue;
    log_findings blind, told;
    double work_ratio; /* as told, over the truth */
} outcome;

static double between(trial *t, double low, double high) {
    return low * pow(high / low, g_rand_double(t->dice));
}

static bool near(double ratio, double tolerance) {
    return fabs(ratio - 1) <= tolerance;
}

/* ---- The services ---- */

static void healthy(trial *t) {
    t->queue.rate = t->full_rate * between(t, 0.3, 1);
    t->queue.threads = 10 * t->queue.threads + 10;
}

static void bursty(trial *t) {
    healthy(t);
    t->queue.threads *= 2;
    t->queue.burst_period = t->queue.requests / t->queue.rate / between(t, 3, 100);
}

static void timetable(trial *t) {
    healthy(t);
    t->queue.even = true;
}

static void slow_spell(trial *t) {
    healthy(t);
    t->queue.slow_spell = between(t, 2, 4);
}

static void drifting(trial *t) {
    healthy(t);
    t->queue.drift = between(t, 1.5, 3);
}

static void starved(trial *t) {
    t->queue.rate = t->full_rate * between(t, 1.1, 2);
}

static void starved_evenly(trial *t) {
    starved(t);
    t->queue.even = true;
}

static void starved_in_bursts(trial *t) {
    t->queue.rate = t->full_rate * between(t, 0.5, 0.9);
    t->queue.burst_period = t->queue.work * between(t, 10, 30);
}

static void stalled(trial *t) {
    healthy(t);
    t->queue.stall = t->queue.requests / t->queue.rate * between(t, 0.02, 0.2);
}

static void starved_and_stalled(trial *t) {
    t->queue.rate = t->full_rate * between(t, 0.9, 1.5);
    t->queue.stall = t->queue.requests / t->queue.rate * between(t, 0.02, 0.2);
}

static void understated(trial *t) {
    starved(t);
    t->queue.work = fmax(t->queue.work, 0.05);
    t->queue.rate *= t->queue.threads / t->queue.work / t->full_rate;
    t->said = (unsigned)fmax(t->queue.threads * between(t, 0.6, 0.9), 1);
}

static void mid_backlog(trial *t) {
    starved(t);
    t->queue.unlogged = t->queue.requests;
}

static void refusing(trial *t) {
    t->queue.rate = t->full_rate * between(t, 1.2, 2);
    t->queue.capacity = (unsigned)between(t, 1, 10 * t->queue.threads);
}

static void starved_inside(trial *t) {
    starved(t);
    t->queue.timed_inside = true;
    t->queue.network = 0;
}

static void closed(trial *t) {
    t->queue.callers = (unsigned)ceil(t->queue.threads * between(t, 0.3, 3));
}

/* Whole seconds hide a closed loop whose work is nearly even, or has a very heavy tail. */
static void closed_with_usual_work(trial *t) {
    closed(t);
    t->queue.law = g_rand_boolean(t->dice) ? WORK_EXPONENTIAL : WORK_TWO_CLASSES;
}

static void closed_thinking(trial *t) {
    closed(t);
    t->queue.think = t->queue.work * between(t, 0.2, 3);
}

static void closed_at_random(trial *t) {
    t->queue.callers = 4 * t->queue.threads + 10;
    t->queue.think = t->queue.work * between(t, 0.5, 2);
    t->queue.random_think = true;
}

static void limited(trial *t) {
    t->queue.connections = t->queue.threads;
    t->queue.rate = 2 * t->full_rate * between(t, 1.1, 1.5);
    t->queue.threads = (unsigned)(t->queue.threads * between(t, 8, 30));
}

static void limited_mid_backlog(trial *t) {
    limited(t);
    t->queue.unlogged = t->queue.requests;
}

/* ---- What must be found ---- */

static bool is_healthy(const outcome *o) {
    return o->blind.verdict == VERDICT_HEALTHY && o->told.verdict == VERDICT_HEALTHY &&
           near(o->told.all.mean_service_ns / o->told.all.mean_duration_ns, 0.02);
}

static bool is_open(const outcome *o) {
    return is_healthy(o) || (o->told.verdict == VERDICT_UNKNOWN && o->queue->work < 0.005);
}

/* The true log-threads must be believed. */
static bool is_starved(const outcome *o) {
    return o->blind.verdict == VERDICT_QUEUED && log_needs_threads(&o->blind) &&
           o->told.verdict == VERDICT_QUEUED && o->told.ceiling_per_s == 0 &&
           o->told.doubt != LOG_DOUBT_THREADS && near(o->work_ratio, 0.1);
}

/* The stall may stay in the work, since it may have been the server's. */
static bool has_no_ceiling(const outcome *o) {
    return o->told.ceiling_per_s == 0 && o->work_ratio > 0.85;
}

static bool is_not_understated(const outcome *o) {
    return o->told.doubt == LOG_DOUBT_THREADS || near(o->work_ratio, 0.1);
}

static bool is_refusing(const outcome *o) {
    return o->blind.verdict == VERDICT_REFUSING && o->told.ceiling_per_s == 0 &&
           near(o->work_ratio, 0.15);
}

static bool hides_its_queue(const outcome *o) {
    return !o->told.queued && log_is_closed_loop(&o->told) && near(o->work_ratio, 0.05);
}

static bool is_closed(const outcome *o) {
    return (o->blind.verdict == VERDICT_CLOSED_LOOP || o->blind.doubt == LOG_DOUBT_PACE) &&
           o->told.ceiling_per_s == 0 && near(o->work_ratio, 0.15);
}

static bool has_ceiling(const outcome *o) {
    double true_per_s = o->queue->connections / (o->queue->work / 2);
    /* A log that cannot show the limit must say so. */
    return o->blind.queued && (near(o->told.ceiling_per_s / true_per_s, 0.15) ||
                               (o->told.ceiling_per_s == 0 && o->told.doubt));
}

typedef struct {
    const char *name;
    void (*shape)(trial *t);
    bool (*holds)(const outcome *o);
    bool whole_seconds;
} family;

static const family families[] = {
    {"healthy", healthy, is_healthy, false},
    {"healthy, whole seconds", healthy, is_healthy, true},
    {"bursty", bursty, is_healthy, false},
    {"bursty, whole seconds", bursty, is_healthy, true},
    {"slow spell", slow_spell, is_healthy, false},
    {"drifting", drifting, is_healthy, false},
    {"starved", starved, is_starved, false},
    {"starved, whole seconds", starved, is_starved, true},
    {"starved, from mid-backlog", mid_backlog, is_starved, false},
    {"starved, timed inside", starved_inside, hides_its_queue, false},
    {"starved, inside, whole seconds", starved_inside, hides_its_queue, true},
    {"refusing", refusing, is_refusing, false},
    {"closed", closed, is_closed, false},
    {"closed, fixed pause", closed_thinking, is_closed, false},
    {"closed, random pause", closed_at_random, is_closed, false},
    {"limited downstream", limited, has_ceiling, false},
    {"limited, whole seconds", limited, has_ceiling, true},
    {"limited, from mid-backlog", limited_mid_backlog, has_ceiling, false},
    {"timetable", timetable, is_open, false},
    {"starved by a timetable", starved_evenly, is_starved, false},
    {"starved in bursts", starved_in_bursts, is_starved, false},
    {"starved, log-threads too low", understated, is_not_understated, false},
    {"closed, whole seconds", closed_with_usual_work, is_closed, true},
    {"stalled client", stalled, has_no_ceiling, false},
    {"starved, stalled client", starved_and_stalled, has_no_ceiling, false},
};

static trial draw_trial(const family *kind, GRand *dice) {
    trial t = {.dice = dice};
    t.queue.threads = (unsigned)between(&t, 1, 501);
    t.queue.requests = 4000 + 60 * t.queue.threads;
    t.queue.law = g_rand_int_range(dice, 0, WORK_LAWS);
    /* A log in whole seconds needs to last for some tens of them. */
    double least_work = kind->whole_seconds ? 40.0 * t.queue.threads / t.queue.requests : 1e-3;
    t.queue.work = between(&t, least_work, 3);
    t.queue.network = g_rand_boolean(dice) ? fmin(0.05 * t.queue.work, 2e-3) : 0;
    t.queue.whole_seconds = kind->whole_seconds;
    t.full_rate = t.queue.threads / t.queue.work;
    kind->shape(&t);
    return t;
}

static bool case_holds(const family *kind, GRand *dice, unsigned *doubted) {
    trial drawn = draw_trial(kind, dice);
    known_queue queue = drawn.queue;
    double work;
    g_autofree char *text = known_queue_log(&queue, dice, &work);
    write_file("known.jtl", text);
    g_autoptr(log_file) file = log_file_read("known.jtl", &(log_options){0}, NULL);
    assert_non_null(file);
    file->vantage = queue.timed_inside ? TIMED_IN_SERVER : TIMED_BY_CLIENT;
    g_autoptr(log_reading) blind = log_reading_new(file, 0, NULL);
    g_autoptr(log_reading) told =
        log_reading_new(file, drawn.said ? drawn.said : queue.threads, NULL);
    log_window whole = {0, file->whole.count};
    outcome o = {&queue, log_findings_of(blind, whole), log_findings_of(told, whole), 0};
    o.work_ratio = o.told.all.mean_service_ns / 1e9 / work;
    bool holds = kind->holds(&o);
    *doubted += o.told.doubt != LOG_DOUBT_NONE;
    if (!holds)
        print_message(
            "  %s: %u threads, law %d, %.3g s, %u callers: %s, then %s with %u threads, %.2fx the "
            "work and a ceiling of %.3g/s\n",
            kind->name, queue.threads, queue.law, queue.work, queue.callers,
            log_verdict_name(o.blind.verdict), log_verdict_name(o.told.verdict),
            told->waiting.threads, o.work_ratio, o.told.ceiling_per_s);
    return holds;
}

static unsigned number_from(const char *variable, unsigned usual) {
    const char *text = g_getenv(variable);
    return text ? (unsigned)strtoul(text, NULL, 10) : usual;
}

/* No healthy log may be misjudged. Of the others, one in ten may lie where its evidence runs out.
 */
static void finds_the_truth_of_known_queues(void **state) {
    (void)state;
    unsigned cases = number_from("LOG_CASES", USUAL_CASES), failing = 0;
    const char *only = g_getenv("LOG_FAMILY");
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (!strstr(families[i].name, only ? only : ""))
            continue;
        g_autoptr(GRand) dice = g_rand_new_with_seed(100 * number_from("LOG_SEED", 1) + i);
        unsigned wrong = 0, doubted = 0;
        for (unsigned n = 0; n < cases; n++)
            wrong += !case_holds(&families[i], dice, &doubted);
        print_message("%s: %u of %u wrong, %u in doubt\n", families[i].name, wrong, cases, doubted);
        failing += wrong > (families[i].holds == is_healthy ? 0 : cases / 10);
    }
    assert_int_equal(failing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(finds_the_truth_of_known_queues)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/workloads/log/known_queue.h"

#include <math.h>

static double exponential(GRand *dice) {
    return -log(1 - g_rand_double(dice));
}

static double lognormal(GRand *dice, double sigma) {
    double normal = sqrt(2 * exponential(dice)) * cos(2 * G_PI * g_rand_double(dice));
    return exp(sigma * normal - sigma * sigma / 2);
}

static double draw_work(const known_queue *queue, GRand *dice, unsigned i, bool *is_report) {
    double course = (double)i / queue->requests, mean = queue->work;
    if (queue->slow_spell > 0 && (int)(3 * course) == 1)
        mean *= queue->slow_spell;
    if (queue->drift > 0)
        mean *= 1 + (queue->drift - 1) * pow(sin(G_PI * course), 2);
    *is_report = queue->law == WORK_TWO_CLASSES && g_rand_double(dice) < 0.1;
    switch (queue->law) {
    case WORK_NARROW:
        return mean * lognormal(dice, 0.1);
    case WORK_EXPONENTIAL:
        return mean * exponential(dice);
    case WORK_TWO_CLASSES:
        return mean * (*is_report ? 4.6 : 0.6) * lognormal(dice, 0.5);
    default:
        return mean * lognormal(dice, 1.5);
    }
}

static double *earliest(double *times, unsigned count) {
    double *first = times;
    for (unsigned i = 1; i < count; i++)
        first = times[i] < *first ? &times[i] : first;
    return first;
}

static double next_open_arrival(const known_queue *queue, GRand *dice, double *clock) {
    *clock += (queue->even ? 1 : exponential(dice)) / queue->rate;
    double within = queue->burst_period > 0 ? fmod(*clock, queue->burst_period) : 0;
    return *clock - 0.8 * within;
}

/* Times at which the client is stalled become the end of the stall. */
static double after_stall(const known_queue *queue, double time) {
    double from = queue->stall > 0 ? queue->requests / queue->rate / 2 : 0;
    return time >= from ? fmax(time, from + queue->stall) : time;
}

/* When requests fall due, in the order in which they are sent. */
static double *draw_due_times(const known_queue *queue, GRand *dice, unsigned count) {
    double *due = g_new(double, count), clock = 0;
    for (unsigned i = 0, late = 0; i < count; i++) {
        due[i] = next_open_arrival(queue, dice, &clock);
        if (after_stall(queue, due[i]) == due[i])
            continue;
        double own = due[i], *other = &due[i - g_rand_int_range(dice, 0, (int)++late)];
        due[i] = *other;
        *other = own;
    }
    return due;
}

static void write_row(GString *log, const known_queue *queue, double from, double to,
                      bool is_report, bool refused) {
    double stamp_ms = queue->whole_seconds ? 1e3 * floor(from) : floor(1e3 * from);
    g_string_append_printf(log, "%" G_GINT64_FORMAT ",%ld,%s,%s\n",
                           G_GINT64_CONSTANT(1700000001000) + (gint64)stamp_ms,
                           (long)(floor(1e3 * to) - floor(1e3 * from)),
                           is_report ? "/report" : "/item", refused ? "500,false" : "200,true");
}

char *known_queue_log(const known_queue *queue, GRand *dice, double *mean_work) {
    GString *log = g_string_new("timeStamp,elapsed,label,responseCode,success\n");
    unsigned all = queue->unlogged + queue->requests, accepted = 0;
    g_autofree double *threads = g_new0(double, queue->threads);
    g_autofree double *connections = g_new0(double, queue->connections + 1);
    g_autofree double *callers = g_new0(double, queue->callers + 1);
    g_autofree double *starts = g_new0(double, all);
    for (unsigned i = 0; i < queue->callers; i++)
        callers[i] = g_rand_double(dice) * (queue->think + queue->work);
    g_autofree double *due = queue->stall > 0 ? draw_due_times(queue, dice, all) : NULL;
    double clock = 0;
    *mean_work = 0;
    for (unsigned i = 0; i < all; i++) {
        double *caller = earliest(callers, queue->callers);
        double came = queue->callers ? *caller
                      : due          ? due[i]
                                     : next_open_arrival(queue, dice, &clock);
        bool is_report;
        double work = draw_work(queue, dice, i, &is_report), start = came, end = came;
        bool refused = queue->capacity && accepted >= queue->capacity &&
                       starts[accepted - queue->capacity] > came;
        if (!refused) {
            double *thread = earliest(threads, queue->threads);
            double *connection = earliest(connections, queue->connections);
            starts[accepted++] = start = fmax(after_stall(queue, came), *thread);
            *connection = (queue->connections ? fmax(start, *connection) : start) + work / 2;
            *thread = end = *connection + work / 2;
        }
        double answered =
            after_stall(queue, end + queue->network * g_rand_double_range(dice, 0.5, 1.5));
        *caller = answered + queue->think * (queue->random_think ? exponential(dice) : 1);
        if (i < queue->unlogged)
            continue;
        *mean_work += work / queue->requests;
        write_row(log, queue, queue->timed_inside ? start : came, answered, is_report, refused);
    }
    return g_string_free(log, FALSE);
}

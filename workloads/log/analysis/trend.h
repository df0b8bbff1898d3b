/* A least-squares line through points that come one at a time. */
#ifndef WORKLOADS_LOG_ANALYSIS_TREND_H
#define WORKLOADS_LOG_ANALYSIS_TREND_H

#include <math.h>
#include <stdbool.h>

/* Chance puts a slope this many standard errors out about once in 30,000 logs. */
#define TREND_SURE_ERRORS 4.0

typedef struct {
    double count, mean_x, mean_y;
    double xx, xy, yy; /* sums of products about the means */
} trend;

static inline void trend_add(trend *line, double x, double y) {
    double dx = x - line->mean_x, dy = y - line->mean_y;
    line->count++;
    line->mean_x += dx / line->count;
    line->mean_y += dy / line->count;
    line->xx += dx * (x - line->mean_x);
    line->xy += dx * (y - line->mean_y);
    line->yy += dy * (y - line->mean_y);
}

static inline double trend_slope(const trend *line) {
    return line->xx > 0 ? line->xy / line->xx : 0;
}

/* The variance of the points about the line. */
static inline double trend_unexplained(const trend *line) {
    return fmax(line->yy - trend_slope(line) * line->xy, 0) / fmax(line->count - 2, 1);
}

/* How far the true slope may be from it; infinite if the points do not fix a line. */
static inline double trend_doubt(const trend *line) {
    if (line->count < 3 || line->xx <= 0)
        return INFINITY;
    return TREND_SURE_ERRORS * sqrt(trend_unexplained(line) / line->xx);
}

static inline bool trend_surely_above(const trend *line, double slope) {
    return trend_slope(line) - trend_doubt(line) > slope;
}

static inline bool trend_surely_below(const trend *line, double slope) {
    return trend_slope(line) + trend_doubt(line) < slope;
}

#endif

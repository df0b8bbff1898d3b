/* What one trial measured. Real pools, peers and the simulator all give this same record. */
#ifndef RESULTS_RECORD_H
#define RESULTS_RECORD_H

#include "common/error.h"
#include "results/histogram.h"
#include "results/metric.h"

#include <jansson.h>

/* Only a trial that is TRIAL_OK gives numbers. */
typedef enum {
    TRIAL_OK,
    TRIAL_CRASHED,
    TRIAL_HUNG,
    TRIAL_OVER_MEMORY,
    TRIAL_OVER_THREADS,
    TRIAL_BOOKS_FAILED,
    TRIAL_FAILED,     /* could not be run as asked, such as a denied binding */
    TRIAL_DEADLOCKED, /* a finding about the scenario; the cause names the cycle */
    TRIAL_STATUS_COUNT
} trial_status;

/* The percentiles at which a record keeps its latency curve. */
enum { CURVE_POINTS = 13 };
extern const double curve_percentiles[CURVE_POINTS];

typedef struct {
    double pool_size;
    double queue_length;
    double rejected; /* rejected or dropped since the sample before */
    double answered; /* requests answered since then, which is the goodput; NAN: not counted */
    double failed;   /* requests given up since then, after their last attempt; likewise */
} timeline_sample;

enum { RECORD_MOST_PARTS = 128 }; /* of each kind */

/* The figures of one class or pool. */
typedef struct {
    char *name;
    double values[METRIC_COUNT]; /* NAN: does not apply */
} record_part;

typedef struct {
    unsigned point;  /* index into the manifest's points */
    unsigned repeat; /* from 0 */
    trial_status status;
    char *cause;             /* owned; why the status is not TRIAL_OK */
    double deadlocked_at_ns; /* from the start of the warm-up; NAN unless TRIAL_DEADLOCKED */

    double values[METRIC_COUNT]; /* NAN: not measured, and left out of every output */
    bool overloaded;
    bool late_generator;
    bool simulated;

    GPtrArray *parts[PART_KINDS]; /* owned, of record_part *; NULL if there are none */

    double curve[CURVE_POINTS]; /* latency in ns; NAN where there were too few tasks to tell */

    /* Sample i was taken at (i + 1) * timeline_step_ns. Each takes about 10 bytes on disk, so
     * keep to some 50, and to trials whose pool or queue changes. */
    GArray *timeline; /* owned, of timeline_sample; may be NULL */
    double timeline_step_ns;

    /* Owned, may be NULL: a small object of what was really in force, such as
     * {"allocator": "jemalloc", "pin": "0,1", "cpu_quota": 1.5}. */
    json_t *in_force;
} trial_record;

/* A record with status TRIAL_OK and nothing measured. */
trial_record *record_new(void);
void record_free(trial_record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trial_record, record_free)

/* The values of a new class or pool, all NAN, which last as long as the record. Copies the name.
 * The nameless class and pool of flat settings get no part: it would only repeat the record. */
double *record_add_part(trial_record *record, part_kind kind, const char *name);

/* The values of the class or pool with this name, or NULL. */
const double *record_part_values(const trial_record *record, part_kind kind, const char *name);

/* NAN if the trial gives none. Only a time to recover can be infinite. */
double record_value(const trial_record *record, part_metric wanted);

/* These three fill the values of a record or of a part. */

/* The four counts and the share lost. */
void values_set_books(double *values, uint64_t offered, uint64_t completed, uint64_t rejected,
                      uint64_t dropped);

/* The three counts and the share failed. `unanswered` counts requests, and `timed_out` attempts. */
void values_set_requests(double *values, uint64_t requests, uint64_t attempts, uint64_t timed_out,
                         uint64_t unanswered);

/* The group of times that starts at `mean`. */
void values_set_times(double *values, metric_id mean, const histogram *times_ns);

void record_set_books(trial_record *record, uint64_t offered, uint64_t completed, uint64_t rejected,
                      uint64_t dropped);

/* Only for a trial with an incident. INFINITY: it never recovered. */
void record_set_recovery(trial_record *record, double recovery_ns);

/* Sets the group of times that starts at `mean`: METRIC_LATENCY_MEAN (which also sets the
 * curve), METRIC_QUEUE_WAIT_MEAN or METRIC_SERVICE_MEAN. */
void record_set_times(trial_record *record, metric_id mean, const histogram *times_ns);

void record_add_sample(trial_record *record, timeline_sample sample);

/* Marks the trial as failed and withdraws its numbers. */
void record_fail(trial_record *record, trial_status status, const char *cause_format, ...)
    G_GNUC_PRINTF(3, 4);

/* "ok", "crashed", "hung", "over-memory", "over-threads", "books-failed", "failed" or "deadlocked".
 */
const char *trial_status_name(trial_status status);

/* Counts are kept exactly and other values to six digits. Dump with RECORD_JSON_FLAGS. */
json_t *record_to_json(const trial_record *record);
trial_record *record_from_json(const json_t *json, GError **error);
#define RECORD_JSON_FLAGS JSON_REAL_PRECISION(6)

/* Puts one value under its metric's name. NAN is left out, and a recovery that never came is null.
 */
void record_put_value(json_t *object, metric_id metric, double value);

/* Puts the time of its deadlock, if it has one. */
void record_put_deadlock(json_t *object, const trial_record *record);

/* What a value will be once it has been stored and read back. */
double record_stored_value(double value);

#endif

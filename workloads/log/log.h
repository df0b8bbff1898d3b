/* A request log, read into arrivals and costs that can be replayed. */
#ifndef WORKLOADS_LOG_LOG_H
#define WORKLOADS_LOG_LOG_H

#include "workloads/error.h"
#include "workloads/mix.h"

#include <string.h>

/* 16 bytes. A float holds a cost to one part in 16 million, from nanoseconds to days. */
typedef struct {
    int64_t arrival_ns; /* from the first request replayed, at the chosen speed; ascending */
    float cpu_ns;
    float block_ns;
} log_request;

static inline double log_request_ns(const log_request *one) {
    return (double)one->cpu_ns + one->block_ns;
}

typedef struct {
    log_request *requests;
    size_t count;     /* at least 1 */
    int64_t span_ns;  /* the last arrival */
    size_t first;     /* its ith request is the file's first + i, which has its tag */
    double cpu_share; /* that split its durations */
    double mean_cpu_ns, mean_block_ns, longest_ns;
    bool has_cpu;         /* false: the log says nothing of it, and the `cpu` setting applies */
    bool has_block;       /* likewise for `block` */
    char *summary;        /* for the user: what was read, left out and assumed */
    uint8_t *classes;     /* one for each request, and freed with them; NULL with only one class */
    char **class_names;   /* the file's */
    unsigned class_count; /* 0 if no request has a label of note */
    uint64_t fingerprint; /* of `requests`, to tell that a log has changed */
} request_log;

void log_free(request_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request_log, log_free)

typedef enum { STAMP_USUAL, STAMP_START, STAMP_END } log_stamp;

/* What the user says of a log. All zeroes leaves everything to its content. */
typedef struct {
    /* Columns, each "NAME" or "NAME:UNIT". NULL or "" finds one by its name, and "none" passes it
     * over. */
    const char *arrival, *duration, *cpu, *block;
    const char *class_column;
    const char *format;  /* a name in formats.c */
    const char *pattern; /* a server's own format string */
    int64_t unit_ns;     /* of durations whose format leaves it open */
    log_stamp stamp;
    /* `pattern` has a line for each of the server's logs, and this log may be another program's.
     * Not a bool, so that the struct has no padding and its bytes can be compared. */
    gboolean pattern_may_differ;
} log_options;

enum { LOG_MOST_CLASSES = 32 };
#define LOG_UNLABELLED "(all)" /* the name of a log's one class, if that is no label */

/* 2 bytes. */
typedef struct {
    uint8_t class_index;
    bool failed : 1;
    bool cost_unknown : 1; /* its costs are as logged, or 0, and do not show the work it needed */
} log_tag;

typedef enum {
    TIMED_UNKNOWN,
    TIMED_BY_CLIENT, /* or by a proxy: a duration includes the wait for a thread */
    TIMED_IN_SERVER,
} log_vantage;

/* Gaps between separate runs, which are no part of the load. */
typedef struct {
    int64_t least_ns;  /* 0: there are none */
    int64_t played_ns; /* what each is shortened to */
} log_breaks;

/* All that a file holds. Reading is slow, so one of these serves every replay. */
typedef struct {
    request_log whole;   /* at its own speed; no summary or fingerprint */
    log_tag *tags;       /* one for each of its requests */
    bool only_durations; /* which stand as blocked time until a share splits them */
    bool drawn;          /* its requests were drawn at random from a histogram */

    char **class_names; /* the weightiest first; rare ones are pooled in the last */
    size_t class_count; /* at least 1 */
    size_t failed, costs_unknown;
    size_t left_out; /* rows that are no request, or cannot be used */
    size_t callers;  /* 0: the format does not tell */
    log_vantage vantage;
    log_breaks breaks; /* found by the analysis, and not by a reader */
    /* The largest power of ten, up to a second, that divides every stamp. */
    int64_t stamp_resolution_ns;
    int64_t first_since_tick_ns; /* how far into its second the first arrival was put */
    int64_t given_unit_ns;       /* of its durations, if only the user's word gave it; or 0 */

    const char *format; /* its name in formats.c */
    char *name;         /* of the file, for messages */
    GString *notes;     /* what the reading left out and assumed, each after "; " */
} log_file;

/* `path` is as for log_paths. A message names the file and, where it can, the line, column and
 * value. */
log_file *log_file_read(const char *path, const log_options *options, GError **error);
void log_file_free(log_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(log_file, log_file_free)

/* From the request before the ith, as it is replayed. */
static inline int64_t log_gap_ns(const log_file *file, size_t i) {
    int64_t gap_ns = file->whole.requests[i].arrival_ns - file->whole.requests[i - 1].arrival_ns;
    return file->breaks.least_ns && gap_ns >= file->breaks.least_ns ? file->breaks.played_ns
                                                                    : gap_ns;
}

/* All zeroes plays a log whole, at its own speed. */
typedef struct {
    int64_t from_ns; /* the window [from, to), in the log's own time since its first arrival */
    int64_t to_ns;   /* 0: to the end */
    double speed;    /* 2 halves the gaps and leaves the costs; 0 means 1 */

    bool has_cpu_share; /* without it a duration is all blocked time */
    double cpu_share;   /* 0 to 1 */
    double cpus_busy;   /* if above 0, the share is the one that kept this many CPUs busy */
    unsigned threads;   /* of the pool that served the log; 0 if not known */

    /* The mean times that the settings add to each task. The log has counted them already, so they
     * are taken out of its costs. */
    double cpu_ns, lock_ns, downstream_ns;
    double slowdown; /* multiplies the blocked time that is left; 0 means 1 */
} log_playback;

typedef struct {
    size_t first, count;
} log_window;

/* Fails if it has no request. */
bool log_window_of(const log_file *file, const log_playback *how, log_window *window,
                   GError **error);

/* A copy of the window's requests, as they are to be played. */
request_log *log_replay(const log_file *file, const log_playback *how, GError **error);

/* Works out its mean and longest costs from its requests. */
void log_take_means(request_log *log);

/* Stands for a request's two costs. */
static inline uint64_t log_costs_hash(const log_request *one) {
    uint32_t cpu, block;
    memcpy(&cpu, &one->cpu_ns, sizeof cpu);
    memcpy(&block, &one->block_ns, sizeof block);
    return mix_nth(cpu, block);
}

#endif

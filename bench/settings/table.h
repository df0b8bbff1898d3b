/* Every setting, described once. Flags, sweep keys, help, validation and records come from here. */
#ifndef BENCH_SETTINGS_TABLE_H
#define BENCH_SETTINGS_TABLE_H

#include "bench/settings/amount.h"
#include "bench/settings/pool_choices.h"

#include <stddef.h>

/* In the order of --help, and of a sweep's columns. It has no other meaning. */
typedef enum {
    SETTING_CASE,
    SETTING_POOL,

    SETTING_PRESET,
    SETTING_CONFIG,
    SETTING_CONFIG_PORT,
    SETTING_QUEUE,
    SETTING_CAPACITY,
    SETTING_CORE,
    SETTING_MAX,
    SETTING_KEEP_ALIVE,
    SETTING_CORE_TIMEOUT,
    SETTING_PRESTART,
    SETTING_REJECT,
    SETTING_EXPIRE,

    SETTING_SYNC,
    SETTING_COUNTS,
    SETTING_WAIT,
    SETTING_GROWTH,
    SETTING_SHARD,
    SETTING_PACING,

    SETTING_SHAPE,
    SETTING_BATCH,
    SETTING_RATE,
    SETTING_ARRIVAL,
    SETTING_CLIENTS,
    SETTING_THINK,
    SETTING_LOG,
    SETTING_LOG_FORMAT,
    SETTING_LOG_PATTERN,
    SETTING_LOG_UNIT,
    SETTING_LOG_STAMP,
    SETTING_LOG_ARRIVAL,
    SETTING_LOG_DURATION,
    SETTING_LOG_CPU,
    SETTING_LOG_BLOCK,
    SETTING_LOG_CLASS,
    SETTING_LOG_THREADS,
    SETTING_LOG_FROM,
    SETTING_LOG_TO,
    SETTING_LOG_SPEED,
    SETTING_PRODUCERS,
    SETTING_PRIORITIES,
    SETTING_DURATION,
    SETTING_WARMUP,
    SETTING_SEED,

    SETTING_TIMEOUT,
    SETTING_RETRIES,
    SETTING_RETRY_WAIT,
    SETTING_INCIDENT,
    SETTING_INCIDENT_AT,
    SETTING_INCIDENT_FOR,

    SETTING_WORKLOAD,
    SETTING_CPU,
    SETTING_BLOCK,
    SETTING_CPU_SHARE,
    SETTING_CPUS_BUSY,
    SETTING_MEMORY,
    SETTING_ALLOC,
    SETTING_LOCK,
    SETTING_DOWNSTREAM,
    SETTING_DOWNSTREAM_TIME,
    SETTING_SLOWDOWN,
    SETTING_PLUGIN,
    SETTING_PLUGIN_ARG,

    SETTING_PIN,
    SETTING_MEMBIND,
    SETTING_ALLOCATOR,
    SETTING_CPUS,
    SETTING_SIMULATE,
    SETTING_OVERHEADS,

    SETTING_TIME_LIMIT,
    SETTING_MEMORY_LIMIT,
    SETTING_THREAD_LIMIT,

    SETTING_TITLE,
    SETTING_REPEAT,
    SETTING_PRECISION,
    SETTING_MAX_REPEAT,
    SETTING_MEASURE_ALL,
    SETTING_FIGURES,

    SETTING_SLO,
    SETTING_HEADROOM,
    SETTING_BUDGET,

    SETTING_COUNT,

    /* Only as the end of a dotted name; see key.h. */
    SETTING_UNITS,
    SETTING_SHARE,
    SETTING_CLASS_POOL,
    SETTING_STEPS,
    SETTING_HOLD,
    SETTING_HOLD_FOR,
    SETTING_CALL,
    SETTING_CALL_COUNT,

    SETTING_ROWS
} setting_id;

/* Each names a kind of load, so a point has at most one of them. */
enum { LOAD_SETTING_COUNT = 4 };
extern const setting_id load_settings[LOAD_SETTING_COUNT];

typedef enum {
    GROUP_POOL,
    GROUP_VARIANT,
    GROUP_LOAD,
    GROUP_CALLERS,
    GROUP_TASK,
    GROUP_MACHINE,
    GROUP_LIMITS,
    GROUP_SWEEP,
    GROUP_TARGET,
    GROUP_COUNT
} setting_group;

typedef struct {
    const char *name, *heading;
} group_row;

extern const group_row setting_groups[GROUP_COUNT];

/* What a setting needs beside it to have any effect. */
typedef enum {
    NEEDS_NOTHING,
    NEEDS_CONFIG,
    NEEDS_ROOM,
    NEEDS_GROWTH,
    NEEDS_NO_DELAY,
    NEEDS_LOCK_FREE,
    NEEDS_DISPATCH,
    NEEDS_BATCHES,
    NEEDS_RATE,
    NEEDS_CLIENTS,
    NEEDS_LOG,
    NEEDS_NO_LOG,
    NEEDS_PRODUCERS,
    NEEDS_RETRIES,
    NEEDS_INCIDENT,
    NEEDS_DOWNSTREAM,
    NEEDS_PLUGIN,
    NEEDS_SIMULATOR,
} setting_need;

/* The forms of settings whose words belong to no other module. */
enum { FORM_NO, FORM_YES };
enum { FORM_NUMBER, FORM_NO_NUMBER }; /* a number, or else "unbounded", "none" or "auto" */
enum { PRESET_FIXED, PRESET_SINGLE, PRESET_CACHED, PRESET_SCHEDULED, PRESET_TOMCAT };
enum { SYNC_MUTEX, SYNC_LOCK_FREE };
enum { COUNTS_CAS, COUNTS_LOCKED };
enum { GROWTH_QUEUE_FIRST, GROWTH_THREADS_FIRST, GROWTH_AUTO };
enum { SHARD_NONE, SHARD_NODE, SHARD_WORKER };
enum { PACING_ON, PACING_OFF };
enum { LOG_UNIT_S, LOG_UNIT_MS, LOG_UNIT_US, LOG_UNIT_NS };
enum { LOG_STAMP_START, LOG_STAMP_END };
enum { ALLOCATOR_JEMALLOC, ALLOCATOR_SYSTEM };
enum { OVERHEADS_CALIBRATED, OVERHEADS_NONE };

enum { FORM_MAX_PARTS = 3 };

/* One way to write a value: a word, amounts, or a word and then amounts ("lognormal:5ms:1"). */
typedef struct {
    const char *word;    /* "" for a bare amount */
    const char *aliases; /* other words for it, between bars: "|exponential|" */
    const char *usage;   /* the parts, for messages: ":MEAN:SIGMA" */
    amount parts[FORM_MAX_PARTS];
    const char *last_part; /* what the last part is when left out; NULL if it must be given */
} value_form;

typedef enum {
    TEXT_NONE,  /* read by its forms */
    TEXT_NAME,  /* looked up in another table, in any letter case, unless it is one of the forms */
    TEXT_PATH,  /* a file that must exist */
    TEXT_PROSE, /* kept whole: a comma does not make it a list */
} text_kind;

typedef struct {
    const char *name;
    const char *label;       /* for an axis */
    const char *placeholder; /* for --help: "TIME"; NULL lists the words */
    const char *help;
    const char *fallback;    /* the default; NULL for none, or for one that depends on others */
    const char *usual;       /* for --help, in place of a default that depends on others */
    const value_form *forms; /* ends with a NULL word */
    double least, most;      /* of a bare amount; `most` of 0 leaves only the general limits */
    text_kind text;
    setting_group group;
    setting_need needs;
    bool equals_sign; /* written word=amount */
} setting_row;

extern const setting_row setting_table[SETTING_ROWS];

/* Whether it describes one point, and so can be swept. */
static inline bool setting_can_vary(setting_id id) {
    return setting_table[id].group != GROUP_SWEEP && setting_table[id].group != GROUP_TARGET;
}

/* Whether it says how a pool of the chosen kind is set up. */
static inline bool setting_configures_pool(setting_id id) {
    setting_group group = setting_table[id].group;
    return (group == GROUP_POOL || group == GROUP_VARIANT) && id != SETTING_POOL &&
           id != SETTING_CASE;
}

/* Whether each pool of a scenario has its own. */
static inline bool setting_is_of_pool(setting_id id) {
    return id == SETTING_POOL || (id < SETTING_COUNT && setting_configures_pool(id));
}

/* Whether the steps of classes take its place. */
static inline bool setting_describes_task(setting_id id) {
    return setting_table[id].group == GROUP_TASK && id != SETTING_SLOWDOWN && id != SETTING_ALLOC;
}

/* Finds a setting in any letter case, with _ or a space for -. Returns SETTING_COUNT if none. */
setting_id setting_find(const char *name);

/* Whether `names`, such as "core max", holds this setting's. */
bool setting_is_among(setting_id id, const char *names);

/* NULL-terminated. */
const char *const *setting_names(void);

/* The form that is a bare amount, or NULL. */
const value_form *setting_bare_form(setting_id id);

bool setting_is_switch(setting_id id);

#endif

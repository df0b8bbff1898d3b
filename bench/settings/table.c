#include "bench/settings/table.h"

#include "bench/support/bounds.h"
#include "bench/support/suggest.h"
#include "workloads/machine/placement.h"
#include "workloads/model/spec.h"

#include <string.h>

/* clang-format off */
#define FORMS(...) ((const value_form[]){__VA_ARGS__, {0}})
#define WORD(text) {.word = (text)}
#define ALSO(text, others) {.word = (text), .aliases = (others)}
#define BARE(kind) {.word = "", .parts = {(kind)}}
#define UNBOUNDED ALSO("unbounded", "|unlimited|infinite|inf|")

static const value_form switches[] = {
    [FORM_NO] = ALSO("no", "|false|off|0|n|none|"), [FORM_YES] = ALSO("yes", "|true|on|1|y|all|"),
    {0}};
static const value_form queues[] = {
    [QUEUE_ARRAY] = WORD("array"), [QUEUE_LINKED] = WORD("linked"),
    [QUEUE_SYNCHRONOUS] = WORD("synchronous"), [QUEUE_PRIORITY] = WORD("priority"),
    [QUEUE_DELAY] = WORD("delay"), [QUEUE_OWN] = {0}};
static const value_form times[] = {BARE(AMOUNT_TIME), {0}};
static const value_form time_limits[] = {BARE(AMOUNT_TIME), ALSO("none", "|never|off|0|0s|0ms|"), {0}};
static const value_form counts[] = {BARE(AMOUNT_COUNT), {0}};
static const value_form threads[] = {BARE(AMOUNT_THREADS), {0}};
static const value_form sizes[] = {BARE(AMOUNT_BYTES), {0}};
static const value_form shares[] = {BARE(AMOUNT_SHARE), {0}};
static const value_form distributions[] = {
    [DISTRIBUTION_CONSTANT] = {"", "|const|constant|fixed|", "", {AMOUNT_TIME}, NULL},
    [DISTRIBUTION_EXPONENTIAL] = {"exp", "|exponential|", ":MEAN", {AMOUNT_TIME}, NULL},
    [DISTRIBUTION_LOGNORMAL] = {"lognormal", "|lognorm|", ":MEAN[:SIGMA]",
                                {AMOUNT_TIME, AMOUNT_NUMBER}, "1"},
    [DISTRIBUTION_PARETO] = {"pareto", NULL, ":MEAN[:ALPHA]", {AMOUNT_TIME, AMOUNT_NUMBER}, "2.5"},
    [DISTRIBUTION_BIMODAL] = {"bimodal", NULL, ":USUAL:SLOW:SLOW%",
                              {AMOUNT_TIME, AMOUNT_TIME, AMOUNT_SHARE}, NULL},
    {0}};
static const value_form arrivals[] = {
    [ARRIVAL_POISSON] = WORD("poisson"),
    [ARRIVAL_EVEN] = ALSO("even", "|constant|"),
    [ARRIVAL_BURSTS] = {"bursts", "|burst|", ":LENGTH:PERIOD", {AMOUNT_TIME, AMOUNT_TIME}, NULL},
    [ARRIVAL_RAMP] = {"ramp", NULL, ":FINAL_RATE", {AMOUNT_RATE}, NULL},
    {0}};
static const value_form memories[] = {
    [MEMORY_NONE] = ALSO("none", "|0|"),
    [MEMORY_STREAM] = {"stream", "||", ":SIZE[:PER_TASK]", {AMOUNT_BYTES, AMOUNT_BYTES}, "0"},
    [MEMORY_CHASE] = {"chase", NULL, ":SIZE[:PER_TASK]", {AMOUNT_BYTES, AMOUNT_BYTES}, "0"},
    {0}};
static const value_form incidents[] = {
    [INCIDENT_NONE] = WORD("none"),
    [INCIDENT_SLOW] = {"slow", NULL, ":FACTOR", {AMOUNT_FACTOR}, NULL},
    [INCIDENT_SURGE] = {"surge", NULL, ":FACTOR", {AMOUNT_FACTOR}, NULL},
    [INCIDENT_PAUSE] = WORD("pause"),
    {0}};
/* Each names a latency of results/metric.h. */
#define TARGET(statistic, others) {(statistic), (others), "=TIME", {AMOUNT_TIME}, NULL}
static const value_form targets[] = {
    TARGET("mean", "|avg|average|"), TARGET("p50", "|median|"), TARGET("p90", NULL),
    TARGET("p95", NULL), TARGET("p99", NULL), TARGET("p99.9", "|p999|"), TARGET("max", NULL), {0}};

const group_row setting_groups[GROUP_COUNT] = {
    [GROUP_POOL] = {"pool", "The pool:"},
    [GROUP_VARIANT] = {"variant", "Its variant, which --pool sets as a whole:"},
    [GROUP_LOAD] = {"load", "The load (without rate, clients or log, a flood):"},
    [GROUP_CALLERS] = {"callers", "Callers and incidents:"},
    [GROUP_TASK] = {"task", "What a task does (DIST: 200us, exp:5ms, lognormal:5ms:1, "
                            "pareto:5ms:2.5,\nbimodal:1ms:50ms:10%):"},
    [GROUP_MACHINE] = {"machine", "The machine:"},
    [GROUP_LIMITS] = {"limits", "Limits on each trial:"},
    [GROUP_SWEEP] = {"sweep", "Repeats and the report:"},
    [GROUP_TARGET] = {"target", "The target:"},
};

/* A row belongs to the GROUP that is defined above it. */
#define ROW(id, flag, axis, value, text, ...) \
    [SETTING_##id] = {.name = (flag), .label = (axis), .placeholder = (value), .help = (text), \
                      .group = GROUP, __VA_ARGS__}

const setting_row setting_table[SETTING_ROWS] = {
#define GROUP GROUP_POOL
    ROW(CASE, "case", "Case", "TEXT", "A name for settings that vary together",
        .text = TEXT_PROSE),
    ROW(POOL, "pool", "Pool", "NAME", "faithful, fast, numa, or another from `poolbench list`",
        .text = TEXT_NAME, .fallback = "faithful"),
    ROW(PRESET, "preset", "Preset", NULL, "One of Java's Executors, or Tomcat's defaults",
        .forms = FORMS(WORD("fixed"), WORD("single"), WORD("cached"), WORD("scheduled"),
                       WORD("tomcat"))),
    ROW(CONFIG, "config", "Server configuration", "FILE",
        "Your server.xml, application.properties or .yml", .text = TEXT_PATH),
    ROW(CONFIG_PORT, "config-port", "Connector", "PORT", "Chooses among a server.xml's Connectors",
        .forms = counts, .least = 1, .most = 65535, .needs = NEEDS_CONFIG),
    ROW(QUEUE, "queue", "Queue", NULL, "Where tasks wait", .fallback = "array",
        .forms = queues, .text = TEXT_NAME),
    ROW(CAPACITY, "capacity", "Queue capacity", "N|unbounded", "How many tasks may wait",
        .fallback = "1024", .forms = FORMS(BARE(AMOUNT_THREADS), UNBOUNDED),
        .most = LIMIT_CAPACITY, .needs = NEEDS_ROOM),
    ROW(CORE, "core", "Core threads", "N", "Threads kept when idle; 2x is twice the CPUs",
        .usual = "1x", .forms = threads, .most = LIMIT_THREADS),
    ROW(MAX, "max", "Maximum threads", "N|unbounded", "The most threads", .usual = "core",
        .forms = FORMS(BARE(AMOUNT_THREADS), UNBOUNDED), .least = 1, .most = LIMIT_THREADS,
        .needs = NEEDS_GROWTH),
    ROW(KEEP_ALIVE, "keep-alive", "Keep-alive time", "TIME", "How long a spare thread waits",
        .fallback = "60s", .forms = times),
    ROW(CORE_TIMEOUT, "core-timeout", "Core threads time out", NULL, "Let core threads end too",
        .fallback = "no", .forms = switches),
    ROW(PRESTART, "prestart", "Prestart", NULL, "Start the core threads before any task",
        .fallback = "no", .forms = switches),
    ROW(REJECT, "reject", "Rejection policy", NULL, "What a full pool does", .fallback = "abort",
        .forms = FORMS(WORD("abort"), WORD("discard"), WORD("discard-oldest"),
                       WORD("caller-runs"))),
    ROW(EXPIRE, "expire", "Expiry", "TIME|none", "Dispose of a task that waited this long",
        .usual = "none", .forms = time_limits, .least = 1),

#undef GROUP
#define GROUP GROUP_VARIANT
    ROW(SYNC, "sync", "Queue synchronisation", NULL, "How the queue is guarded",
        .fallback = "mutex", .forms = FORMS(WORD("mutex"), WORD("lock-free"))),
    ROW(COUNTS, "counts", "Counts", NULL, "How the state word is read and written",
        .fallback = "cas", .forms = FORMS(WORD("cas"), WORD("locked"))),
    ROW(WAIT, "wait", "Waiting", NULL, "How an idle worker waits", .fallback = "park",
        .forms = FORMS(WORD("park"), WORD("spin"), WORD("adaptive"))),
    ROW(GROWTH, "growth", "Growth", NULL, "What fills first past core", .fallback = "queue-first",
        .forms = FORMS(WORD("queue-first"), WORD("threads-first"), WORD("auto")), .needs = NEEDS_NO_DELAY),
    ROW(SHARD, "shard", "Sharding", NULL, "One queue, or one for each NUMA node or worker",
        .fallback = "none", .forms = FORMS(WORD("none"), WORD("node"), WORD("worker"))),
    ROW(PACING, "pacing", "Pacing", NULL, "Whether a lock-free queue pauses to speed up floods",
        .fallback = "on", .forms = FORMS(ALSO("on", "|yes|true|"), ALSO("off", "|no|false|none|")),
        .needs = NEEDS_LOCK_FREE),

#undef GROUP
#define GROUP GROUP_LOAD
    ROW(SHAPE, "shape", "Shape", NULL, "Tasks as fast as the pool takes them", .fallback = "flood",
        .forms = FORMS([LOAD_FLOOD] = WORD("flood"), [LOAD_TREE] = WORD("tree"),
                       [LOAD_BURST] = WORD("burst"), [LOAD_ROUND_TRIP] = WORD("round-trip"),
                       [LOAD_FORK_JOIN] = WORD("fork-join"), [LOAD_BATCHES] = WORD("batches")),
        .needs = NEEDS_DISPATCH),
    ROW(BATCH, "batch", "Tasks in a batch", "N", "Tasks in a burst (32), call (256) or tree (8191)",
        .forms = threads, .least = 1, .most = WORKLOAD_MAX_BACKLOG >> 2, .needs = NEEDS_BATCHES),
    ROW(RATE, "rate", "Arrival rate", "RATE", "Open loop: arrivals such as 2000/s",
        .forms = FORMS(BARE(AMOUNT_RATE)), .least = 1e-6, .most = LIMIT_RATE_PER_S),
    ROW(ARRIVAL, "arrival", "Arrivals", "KIND", "poisson, even, bursts:100ms:1s or ramp:5000/s",
        .fallback = "poisson", .forms = arrivals, .needs = NEEDS_RATE),
    ROW(CLIENTS, "clients", "Clients", "N", "Closed loop: each submits, waits and thinks",
        .forms = threads, .least = 1, .most = WORKLOAD_MAX_CLIENTS),
    ROW(THINK, "think", "Think time", "DIST", "A client's pause between tasks", .fallback = "0",
        .forms = distributions, .needs = NEEDS_CLIENTS),
    ROW(LOG, "log", "Request log", "FILE", "Replay a log; also a glob, or - for stdin", .text = TEXT_PATH),
    ROW(LOG_FORMAT, "log-format", "Log format", "NAME", "Its format, if the content does not tell",
        .text = TEXT_PROSE, .needs = NEEDS_LOG),
    ROW(LOG_PATTERN, "log-pattern", "Log pattern", "TEXT",
        "Its Tomcat, Apache or nginx format string", .text = TEXT_PROSE, .needs = NEEDS_LOG),
    ROW(LOG_UNIT, "log-unit", "Log unit", NULL, "Of its durations, if the format leaves it open",
        .forms = FORMS(WORD("s"), WORD("ms"), ALSO("us", "|\u00b5s|"), WORD("ns")),
        .needs = NEEDS_LOG),
    ROW(LOG_STAMP, "log-stamp", "Log stamp", NULL, "The moment of a request that it stamps",
        .forms = FORMS(WORD("start"), WORD("end")), .needs = NEEDS_LOG),
    ROW(LOG_ARRIVAL, "log-arrival", "Arrival column", "NAME[:UNIT]", "The log's column of arrivals",
        .text = TEXT_PROSE, .needs = NEEDS_LOG),
    ROW(LOG_DURATION, "log-duration", "Duration column", "NAME[:UNIT]", "Its column of durations",
        .text = TEXT_PROSE, .needs = NEEDS_LOG),
    ROW(LOG_CPU, "log-cpu", "CPU column", "NAME[:UNIT]", "Its column of CPU times",
        .text = TEXT_PROSE, .needs = NEEDS_LOG),
    ROW(LOG_BLOCK, "log-block", "Blocked column", "NAME[:UNIT]", "Its column of blocked times",
        .text = TEXT_PROSE, .needs = NEEDS_LOG),
    ROW(LOG_CLASS, "log-class", "Class column", "NAME", "Its column that names a request's class",
        .text = TEXT_PROSE, .needs = NEEDS_LOG),
    ROW(LOG_THREADS, "log-threads", "Logged threads", "N", "The max of the pool that served the log",
        .forms = counts, .least = 1, .most = 1e6, .needs = NEEDS_LOG),
    ROW(LOG_FROM, "log-from", "Window start", "TIME", "Replay from this far into the log",
        .forms = times, .needs = NEEDS_LOG),
    ROW(LOG_TO, "log-to", "Window end", "TIME", "Replay up to this far into the log",
        .forms = times, .least = 1, .needs = NEEDS_LOG),
    ROW(LOG_SPEED, "log-speed", "Replay speed", "FACTOR", "2 halves the gaps between arrivals",
        .fallback = "1", .forms = FORMS(BARE(AMOUNT_FACTOR)), .least = 1e-3, .most = 1e9,
        .needs = NEEDS_LOG),
    ROW(PRODUCERS, "producers", "Producers", "N", "Threads that submit", .fallback = "1",
        .forms = threads, .least = 1, .most = WORKLOAD_MAX_PRODUCERS, .needs = NEEDS_PRODUCERS),
    ROW(PRIORITIES, "priorities", "Priorities", "N", "Each task draws one of this many",
        .forms = counts, .least = 1, .most = WORKLOAD_MAX_PRIORITIES),
    ROW(DURATION, "duration", "Duration", "TIME", "How long tasks arrive; slow ones get longer", .fallback = "1s",
        .forms = times, .least = 1e3, .needs = NEEDS_NO_LOG),
    ROW(WARMUP, "warmup", "Warm-up", "TIME", "Unmeasured load before that; likewise", .fallback = "200ms",
        .forms = times, .needs = NEEDS_NO_LOG),
    ROW(SEED, "seed", "Seed", "N", "Fixes arrivals, costs and the order of trials",
        .fallback = "1", .forms = counts, .most = 1e15),

#undef GROUP
#define GROUP GROUP_CALLERS
    ROW(TIMEOUT, "timeout", "Time-out", "TIME|none", "When a caller gives up on an attempt",
        .usual = "none", .forms = time_limits, .least = 1),
    ROW(RETRIES, "retries", "Retries", "N", "More attempts after a time-out or refusal",
        .usual = "0", .forms = counts, .most = WORKLOAD_MAX_RETRIES),
    ROW(RETRY_WAIT, "retry-wait", "Wait before a retry", "DIST", "The pause before each of them",
        .usual = "0", .forms = distributions, .needs = NEEDS_RETRIES),
    ROW(INCIDENT, "incident", "Incident", "KIND", "slow:3 (blocked times), surge:2 or pause",
        .usual = "none", .forms = incidents),
    ROW(INCIDENT_AT, "incident-at", "Incident start", "TIME", "Its start, after the warm-up",
        .usual = "auto", .forms = times, .needs = NEEDS_INCIDENT),
    ROW(INCIDENT_FOR, "incident-for", "Incident length", "TIME", "Its length", .usual = "auto",
        .forms = times, .least = 1, .needs = NEEDS_INCIDENT),

#undef GROUP
#define GROUP GROUP_TASK
    ROW(WORKLOAD, "workload", "Workload", "NAME", "A named kind of task, from `poolbench list`",
        .text = TEXT_NAME),
    ROW(CPU, "cpu", "CPU time of a task", "DIST", "Work on the CPU", .fallback = "0",
        .forms = distributions),
    ROW(BLOCK, "block", "Blocked time of a task", "DIST", "Time asleep", .fallback = "0",
        .forms = distributions),
    ROW(CPU_SHARE, "cpu-share", "CPU share", "N%", "The part of a logged duration that is CPU",
        .forms = shares, .most = 1, .needs = NEEDS_LOG),
    ROW(CPUS_BUSY, "cpus-busy", "CPUs busy", "N", "Or the CPUs that the service kept busy: 0.6 for 60% in top",
        .forms = FORMS(BARE(AMOUNT_CPU_USE)), .least = 1e-6, .most = 1e6, .needs = NEEDS_LOG),
    ROW(MEMORY, "memory", "Working set", "KIND", "stream:64MiB or chase:64MiB, then :PER_TASK",
        .forms = memories),
    ROW(ALLOC, "alloc", "Allocation", "SIZE", "Allocated by the producer, freed by the worker",
        .forms = sizes, .most = 1 << 30),
    ROW(LOCK, "lock", "Time under the lock", "DIST", "Work under one lock that all tasks share",
        .forms = distributions),
    ROW(DOWNSTREAM, "downstream", "Downstream slots", "N|none", "Slots of a shared resource",
        .forms = FORMS(BARE(AMOUNT_THREADS), WORD("none")), .least = 1, .most = LIMIT_THREADS),
    ROW(DOWNSTREAM_TIME, "downstream-time", "Time downstream", "DIST",
        "How long a task holds a slot (its blocked time)", .forms = distributions,
        .needs = NEEDS_DOWNSTREAM),
    ROW(SLOWDOWN, "slowdown", "Slowdown", "FACTOR", "1.2 makes blocked and downstream times 20% longer",
        .forms = FORMS(BARE(AMOUNT_FACTOR)), .least = 1e-3, .most = 1e6),
    ROW(PLUGIN, "plugin", "Plug-in", "FILE", "Your own task, from a shared object",
        .text = TEXT_PATH),
    ROW(PLUGIN_ARG, "plugin-arg", "Plug-in argument", "TEXT", "Handed to the plug-in's set-up",
        .text = TEXT_PROSE, .needs = NEEDS_PLUGIN),

#undef GROUP
#define GROUP GROUP_MACHINE
    ROW(PIN, "pin", "Pinning", NULL, "Where threads run", .fallback = "none",
        .forms = FORMS([PIN_NONE] = WORD("none"), [PIN_COMPACT] = WORD("compact"),
                       [PIN_SCATTER] = WORD("scatter"), [PIN_NODE] = ALSO("node", "|pernode|"))),
    ROW(MEMBIND, "membind", "Memory binding", NULL, "Where memory sits", .fallback = "none",
        .forms = FORMS([MEMBIND_NONE] = WORD("none"), [MEMBIND_LOCAL] = WORD("local"),
                       [MEMBIND_REMOTE] = WORD("remote"),
                       [MEMBIND_INTERLEAVE] = WORD("interleave"))),
    ROW(ALLOCATOR, "allocator", "Allocator", NULL, "The trial's malloc", .fallback = "jemalloc",
        .forms = FORMS(WORD("jemalloc"), ALSO("system", "|glibc|libc|"))),
    ROW(CPUS, "cpus", "CPUs", "N", "Confine the trial; a fraction or 2000m is a quota (all)",
        .forms = FORMS(BARE(AMOUNT_CPUS)), .least = 0.01, .most = 8192),
    ROW(SIMULATE, "simulate", "Simulated", NULL, "Predict with the simulator", .fallback = "no",
        .forms = switches),
    ROW(OVERHEADS, "overheads", "Overheads", NULL, "What threads cost in the simulator",
        .forms = FORMS(WORD("calibrated"), WORD("none")), .needs = NEEDS_SIMULATOR),

#undef GROUP
#define GROUP GROUP_LIMITS
    ROW(TIME_LIMIT, "time-limit", "Time limit", "TIME|auto", "Past it, the trial has hung",
        .fallback = "auto", .forms = FORMS(BARE(AMOUNT_TIME), WORD("auto")), .least = 1e6),
    ROW(MEMORY_LIMIT, "memory-limit", "Memory limit", "SIZE", "Resident memory",
        .fallback = "2GiB", .forms = sizes, .least = 1 << 20),
    ROW(THREAD_LIMIT, "thread-limit", "Thread limit", "N", "Threads of every kind",
        .fallback = "12000", .forms = counts, .least = 4, .most = 2 * LIMIT_THREADS),

#undef GROUP
#define GROUP GROUP_SWEEP
    ROW(TITLE, "title", "Title", "TEXT", "Heads the report", .text = TEXT_PROSE),
    ROW(REPEAT, "repeat", "Repeats", "N", "Trials of each point", .fallback = "5", .forms = counts,
        .least = 1, .most = LIMIT_REPEATS),
    ROW(PRECISION, "precision", "Precision", "N%", "Repeat until intervals are this narrow",
        .forms = shares, .least = 1e-4, .most = 1),
    ROW(MAX_REPEAT, "max-repeat", "Most repeats", "N", "The cap on extra trials of a point",
        .fallback = "30", .forms = counts, .least = 1, .most = LIMIT_REPEATS),
    ROW(MEASURE_ALL, "measure-all", "Measure all", NULL, "Measure equal points separately",
        .fallback = "no", .forms = switches),
    ROW(FIGURES, "figures", "Figures", "LIST", "Such as 'lines y=p99 x=core' (chosen for you)",
        .text = TEXT_PROSE),

#undef GROUP
#define GROUP GROUP_TARGET
    ROW(SLO, "slo", "Latency target", "p99=TIME", "A latency target, repeatable; or mean, p50, p90, p95, p99.9, max, CLASS:p99",
        .forms = targets, .equals_sign = true),
    ROW(HEADROOM, "headroom", "Headroom", "N%", "More tasks, and slower ones, to allow for",
        .fallback = "20%", .forms = shares, .most = 100),
    ROW(BUDGET, "budget", "Time budget", "TIME", "How long tune may take", .fallback = "60s",
        .forms = times, .least = 1e9, .most = LIMIT_REAL_TIME_NS),

#undef GROUP
#define GROUP GROUP_TASK
    ROW(UNITS, "units", "Units", "N", "How many tasks can hold a resource", .forms = threads,
        .least = 1, .most = LIMIT_THREADS),
    ROW(SHARE, "share", "Share", "N%", "A class's part of the requests", .forms = shares, .most = 1),
    ROW(CLASS_POOL, "pool", "Pool", "NAME", "The pool that runs it", .text = TEXT_PROSE),
    ROW(STEPS, "steps", "Steps", "LIST", "What its tasks do", .text = TEXT_PROSE),
    ROW(HOLD, "hold", "Resource", "NAME", "The resource that a step holds", .text = TEXT_PROSE),
    ROW(HOLD_FOR, "for", "Time held", "DIST", "How long it holds it", .forms = distributions),
    ROW(CALL, "call", "Class called", "NAME", "The class that a step calls", .text = TEXT_PROSE),
    ROW(CALL_COUNT, "count", "Tasks called", "N", "How many tasks it submits", .forms = counts,
        .least = 1, .most = TASK_MAX_CALL_COUNT),
};
/* clang-format on */

const setting_id load_settings[LOAD_SETTING_COUNT] = {SETTING_SHAPE, SETTING_RATE, SETTING_CLIENTS,
                                                      SETTING_LOG};

setting_id setting_find(const char *name) {
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (same_word(name, setting_table[id].name))
            return id;
    }
    return SETTING_COUNT;
}

bool setting_is_among(setting_id id, const char *names) {
    const char *name = setting_table[id].name;
    for (const char *at = names; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strncmp(at, name, length) == 0 && !name[length])
            return true;
        at += length;
    }
    return false;
}

const char *const *setting_names(void) {
    static const char *names[SETTING_COUNT + 1];
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        names[id] = setting_table[id].name;
    return names;
}

const value_form *setting_bare_form(setting_id id) {
    const value_form *first = setting_table[id].forms;
    return first && !*first->word ? first : NULL;
}

bool setting_is_switch(setting_id id) {
    return setting_table[id].forms == switches;
}

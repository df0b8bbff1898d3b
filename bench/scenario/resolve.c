#include "bench/scenario/resolve.h"

#include "bench/scenario/classes.h"
#include "bench/settings/parts.h"

static double slowdown_of(const settings *point) {
    return point->values[SETTING_SLOWDOWN] ? settings_number(point, SETTING_SLOWDOWN) : 1;
}

static distribution distribution_of(const settings *point, setting_id id) {
    double scale = id == SETTING_BLOCK || id == SETTING_DOWNSTREAM_TIME ? slowdown_of(point) : 1;
    return distribution_of_value(point->values[id], scale);
}

static task_spec task_of(const settings *point) {
    task_parts task = {
        .alloc_bytes = settings_number(point, SETTING_ALLOC),
        .cpu = distribution_of(point, SETTING_CPU),
        .plugin_path = settings_text(point, SETTING_PLUGIN),
        .plugin_argument = settings_text(point, SETTING_PLUGIN_ARG),
        .lock = distribution_of(point, SETTING_LOCK),
        .downstream_slots = settings_number(point, SETTING_DOWNSTREAM),
        .block = distribution_of(point, SETTING_BLOCK),
    };
    const parsed_value *memory = point->values[SETTING_MEMORY];
    if (memory)
        task.memory = (memory_spec){memory->form, memory->parts[0], memory->parts[1]};
    if (task.downstream_slots > 0 && point->values[SETTING_DOWNSTREAM_TIME]) {
        task.downstream = distribution_of(point, SETTING_DOWNSTREAM_TIME);
    } else if (task.downstream_slots > 0) {
        task.downstream = task.block;
        task.block = (distribution){0};
    }
    return task_of_parts(&task);
}

static arrival_spec arrival_of(const settings *point) {
    arrival_spec made = {.kind = settings_form(point, SETTING_ARRIVAL),
                         .rate_per_s = settings_number(point, SETTING_RATE)};
    if (made.kind == ARRIVAL_RAMP)
        made.final_rate_per_s = settings_number(point, SETTING_ARRIVAL);
    if (made.kind == ARRIVAL_BURSTS) {
        made.burst_ns = point->values[SETTING_ARRIVAL]->parts[0];
        made.period_ns = point->values[SETTING_ARRIVAL]->parts[1];
    }
    return made;
}

static load_kind load_kind_of(const settings *point) {
    if (point->values[SETTING_LOG])
        return LOAD_LOG;
    if (point->values[SETTING_CLIENTS])
        return LOAD_CLIENTS;
    return point->values[SETTING_RATE] ? LOAD_RATE : settings_form(point, SETTING_SHAPE);
}

static caller_spec callers_of(const settings *point) {
    return (caller_spec){.timeout_ns = settings_number(point, SETTING_TIMEOUT),
                         .retries = settings_number(point, SETTING_RETRIES),
                         .retry_wait = distribution_of(point, SETTING_RETRY_WAIT)};
}

static incident_spec incident_of(const settings *point) {
    return (incident_spec){.kind = settings_form(point, SETTING_INCIDENT),
                           .factor = settings_number(point, SETTING_INCIDENT),
                           .at_ns = settings_number(point, SETTING_INCIDENT_AT),
                           .for_ns = settings_number(point, SETTING_INCIDENT_FOR)};
}

static workload_spec load_of(const settings *point) {
    return (workload_spec){
        .load = load_kind_of(point),
        .arrival = arrival_of(point),
        .clients = settings_number(point, SETTING_CLIENTS),
        .think = distribution_of(point, SETTING_THINK),
        .batch = point->idle[SETTING_BATCH] ? 0 : settings_number(point, SETTING_BATCH),
        .producers = point->idle[SETTING_PRODUCERS] ? 0 : settings_number(point, SETTING_PRODUCERS),
        .priorities = settings_number(point, SETTING_PRIORITIES),
        .warmup_ns = settings_number(point, SETTING_WARMUP),
        .duration_ns = settings_number(point, SETTING_DURATION),
        .seed = settings_number(point, SETTING_SEED),
        .callers = callers_of(point),
        .incident = incident_of(point),
        .task = task_of(point),
    };
}

static pool_spec pool_of(const settings *point) {
    queue_kind queue =
        point->values[SETTING_CORE] ? settings_form(point, SETTING_QUEUE) : QUEUE_SYNCHRONOUS;
    setting_id most = point->values[SETTING_MAX] ? SETTING_MAX : SETTING_CORE;
    bool has_max = point->values[most] && !settings_unbounded(point, most);
    return (pool_spec){
        .kind = settings_text(point, SETTING_POOL),
        .core = settings_number(point, SETTING_CORE),
        .max = has_max ? (unsigned)settings_number(point, most) : POOL_NO_MAX,
        .queue = queue,
        .own_queue = queue == QUEUE_OWN ? settings_text(point, SETTING_QUEUE) : NULL,
        .capacity = queue == QUEUE_SYNCHRONOUS ? 0
                    : settings_unbounded(point, SETTING_CAPACITY)
                        ? WORKLOAD_UNBOUNDED
                        : (size_t)settings_number(point, SETTING_CAPACITY),
        .keep_alive_ns = settings_number(point, SETTING_KEEP_ALIVE),
        .expire_ns = settings_number(point, SETTING_EXPIRE),
        .core_timeout = settings_on(point, SETTING_CORE_TIMEOUT),
        .prestart = settings_on(point, SETTING_PRESTART),
        .reject = settings_form(point, SETTING_REJECT),
        .lock_free = settings_form(point, SETTING_SYNC) == SYNC_LOCK_FREE,
        .locked_counts = settings_form(point, SETTING_COUNTS) == COUNTS_LOCKED,
        .threads_first = settings_form(point, SETTING_GROWTH) != GROWTH_QUEUE_FIRST &&
                         !point->idle[SETTING_GROWTH],
        .sizes_itself =
            settings_form(point, SETTING_GROWTH) == GROWTH_AUTO && !point->idle[SETTING_GROWTH],
        .sharded = settings_form(point, SETTING_SHARD) == SHARD_NODE,
        .stealing = settings_form(point, SETTING_SHARD) == SHARD_WORKER,
        .unpaced =
            settings_form(point, SETTING_PACING) == PACING_OFF && !point->idle[SETTING_PACING],
        .wait = settings_form(point, SETTING_WAIT),
    };
}

static log_options log_options_of(const settings *point) {
    static const int64_t units_ns[] = {[LOG_UNIT_S] = 1000000000,
                                       [LOG_UNIT_MS] = 1000000,
                                       [LOG_UNIT_US] = 1000,
                                       [LOG_UNIT_NS] = 1};
    static const log_stamp stamps[] = {
        [LOG_STAMP_START] = STAMP_START, [LOG_STAMP_END] = STAMP_END};
    log_options options = {.arrival = settings_text(point, SETTING_LOG_ARRIVAL),
                           .duration = settings_text(point, SETTING_LOG_DURATION),
                           .cpu = settings_text(point, SETTING_LOG_CPU),
                           .block = settings_text(point, SETTING_LOG_BLOCK),
                           .class_column = settings_text(point, SETTING_LOG_CLASS),
                           .format = settings_text(point, SETTING_LOG_FORMAT),
                           .pattern = settings_text(point, SETTING_LOG_PATTERN),
                           .pattern_may_differ = !point->given[SETTING_LOG_PATTERN]};
    if (point->values[SETTING_LOG_UNIT])
        options.unit_ns = units_ns[settings_form(point, SETTING_LOG_UNIT)];
    if (point->values[SETTING_LOG_STAMP])
        options.stamp = stamps[settings_form(point, SETTING_LOG_STAMP)];
    return options;
}

static log_origin log_of(const settings *point, const task_spec *task) {
    return (log_origin){
        .path = settings_text(point, SETTING_LOG),
        .options = log_options_of(point),
        .playback = {.from_ns = settings_number(point, SETTING_LOG_FROM),
                     .to_ns = settings_number(point, SETTING_LOG_TO),
                     .speed = settings_number(point, SETTING_LOG_SPEED),
                     .has_cpu_share = point->values[SETTING_CPU_SHARE] != NULL,
                     .cpu_share = settings_number(point, SETTING_CPU_SHARE),
                     .cpus_busy = settings_number(point, SETTING_CPUS_BUSY),
                     .threads = settings_number(point, SETTING_LOG_THREADS),
                     .cpu_ns = task_mean_ns(task, STEP_COMPUTE),
                     .lock_ns = task_mean_ns(task, STEP_LOCK),
                     .downstream_ns = task_mean_ns(task, STEP_HOLD) / slowdown_of(point),
                     .slowdown = slowdown_of(point)},
    };
}

scenario scenario_of(const settings *point) {
    scenario made = {
        .pool_count = settings_pool_count(point),
        .load = load_of(point),
        .jemalloc = settings_form(point, SETTING_ALLOCATOR) == ALLOCATOR_JEMALLOC,
        .simulated = settings_on(point, SETTING_SIMULATE),
        .ideal_machine = settings_form(point, SETTING_OVERHEADS) == OVERHEADS_NONE,
        .limits = {.time_ns = settings_number(point, SETTING_TIME_LIMIT),
                   .memory_bytes = settings_number(point, SETTING_MEMORY_LIMIT),
                   .threads = settings_number(point, SETTING_THREAD_LIMIT)},
    };
    bool sharded = false;
    for (unsigned i = 0; i < made.pool_count; i++) {
        settings pool = settings_of_pool(point, i);
        made.pools[i] = pool_of(&pool);
        if (settings_part_count(point, SECTION_POOLS) > 0)
            made.pools[i].name = settings_part_at(point, SECTION_POOLS, i)->name;
        sharded |= made.pools[i].sharded;
    }
    resolve_classes(point, slowdown_of(point), &made.load);
    made.log = log_of(point, &made.load.task);
    made.placement = (placement_spec){
        .pin = settings_form(point, SETTING_PIN),
        .membind = settings_form(point, SETTING_MEMBIND),
        .cpus = settings_number(point, SETTING_CPUS),
        .quota = point->values[SETTING_CPUS] && point->values[SETTING_CPUS]->millicores,
        .producers = workload_submitters(&made.load),
        .sharded = sharded,
    };
    return made;
}

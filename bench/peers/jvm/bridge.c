/* The C half of poolbench/Bridge.java. */
#include "bench/peers/jvm/bridge.h"

#include "bench/peers/jvm/runtime.h"
#include "bench/peers/peer.h"
#include "bench/pools/queues.h"
#include "workloads/driver/hosted.h"
#include "workloads/driver/resumable.h"

/* Stopping a pool takes paths that the compiler had left out, and discards the code that lacks
 * them. So the warm-up goes through several pools, and on until the compiler is mostly idle. */
enum {
    FEWEST_WARMUP_ROUNDS = 3,
    MOST_WARMUP_ROUNDS = 12,
    WARMUP_ROUND_NS = 200000000,
    IDLE_COMPILER_MS_PER_ROUND = 40,
    WARMUP_RATE_PER_S = 60000,
    WARMUP_PARK_NS = 20000,
};

typedef enum {
    OPEN,
    SUBMIT,
    WAKE,
    PROBE,
    STOP,
    LARGEST,
    VERSION,
    COMPILING,
    BEGIN,
    OFFER,
    BURSTS,
    ADD_UP
} method;

static const struct {
    const char *name, *signature;
} methods[] = {
    [OPEN] = {"open", "(ILjava/lang/String;IIJZZLjava/lang/String;ILjava/lang/String;JZ)V"},
    [SUBMIT] = {"submit", "(IJJI)Z"},
    [WAKE] = {"wake", "(J)V"},
    [PROBE] = {"probe", "(I)[J"},
    [STOP] = {"stop", "(I)V"},
    [LARGEST] = {"largestPool", "(I)I"},
    [VERSION] = {"version", "(I)Ljava/lang/String;"},
    [COMPILING] = {"compilingMs", "()J"},
    [BEGIN] = {"begin", "(IIZZJJ)V"},
    [OFFER] = {"offer", "(JJI)I"},
    [BURSTS] = {"bursts", "(JII)V"},
    [ADD_UP] = {"addUp", "(I)[J"},
};

static jclass bridge;
static jmethodID method_ids[G_N_ELEMENTS(methods)];
static placement *worker_placement;

/* Java holds pointers as longs. */
static void *pointer_of(jlong address) {
    return (void *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

/* A pool's handle is its place in the scenario. */
static jint index_of(void *pool) {
    return GPOINTER_TO_INT(pool);
}

static jint run_task(JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED, jlong run, jlong arg) {
    return ((workload_task_fn)pointer_of(run))(pointer_of(arg));
}

static void call(int which, ...);

static void wake_task(void *task) {
    call(WAKE, (jlong)(intptr_t)task);
}

/* The JVM starts the carriers of virtual threads itself, and they outlive the trial. */
static void enter_carrier(void) {
    static _Thread_local placement *entered;
    if (entered != worker_placement) {
        entered = worker_placement;
        placement_enter_worker(entered);
    }
}

static jlong start_task(JNIEnv *env, jclass type, jlong run, jlong arg) {
    enter_carrier();
    resumable_task *task = resumable_start(pointer_of(arg), wake_task);
    if (!task)
        run_task(env, type, run, arg);
    return (jlong)(intptr_t)task;
}

static jlong resume_task(JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED, jlong task) {
    enter_carrier();
    return resumable_resume(pointer_of(task));
}

static void dispose_task(JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED, jlong arg) {
    workload_dispose(pointer_of(arg));
}

static void work(JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED, jlong number) {
    workload_work((uint64_t)number);
}

static void enter_worker(JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED) {
    peer_enter_worker(worker_placement);
}

static bool bind_bridge(JNIEnv *env) {
    static const JNINativeMethod natives[] = {
        {"runTask", "(JJ)I", run_task},
        {"startTask", "(JJ)J", start_task},
        {"resumeTask", "(J)J", resume_task},
        {"disposeTask", "(J)V", dispose_task},
        {"work", "(J)V", work},
        {"enterWorker", "()V", enter_worker},
    };
    jclass found = (*env)->FindClass(env, "poolbench/Bridge");
    if (jvm_threw(env))
        return false;
    bridge = (*env)->NewGlobalRef(env, found);
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        method_ids[i] =
            (*env)->GetStaticMethodID(env, bridge, methods[i].name, methods[i].signature);
        if (jvm_threw(env))
            return false;
    }
    (*env)->RegisterNatives(env, bridge, natives, G_N_ELEMENTS(natives));
    return !jvm_threw(env);
}

static void call(int which, ...) {
    JNIEnv *env = jvm_env();
    va_list arguments;
    va_start(arguments, which);
    (*env)->CallStaticVoidMethodV(env, bridge, method_ids[which], arguments);
    va_end(arguments);
    jvm_threw(env);
}

/* Leaves `values` alone if the method throws. */
static void call_for_longs(method which, void *pool, jlong *values, jsize count) {
    JNIEnv *env = jvm_env();
    jlongArray array =
        (*env)->CallStaticObjectMethod(env, bridge, method_ids[which], index_of(pool));
    if (jvm_threw(env))
        return;
    (*env)->GetLongArrayRegion(env, array, 0, count, values);
    (*env)->DeleteLocalRef(env, array);
}

static int submit(void *pool, workload_task_fn run, void *arg, int priority) {
    JNIEnv *env = jvm_env();
    jboolean accepted =
        (*env)->CallStaticBooleanMethod(env, bridge, method_ids[SUBMIT], index_of(pool),
                                        (jlong)(intptr_t)run, (jlong)(intptr_t)arg, priority);
    return jvm_threw(env) || !accepted;
}

static workload_pool_state probe(void *pool) {
    jlong state[3] = {0};
    call_for_longs(PROBE, pool, state, G_N_ELEMENTS(state));
    return (workload_pool_state){state[0], state[1], state[2]};
}

static void stop(void *pool) {
    call(STOP, index_of(pool));
}

static void begin(void *pool, const hosted_plan *plan) {
    call(BEGIN, index_of(pool), (jint)plan->tree_size, plan->joins, plan->works,
         (jlong)plan->patience.spin_ns, (jlong)plan->patience.yield_ns);
}

static unsigned offer(void *pool G_GNUC_UNUSED, uint64_t first, uint64_t stride, unsigned count) {
    JNIEnv *env = jvm_env();
    jint accepted = (*env)->CallStaticIntMethod(env, bridge, method_ids[OFFER], (jlong)first,
                                                (jlong)stride, (jint)count);
    return jvm_threw(env) ? 0 : (unsigned)accepted;
}

static void bursts(void *pool G_GNUC_UNUSED, uint64_t first, unsigned batch, unsigned rounds) {
    call(BURSTS, (jlong)first, (jint)batch, (jint)rounds);
}

/* Ledger.java lays its totals out as a book_totals. */
static void add_up(void *pool, book_totals *totals) {
    jlong counts[BOOK_COLUMNS + 2] = {0};
    call_for_longs(ADD_UP, pool, counts, G_N_ELEMENTS(counts));
    for (int column = 0; column < BOOK_COLUMNS; column++)
        totals->of[column] += (uint64_t)counts[column];
    totals->caller_ran += (uint64_t)counts[BOOK_COLUMNS];
    totals->workers += (uint64_t)counts[BOOK_COLUMNS + 1];
}

static jstring text_of(const char *word) {
    JNIEnv *env = jvm_env();
    return (*env)->NewStringUTF(env, word);
}

static bool is_virtual(const pool_spec *pool) {
    return g_str_equal(pool->kind, "virtual");
}

static bool open_pool(const pool_spec *pool, load_kind load, jint index, workload_pool *driven) {
    static const workload_hosted hosted = {begin, offer, bursts, add_up};
    static const char *const policies[] = {[REJECT_ABORT] = "abort",
                                           [REJECT_DISCARD] = "discard",
                                           [REJECT_DISCARD_OLDEST] = "discard-oldest",
                                           [REJECT_CALLER_RUNS] = "caller-runs"};
    call(OPEN, index, text_of(pool->kind), (jint)pool->core, (jint)MIN(pool->max, G_MAXINT32),
         (jlong)pool->keep_alive_ns, pool->core_timeout, pool->prestart,
         text_of(queue_of(pool)->name), (jint)MIN(pool->capacity, G_MAXINT32),
         text_of(policies[pool->reject]), (jlong)pool->expire_ns, load == LOAD_FORK_JOIN);
    *driven = (workload_pool){.handle = pointer_of(index),
                              .submit = submit,
                              .probe = probe,
                              .stop = stop,
                              .capacity = is_virtual(pool) ? WORKLOAD_UNBOUNDED : pool->capacity,
                              .hosted = is_virtual(pool) || pool->expire_ns ? NULL : &hosted};
    return !jvm_first_exception();
}

/* The trial's load, down the same paths, with tasks quick enough to get those paths compiled. */
static workload_spec warmup_for(const workload_spec *trial, const pool_spec *pool) {
    bool works = trial->class_count > 0 || !task_spec_is_empty(&trial->task);
    bool timed = workload_is_timed(trial);
    return (workload_spec){
        .load = timed ? LOAD_RATE : trial->load,
        .arrival.rate_per_s = timed ? WARMUP_RATE_PER_S : 0,
        .batch = trial->batch,
        .producers = trial->producers,
        .priorities = trial->priorities,
        .duration_ns = WARMUP_ROUND_NS,
        .seed = trial->seed,
        .task = TASK_OF(.cpu.ns = works ? 100 : 0,
                        .block.ns = works && is_virtual(pool) ? WARMUP_PARK_NS : 0,
                        .alloc_bytes = trial->task.alloc_bytes || trial->task.plugin_path),
    };
}

static jlong compiling_ms(void) {
    JNIEnv *env = jvm_env();
    jlong total = (*env)->CallStaticLongMethod(env, bridge, method_ids[COMPILING]);
    return jvm_threw(env) ? 0 : total;
}

static bool warm_up(const trial_context *trial, const pool_spec *pool, GError **error) {
    workload_spec spec = warmup_for(trial->workload, pool);
    workload_options options = {.cpu_steps_per_ns = trial->cpu_steps_per_ns};
    workload_pool driven;
    workload_outcome outcome;
    for (int round = 1; round <= MOST_WARMUP_ROUNDS; round++) {
        jlong before_ms = compiling_ms();
        if (!open_pool(pool, spec.load, 0, &driven) ||
            !workload_run(&spec, &driven, &options, &outcome, error))
            return false;
        if (round >= FEWEST_WARMUP_ROUNDS &&
            compiling_ms() - before_ms < IDLE_COMPILER_MS_PER_ROUND)
            break;
    }
    return true;
}

/* Each kind once, and all before any pool is opened for the trial. */
static bool warm_up_kinds(const trial_context *trial, GError **error) {
    const pool_spec *pools = trial->scenario->pools;
    for (const pool_spec *pool = pools; pool < pools + workload_pool_count(trial->workload);
         pool++) {
        const pool_spec *first = pools;
        while (!g_str_equal(first->kind, pool->kind))
            first++;
        if (first == pool && pool_find(pool->kind)->close == jvm_pool_close &&
            !warm_up(trial, pool, error))
            return false;
    }
    return true;
}

bool jvm_pool_open(const trial_context *trial, workload_pool *driven, GError **error) {
    if (bridge || (jvm_start(error) && bind_bridge(jvm_env()) && warm_up_kinds(trial, error))) {
        worker_placement = trial->placement;
        if (open_pool(trial->pool, trial->workload->load,
                      (jint)(trial->pool - trial->scenario->pools), driven))
            return true;
    }
    if (!jvm_first_exception())
        return false;
    g_clear_error(error);
    return failure(error, "the JVM threw %s", jvm_first_exception());
}

void jvm_pool_close(const workload_pool *driven, trial_record *record) {
    JNIEnv *env = jvm_env();
    jint index = index_of(driven->handle);
    jint largest = (*env)->CallStaticIntMethod(env, bridge, method_ids[LARGEST], index);
    jvm_threw(env);
    g_autofree char *version =
        jvm_copy_text(env, (*env)->CallStaticObjectMethod(env, bridge, method_ids[VERSION], index));
    peer_finish(record, version, (size_t)largest);
    if (jvm_first_exception())
        record_fail(record, TRIAL_FAILED, "the JVM threw %s", jvm_first_exception());
}

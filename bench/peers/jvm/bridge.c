/* The C half of poolbench/Bridge.java. */
#include "bench/peers/jvm/bridge.h"

#include "bench/peers/jvm/runtime.h"
#include "bench/peers/peer.h"
#include "bench/pools/queues.h"
#include "workloads/driver/hosted.h"

/* Stopping a pool takes paths that the compiler had left out, and discards the code that lacks
 * them. So the warm-up goes through several pools, and on until the compiler is mostly idle. */
enum {
    FEWEST_WARMUP_ROUNDS = 3,
    MOST_WARMUP_ROUNDS = 12,
    WARMUP_ROUND_NS = 200000000,
    IDLE_COMPILER_MS_PER_ROUND = 40,
    WARMUP_RATE_PER_S = 60000,
};

typedef enum {
    OPEN,
    SUBMIT,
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
    [OPEN] = {"open", "(Ljava/lang/String;IIJZZLjava/lang/String;ILjava/lang/String;)V"},
    [SUBMIT] = {"submit", "(JJI)Z"},
    [PROBE] = {"probe", "()[J"},
    [STOP] = {"stop", "()V"},
    [LARGEST] = {"largestPool", "()I"},
    [VERSION] = {"version", "()Ljava/lang/String;"},
    [COMPILING] = {"compilingMs", "()J"},
    [BEGIN] = {"begin", "(IZJJ)V"},
    [OFFER] = {"offer", "(JJI)I"},
    [BURSTS] = {"bursts", "(JII)V"},
    [ADD_UP] = {"addUp", "()[J"},
};

static jclass bridge;
static jmethodID method_ids[G_N_ELEMENTS(methods)];
static placement *worker_placement;

/* Java holds pointers as longs. */
static void *pointer_of(jlong address) {
    return (void *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static jint run_task(JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED, jlong run, jlong arg) {
    return ((workload_task_fn)pointer_of(run))(pointer_of(arg));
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
static void call_for_longs(method which, jlong *values, jsize count) {
    JNIEnv *env = jvm_env();
    jlongArray array = (*env)->CallStaticObjectMethod(env, bridge, method_ids[which]);
    if (jvm_threw(env))
        return;
    (*env)->GetLongArrayRegion(env, array, 0, count, values);
    (*env)->DeleteLocalRef(env, array);
}

static int submit(void *pool G_GNUC_UNUSED, workload_task_fn run, void *arg, int priority) {
    JNIEnv *env = jvm_env();
    jboolean accepted = (*env)->CallStaticBooleanMethod(
        env, bridge, method_ids[SUBMIT], (jlong)(intptr_t)run, (jlong)(intptr_t)arg, priority);
    return jvm_threw(env) || !accepted;
}

static workload_pool_state probe(void *pool G_GNUC_UNUSED) {
    jlong state[3] = {0};
    call_for_longs(PROBE, state, G_N_ELEMENTS(state));
    return (workload_pool_state){state[0], state[1], state[2]};
}

static void stop(void *pool G_GNUC_UNUSED) {
    call(STOP);
}

static void begin(void *pool G_GNUC_UNUSED, const hosted_plan *plan) {
    call(BEGIN, (jint)plan->tree_size, plan->works, (jlong)plan->patience.spin_ns,
         (jlong)plan->patience.yield_ns);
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
static void add_up(void *pool G_GNUC_UNUSED, book_totals *totals) {
    jlong counts[BOOK_COLUMNS + 2] = {0};
    call_for_longs(ADD_UP, counts, G_N_ELEMENTS(counts));
    for (int column = 0; column < BOOK_COLUMNS; column++)
        totals->of[column] += (uint64_t)counts[column];
    totals->caller_ran += (uint64_t)counts[BOOK_COLUMNS];
    totals->workers += (uint64_t)counts[BOOK_COLUMNS + 1];
}

static jstring text_of(const char *word) {
    JNIEnv *env = jvm_env();
    return (*env)->NewStringUTF(env, word);
}

static bool open_pool(const pool_spec *pool, workload_pool *driven) {
    static const workload_hosted hosted = {begin, offer, bursts, add_up};
    static const char *const policies[] = {[REJECT_ABORT] = "abort",
                                           [REJECT_DISCARD] = "discard",
                                           [REJECT_DISCARD_OLDEST] = "discard-oldest",
                                           [REJECT_CALLER_RUNS] = "caller-runs"};
    call(OPEN, text_of(pool->kind), (jint)pool->core, (jint)MIN(pool->max, G_MAXINT32),
         (jlong)pool->keep_alive_ns, pool->core_timeout, pool->prestart,
         text_of(queue_of(pool)->name), (jint)MIN(pool->capacity, G_MAXINT32),
         text_of(policies[pool->reject]));
    *driven = (workload_pool){.submit = submit,
                              .probe = probe,
                              .stop = stop,
                              .capacity = pool->capacity,
                              .hosted = &hosted};
    return !jvm_first_exception();
}

/* The trial's load, down the same paths, with tasks quick enough to get those paths compiled. */
static workload_spec warmup_for(const workload_spec *trial) {
    workload_spec spec = *trial;
    spec.warmup_ns = 0;
    spec.duration_ns = WARMUP_ROUND_NS;
    spec.task = TASK_OF(.cpu.ns = task_spec_is_empty(&trial->task) ? 0 : 100,
                        .alloc_bytes = trial->task.alloc_bytes || trial->task.plugin_path);
    if (workload_is_timed(trial)) {
        spec.load = LOAD_RATE;
        spec.arrival = (arrival_spec){.rate_per_s = WARMUP_RATE_PER_S};
    }
    return spec;
}

static jlong compiling_ms(void) {
    JNIEnv *env = jvm_env();
    jlong total = (*env)->CallStaticLongMethod(env, bridge, method_ids[COMPILING]);
    return jvm_threw(env) ? 0 : total;
}

static bool warm_up(const trial_context *trial, GError **error) {
    workload_spec spec = warmup_for(trial->workload);
    workload_options options = {.cpu_steps_per_ns = trial->cpu_steps_per_ns};
    workload_pool driven;
    workload_outcome outcome;
    for (int round = 1; round <= MOST_WARMUP_ROUNDS; round++) {
        jlong before_ms = compiling_ms();
        if (!open_pool(trial->pool, &driven) ||
            !workload_run(&spec, &driven, &options, &outcome, error))
            return false;
        if (round >= FEWEST_WARMUP_ROUNDS &&
            compiling_ms() - before_ms < IDLE_COMPILER_MS_PER_ROUND)
            break;
    }
    return true;
}

bool jvm_pool_open(const trial_context *trial, workload_pool *driven, GError **error) {
    if (!jvm_start(error))
        return false;
    if (bind_bridge(jvm_env()) && warm_up(trial, error)) {
        worker_placement = trial->placement;
        if (open_pool(trial->pool, driven))
            return true;
    }
    if (!jvm_first_exception())
        return false;
    g_clear_error(error);
    return failure(error, "the JVM threw %s", jvm_first_exception());
}

void jvm_pool_close(const workload_pool *driven G_GNUC_UNUSED, trial_record *record) {
    JNIEnv *env = jvm_env();
    jint largest = (*env)->CallStaticIntMethod(env, bridge, method_ids[LARGEST]);
    jvm_threw(env);
    g_autofree char *version =
        jvm_copy_text(env, (*env)->CallStaticObjectMethod(env, bridge, method_ids[VERSION]));
    peer_finish(record, version, (size_t)largest);
    if (jvm_first_exception())
        record_fail(record, TRIAL_FAILED, "the JVM threw %s", jvm_first_exception());
}

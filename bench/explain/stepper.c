#include "bench/explain/stepper.h"

#define KEEP_ALIVE TPE_DAYS(365)

enum {
    /* Most commands settle sooner than the shortest sleep ends. */
    YIELDING_LOOKS = 100,
    LOOK_EVERY_US = 20,
    /* Only a fault in the pool can use this up. */
    GIVE_UP_SECONDS = 60,
};

/* Never clears the interrupt flag, so the controller can ask the same of a running task. */
static bool must_end(const stepper_task *task) {
    return task->released || (!task->stubborn && tpe_is_interrupted(task->worker));
}

static int run_task(void *arg) {
    stepper_task *task = arg;
    stepper *owner = task->owner;
    pthread_mutex_lock(&owner->lock);
    if (pthread_equal(pthread_self(), owner->controller)) {
        task->phase = PHASE_RAN_ON_CALLER;
    } else {
        task->phase = PHASE_RUNNING;
        task->worker = tpe_current_thread();
        while (!must_end(task))
            pthread_cond_wait(&task->wake, &owner->lock);
        task->phase = PHASE_ENDED;
    }
    bool fails = task->fails;
    pthread_mutex_unlock(&owner->lock);
    return fails;
}

static int call_task(void *task, void **value) {
    (void)value;
    return run_task(task);
}

static void enter_phase(stepper_task *task, task_phase phase) {
    pthread_mutex_lock(&task->owner->lock);
    task->phase = phase;
    pthread_mutex_unlock(&task->owner->lock);
}

static void drop(void *task) {
    enter_phase(task, PHASE_DROPPED);
}

static void free_task(void *arg) {
    stepper_task *task = arg;
    tpe_future_release(task->future);
    pthread_cond_destroy(&task->wake);
    g_free(task);
}

stepper *stepper_open(tpe_config config, GError **error) {
    config.keep_alive_ns = KEEP_ALIVE;
    tpe_pool *pool = NULL;
    int problem = tpe_create(&pool, &config);
    if (problem) {
        const char *fault = tpe_config_problem(&config);
        error_set(error, STATUS_ERROR, fault ? STATUS_BAD_INPUT : STATUS_FAILED,
                  "cannot create this pool: %s", fault ? fault : tpe_strerror(problem));
        return NULL;
    }
    stepper *self = g_new(stepper, 1);
    *self = (stepper){pool, pthread_self(), g_ptr_array_new_with_free_func(free_task),
                      g_ptr_array_new(), PTHREAD_MUTEX_INITIALIZER};
    return self;
}

void stepper_close(stepper *self) {
    tpe_shutdown_now(self->pool, NULL);
    for (unsigned i = 0; i < self->live->len; i++)
        stepper_release(self->live->pdata[i], false);
    tpe_destroy(self->pool);
    g_ptr_array_unref(self->live);
    g_ptr_array_unref(self->tasks);
    g_free(self);
}

int stepper_submit(stepper *self, stepper_task wanted) {
    stepper_task *task = g_memdup2(&wanted, sizeof wanted);
    task->owner = self;
    pthread_cond_init(&task->wake, NULL);
    g_ptr_array_add(self->tasks, task);
    g_ptr_array_add(self->live, task);

    tpe_task plain = {.run = run_task, .arg = task, .dispose = drop, .priority = task->priority};
    tpe_callable callable = {
        .call = call_task, .arg = task, .dispose = drop, .priority = task->priority};
    int result = task->wants_future ? tpe_submit(self->pool, &callable, &task->future)
                                    : tpe_execute_task(self->pool, &plain);
    if (result != 0)
        enter_phase(task, PHASE_REJECTED);
    return result;
}

bool stepper_remove(stepper_task *task) {
    tpe_pool *pool = task->owner->pool;
    return task->future ? tpe_remove_future(pool, task->future)
                        : tpe_remove(pool, run_task, task, NULL);
}

void stepper_release(stepper_task *task, bool fails) {
    pthread_mutex_lock(&task->owner->lock);
    task->released = true;
    task->fails = fails;
    pthread_cond_signal(&task->wake);
    pthread_mutex_unlock(&task->owner->lock);
}

/* Wakes the tasks that have been interrupted, forgets those that are over, and returns how many
 * will hold their workers until the next command. */
static int review_tasks(stepper *self) {
    int holding = 0;
    unsigned kept = 0;
    pthread_mutex_lock(&self->lock);
    for (unsigned i = 0; i < self->live->len; i++) {
        stepper_task *task = self->live->pdata[i];
        if (task->phase == PHASE_RUNNING && must_end(task))
            pthread_cond_signal(&task->wake);
        else
            holding += task->phase == PHASE_RUNNING;
        if (task->phase == PHASE_WAITING || task->phase == PHASE_RUNNING)
            self->live->pdata[kept++] = task;
    }
    pthread_mutex_unlock(&self->lock);
    g_ptr_array_set_size(self->live, (int)kept);
    return holding;
}

/* The tasks are counted first. Those that hold go on holding, so a pool that then has just that
 * many workers in tasks has none that is about to start or end one. Above `floor` workers, the
 * idle ones must have left. */
static bool await_rest(stepper *self, int floor, tpe_stats *stats, GError **error) {
    gint64 deadline = g_get_monotonic_time() + GIVE_UP_SECONDS * G_TIME_SPAN_SECOND;
    unsigned looks = 0;
    do {
        int holding = review_tasks(self);
        tpe_get_stats(self->pool, stats);
        if (stats->at_rest && stats->active == holding && stats->state != TPE_TIDYING &&
            stats->pool_size <= MAX(floor, holding)) {
            review_tasks(self); /* for its lock, and for tasks that ended after the count */
            return true;
        }
        if (looks++ < YIELDING_LOOKS)
            g_thread_yield();
        else
            g_usleep(LOOK_EVERY_US);
    } while (g_get_monotonic_time() < deadline);
    return failure(error, "the pool did not come to rest within %d s", GIVE_UP_SECONDS);
}

bool stepper_settle(stepper *self, tpe_stats *stats, GError **error) {
    return await_rest(self, TPE_MAX_WORKERS, stats, error);
}

bool stepper_expire(stepper *self, GError **error) {
    tpe_config config;
    tpe_stats stats;
    tpe_get_config(self->pool, &config);
    tpe_set_keep_alive(self->pool, 1);
    bool rested = await_rest(self, config.core_timeout ? 0 : config.core, &stats, error);
    tpe_set_keep_alive(self->pool, KEEP_ALIVE);
    return rested;
}

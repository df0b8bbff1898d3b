#include "workloads/driver/submitters.h"

#include "workloads/clock.h"

#include <semaphore.h>

enum {
    TICKETS_AT_FIRST = 4096,
    /* Thousands of clients should fit a memory limit, and need a real stack only for a plug-in. */
    CLIENT_STACK_BYTES = 512 << 10,
    /* The clock starts late enough for every thread to be awake by then. */
    HEAD_START_NS = 200000,
    HEAD_START_PER_THREAD_NS = 20000,
};

static struct {
    placement *where;
    sem_t ready;
    unsigned started;
    atomic_uint done, retriers_done;
} crew;

static void *submitter_main(void *arg) {
    submitter *self = arg;
    unsigned producers = workload_submitters(current_run.spec);
    placement_enter_producer(crew.where, self->index % producers);
    self->books = books_ledger();
    atomic_store(&self->books->of_submitter, true);
    if (workload_is_timed(current_run.spec))
        ticket_stock_init(&self->books->tickets, TICKETS_AT_FIRST / current_run.submitter_count + 1,
                          run_ticket_bytes());

    sem_post(&crew.ready);
    gate_pass(&self->finished, (gate_patience){0});
    if (!atomic_load(&current_run.abandoned)) {
        if (!workload_is_timed(current_run.spec))
            clock_sleep_until(current_run.origin_ns);
        current_run.shape->submit_all(self);
    }
    atomic_fetch_add(self->index < producers ? &crew.done : &crew.retriers_done, 1);
    return NULL;
}

/* Returns an errno value. */
static int create_threads(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (current_run.spec->load == LOAD_CLIENTS && !current_run.spec->task.plugin_path)
        pthread_attr_setstacksize(&attributes, CLIENT_STACK_BYTES);
    int failure = 0;
    while (!failure && crew.started < current_run.submitter_count) {
        submitter *next = &current_run.submitters[crew.started];
        next->index = crew.started;
        failure = pthread_create(&next->thread, &attributes, submitter_main, next);
        crew.started += !failure;
    }
    pthread_attr_destroy(&attributes);
    return failure;
}

bool submitters_start(placement *where, GError **error) {
    const workload_spec *spec = current_run.spec;
    bool has_retriers =
        workload_is_open_loop(spec) && (spec->callers.timeout_ns > 0 || spec->callers.retries > 0);
    unsigned count = workload_submitters(spec) * (has_retriers ? 2 : 1);
    current_run.submitter_count = count;
    current_run.submitters = g_aligned_alloc0(count, sizeof(submitter), alignof(submitter));
    crew.where = where;
    crew.started = 0;
    crew.done = 0;
    crew.retriers_done = 0;
    sem_init(&crew.ready, 0, 0);

    int failure = create_threads();
    for (unsigned ready = 0; ready < crew.started;)
        ready += sem_wait(&crew.ready) == 0;

    current_run.origin_ns = clock_now_ns() + HEAD_START_NS + count * HEAD_START_PER_THREAD_NS;
    current_run.window.start_ns = current_run.origin_ns + workload_start_ns(current_run.spec);
    current_run.window.end_ns = current_run.origin_ns + workload_end_ns(current_run.spec);
    task_body_set_origin(current_run.body, current_run.origin_ns);
    atomic_store(&current_run.abandoned, failure != 0);
    submitters_release();
    if (failure) {
        workload_fail(error, WORKLOAD_ERROR_SYSTEM, "cannot start submitting thread %u of %u: %s",
                      crew.started + 1, count, g_strerror(failure));
        submitters_join();
    }
    return !failure;
}

bool submitters_made_all_requests(void) {
    return atomic_load(&crew.done) == workload_submitters(current_run.spec);
}

bool submitters_done(void) {
    return atomic_load(&crew.done) + atomic_load(&crew.retriers_done) == crew.started;
}

void submitters_cut(void) {
    task_body_cut(current_run.body);
    for (unsigned i = workload_submitters(current_run.spec); i < crew.started; i++)
        gate_open(&current_run.submitters[i].finished);
}

void submitters_release(void) {
    for (unsigned i = 0; i < crew.started; i++)
        gate_open(&current_run.submitters[i].finished);
}

void submitters_join(void) {
    for (unsigned i = 0; i < crew.started; i++)
        pthread_join(current_run.submitters[i].thread, NULL);
    sem_destroy(&crew.ready);
}

void submitters_free(void) {
    g_aligned_free(current_run.submitters);
}

#include "bench/trial/simulation_queue.h"

#include "bench/support/error.h"
#include "bench/trial/simulation.h"
#include "workloads/clock.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

/* Enough that one slow trial seldom leaves the other threads without work. */
enum { TRIALS_PER_THREAD = 64 };

enum { TICK_NS = 100000000 };

static const int stop_signals[] = {SIGINT, SIGTERM};
static atomic_int stop_signal;

typedef struct {
    simulation *trial;
    unsigned point;
    trial_record *record; /* NULL until it has been played */
} job;

struct simulation_queue {
    harness *shared;
    record_receiver *deliver;
    void *context;
    unsigned width, thread_count;
    pthread_t *threads;
    struct sigaction old_actions[G_N_ELEMENTS(stop_signals)];
    GQueue undelivered;
    atomic_bool cancelled;
    pthread_rwlock_t memory; /* held for writing by a trial that may use the whole of its limit */
    pthread_mutex_t lock;    /* of `unplayed` and the jobs' records */
    GQueue unplayed;
    pthread_cond_t added, played;
};

unsigned simulation_queue_width(const machine *host) {
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed); /* the host may be synthetic */
    return (unsigned)fmax(fmin(ceil(host->usable_cpus), CPU_COUNT(&allowed)), 1);
}

/* Trials that play together share the memory limit. One that passes its share plays again alone. */
static trial_record *play(simulation_queue *self, const simulation *trial) {
    pthread_rwlock_rdlock(&self->memory);
    trial_record *record = simulation_play(trial, 1.0 / self->width, &self->cancelled);
    pthread_rwlock_unlock(&self->memory);
    if (!record || record->status != TRIAL_OVER_MEMORY || self->width == 1)
        return record;
    record_free(record);
    pthread_rwlock_wrlock(&self->memory);
    /* Each thread's arena would otherwise keep the most that it ever held. */
    malloc_trim(0);
    record = simulation_play(trial, 1, &self->cancelled);
    malloc_trim(0);
    pthread_rwlock_unlock(&self->memory);
    return record;
}

static void *play_jobs(void *queue) {
    simulation_queue *self = queue;
    pthread_mutex_lock(&self->lock);
    while (!self->cancelled) {
        job *next = g_queue_pop_head(&self->unplayed);
        if (!next) {
            pthread_cond_wait(&self->added, &self->lock);
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        trial_record *record = play(self, next->trial);
        if (record)
            record->point = next->point;
        pthread_mutex_lock(&self->lock);
        next->record = record;
        pthread_cond_signal(&self->played);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void note_signal(int number) {
    stop_signal = number;
}

simulation_queue *simulation_queue_new(harness *shared, record_receiver *deliver, void *context) {
    simulation_queue *self = g_new(simulation_queue, 1);
    *self = (simulation_queue){.shared = shared,
                               .deliver = deliver,
                               .context = context,
                               .width = simulation_queue_width(shared->host),
                               .memory = PTHREAD_RWLOCK_INITIALIZER,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .added = PTHREAD_COND_INITIALIZER,
                               .played = PTHREAD_COND_INITIALIZER};
    self->threads = g_new(pthread_t, self->width);
    struct sigaction noting = {.sa_handler = note_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &self->old_actions[i]);
        if (self->old_actions[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &noting, NULL);
    }
    return self;
}

static void end_threads(simulation_queue *self) {
    pthread_mutex_lock(&self->lock);
    self->cancelled = true;
    pthread_cond_broadcast(&self->added);
    pthread_mutex_unlock(&self->lock);
    while (self->thread_count > 0)
        pthread_join(self->threads[--self->thread_count], NULL);
}

static void free_job(void *pointer) {
    job *self = pointer;
    simulation_free(self->trial);
    record_free(self->record);
    g_free(self);
}

void simulation_queue_free(simulation_queue *self) {
    end_threads(self);
    for (GList *link = self->undelivered.head; link && stop_signal; link = link->next) {
        job *one = link->data;
        if (one->record && !self->deliver(self->context, g_steal_pointer(&one->record), NULL))
            break;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
        sigaction(stop_signals[i], &self->old_actions[i], NULL);
    if (stop_signal)
        raise(stop_signal);
    g_queue_clear_full(&self->undelivered, free_job);
    g_queue_clear(&self->unplayed);
    g_free(self->threads);
    g_free(self);
}

static trial_record *take_record(simulation_queue *self, job *first, bool waits) {
    struct timespec until = clock_timespec(clock_read_ns(CLOCK_REALTIME) + TICK_NS);
    pthread_mutex_lock(&self->lock);
    while (waits && !first->record &&
           pthread_cond_timedwait(&self->played, &self->lock, &until) == 0)
        continue;
    trial_record *record = g_steal_pointer(&first->record);
    pthread_mutex_unlock(&self->lock);
    return record;
}

/* Delivers those at the front that are finished, and waits for them until `most` are left. */
static bool deliver_down_to(simulation_queue *self, unsigned most, GError **error) {
    while (self->undelivered.length > 0 && !stop_signal) {
        bool waits = self->undelivered.length > most;
        trial_record *record = take_record(self, g_queue_peek_head(&self->undelivered), waits);
        if (record) {
            free_job(g_queue_pop_head(&self->undelivered));
            if (!self->deliver(self->context, record, error))
                return false;
        } else if (!waits) {
            break;
        } else if (self->shared->tick) {
            self->shared->tick(self->shared->tick_context);
        }
    }
    return !stop_signal || failure(error, "interrupted");
}

bool simulation_queue_add(simulation_queue *self, const scenario *whole, unsigned point,
                          unsigned repeat, GError **error) {
    if (self->thread_count < MIN(self->width, self->undelivered.length + 1)) {
        int problem = pthread_create(&self->threads[self->thread_count], NULL, play_jobs, self);
        self->thread_count += problem == 0;
        if (self->thread_count == 0)
            return failure(error, "cannot start a thread to simulate on: %s", g_strerror(problem));
    }
    const job *last = g_queue_peek_tail(&self->undelivered);
    simulation *trial =
        simulation_new(self->shared, whole, repeat, last ? last->trial : NULL, error);
    if (!trial)
        return false;
    /* A log's requests can be large, so few copies wait. */
    unsigned most = self->width * (simulation_has_new_log(trial) ? 1 : TRIALS_PER_THREAD);
    job *added = g_new(job, 1);
    *added = (job){.trial = trial, .point = point};
    g_queue_push_tail(&self->undelivered, added);
    pthread_mutex_lock(&self->lock);
    g_queue_push_tail(&self->unplayed, added);
    pthread_cond_signal(&self->added);
    pthread_mutex_unlock(&self->lock);
    return deliver_down_to(self, most, error);
}

bool simulation_queue_drain(simulation_queue *self, GError **error) {
    return deliver_down_to(self, 0, error);
}

#include "executor/futures/completions.h"

#include "executor/futures/entry.h"
#include "executor/pool/pool.h"

struct tpe_completions {
    tpe_pool *pool;
    unsigned generation;
    atomic_size_t references; /* the owner's, and one for each future not yet delivered */
    tpe_waitlist takers;

    pthread_mutex_t lock;
    tpe_future *first, **end; /* delivered, each with a reference */
    bool closed;
};

static int check_service(const tpe_completions *service) {
    if (!service)
        return TPE_EINVAL;
    return service->generation == tpe_fork_generation ? 0 : TPE_EFORKED;
}

static void release_service(tpe_completions *service) {
    if (atomic_fetch_sub(&service->references, 1) == 1)
        free(service);
}

static void deliver(tpe_future *future, bool was_accepted) {
    tpe_completions *service = future->service;
    pthread_mutex_lock(&service->lock);
    if (was_accepted && !service->closed) {
        *service->end = tpe_future_retain(future);
        service->end = &future->next_delivered;
    }
    pthread_mutex_unlock(&service->lock);
    tpe_waitlist_wake_one(&service->takers);
    release_service(service);
}

void tpe_completions_follow(tpe_completions *service, tpe_future *future) {
    atomic_fetch_add(&service->references, 1);
    future->service = service;
    future->deliver = deliver;
}

int tpe_completions_create(tpe_completions **created, tpe_pool *pool) {
    if (!created)
        return TPE_EINVAL;
    *created = NULL;
    int error = tpe_check_pool(pool);
    if (error)
        return error;
    tpe_completions *service = malloc(sizeof *service);
    if (!service)
        return TPE_ENOMEM;
    *service = (tpe_completions){.pool = pool,
                                 .generation = tpe_fork_generation,
                                 .references = 1,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .end = &service->first};
    tpe_waitlist_init(&service->takers);
    *created = service;
    return 0;
}

int tpe_completions_submit(tpe_completions *service, const tpe_callable *callable,
                           tpe_future **holder) {
    if (holder)
        *holder = NULL;
    tpe_future *future;
    int error = check_service(service);
    if (!error)
        error = tpe_future_make(service->pool, callable, &future);
    if (error)
        return error;
    tpe_completions_follow(service, future);
    return tpe_future_submit(service->pool, future, NULL, holder);
}

typedef struct taking {
    tpe_completions *service;
    tpe_future **taken;
} taking;

static int attempt_take(void *context) {
    taking *self = context;
    tpe_completions *service = self->service;
    pthread_mutex_lock(&service->lock);
    tpe_future *first = service->first;
    if (first)
        service->first = first->next_delivered;
    if (!service->first)
        service->end = &service->first;
    pthread_mutex_unlock(&service->lock);
    *self->taken = first;
    return first ? 0 : TPE_NOT_YET;
}

int tpe_completions_take(tpe_completions *service, int64_t timeout_ns, tpe_future **future) {
    if (!future)
        return TPE_EINVAL;
    *future = NULL;
    int error = check_service(service);
    return error ? error
                 : tpe_waitlist_await(&service->takers, attempt_take, &(taking){service, future},
                                      timeout_ns);
}

void tpe_completions_destroy(tpe_completions *service) {
    if (check_service(service))
        return;
    pthread_mutex_lock(&service->lock);
    service->closed = true;
    pthread_mutex_unlock(&service->lock);
    for (tpe_future *untaken; tpe_completions_take(service, 0, &untaken) == 0;)
        tpe_future_release(untaken);
    release_service(service);
}

#include "executor/pool/factory.h"

#include <limits.h>
#include <signal.h>

enum { NAME_SIZE = 16 }; /* the kernel's limit, with the terminator */

bool tpe_stack_size_is_valid(size_t stack_size) {
    return stack_size == 0 || stack_size >= (size_t)PTHREAD_STACK_MIN;
}

static int start_default_thread(tpe_worker *worker, void *(*body)(void *)) {
    tpe_pool *pool = worker->pool;
    worker->number = atomic_fetch_add(&pool->threads_named, 1) + 1;

    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    if (pool->config.stack_size)
        error = pthread_attr_setstacksize(&attributes, pool->config.stack_size);
    pthread_t unused; /* the thread records its own handle */
    if (!error)
        error = pthread_create(&unused, &attributes, body, worker);
    pthread_attr_destroy(&attributes);
    return error;
}

int tpe_start_thread(tpe_worker *worker, void *(*body)(void *)) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    sigset_t asynchronous, callers;
    sigfillset(&asynchronous);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&asynchronous, faults[i]);

    /* Inherited, so that no signal can land before the thread could have blocked it itself. */
    pthread_sigmask(SIG_SETMASK, &asynchronous, &callers);
    tpe_pool *pool = worker->pool;
    tpe_thread_factory_fn factory = atomic_load(&pool->thread_factory);
    int error =
        factory ? factory(body, worker, pool->config.context) : start_default_thread(worker, body);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return error == 0 || error == TPE_EDECLINED ? error : TPE_ETHREAD;
}

void tpe_name_thread(const tpe_worker *worker) {
    if (worker->number == 0)
        return;
    char name[2 * NAME_SIZE];
    (void)snprintf(name, sizeof name, "tpe-%u-%u", worker->pool->number, worker->number);
    name[NAME_SIZE - 1] = '\0';
    pthread_setname_np(pthread_self(), name);
}

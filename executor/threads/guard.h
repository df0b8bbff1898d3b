/* A user's code may not come back. Its thread can end, by pthread_exit or cancellation, and the
 * library must still finish what it was doing. Or it can fork and come back twice, and the child
 * must leave the parent's work alone.
 *
 * Each of these returns false in such a child, having skipped whatever was still to come. */
#ifndef TPE_GUARD_H
#define TPE_GUARD_H

#include "executor/hints.h"

#include <pthread.h>
#include <stdbool.h>

typedef void (*tpe_step_fn)(void *context);

/* Calls `body`, and `rescue` only if the thread ends in there. */
bool tpe_guard(tpe_step_fn body, tpe_step_fn rescue, void *context);

/* Calls `body` and then `last`, even if the thread ends in `body`. */
static inline bool tpe_finally(tpe_step_fn body, tpe_step_fn last, void *context) {
    if (!tpe_guard(body, last, context))
        return false;
    last(context);
    return true;
}

/* For a statement, and `rescue` must check for a fork itself. glibc's macro costs a setjmp; these
 * two calls, which it has always had and which musl's macro makes, cost a few stores. They tell
 * frames apart by address, which AddressSanitizer's own stacks would upset. */
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *, void (*)(void *), void *);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *, int);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define TPE_HOT_WITH_GUARD TPE_HOT
#define TPE_GUARD_QUICKLY(statement, rescue, context)                                              \
    do {                                                                                           \
        struct _pthread_cleanup_buffer handler;                                                    \
        _pthread_cleanup_push(&handler, rescue, context);                                          \
        statement;                                                                                 \
        _pthread_cleanup_pop(&handler, false);                                                     \
    } while (0)
#else
#define TPE_HOT_WITH_GUARD static inline /* a setjmp cannot be inlined */
#define TPE_GUARD_QUICKLY(statement, rescue, context)                                              \
    do {                                                                                           \
        pthread_cleanup_push(rescue, context);                                                     \
        statement;                                                                                 \
        pthread_cleanup_pop(false);                                                                \
    } while (0)
#endif

/* Calls `step` until it returns false, even if the thread ends in one of the calls. So a step
 * records its progress before it calls the user. */
bool tpe_repeat(bool (*step)(void *context), void *context);

/* For the library's own use of libc's cancellation points. Returns the state to restore. */
static inline int tpe_disable_cancellation(void) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void tpe_restore_cancellation(int state) {
    pthread_setcancelstate(state, &state);
}

#endif

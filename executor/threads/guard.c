#include "executor/threads/guard.h"

#include "executor/threads/fork.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

typedef struct guard {
    tpe_step_fn rescue;
    void *context;
    unsigned generation;
} guard;

static void rescue_unless_forked(void *self) {
#ifdef __SANITIZE_ADDRESS__ /* it keeps the marks of frames that cancellation unwinds */
    enum { UNWOUND_BYTES = 16384 };
    ASAN_UNPOISON_MEMORY_REGION((char *)__builtin_frame_address(0) - UNWOUND_BYTES, UNWOUND_BYTES);
#endif
    const guard *active = self;
    if (active->generation == tpe_fork_generation)
        active->rescue(active->context);
}

bool tpe_guard(tpe_step_fn body, tpe_step_fn rescue, void *context) {
    guard active = {rescue, context, tpe_fork_generation};
    pthread_cleanup_push(rescue_unless_forked, &active);
    body(context);
    pthread_cleanup_pop(false);
    return active.generation == tpe_fork_generation;
}

typedef struct loop {
    bool (*step)(void *context);
    void *context;
} loop;

static void run_loop(void *self) {
    const loop *steps = self;
    unsigned generation = tpe_fork_generation;
    while (steps->step(steps->context) && generation == tpe_fork_generation) {
    }
}

bool tpe_repeat(bool (*step)(void *context), void *context) {
    return tpe_guard(run_loop, run_loop, &(loop){step, context});
}

/* A stealing worker takes its shortest paths only after thousands of turns with no visitor. */
#ifndef TESTS_LIBTPE_SUPPORT_UNFENCE_H
#define TESTS_LIBTPE_SUPPORT_UNFENCE_H

#include <tpe.h>

static inline int do_nothing(void *arg) {
    (void)arg;
    return 0;
}

static inline int call_nothing(void *arg, void **value) {
    (void)value;
    return do_nothing(arg);
}

/* From a task: takes those turns, and leaves nothing queued. */
static inline void unfence(tpe_pool *own) {
    for (int i = 0; i < 2500; i++) {
        tpe_future *future;
        if (tpe_submit(own, &(tpe_callable){.call = call_nothing}, &future) == 0)
            (void)tpe_future_get(future, NULL);
        tpe_future_release(future);
    }
}

#endif

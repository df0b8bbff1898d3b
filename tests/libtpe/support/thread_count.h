/* A thread factory that knows how many of its threads have yet to end. */
#ifndef TESTS_LIBTPE_SUPPORT_THREAD_COUNT_H
#define TESTS_LIBTPE_SUPPORT_THREAD_COUNT_H

#include <stdint.h>

/* Its threads take this long over ending, as those with destructors may. */
void restart_thread_count(int64_t ending_ns);
int counting_factory(void *(*body)(void *), void *arg, void *context);
int most_threads_at_once(void);

#endif

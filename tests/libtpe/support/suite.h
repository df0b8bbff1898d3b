/* Runs checks on every subject that they apply to, and the waits that all checks share. */
#ifndef TESTS_LIBTPE_SUPPORT_SUITE_H
#define TESTS_LIBTPE_SUPPORT_SUITE_H

#include "tests/libtpe/support/subjects.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>

#include <cmocka.h>

typedef struct check {
    const char *name;
    void (*run)(void);
    unsigned needs; /* traits */
} check;

#define CHECK(function, traits)                                                                    \
    { #function, function, traits }

typedef struct topic {
    const char *name;
    const check *checks; /* ends with an empty one */
} topic;

#define TOPIC(name, ...) const topic name##_topic = {#name, (const check[]){__VA_ARGS__, {0}}}

/* The subject of the running check. */
extern subject tested;

/* Runs each check whose "topic/check/queue/variant" matches the shell pattern (NULL: all), and
 * then `tidy`, if any, which fails it by returning non-zero. Returns an exit status. */
int run_topics(const topic *const *topics, const char *pattern, int (*tidy)(void));

/* How long a test waits for something that must happen. Only a failing test uses it up. */
#define PATIENCE TPE_SECONDS(20)

/* A check that hangs inside the library ends the program. Long checks call this as they go. */
void feed_watchdog(void);

int64_t now_ns(void);
int64_t cpu_time_of(pthread_t thread);
void nap(int64_t duration_ns);

/* Naps once, and says whether PATIENCE has yet to pass since `began`. */
bool still_patient(int64_t began);

/* For any thread: waits until the condition holds, or gives up in silence. */
#define WAIT_UNTIL(condition)                                                                      \
    for (int64_t wait_began = now_ns(); !(condition) && still_patient(wait_began);)

/* For the main thread, as all of cmocka's assertions are. */
#define assert_eventually(condition)                                                               \
    for (int64_t wait_began = now_ns(); !(condition);)                                             \
    _assert_true(still_patient(wait_began), "eventually " #condition, __FILE__, __LINE__)

#define assert_ok(call) assert_int_equal(call, 0)

#endif

#include "tests/libtpe/support/suite.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { WATCHDOG_SECONDS = 60 };

subject tested;
static int (*tidy_up)(void);

typedef struct pairing {
    char name[256];
    const check *check;
    size_t subject;
} pairing;

void feed_watchdog(void) {
    alarm(WATCHDOG_SECONDS);
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        abort();
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t now_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t cpu_time_of(pthread_t thread) {
    clockid_t clock;
    if (pthread_getcpuclockid(thread, &clock) != 0)
        abort();
    return read_clock(clock);
}

void nap(int64_t duration_ns) {
    nanosleep(&(struct timespec){duration_ns / 1000000000, duration_ns % 1000000000}, NULL);
}

bool still_patient(int64_t began) {
    /* Short naps while the event is likely to be near, longer ones once it is not. */
    int64_t waited = now_ns() - began;
    nap(waited < TPE_MILLISECONDS(4) ? waited / 4 + 1 : TPE_MILLISECONDS(1));
    return waited < PATIENCE;
}

static void run_pairing(void **state) {
    const pairing *pair = *state;
    subject_at(pair->subject, &tested);
    feed_watchdog();
    pair->check->run();
}

static int end_pairing(void **state) {
    (void)state;
    return tidy_up ? tidy_up() : 0;
}

/* Counts the pairings, and stores them unless `pairs` is NULL. */
static size_t pair_up(const topic *const *topics, const char *pattern, pairing *pairs) {
    size_t count = 0;
    for (; *topics; topics++) {
        for (const check *each = (*topics)->checks; each->name; each++) {
            subject candidate;
            for (size_t index = 0; subject_at(index, &candidate); index++) {
                pairing pair = {.check = each, .subject = index};
                snprintf(pair.name, sizeof pair.name, "%s/%s/%s", (*topics)->name, each->name,
                         candidate.name);
                if (!subject_has(&candidate, each->needs) || fnmatch(pattern, pair.name, 0) != 0)
                    continue;
                if (pairs)
                    pairs[count] = pair;
                count++;
            }
        }
    }
    return count;
}

int run_topics(const topic *const *topics, const char *pattern, int (*tidy)(void)) {
    pattern = pattern ? pattern : "*";
    size_t count = pair_up(topics, pattern, NULL);
    if (count == 0) {
        fprintf(stderr, "no topic/check/queue/variant matches %s\n", pattern);
        return EXIT_FAILURE;
    }
    pairing *pairs = calloc(count, sizeof *pairs);
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    if (!pairs || !tests)
        abort();
    pair_up(topics, pattern, pairs);
    for (size_t i = 0; i < count; i++)
        tests[i] = (struct CMUnitTest){pairs[i].name, run_pairing, NULL, end_pairing, &pairs[i]};

    tidy_up = tidy;
    int failures = _cmocka_run_group_tests(pattern, tests, count, NULL, NULL);
    free(tests);
    free(pairs);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A microbenchmark is plain C: a fixture, and an operation to repeat on it. */
#ifndef BENCH_MICRO_MICRO_H
#define BENCH_MICRO_MICRO_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What an operation is measured on. */
typedef struct {
    const char *name;
    const void *details; /* for the operation's `open` */
} micro_subject;

typedef struct {
    const char *name;
    const micro_subject *subjects; /* ends with a NULL name */
    bool threaded;                 /* `run` is also measured on several threads at once */
    bool pinned;           /* each on its own CPU, lest they take turns on one and never contend */
    const char *size_name; /* NULL if it has one size */
    const int64_t *sizes;  /* ends with 0 */

    /* Neither is timed, and one fixture serves many calls of `run`. Without them, the fixture is
     * the subject's details. */
    void *(*open)(const void *details, int64_t size);
    void (*close)(void *fixture);
    /* Does the operation `count` times, and leaves none of it in progress. */
    void (*run)(void *fixture, int64_t count);
} micro_operation;

/* Defines `title_operation`. The last arguments are its other members, by name. */
#define MICRO_OPERATION(title, function, ...)                                                      \
    const micro_operation title##_operation = {.name = #title, .run = (function), __VA_ARGS__}

/* Ends the program unless `holds`: a benchmark that went wrong gives no number. */
#define MICRO_REQUIRE(holds) ((holds) ? (void)0 : micro_fail(#holds, __FILE__, __LINE__))
__attribute__((noreturn)) void micro_fail(const char *condition, const char *file, int line);

/* Confines the calling thread to one of its allowed CPUs, counting from 0, and frees it again. */
void micro_pin(int index);
void micro_unpin(void);

/* Runs the operation, and returns how often libtpe asked for memory meanwhile, in any thread. */
int64_t micro_count_allocations(const micro_operation *operation, void *fixture, int64_t count);

#ifdef __cplusplus
}
#endif

#endif

/* One function for each parser, shared by the fuzzer and by the test that replays its corpus. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name; /* also its folder in corpus/ */
    /* Reads the bytes and uses the result as poolbench would, aborting if a promise is broken.
     * Returns whether they were accepted. May write files into the current folder. */
    bool (*read)(const char *bytes, size_t size, GError **error);
} fuzz_target;

/* Ends with a row that has no name. */
extern const fuzz_target fuzz_targets[];

/* Calls `read`, and aborts unless the bytes are accepted or refused as bad input with a message. */
bool fuzz_feed(const fuzz_target *target, const char *bytes, size_t size, GError **refusal);

#endif

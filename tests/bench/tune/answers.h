/* What the tests of `tune` share. Its budget is on the clock, so a test whose outcome must not
 * depend on the machine's speed uses MODEL_ONLY or UNHURRIED. */
#ifndef TESTS_BENCH_TUNE_ANSWERS_H
#define TESTS_BENCH_TUNE_ANSWERS_H

#include "tests/bench/support.h"

#include <stdbool.h>

#define IDEAL "--simulate --overheads none "
/* A budget under 10 s lowers the effort, and never hurries the search. */
#define MODEL_ONLY "tune --budget 2s " IDEAL
#define UNHURRIED "--budget 1h "

/* Whatever the answer is, its words, its JSON and its exit status must say the same. */
static inline json_t *any_answer(const char *arguments) {
    g_autofree char *command = g_strconcat("exec \"$POOLBENCH\" ", arguments, NULL);
    g_autoptr(finished) done = shell(command);
    json_t *answer = json_loads(done->out, 0, NULL);
    assert_non_null(answer);
    bool feasible = json_is_true(json_at(answer, "feasible"));
    bool confirmed = json_is_true(json_at(answer, "confirmed"));
    assert_int_equal(done->status, !feasible);
    assert_int_equal(g_str_has_prefix(text_at(answer, "summary"), "Use "), feasible);
    assert_int_equal(json_is_object(json_at(answer, "recommended")), feasible);
    const char *status = text_at(answer, "confirmation");
    assert_int_equal(g_str_has_prefix(status, "Confirmed"), confirmed);
    assert_int_equal(g_str_has_prefix(status, "Not confirmed"), feasible && !confirmed);
    assert_true(!confirmed || json_is_object(json_at(answer, "measured")));
    return answer;
}

/* The recommended settings, each after a space. */
static inline char *advice_as_flags(json_t *answer) {
    GString *flags = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach(json_at(answer, "recommended"), name, value) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
        g_string_append_printf(flags, " --%s %s", name, text);
    }
    return g_string_free(flags, FALSE);
}

#endif

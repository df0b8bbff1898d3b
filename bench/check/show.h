/* The answer of `check`, for a terminal, a program and a colleague. */
#ifndef BENCH_CHECK_SHOW_H
#define BENCH_CHECK_SHOW_H

#include "bench/check/answer.h"
#include "results/formats/columns.h"

/* Each list is of char *, in whole sentences. */
typedef struct {
    char *headline;
    columns *targets; /* NULL if there are none to show */
    GPtrArray *findings, *doubts, *assumptions;
    char *method;
} check_words;

check_words words_of_check(const checked_service *service, const check_answer *answer);
void check_words_clear(check_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(check_words, check_words_clear)

/* Whether the service meets one of its targets, at the user's own load. */
bool check_meets_target(const checked_service *service, const check_answer *answer, unsigned index);

/* The caller frees each. */
char *check_text(const check_words *words);
json_t *check_json(const checked_service *service, const check_answer *answer,
                   const check_words *words);
dataset *check_page(const checked_service *service, const check_answer *answer,
                    const check_words *words);

#endif

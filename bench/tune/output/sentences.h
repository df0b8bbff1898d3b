/* The answer in sentences, for the screen, the JSON and the report alike. */
#ifndef BENCH_TUNE_OUTPUT_SENTENCES_H
#define BENCH_TUNE_OUTPUT_SENTENCES_H

#include "bench/tune/answer.h"
#include "results/formats/quantity.h"

/* Each is NULL where it does not apply. */
typedef struct {
    char *headline;
    char *status; /* what real runs did and did not confirm */
    char *reason;
    char *nearest;  /* to an impossible target */
    char *incident; /* how it changed the advice */
    char *range;    /* the sizes and the load that hold */
    char *overload;
    char *refusal; /* as a client sees it */
    char *scaling; /* the fitted law */
    char *caveat;
} answer_sentences;

answer_sentences sentences_for(const tune_job *job, const tune_answer *answer);
void sentences_clear(answer_sentences *said);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(answer_sentences, sentences_clear)

/* Those that apply (char *, borrowed), in the order above. */
GPtrArray *sentences_in_order(const answer_sentences *said);

#endif

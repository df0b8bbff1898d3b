/* Settings in the words of someone who has not read them. Free each result with g_free(). */
#ifndef PLOTS_WORDS_WORDS_H
#define PLOTS_WORDS_WORDS_H

#include "results/manifest.h"

/* ---- In vocabulary.c ---- */

/* "core threads" */
char *label_in_sentence(const manifest_setting *setting);

/* A noun phrase for some of a setting's levels: "lock-free queues", "1 or 2 core threads". */
char *words_for_levels(const manifest_setting *setting, const GArray *levels);
char *words_for_level(const manifest_setting *setting, unsigned level);

/* The values that `points` have in `settings`: "CAS counts and a queue of 1024". */
char *words_for_points(const sweep_manifest *manifest, const GArray *points,
                       const GArray *settings);
char *words_for_point(const sweep_manifest *manifest, unsigned point, const GArray *settings);

/* The same with prepositions: "in the case “tuned” with a queue of 8"; or "". */
char *words_for_where(const sweep_manifest *manifest, const GArray *points, const GArray *settings);

/* To open a sentence: "in simulation, with a queue of 8"; "" if `settings` has nothing to tell. */
char *words_for_circumstances(const sweep_manifest *manifest, unsigned point,
                              const GArray *settings);

/* What a value means, as a sentence, if its name does not tell; else NULL. Not to be freed. */
const char *meaning_of_level(const manifest_setting *setting, unsigned level);

/* "a, b and c", from char *. */
char *words_joined(const GPtrArray *words, const char *conjunction);

/* In place. "p99" keeps its case. Returns `text`. */
char *capitalise(char *text);

/* ---- In workload.c. Each says only what all the points have in common. ---- */

/* "empty tasks", "tasks that mostly wait"; NULL if there is no telling. Not to be freed. */
const char *words_for_tasks(const sweep_manifest *manifest, const GArray *points);

/* Sentences on what a task does, and on how tasks arrive; "" if there is nothing to say. */
char *sentence_on_tasks(const sweep_manifest *manifest, const GArray *points);
char *sentence_on_load(const sweep_manifest *manifest, const GArray *points);

/* Both, then the pool's sizes and whatever else varies or sets these points apart. */
char *sentences_on_case(const sweep_manifest *manifest, const GArray *points);

#endif

/* Sets of points (index lists), and what varies within them. */
#ifndef PLOTS_SELECTION_H
#define PLOTS_SELECTION_H

#include "results/dataset.h"

bool list_has(const GArray *list, unsigned index);
void list_add(GArray *list, unsigned index);
GArray *list_without(const GArray *list, const GArray *unwanted);

/* Whether two rising lists have a member in common. */
bool lists_meet(const GArray *a, const GArray *b);

unsigned level_of(const sweep_manifest *manifest, unsigned point, unsigned setting);

/* Whether the folder says that the setting was given for this point. */
bool point_names(const sweep_manifest *manifest, unsigned point, const manifest_setting *setting);

GArray *all_points(const sweep_manifest *manifest);

/* The points that have a sound trial. */
GArray *sound_points(const dataset *data);

/* The first with the highest median (`sign` 1) or the lowest (-1); -1 if none measured the metric.
 */
int extreme_point(const dataset *data, const GArray *points, metric_id metric, int sign);

/* The points in groups (GArray *) that agree in `settings`, in order of first appearance. */
GPtrArray *split_points(const sweep_manifest *manifest, const GArray *points,
                        const GArray *settings);

/* The same by the script's cases. */
GPtrArray *split_by_case(const sweep_manifest *manifest, const GArray *points);

/* Those of `points` that agree with `point` in `settings`. */
GArray *points_like(const sweep_manifest *manifest, const GArray *points, unsigned point,
                    const GArray *settings);

/* The setting's levels among the points: numbers rising, then words as the sweep lists them. */
GArray *levels_among(const sweep_manifest *manifest, const GArray *points, unsigned setting);

/* The sweep's axes that vary among the points. */
GArray *axes_among(const sweep_manifest *manifest, const GArray *points);

/* Those of them that it takes, beyond `given`, to tell the points apart. */
GArray *axes_needed(const sweep_manifest *manifest, const GArray *points, const GArray *given);

/* The settings across which numbers are not to be mixed: the machine, and a script's cases. */
GArray *dividing_axes(const sweep_manifest *manifest, bool cases_too);

/* Only the setting that names the cases, if there is one. */
GArray *case_axis(const sweep_manifest *manifest);
const char *case_name_of(const sweep_manifest *manifest, unsigned point);
bool is_case_name(const manifest_setting *setting);

/* The varying setting of each sort that is best to draw along or to compare across, or -1. */
int best_numeric_axis(const sweep_manifest *manifest, const GArray *points, const GArray *taken);
GArray *categorical_axes(const sweep_manifest *manifest, const GArray *points);

/* Whether it tells the model's predictions from what they predict. */
bool is_simulation_switch(const manifest_setting *setting);
GArray *without_simulation_switch(const sweep_manifest *manifest, const GArray *settings);

/* What goes before a value in prose: "core ", but nothing for a "fast" or a "lock-free". */
void append_setting_name(GString *out, const manifest_setting *setting);

/* The value in prose: its text, but "simulation" for `simulate: yes`. NULL if it has none. */
const char *level_word(const manifest_setting *setting, unsigned level);

/* "lock-free, core 2". Free with g_free(). */
char *point_label(const sweep_manifest *manifest, unsigned point, const GArray *settings);

/* The same for several: "lock-free, core 1 or 2". */
char *points_label(const sweep_manifest *manifest, const GArray *points, const GArray *settings);

#endif

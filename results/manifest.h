/* What a sweep set out to measure, and where. It describes its own settings, so that results can
 * be read and drawn with no knowledge of the program that measured them. */
#ifndef RESULTS_MANIFEST_H
#define RESULTS_MANIFEST_H

#include "common/error.h"

#include <jansson.h>
#include <stdint.h>

enum { RESULTS_FORMAT_VERSION = 2, MANIFEST_MAX_PARTS = 100000, MANIFEST_MAX_SETTINGS = 2048 };

#define MANIFEST_MAX_VALUES 5e7 /* points times settings */

/* Lists of points and of settings are GArrays of their indices. */
static inline GArray *index_list_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(unsigned));
}

static inline unsigned index_at(const GArray *list, unsigned i) {
    return g_array_index(list, unsigned, i);
}

typedef struct {
    const char *text; /* as a user would type it: "200us"; NULL where the setting does not apply */
    double number;    /* in the setting's unit: 200000; NAN for a word, such as "unbounded" */
    bool peer;        /* a rival, which the scoreboard holds the other values against */
} setting_value;

typedef struct {
    char *name;     /* "keep-alive" */
    char *label;    /* "Keep-alive time" */
    char *unit;     /* see formats/quantity.h; "" for none */
    bool derived;   /* varies only by following others (max = core), so it is no axis */
    GArray *levels; /* of setting_value: its distinct values, in order of first use */
    GHashTable *level_by_text;
} manifest_setting;

typedef struct {
    unsigned *levels; /* for each setting, an index into its levels */
    char *skipped;    /* owned: why it cannot be measured here, or NULL */
    char *given;      /* owned: the settings that ask for it, as "core rate"; NULL if not known */
    char *mark;       /* owned: a word that picks it out, such as "advised", or NULL */
    int same_as;      /* an earlier, equal point whose trials stand for this one, or -1 */
    unsigned part;    /* the share of the sweep that measures it, from 1 */
} manifest_point;

/* Owns every member: strings come from g_malloc, and JSON values give up a reference. Any string
 * or JSON member may be left NULL. */
typedef struct {
    int format; /* that the trials were measured under, which every copy of them keeps */
    char *title;
    char *command; /* the command line that repeats the sweep */
    char *started; /* ISO 8601; manifest_new() sets it to now */
    json_t *sweep; /* the script's keys and values as given, flags applied; equal in all parts */
    uint64_t seed;
    unsigned repeat;      /* trials planned for each point (the least, if it repeats until sure) */
    unsigned part, parts; /* this folder holds share `part` of `parts`; 1 of 1 at first */

    /* Names the hardware and not the host: "AMD EPYC 7B13, 2 CPUs". It is printed on figures, and
     * results from machines of different names are never pooled. */
    char *machine_name;
    json_t *machine;     /* an object: topology and limits */
    json_t *build;       /* an object: version, compiler...; a sweep resumes only on an equal one */
    GPtrArray *warnings; /* of char *: what makes timings noisy on this machine */
    GPtrArray *figures;  /* of char *: see plots/plots.h; empty to have them chosen */
    json_t *calibration; /* an object: what simulated trials take as given, also on resuming */
    json_t *page;        /* see plots/verdict.h; NULL for a sweep, whose findings are worked out */

    GPtrArray *settings; /* of manifest_setting * */
    GPtrArray *points;   /* of manifest_point * */
} sweep_manifest;

sweep_manifest *manifest_new(void);
void manifest_free(sweep_manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_manifest, manifest_free)

/* Adds a copy, unless it is there already. */
void manifest_add_warning(sweep_manifest *manifest, const char *warning);

/* Add every setting, fixed ones too, before the first point. Strings are copied. */
void manifest_add_setting(sweep_manifest *manifest, const char *name, const char *label,
                          const char *unit, bool derived);

/* Adds a point from one value for each setting, in their order. Strings are copied. The caller
 * may then set its `skipped` or `same_as`. Its index is the number of points added before it. */
manifest_point *manifest_add_point(sweep_manifest *manifest, const setting_value *values);

/* The same with each setting at its first level, for a caller that knows the levels by index. */
manifest_point *manifest_add_blank_point(sweep_manifest *manifest);

/* Makes this manifest share `part` of `parts`, once all points are added. Points that differ only
 * in categorical settings (pool, queue, sync...) are there to be compared, and get the same share.
 */
void manifest_split(sweep_manifest *manifest, unsigned part, unsigned parts);

/* Whether this folder runs trials for the point: not skipped, no duplicate, and in its share. */
bool manifest_measures(const sweep_manifest *manifest, unsigned point);

static inline manifest_setting *manifest_setting_at(const sweep_manifest *manifest, unsigned i) {
    return g_ptr_array_index(manifest->settings, i);
}

static inline manifest_point *manifest_point_at(const sweep_manifest *manifest, unsigned i) {
    return g_ptr_array_index(manifest->points, i);
}

static inline const setting_value *setting_level(const manifest_setting *setting, unsigned i) {
    return &g_array_index(setting->levels, setting_value, i);
}

const setting_value *manifest_value(const sweep_manifest *manifest, unsigned point,
                                    unsigned setting);

/* The same by name. A setting that the sweep lacks has no text and no number. */
setting_value manifest_named_value(const sweep_manifest *manifest, unsigned point,
                                   const char *name);

/* The setting's index, or -1. */
int manifest_find_setting(const sweep_manifest *manifest, const char *name);

/* The index of the level with this text, or -1. */
int setting_find_level(const manifest_setting *setting, const char *text);

/* The same, but adds a copy of the value if it is new. */
unsigned setting_add_level(manifest_setting *setting, setting_value value);

/* Whether it tells points apart. */
bool setting_is_axis(const manifest_setting *setting);

/* Whether any of its values is a number. */
bool setting_is_numeric(const manifest_setting *setting);

/* The indices (unsigned) of the settings that tell the points apart. */
GArray *manifest_axes(const sweep_manifest *manifest);

/* For each of `points` (NULL: all), a number below `*count` that it shares with the points that
 * agree with it in `settings`. Groups are numbered in order of first appearance. Free with
 * g_free(). */
unsigned *manifest_group(const sweep_manifest *manifest, const GArray *points,
                         const GArray *settings, unsigned *count);

/* Names a point by some of its settings: "pool=fast core=2". Free with g_free(). */
char *manifest_describe(const sweep_manifest *manifest, unsigned point, const GArray *settings);

/* The point's text for each setting that has more than one value. */
json_t *manifest_varying_json(const sweep_manifest *manifest, unsigned point);

/* Dump with MANIFEST_JSON_FLAGS. */
json_t *manifest_to_json(const sweep_manifest *manifest);
sweep_manifest *manifest_from_json(const json_t *json, GError **error);
#define MANIFEST_JSON_FLAGS JSON_REAL_PRECISION(15)

#endif

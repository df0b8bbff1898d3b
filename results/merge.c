#include "results/merge.h"

#include "results/folder.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"

#include <math.h>

typedef struct {
    const char *path;
    dataset *data;  /* NULL: the part is absent */
    int *new_index; /* of each of its points in the merged sweep, or -1 */
} sweep_part;

typedef struct {
    GArray *parts;     /* by part, from 0 */
    sweep_part *first; /* the lowest present */
    unsigned most_points;
    bool mixed_hardware;
} merger;

static void clear_part(void *pointer) {
    sweep_part *part = pointer;
    dataset_free(part->data);
    g_free(part->new_index);
}

static sweep_part *part_at(const merger *m, unsigned index) {
    return &g_array_index(m->parts, sweep_part, index);
}

static bool same_json(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

static const char *difference(const sweep_manifest *a, const sweep_manifest *b) {
    if (a->format != b->format)
        return "one is of format 1, whose throughput is defined differently; measure it again";
    if (a->parts != b->parts)
        return "they are split into different numbers of parts";
    if (!same_json(a->sweep, b->sweep) || g_strcmp0(a->title, b->title) != 0 ||
        a->seed != b->seed || a->repeat != b->repeat || a->settings->len != b->settings->len)
        return "their scripts or flags differ";
    for (unsigned i = 0; i < a->settings->len; i++)
        if (!g_str_equal(manifest_setting_at(a, i)->name, manifest_setting_at(b, i)->name))
            return "their settings differ";
    return NULL;
}

static bool read_part(merger *m, const char *path, GError **error) {
    g_autoptr(dataset) data = folder_read(path, error);
    if (!data)
        return false;
    const sweep_manifest *manifest = data->manifest;
    if (m->first) {
        const char *why = difference(m->first->data->manifest, manifest);
        if (why)
            return bad_input(error, "%s and %s are different sweeps: %s", m->first->path, path,
                             why);
        m->mixed_hardware |=
            g_strcmp0(m->first->data->manifest->machine_name, manifest->machine_name) != 0;
    }
    sweep_part *part =
        &g_array_index(g_array_set_size(m->parts, manifest->parts), sweep_part, manifest->part - 1);
    if (part->data)
        return bad_input(error, "%s and %s are both part %u/%u", part->path, path, manifest->part,
                         manifest->parts);
    *part = (sweep_part){path, g_steal_pointer(&data), g_new(int, manifest->points->len)};
    for (unsigned i = 0; i < manifest->points->len; i++)
        part->new_index[i] = -1;
    m->most_points = MAX(m->most_points, manifest->points->len);
    m->first = m->first && m->first < part ? m->first : part;
    return true;
}

static void describe_machines(const merger *m, sweep_manifest *merged) {
    const sweep_manifest *first = m->first->data->manifest;
    json_auto_t *machines = json_object();
    for (unsigned i = 0; i < m->parts->len; i++) {
        const sweep_manifest *part = part_at(m, i)->data ? part_at(m, i)->data->manifest : NULL;
        if (!part)
            continue;
        json_object_set(machines, part->machine_name ? part->machine_name : "unnamed",
                        part->machine ? part->machine : json_null());
        for (unsigned w = 0; w < part->warnings->len; w++)
            manifest_add_warning(merged, part->warnings->pdata[w]);
        if (!same_json(part->build, first->build))
            manifest_add_warning(merged, MERGE_WARNING "builds of poolbench.");
    }
    merged->machine = json_incref(m->mixed_hardware ? machines : first->machine);
    merged->machine_name = m->mixed_hardware
                               ? g_strdup_printf("%zu kinds of machine", json_object_size(machines))
                               : g_strdup(first->machine_name);
    if (m->mixed_hardware) {
        manifest_add_setting(merged, "machine", "machine", "", false);
        manifest_add_warning(merged, MERGE_WARNING "hardware, which the figures keep apart. "
                                                   "Compare points only within one machine.");
    }
}

static sweep_manifest *begin_manifest(const merger *m) {
    const sweep_manifest *first = m->first->data->manifest;
    g_autoptr(GRegex) part_flag = g_regex_new(" --part[= ]\\S+", 0, 0, NULL);
    sweep_manifest *merged = manifest_new();
    g_free(merged->started);
    merged->started = g_strdup(first->started);
    merged->title = g_strdup(first->title);
    merged->command = first->command
                          ? g_regex_replace_literal(part_flag, first->command, -1, 0, "", 0, NULL)
                          : NULL;
    merged->sweep = json_incref(first->sweep);
    merged->build = json_incref(first->build);
    merged->format = first->format;
    merged->seed = first->seed;
    merged->repeat = first->repeat;
    for (unsigned i = 0; i < first->figures->len; i++)
        g_ptr_array_add(merged->figures, g_strdup(first->figures->pdata[i]));
    for (unsigned i = 0; i < first->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(first, i);
        manifest_add_setting(merged, setting->name, setting->label, setting->unit,
                             setting->derived);
    }
    describe_machines(m, merged);
    return merged;
}

static void copy_point(sweep_manifest *merged, sweep_part *from, unsigned index) {
    const sweep_manifest *source = from->data->manifest;
    const manifest_point *point = manifest_point_at(source, index);
    g_autofree setting_value *values = g_new(setting_value, source->settings->len + 1);
    for (unsigned i = 0; i < source->settings->len; i++)
        values[i] = *manifest_value(source, index, i);
    values[source->settings->len] =
        (setting_value){point->part == source->part ? source->machine_name : NULL, NAN, false};
    from->new_index[index] = (int)merged->points->len;
    manifest_point *copy = manifest_add_point(merged, values);
    copy->skipped = g_strdup(point->skipped);
    copy->given = g_strdup(point->given);
    copy->same_as = point->same_as < 0 ? -1 : from->new_index[point->same_as];
}

/* Takes the point at `index` from the part that ran it, since a size such as 2x depends on the
 * machine. So does the division into parts: returns false if each part left the point to another.
 */
static bool copy_from_owner(const merger *m, sweep_manifest *merged, unsigned index) {
    sweep_part *witness = NULL;
    bool copied = false;
    for (unsigned i = 0; i < m->parts->len; i++) {
        sweep_part *part = part_at(m, i);
        if (!part->data || index >= part->data->manifest->points->len)
            continue;
        witness = witness ? witness : part;
        if (manifest_point_at(part->data->manifest, index)->part == i + 1) {
            copy_point(merged, part, index);
            copied = true;
        }
    }
    if (copied || !witness)
        return true;
    copy_point(merged, witness, index);
    const manifest_point *point = manifest_point_at(witness->data->manifest, index);
    return point->skipped || point->same_as >= 0 || !part_at(m, point->part - 1)->data;
}

static void copy_points(const merger *m, sweep_manifest *merged, GPtrArray *missing) {
    unsigned orphans = 0;
    for (unsigned index = 0; index < m->most_points; index++)
        orphans += !copy_from_owner(m, merged, index);
    if (orphans)
        lines_add(missing,
                  "no part ran %u of the points, since the machines divided "
                  "the sweep differently; use sizes that do not depend on "
                  "the CPUs, or machines that are alike",
                  orphans);
}

/* Returns how many trials the part has yet to run. */
static unsigned move_trials(sweep_part *part, dataset *merged) {
    const sweep_manifest *manifest = part->data->manifest;
    unsigned lacking = 0;
    for (unsigned point = 0; point < manifest->points->len; point++) {
        if (!manifest_measures(manifest, point))
            continue;
        size_t count;
        g_autofree trial_record **trials =
            (trial_record **)g_ptr_array_steal(part->data->trials_by_point->pdata[point], &count);
        for (size_t i = 0; i < count; i++) {
            trials[i]->point = part->new_index[point];
            dataset_add(merged, trials[i]);
        }
        lacking += count < manifest->repeat ? manifest->repeat - count : 0;
    }
    return lacking;
}

dataset *merge_folders(char *const *paths, GPtrArray *missing, GError **error) {
    g_autoptr(GArray) parts = g_array_new(FALSE, TRUE, sizeof(sweep_part));
    g_array_set_clear_func(parts, clear_part);
    merger m = {.parts = parts};
    for (; *paths; paths++)
        if (!read_part(&m, *paths, error))
            return NULL;
    if (!m.first) {
        bad_input(error, "there are no folders to merge");
        return NULL;
    }

    sweep_manifest *manifest = begin_manifest(&m);
    copy_points(&m, manifest, missing);
    dataset *merged = dataset_new(manifest);
    for (unsigned i = 0; i < parts->len; i++) {
        sweep_part *part = part_at(&m, i);
        unsigned lacking = part->data ? move_trials(part, merged) : 0;
        if (!part->data)
            lines_add(missing, "part %u/%u is missing", i + 1, parts->len);
        else if (lacking)
            lines_add(missing, "part %u/%u (%s) is missing %u trial%s", i + 1, parts->len,
                      part->path, lacking, plural(lacking));
    }
    return merged;
}

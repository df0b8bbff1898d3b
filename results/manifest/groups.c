/* What tells a sweep's points apart, and which of them belong together. */
#include "results/manifest.h"

GArray *manifest_axes(const sweep_manifest *manifest) {
    GArray *axes = index_list_new();
    for (unsigned i = 0; i < manifest->settings->len; i++)
        if (setting_is_axis(manifest_setting_at(manifest, i)))
            g_array_append_val(axes, i);
    return axes;
}

typedef struct {
    const unsigned *levels;
    const GArray *settings; /* the levels that count */
} group_key;

static guint hash_key(const void *pointer) {
    const group_key *key = pointer;
    guint hash = 0;
    for (unsigned i = 0; i < key->settings->len; i++)
        hash = hash * 1000003 + key->levels[index_at(key->settings, i)];
    return hash;
}

static gboolean equal_keys(const void *a, const void *b) {
    const group_key *x = a, *y = b;
    for (unsigned i = 0; i < x->settings->len; i++)
        if (x->levels[index_at(x->settings, i)] != y->levels[index_at(x->settings, i)])
            return FALSE;
    return TRUE;
}

unsigned *manifest_group(const sweep_manifest *manifest, const GArray *points,
                         const GArray *settings, unsigned *count) {
    unsigned length = points ? points->len : manifest->points->len;
    unsigned *group = g_new(unsigned, length);
    g_autofree group_key *keys = g_new(group_key, length);
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_key, equal_keys);
    for (unsigned i = 0; i < length; i++) {
        unsigned point = points ? index_at(points, i) : i;
        keys[i] = (group_key){manifest_point_at(manifest, point)->levels, settings};
        const group_key *first = g_hash_table_lookup(firsts, &keys[i]);
        group[i] = first ? group[first - keys] : g_hash_table_size(firsts);
        if (!first)
            g_hash_table_add(firsts, &keys[i]);
    }
    *count = g_hash_table_size(firsts);
    return group;
}

void manifest_split(sweep_manifest *manifest, unsigned part, unsigned parts) {
    g_autoptr(GArray) dividing = manifest_axes(manifest);
    for (unsigned i = dividing->len; i-- > 0;)
        if (!setting_is_numeric(manifest_setting_at(manifest, index_at(dividing, i))))
            g_array_remove_index(dividing, i);

    /* A duplicate goes where its original is, and so must the points that it is compared with:
     * groups are joined into sets, each known by its lowest group. */
    unsigned count;
    g_autofree unsigned *group = manifest_group(manifest, NULL, dividing, &count);
    g_autofree unsigned *joined_to = g_new(unsigned, count);
    for (unsigned i = 0; i < count; i++)
        joined_to[i] = i;
    for (unsigned i = 0; i < manifest->points->len; i++) {
        int same_as = manifest_point_at(manifest, i)->same_as;
        unsigned a = group[i], b = same_as < 0 ? a : group[same_as];
        while (joined_to[a] != a)
            a = joined_to[a];
        while (joined_to[b] != b)
            b = joined_to[b];
        joined_to[MAX(a, b)] = MIN(a, b);
    }

    g_autofree unsigned *share = g_new(unsigned, count);
    for (unsigned i = 0, dealt = 0; i < count; i++)
        share[i] = joined_to[i] == i ? dealt++ % parts + 1 : share[joined_to[i]];
    for (unsigned i = 0; i < manifest->points->len; i++)
        manifest_point_at(manifest, i)->part = share[group[i]];
    manifest->part = part;
    manifest->parts = parts;
}

char *manifest_describe(const sweep_manifest *manifest, unsigned point, const GArray *settings) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < settings->len; i++) {
        unsigned setting = index_at(settings, i);
        const char *value = manifest_value(manifest, point, setting)->text;
        if (value)
            g_string_append_printf(text, "%s%s=%s", text->len ? " " : "",
                                   manifest_setting_at(manifest, setting)->name, value);
    }
    return g_string_free(text, FALSE);
}

#include "plots/verdict.h"

#include "results/formats/json.h"

static void append(sweep_manifest *manifest, const char *list, json_t *item) {
    if (!json_object_get(manifest->page, list))
        json_object_set_new(manifest->page, list, json_array());
    json_array_append_new(json_object_get(manifest->page, list), item);
}

void verdict_begin(sweep_manifest *manifest, verdict_tone tone, const char *verdict) {
    static const char *const tones[] = {"good", "doubtful", "bad"};
    json_decref(manifest->page);
    manifest->page = json_pack("{so ss}", "verdict", json_from_text(verdict), "tone", tones[tone]);
}

void verdict_add(sweep_manifest *manifest, verdict_part part, const char *sentences) {
    static const char *const lists[] = {"support", "warnings", "reasons", "assumptions"};
    if (sentences)
        append(manifest, lists[part], json_from_text(sentences));
}

static void add_labelled(sweep_manifest *manifest, const char *list, const char *label,
                         const char *text) {
    if (text)
        append(manifest, list,
               json_pack("{so so}", "label", json_from_text(label), "text", json_from_text(text)));
}

void verdict_add_snippet(sweep_manifest *manifest, const char *label, const char *text) {
    add_labelled(manifest, "snippets", label, text);
}

void verdict_omit_snippet(sweep_manifest *manifest, const char *label, const char *reason) {
    add_labelled(manifest, "omitted", label, reason);
}

void verdict_add_table(sweep_manifest *manifest, const char *title, const columns *table) {
    if (table)
        append(
            manifest, "tables",
            json_pack("{so so}", "title", json_from_text(title), "rows", columns_to_json(table)));
}

void verdict_set_source(sweep_manifest *manifest, const char *source) {
    json_put(manifest->page, "source", json_from_text(source));
}

const char *verdict_source(const sweep_manifest *manifest) {
    return json_member_text(manifest->page, "source");
}

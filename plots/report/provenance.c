/* Where a page's numbers come from, and how to get them again. */
#include "plots/report/parts.h"

#include "plots/commands.h"
#include "plots/verdict.h"
#include "results/formats/quantity.h"

static void put_fact(GString *html, const char *name, const char *value) {
    g_autofree char *spaced = g_strdelimit(g_strdup(name), "_", ' ');
    html_put(html, "<div><dt>", spaced, "</dt>");
    html_put(html, "<dd>", value, "</dd></div>\n");
}

/* Nested facts are named by their path: "cache bytes, l2". Jansson bounds the depth.
 * NOLINTNEXTLINE(misc-no-recursion) */
static void put_value(GString *html, const char *key, json_t *value) {
    const char *inner_key;
    size_t i;
    json_t *inner;
    json_object_foreach(value, inner_key, inner) {
        g_autofree char *path = g_strconcat(key, *key ? ", " : "", inner_key, NULL);
        put_value(html, path, inner);
    }
    json_array_foreach(value, i, inner) {
        g_autofree char *path = g_strdup_printf("%s #%zu", key, i + 1);
        put_value(html, path, inner);
    }
    if (json_is_string(value))
        put_fact(html, key, json_string_value(value));
    else if (json_is_boolean(value))
        put_fact(html, key, json_is_true(value) ? "yes" : "no");
    else if (json_is_number(value) && strstr(key, "_bytes"))
        put_fact(html, key, quantity(json_number_value(value), "bytes").text);
    else if (json_is_number(value))
        put_fact(html, key, quantity_plain(json_number_value(value)).text);
}

void report_put_provenance(GString *html, const sweep_manifest *manifest) {
    g_autofree char *command = command_to_repeat(manifest);
    if (command) {
        g_string_append(html, "<h2>Repeat it</h2>\n<p class=\"aside\">Commands find their files "
                              "from the folder in which the first was run.</p>\n");
        html_put_code(html, "command", command);
    }
    if (verdict_source(manifest))
        return;
    html_put(html, "\n<h2>Machine</h2>\n<p>", manifest->machine_name, "</p>\n<dl>\n");
    put_value(html, "", manifest->machine);
    put_value(html, "", manifest->build);
    g_string_append(html, "</dl>\n<h2>Settings held fixed</h2>\n<dl>\n");
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        if (setting->levels->len == 1 && setting_level(setting, 0)->text &&
            !g_str_equal(setting->name, "simulate"))
            put_fact(html, setting->name, setting_level(setting, 0)->text);
    }
    g_string_append(html, "</dl>\n");
}

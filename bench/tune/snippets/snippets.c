#include "bench/tune/snippets/snippets.h"

#include "bench/sweep/server.h"
#include "bench/tune/snippets/platform.h"
#include "plots/verdict.h"
#include "results/formats/json.h"

enum { LABEL_WIDTH = 15 };

typedef struct {
    const char *key;   /* in JSON */
    const char *label; /* on the screen */
    void (*write)(snippet *self);
} platform;

static const platform platforms[] = {
    {"c", "C", write_libtpe},
    {"java", "Java", write_jdk},
    {"spring_web", "Spring web", write_spring_web},
    {"spring_async", "Spring @Async", write_spring_async},
    {"tomcat", "Tomcat", write_tomcat},
};

static void snippet_clear(snippet *self) {
    g_string_free(self->text, TRUE);
    g_string_free(self->lacks, TRUE);
    g_string_free(self->flags, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(snippet, snippet_clear)

/* If the platform lacks anything, the text is the reason. */
static snippet snippet_for(const platform *row, const planned_point *point, const machine *host) {
    snippet made = {.point = &point->point,
                    .host = host,
                    .pool = point->scenario.pools[0],
                    .server = server_of(&point->point),
                    .key = row->key,
                    .text = g_string_new(NULL),
                    .lacks = g_string_new(NULL),
                    .flags = g_string_new(NULL)};
    row->write(&made);
    if (made.lacks->len)
        g_string_printf(made.text, "it lacks %s; tune with%s", made.lacks->str, made.flags->str);
    return made;
}

/* The screen is spared the platforms that the user is known not to have. */
static bool is_wanted(const platform *row, const settings *point) {
    const server_config *server = server_of(point);
    if (server)
        return row->write ==
               (server->syntax == CONFIG_SERVER_XML ? write_tomcat : write_spring_web);
    return !point_is_tomcat(point) || row->write == write_tomcat || row->write == write_spring_web;
}

void snippets_put_text(GString *out, const planned_point *point, const machine *host) {
    g_autoptr(GString) omitted = g_string_new(NULL);
    for (const platform *row = platforms; row < platforms + G_N_ELEMENTS(platforms); row++) {
        if (!is_wanted(row, &point->point))
            continue;
        g_auto(snippet) one = snippet_for(row, point, host);
        if (one.lacks->len) {
            g_string_append_printf(omitted, "No snippet for %s: %s\n", row->label, one.text->str);
            continue;
        }
        g_auto(GStrv) lines = g_strsplit(one.text->str, "\n", -1);
        for (char **line = lines; *line; line++)
            g_string_append_printf(out, "%-*s%s\n", LABEL_WIDTH, line == lines ? row->label : "",
                                   *line);
    }
    if (omitted->len)
        g_string_append_printf(out, "\n%s", omitted->str);
}

void snippets_put_page(sweep_manifest *manifest, const planned_point *point, const machine *host) {
    for (const platform *row = platforms; row < platforms + G_N_ELEMENTS(platforms); row++) {
        if (!is_wanted(row, &point->point))
            continue;
        g_auto(snippet) one = snippet_for(row, point, host);
        (one.lacks->len ? verdict_omit_snippet : verdict_add_snippet)(manifest, row->label,
                                                                      one.text->str);
    }
}

void snippets_put_json(json_t *json, const planned_point *point, const machine *host) {
    json_t *written = json_object(), *omitted = json_object();
    for (const platform *row = platforms; row < platforms + G_N_ELEMENTS(platforms); row++) {
        g_auto(snippet) one = snippet_for(row, point, host);
        if (one.lacks->len)
            json_put(omitted, row->key, json_from_text(one.text->str));
        else
            json_put(written, one.key, json_from_text(one.text->str));
    }
    json_put(json, "paste", written);
    json_put(json, "paste_omitted", omitted);
}

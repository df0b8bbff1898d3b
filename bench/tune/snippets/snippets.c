#include "bench/tune/snippets/snippets.h"

#include "bench/settings/parts.h"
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

typedef struct {
    settings point; /* as if it were the only pool */
    const pool_spec *spec;
    const machine *host;
    bool is_called; /* it takes no request from outside */
} advised_pool;

/* False for a pool that stays as given. */
static bool advised_pool_at(const tune_job *job, const planned_point *point, unsigned index,
                            advised_pool *made) {
    const workload_spec *load = &point->scenario.load;
    *made = (advised_pool){settings_of_pool(&point->point, index), &point->scenario.pools[index],
                           job->shared->host, .is_called = index > 0};
    for (unsigned i = 0; i < load->class_count; i++)
        made->is_called &= workload_pool_of(load, i) != index || workload_only_calls(load, i);
    return !job->question.bounds[index].as_given;
}

/* If the platform lacks anything, the text is the reason. */
static snippet snippet_for(const platform *row, const advised_pool *pool) {
    snippet made = {.point = &pool->point,
                    .host = pool->host,
                    .pool = *pool->spec,
                    .server = server_of(&pool->point),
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
static bool is_wanted(const platform *row, const advised_pool *pool) {
    const settings *point = &pool->point;
    bool serves_web = row->write == write_tomcat || row->write == write_spring_web;
    const server_config *server = server_of(point);
    if (server)
        return row->write ==
               (server->syntax == CONFIG_SERVER_XML ? write_tomcat : write_spring_web);
    return point_is_tomcat(point) ? serves_web : !(serves_web && pool->is_called);
}

static void put_text(GString *out, const advised_pool *pool) {
    g_autoptr(GString) omitted = g_string_new(NULL);
    for (const platform *row = platforms; row < platforms + G_N_ELEMENTS(platforms); row++) {
        if (!is_wanted(row, pool))
            continue;
        g_auto(snippet) one = snippet_for(row, pool);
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

void snippets_put_text(GString *out, const tune_job *job, const planned_point *point) {
    advised_pool pool;
    for (unsigned i = 0, done = 0; i < job->question.pool_count; i++) {
        if (!advised_pool_at(job, point, i, &pool))
            continue;
        if (pool.spec->name)
            g_string_append_printf(out, "%sFor %s:\n", done++ ? "\n" : "", pool.spec->name);
        put_text(out, &pool);
    }
}

static void put_page(sweep_manifest *manifest, const advised_pool *pool) {
    for (const platform *row = platforms; row < platforms + G_N_ELEMENTS(platforms); row++) {
        if (!is_wanted(row, pool))
            continue;
        g_auto(snippet) one = snippet_for(row, pool);
        g_autofree char *label = g_strjoin(", for ", row->label, pool->spec->name, NULL);
        (one.lacks->len ? verdict_omit_snippet : verdict_add_snippet)(manifest, label,
                                                                      one.text->str);
    }
}

void snippets_put_page(sweep_manifest *manifest, const tune_job *job, const planned_point *point) {
    advised_pool pool;
    for (unsigned i = 0; i < job->question.pool_count; i++)
        if (advised_pool_at(job, point, i, &pool))
            put_page(manifest, &pool);
}

/* The object itself for a pool with no name. */
static json_t *member_for(json_t *object, const advised_pool *pool) {
    if (!pool->spec->name)
        return object;
    json_t *own = json_object();
    json_object_set_new(object, pool->spec->name, own);
    return own;
}

static void put_json(json_t *written, json_t *omitted, const advised_pool *pool) {
    for (const platform *row = platforms; row < platforms + G_N_ELEMENTS(platforms); row++) {
        g_auto(snippet) one = snippet_for(row, pool);
        if (one.lacks->len)
            json_put(omitted, row->key, json_from_text(one.text->str));
        else
            json_put(written, one.key, json_from_text(one.text->str));
    }
}

void snippets_put_json(json_t *json, const tune_job *job, const planned_point *point) {
    json_t *written = json_object(), *omitted = json_object();
    advised_pool pool;
    for (unsigned i = 0; i < job->question.pool_count; i++)
        if (advised_pool_at(job, point, i, &pool))
            put_json(member_for(written, &pool), member_for(omitted, &pool), &pool);
    json_put(json, "paste", written);
    json_put(json, "paste_omitted", omitted);
}

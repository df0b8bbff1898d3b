#include "results/formats/json.h"

#include "results/formats/file.h"

#include <math.h>

/* Room for the manifest of the largest sweep. */
enum { MOST_MIB = 512, MOST_VALUES = 6000000, MOST_CONTAINERS = 1000000 };

json_t *json_from_number(double value) {
    if (!isfinite(value))
        return json_null();
    if (value == floor(value) && fabs(value) < 0x1p63)
        return json_integer((json_int_t)value);
    return json_real(value);
}

double json_to_number(const json_t *json) {
    return json_is_number(json) ? json_number_value(json) : NAN;
}

json_t *json_from_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_from_texts(const GPtrArray *texts) {
    json_t *array = json_array();
    for (unsigned i = 0; i < texts->len; i++)
        json_array_append_new(array, json_from_text(texts->pdata[i]));
    return array;
}

void json_add_texts(const json_t *array, GPtrArray *texts) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_ptr_array_add(texts, g_strdup(json_string_value(json_array_get(array, i))));
}

const char *json_member_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

void json_put(json_t *object, const char *name, json_t *value) {
    if (!value || json_is_null(value))
        return;
    const char *dot = strchr(name, '.');
    if (dot) {
        if (!json_object_getn(object, name, dot - name))
            json_object_setn_new(object, name, dot - name, json_object());
        object = json_object_getn(object, name, dot - name);
    }
    json_object_set_new(object, dot ? dot + 1 : name, value);
}

json_t *json_get_dotted(const json_t *object, const char *name) {
    const char *dot = strchr(name, '.');
    return dot ? json_object_get(json_object_getn(object, name, dot - name), dot + 1)
               : json_object_get(object, name);
}

/* Jansson needs up to a hundred times a file's size, so its values are counted first. Commas and
 * brackets within strings count too, which no real file has enough of to matter. */
static bool check_size(const char *path, const char *text, size_t size, GError **error) {
    size_t commas = 0, containers = 0;
    for (size_t i = 0; i < size; i++) {
        commas += text[i] == ',';
        containers += text[i] == '{' || text[i] == '[';
    }
    return (commas < MOST_VALUES && containers <= MOST_CONTAINERS) ||
           bad_input(error,
                     "%s: the file is past the limit of %d JSON values, or of %d objects and "
                     "arrays",
                     path, MOST_VALUES, MOST_CONTAINERS);
}

static json_t *parse(const char *path, const char *text, size_t size, GError **error) {
    if (!check_size(path, text, size, error))
        return NULL;
    json_error_t problem;
    json_t *json = json_loadb(text, size, 0, &problem);
    /* Jansson gives no message when it runs out of memory. */
    if (!json && !*problem.text)
        failure(error, "%s: there is not enough memory to read it", path);
    else if (!json)
        bad_input(error, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
    return json;
}

json_t *json_read_file(const char *path, bool nans, GError **error) {
    g_autoptr(GMappedFile) file = file_map(path, MOST_MIB, error);
    if (!file)
        return NULL;
    size_t size;
    const char *text = file_text(file, &size);
    if (!nans || (!memmem(text, size, "NaN", 3) && !memmem(text, size, "Infinity", 8)))
        return parse(path, text, size, error);
    g_autoptr(GRegex) not_finite =
        g_regex_new("\": -?(NaN|Infinity)(?=,?\\r?\\n)", G_REGEX_RAW, 0, NULL);
    g_autofree char *mended =
        g_regex_replace_literal(not_finite, text, (gssize)size, 0, "\": null", 0, NULL);
    return parse(path, mended, mended ? strlen(mended) : 0, error);
}

static int append_to_string(const char *bytes, size_t size, void *out) {
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void json_append_line(GString *out, const json_t *json, size_t flags) {
    json_dump_callback(json, append_to_string, out, flags | JSON_ENCODE_ANY);
    g_string_append_c(out, '\n');
}

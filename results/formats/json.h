/* What Jansson leaves to its caller: absent numbers, text that is not UTF-8, dotted names. */
#ifndef RESULTS_FORMATS_JSON_H
#define RESULTS_FORMATS_JSON_H

#include "common/error.h"

#include <jansson.h>

/* An integer if the value is whole; null if it is NAN or infinite. */
json_t *json_from_number(double value);

/* NAN for anything but a number, NULL included. */
double json_to_number(const json_t *json);

/* Bytes that are not UTF-8 become U+FFFD. NULL gives null. */
json_t *json_from_text(const char *text);

/* An array from one of char *. */
json_t *json_from_texts(const GPtrArray *texts);

/* Adds copies of the array's strings to `texts`. */
void json_add_texts(const json_t *array, GPtrArray *texts);

/* The member if it is a string, else NULL. */
const char *json_member_text(const json_t *object, const char *key);

/* Takes `value`, and leaves the member out if it is null or NULL. "a.b" is member b of member a. */
void json_put(json_t *object, const char *name, json_t *value);
json_t *json_get_dotted(const json_t *object, const char *name);

/* Parses a file, with or without a byte order mark, unless it holds too many values. With `nans`, a
 * NaN or Infinity that ends a line is null: Google Benchmark writes them for a counter of zero. */
json_t *json_read_file(const char *path, bool nans, GError **error);

/* Appends the value as one line. */
void json_append_line(GString *out, const json_t *json, size_t flags);

#endif

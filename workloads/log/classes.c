#include "workloads/log/classes.h"

#include "workloads/log/source.h"

enum { MOST_COUNTED = 8192, MOST_NAME_BYTES = 160, LEAST_HASH_DIGITS = 8, LEAST_TOKEN_BYTES = 20 };
static const double RARE_SHARE = 0.002;

typedef struct {
    uint32_t ticket;
    size_t requests;
    double cost_ns;
    double share; /* of the requests or of their time, whichever is more */
    char name[];
} tally;

struct class_census {
    GHashTable *tallies; /* by name */
    uint32_t tickets;
    size_t requests;
    double cost_ns;
    uint32_t kept[LOG_MOST_CLASSES];
    unsigned kept_count;
};

class_census *census_new(void) {
    class_census *self = g_new0(class_census, 1);
    self->tallies = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return self;
}

void census_free(class_census *self) {
    g_hash_table_unref(self->tallies);
    g_free(self);
}

/* A number, a UUID, a hash, or a long token of letters and digits; but not "v2" or "oauth2". */
static bool is_id(const char *text, size_t size) {
    size_t digits = 0, hex = 0, letters = 0, marks = 0;
    for (const char *at = text; at < text + size; at++) {
        digits += g_ascii_isdigit(*at);
        hex += g_ascii_isxdigit(*at);
        letters += g_ascii_isalpha(*at);
        marks += *at == '-' || *at == '_';
    }
    if (!digits)
        return hex == size && size >= LEAST_HASH_DIGITS;
    return !letters || (hex + marks == size && hex >= LEAST_HASH_DIGITS) || digits >= 5 ||
           (size >= LEAST_TOKEN_BYTES && marks < 2 && digits > 2);
}

/* Only paths are rewritten: "step 1" and "step 2" are labels that somebody chose. */
static void name_class(const char *text, char name[MOST_NAME_BYTES]) {
    static const char ID[] = "{id}";
    const char *path = strchr(text, '/');
    if (path && path > text && path[-1] == ':' && path[1] == '/')
        path += 2 + strcspn(path + 2, "/?");
    size_t used = MIN(path ? (size_t)(path - text) : strlen(text), MOST_NAME_BYTES - 1);
    memcpy(name, text, used);
    while (path && *path && !strchr("?#;", *path) &&
           strncmp(path, " HTTP/", strlen(" HTTP/")) != 0 && used + 1 < MOST_NAME_BYTES) {
        name[used++] = *path++;
        size_t size = strcspn(path, "/.?#; ");
        bool id = is_id(path, size);
        size_t copied = MIN(id ? strlen(ID) : size, MOST_NAME_BYTES - 1 - used);
        memcpy(name + used, id ? ID : path, copied);
        used += copied;
        path += size;
    }
    name[used] = '\0';
}

static gboolean has_at_most(G_GNUC_UNUSED void *name, void *one, void *requests) {
    return ((const tally *)one)->requests <= *(const size_t *)requests;
}

/* Makes room, so that a class which first appears late in a long log is still found. */
static void forget_rarest(class_census *self) {
    for (size_t requests = 1; g_hash_table_size(self->tallies) > MOST_COUNTED / 2; requests *= 2)
        g_hash_table_foreach_remove(self->tallies, has_at_most, &requests);
}

uint32_t census_add(class_census *self, const char *text, double cost_ns) {
    char name[MOST_NAME_BYTES];
    name_class(text ? text : "", name);
    tally *found = g_hash_table_lookup(self->tallies, name);
    if (!found) {
        if (g_hash_table_size(self->tallies) == MOST_COUNTED)
            forget_rarest(self);
        size_t size = strlen(name) + 1;
        found = g_malloc0(sizeof *found + size);
        found->ticket = self->tickets++;
        memcpy(found->name, name, size);
        g_hash_table_insert(self->tallies, found->name, found);
    }
    found->requests++;
    found->cost_ns += cost_ns;
    self->requests++;
    self->cost_ns += cost_ns;
    return found->ticket;
}

static int by_share(const void *left, const void *right) {
    const tally *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : strcmp(a->name, b->name);
}

void census_close(class_census *self, log_file *file) {
    GList *all = g_hash_table_get_values(self->tallies);
    for (GList *link = all; link; link = link->next) {
        tally *one = link->data;
        one->share =
            MAX((double)one->requests / (double)self->requests, one->cost_ns / (self->cost_ns + 1));
    }
    all = g_list_sort(all, by_share);
    bool crowded = self->tickets >= LOG_MOST_CLASSES;
    size_t pooled = self->requests;
    file->class_names = g_new0(char *, LOG_MOST_CLASSES + 1);
    for (GList *link = all; link && self->kept_count < LOG_MOST_CLASSES - 1; link = link->next) {
        const tally *one = link->data;
        if (!*one->name || one->share < RARE_SHARE || (crowded && one->requests == 1))
            continue;
        file->class_names[self->kept_count] = printable(one->name, -1);
        self->kept[self->kept_count++] = one->ticket;
        pooled -= one->requests;
    }
    g_list_free(all);
    file->class_count = self->kept_count;
    if (pooled)
        file->class_names[file->class_count++] =
            g_strdup(self->kept_count ? "(other)" : LOG_UNLABELLED);
}

unsigned census_class(const class_census *self, uint32_t ticket) {
    unsigned place = 0;
    while (place < self->kept_count && self->kept[place] != ticket)
        place++;
    return place;
}

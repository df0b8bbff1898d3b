#include "workloads/tasks/working_set.h"

enum { LINE_WORDS = 8, DEFAULT_BYTES_PER_TASK = 64 << 10 };

/* The first word holds the number of the next line to chase. */
typedef struct {
    uint64_t words[LINE_WORDS];
} cache_line;

struct working_set {
    memory_kind kind;
    size_t lines;
    size_t lines_per_task;
    placement *where;
    unsigned homes;
    cache_line *copies[];
};

/* Links all lines into one cycle that no prefetcher follows. A congruential generator of full
 * period visits every number below a power of two; skipping those past the end keeps it one cycle.
 * Unlike a shuffle it writes in order, so a gigabyte is ready in a fraction of a second. */
static void link_lines(cache_line *copy, size_t lines) {
    uint64_t mask = (UINT64_C(1) << g_bit_storage(lines - 1)) - 1;
    for (size_t i = 0; i < lines; i++) {
        uint64_t next = i;
        do
            next = (next * 6364136223846793005U + 1442695040888963407U) & mask;
        while (next >= lines);
        copy[i].words[0] = next;
    }
}

working_set *working_set_new(const memory_spec *spec, placement *where, GError **error) {
    unsigned homes = placement_homes(where);
    size_t per_task = spec->bytes_per_task;
    if (per_task == 0)
        per_task = MIN(spec->working_set_bytes, DEFAULT_BYTES_PER_TASK);

    working_set *set = g_malloc0(sizeof *set + homes * sizeof(cache_line *));
    set->kind = spec->kind;
    set->lines = spec->working_set_bytes / sizeof(cache_line);
    set->lines_per_task = MAX(per_task / sizeof(cache_line), 1);
    set->where = where;
    for (; set->homes < homes; set->homes++) {
        cache_line *copy = placement_alloc(where, set->homes, set->lines * sizeof *copy, error);
        if (!copy) {
            working_set_free(set);
            return NULL;
        }
        link_lines(copy, set->lines);
        set->copies[set->homes] = copy;
    }
    return set;
}

void working_set_free(working_set *set) {
    for (unsigned home = 0; set && home < set->homes; home++)
        placement_release(set->where, home, set->copies[home], set->lines * sizeof(cache_line));
    g_free(set);
}

static uint64_t chase(const working_set *set, const cache_line *copy, size_t at) {
    for (size_t i = 0; i < set->lines_per_task; i++)
        at = copy[at].words[0];
    return at;
}

static uint64_t stream(const working_set *set, const cache_line *copy, size_t at) {
    uint64_t sum = 0;
    for (size_t i = 0; i < set->lines_per_task; i++) {
        /* Spelt out so that memory sets the pace, and not a loop over words. */
        const uint64_t *w = copy[at].words;
        sum += (w[0] + w[1]) + (w[2] + w[3]) + (w[4] + w[5]) + (w[6] + w[7]);
        at = at + 1 == set->lines ? 0 : at + 1;
    }
    return sum;
}

uint64_t working_set_visit(const working_set *set, uint64_t start) {
    const cache_line *copy = set->copies[placement_home(set->where)];
    size_t at = start % set->lines;
    return set->kind == MEMORY_CHASE ? chase(set, copy, at) : stream(set, copy, at);
}

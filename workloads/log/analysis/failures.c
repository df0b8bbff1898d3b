#include "workloads/log/analysis/failures.h"

#include "workloads/log/analysis/visits.h"

enum { MOST_SAMPLES = 1000, DRAW_SEED = 0xfa11ed };

/* A failure is a refusal if it took less than this share of its class's median success. One that
 * failed while being served takes about as long as the others. */
static const double refusal_share = 0.5;

/* Requests by class: those of class c are at[starts[c]] up to at[starts[c + 1]]. */
typedef struct {
    uint32_t *at;
    size_t starts[LOG_MOST_CLASSES + 1];
} class_index;

static bool is_served(log_tag tag) {
    return !tag.cost_unknown;
}

static bool is_success(log_tag tag) {
    return !tag.cost_unknown && !tag.failed;
}

static class_index index_classes(const log_file *file, bool (*counts)(log_tag)) {
    class_index index = {0};
    for (size_t i = 0; i < file->whole.count; i++)
        index.starts[file->tags[i].class_index] += counts(file->tags[i]);
    for (size_t c = 1; c <= LOG_MOST_CLASSES; c++)
        index.starts[c] += index.starts[c - 1];
    index.at = g_new0(uint32_t, index.starts[LOG_MOST_CLASSES] + 1);
    for (size_t i = file->whole.count; i-- > 0;)
        if (counts(file->tags[i]))
            index.at[--index.starts[file->tags[i].class_index]] = (uint32_t)i;
    return index;
}

void failures_find_refusals(log_file *file) {
    const log_request *requests = file->whole.requests;
    class_index successes = index_classes(file, is_success);
    double medians_ns[LOG_MOST_CLASSES], sample[MOST_SAMPLES];
    for (size_t c = 0; c < LOG_MOST_CLASSES; c++) {
        size_t all = successes.starts[c + 1] - successes.starts[c], count = MIN(all, MOST_SAMPLES);
        for (size_t i = 0; i < count; i++)
            sample[i] =
                log_request_ns(&requests[successes.at[successes.starts[c] + i * all / count]]);
        medians_ns[c] = quantile_of(sample, count, 0.5);
    }
    g_free(successes.at);
    for (size_t i = 0; i < file->whole.count; i++) {
        log_tag *tag = &file->tags[i];
        if (tag->failed && !tag->cost_unknown &&
            log_request_ns(&requests[i]) < refusal_share * medians_ns[tag->class_index]) {
            tag->cost_unknown = true;
            file->costs_unknown++;
        }
    }
}

void failures_draw_costs(log_file *file) {
    log_request *requests = file->whole.requests;
    class_index served = index_classes(file, is_served);
    size_t all = served.starts[LOG_MOST_CLASSES];
    for (size_t i = 0; all > 0 && i < file->whole.count; i++) {
        if (is_served(file->tags[i]))
            continue;
        const size_t *own = &served.starts[file->tags[i].class_index];
        uint64_t draw = mix_nth(DRAW_SEED, i);
        size_t place = own[1] > own[0] ? own[0] + draw % (own[1] - own[0]) : draw % all;
        requests[i].cpu_ns = requests[served.at[place]].cpu_ns;
        requests[i].block_ns = requests[served.at[place]].block_ns;
    }
    g_free(served.at);
}

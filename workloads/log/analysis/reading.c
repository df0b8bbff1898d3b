#include "workloads/log/analysis/reading.h"

#include "workloads/log/analysis/failures.h"
#include "workloads/log/analysis/idle.h"
#include "workloads/log/memory.h"

visit_list log_reading_visits(const log_reading *reading, log_window window, visits_choice choice) {
    const log_file *logged = reading->logged;
    int64_t since_tick_ns =
        logged->first_since_tick_ns + logged->whole.requests[window.first].arrival_ns;
    visit_list visits = {g_new(visit, window.count), 0, logged->stamp_resolution_ns,
                         -since_tick_ns};
    int64_t start_ns = 0;
    for (size_t i = window.first; i < window.first + window.count; i++) {
        start_ns += i > window.first ? log_gap_ns(&reading->demand, i) : 0;
        if (choice == VISITS_ALL || !reading->demand.tags[i].cost_unknown)
            visits.at[visits.count++] =
                (visit){start_ns, (float)log_request_ns(&logged->whole.requests[i]), (uint32_t)i};
    }
    return visits;
}

static void *copy_of(const void *bytes, size_t size, GError **error) {
    void *copy = log_allocate(size, error);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static bool correct_costs(log_reading *self, GError **error) {
    log_file *demand = &self->demand;
    size_t count = demand->whole.count;
    demand->tags = copy_of(demand->tags, count * sizeof(log_tag), error);
    demand->whole.requests =
        demand->tags ? copy_of(demand->whole.requests, count * sizeof(log_request), error) : NULL;
    if (!demand->whole.requests)
        return false;
    failures_find_refusals(demand);
    g_autofree visit *served = NULL;
    if (self->threads > 0 && demand->only_durations && !demand->drawn) {
        visit_list visits = log_reading_visits(self, (log_window){0, count}, VISITS_SERVED);
        served = visits.at;
        self->waiting = waiting_remove(&visits, demand->tags, self->threads);
        for (size_t i = 0; i < visits.count; i++)
            demand->whole.requests[served[i].request].block_ns = served[i].ns;
        for (size_t i = 0; i < self->waiting.unmeasured; i++)
            demand->tags[served[i].request].cost_unknown = true;
    }
    failures_draw_costs(demand);
    /* They were served, though their work had to be drawn. */
    for (size_t i = 0; served && i < self->waiting.unmeasured; i++)
        demand->tags[served[i].request].cost_unknown = false;
    log_take_means(&demand->whole);
    return true;
}

log_reading *log_reading_new(const log_file *file, unsigned threads, GError **error) {
    g_autoptr(log_reading) self = g_new(log_reading, 1);
    *self = (log_reading){.logged = file, .demand = *file, .threads = threads};
    self->demand.breaks = idle_find_breaks(&file->whole);
    bool has_costs = file->whole.has_cpu || file->whole.has_block;
    if (has_costs && (threads > 0 || file->failed > 0 || file->costs_unknown > 0) &&
        !correct_costs(self, error))
        return NULL;
    return g_steal_pointer(&self);
}

void log_reading_free(log_reading *reading) {
    if (reading->demand.whole.requests != reading->logged->whole.requests)
        g_free(reading->demand.whole.requests);
    if (reading->demand.tags != reading->logged->tags)
        g_free(reading->demand.tags);
    g_free(reading);
}

#include "bench/model/draws.h"

/* The batches of more series would not stay in the cache. */
enum { MOST_SERIES = 1024 };

model_draws draws_new(const workload_spec *spec, unsigned step_count) {
    unsigned count = spec->load == LOAD_CLIENTS ? spec->clients : 1;
    if (spec->class_count > 0 || spec->load == LOAD_LOG || count > MOST_SERIES)
        count = 0;
    size_t batches = (size_t)count * step_count;
    return (model_draws){spec, step_count, batches ? count : 0, g_new0(draw_series, count),
                         g_new(draw_batch, batches)};
}

void draws_clear(model_draws *self) {
    g_free(self->series);
    g_free(self->batches);
}

/* False for a task that comes out of turn: a batch would then be mostly wasted. */
static bool take_from_batch(model_draws *self, uint64_t number, task_costs *costs) {
    const task_spec *task = &self->spec->task;
    size_t steps = self->step_count, count = self->series_count;
    uint64_t nth = count > 1 ? number / count : number, index = number - nth * count;
    draw_series *series = &self->series[index];
    draw_batch *batches = &self->batches[index * steps];
    if (G_UNLIKELY(nth >= series->batch_end) && nth == series->expected) {
        for (size_t i = 0; i < steps; i++)
            if (task->steps[i].time.kind != DISTRIBUTION_CONSTANT || series->batch_end == 0)
                generate_batch(self->spec, &task->steps[i], number, count, &batches[i]);
        series->batch_end = nth + DRAWS_PER_BATCH;
    }
    series->expected = nth + 1;
    uint64_t place = nth + DRAWS_PER_BATCH - series->batch_end;
    if (place >= DRAWS_PER_BATCH)
        return false;
    for (size_t i = 0; i < steps; i++)
        costs->step_ns[i] = batches[i].ns[place];
    return true;
}

void draws_take(model_draws *self, unsigned class_index, uint64_t id, task_costs *costs) {
    bool is_first_attempt = id == task_id_number(id);
    if (self->series_count == 0 || !is_first_attempt || !take_from_batch(self, id, costs))
        generate_class_costs(self->spec, class_index, id, costs);
}

#include "bench/sweep/collection.h"

#include "bench/sweep/describe.h"

point_collection collection_new(harness *shared, request *flags, const settings *whole) {
    point_collection made = {.shared = shared,
                             .plan = {.cases = g_ptr_array_new(),
                                      .points = g_ptr_array_new_with_free_func(g_free),
                                      .whole = *whole},
                             .records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free),
                             .marks = g_ptr_array_new()};
    g_ptr_array_add(made.plan.cases, flags);
    return made;
}

void collection_clear(point_collection *self) {
    g_ptr_array_unref(self->plan.cases);
    g_ptr_array_unref(self->plan.points);
    g_ptr_array_unref(self->records);
    g_ptr_array_unref(self->marks);
}

void collection_add_point(point_collection *self, const planned_point *point, const char *case_name,
                          const char *mark) {
    planned_point *copy = g_memdup2(point, sizeof *point);
    if (case_name)
        settings_give(&copy->point, SETTING_CASE, value_of_text(SETTING_CASE, case_name));
    g_ptr_array_add(self->plan.points, copy);
    g_ptr_array_add(self->marks, (char *)mark);
}

void collection_add_record(point_collection *self, trial_record *record) {
    record->point = self->plan.points->len - 1;
    g_ptr_array_add(self->records, record);
}

void collection_mark(point_collection *self, const char *mark) {
    void **latest = &self->marks->pdata[self->marks->len - 1];
    if (!*latest)
        *latest = (char *)mark;
}

void mark_derived(sweep_manifest *manifest, const char *name) {
    int setting = manifest_find_setting(manifest, name);
    if (setting >= 0)
        manifest_setting_at(manifest, setting)->derived = true;
}

dataset *collection_finish(point_collection *self) {
    static const char *const lengths[] = {"duration", "warmup", "incident-at", "incident-for"};
    dataset *data = dataset_new(plan_describe(self->shared, &self->plan));
    data->manifest->repeat = 1;
    for (unsigned i = 0; i < self->records->len; i++)
        dataset_add(data, self->records->pdata[i]);
    g_ptr_array_set_free_func(self->records, NULL);
    for (unsigned i = 0; i < self->marks->len; i++)
        manifest_point_at(data->manifest, i)->mark = g_strdup(self->marks->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        mark_derived(data->manifest, lengths[i]);
    return data;
}

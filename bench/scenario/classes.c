#include "bench/scenario/classes.h"

#include "bench/settings/classes.h"
#include "bench/support/intern.h"

distribution distribution_of_value(const parsed_value *one, double scale) {
    if (!one)
        return (distribution){0};
    distribution made = {.kind = one->form, .ns = scale * one->parts[0]};
    if (made.kind == DISTRIBUTION_BIMODAL) {
        made.slow_ns = scale * one->parts[1];
        made.slow_share = one->parts[2];
    } else {
        made.shape = one->parts[1];
    }
    return made;
}

/* Of the part that a setting names; the first if it is not set. */
static unsigned index_of(const settings *point, const settings_part *class, unsigned step,
                         setting_id id) {
    const parsed_value *name = part_value(class, step, id);
    return name ? settings_find_part(point, setting_refers_to(id), name->text) : 0;
}

static void add_step(const settings *point, const settings_part *class, unsigned step,
                     double slowdown, task_spec *task) {
    setting_id action = step_action(class, step);
    const parsed_value *time =
        part_value(class, step, action == SETTING_HOLD ? SETTING_HOLD_FOR : action);
    const parsed_value *count = part_value(class, step, SETTING_CALL_COUNT);
    if (action == SETTING_CALL)
        task_add_call(task, index_of(point, class, step, action),
                      count ? (unsigned)count->number : 1);
    else if (action == SETTING_HOLD)
        task_add_hold(task, index_of(point, class, step, action),
                      distribution_of_value(time, slowdown));
    else if (action == SETTING_BLOCK)
        task_add_step(task, STEP_BLOCK, distribution_of_value(time, slowdown));
    else
        task_add_step(task, action == SETTING_LOCK ? STEP_LOCK : STEP_COMPUTE,
                      distribution_of_value(time, 1));
}

static task_class *classes_of(const settings *point, double slowdown) {
    unsigned count = settings_part_count(point, SECTION_CLASSES);
    task_class *classes = g_new0(task_class, count);
    for (unsigned i = 0; i < count; i++) {
        const settings_part *class = settings_part_at(point, SECTION_CLASSES, i);
        const parsed_value *share = part_value(class, 0, SETTING_SHARE);
        classes[i].name = class->name;
        classes[i].share = share ? share->number : 0;
        classes[i].pool = index_of(point, class, 0, SETTING_CLASS_POOL);
        for (unsigned step = 1; step <= part_step_count(class); step++)
            add_step(point, class, step, slowdown, &classes[i].task);
    }
    return classes;
}

/* Classes are large, so the points of a sweep share them wherever they can. */
static const task_class *shared_classes(const settings *point, double slowdown) {
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    struct {
        double slowdown;
        const void *classes;
        const char *pools[WORKLOAD_MAX_POOLS], *resources[WORKLOAD_MAX_RESOURCES];
    } inputs = {.slowdown = slowdown, .classes = settings_part_at(point, SECTION_CLASSES, 0)};
    for (unsigned i = 0; i < settings_part_count(point, SECTION_POOLS); i++)
        inputs.pools[i] = settings_part_at(point, SECTION_POOLS, i)->name;
    for (unsigned i = 0; i < settings_part_count(point, SECTION_RESOURCES); i++)
        inputs.resources[i] = settings_part_at(point, SECTION_RESOURCES, i)->name;
    void *key = (void *)intern_bytes(&inputs, sizeof inputs);
    if (!g_hash_table_contains(known, key))
        g_hash_table_insert(known, key, classes_of(point, slowdown));
    return g_hash_table_lookup(known, key);
}

void resolve_classes(const settings *point, double slowdown, workload_spec *load) {
    load->resource_count = settings_part_count(point, SECTION_RESOURCES);
    for (unsigned i = 0; i < load->resource_count; i++) {
        const settings_part *resource = settings_part_at(point, SECTION_RESOURCES, i);
        load->resources[i] = (resource_spec){
            resource->name, (unsigned)part_value(resource, 0, SETTING_UNITS)->number};
    }
    load->class_count = settings_part_count(point, SECTION_CLASSES);
    load->classes = load->class_count ? shared_classes(point, slowdown) : NULL;
}

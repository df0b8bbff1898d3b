#include "bench/sweep/targets.h"

#include "bench/settings/slo.h"
#include "bench/support/intern.h"

static GPtrArray *class_names(harness *shared, const scenario *whole) {
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < whole->load.class_count; i++)
        g_ptr_array_add(names, (char *)whole->load.classes[i].name);
    const log_file *logged =
        whole->log.path ? harness_findings(shared, &whole->log, NULL)->reading->logged : NULL;
    for (size_t i = 0; logged && i < logged->class_count; i++)
        g_ptr_array_add(names, logged->class_names[i]);
    return names;
}

bool targets_resolve(harness *shared, const settings *point, scenario *whole, GError **error) {
    if (point->target_count == 0)
        return true;
    g_autoptr(GPtrArray) names = class_names(shared, whole);
    g_autofree scenario_target *made = g_new0(scenario_target, point->target_count);
    for (unsigned i = 0; i < point->target_count; i++) {
        const slo_target *target = &point->targets[i];
        unsigned index = 0;
        if (target->class_name &&
            !g_ptr_array_find_with_equal_func(names, target->class_name, g_str_equal, &index))
            return refuse_owner(target->setting, SECTION_CLASSES, target->class_name, names, error);
        g_autofree char *text = g_strjoin(":", target->class_name, target->value->text, NULL);
        made[i].text = target->class_name ? g_intern_string(text) : target->value->text;
        /* The one class of a log is all of it, and has no figures of its own. */
        made[i].class_name = whole->log.path && names->len == 1 ? NULL : target->class_name;
        made[i].class_index = index;
        made[i].metric = slo_value_metric(target->value);
        made[i].ns = target->value->parts[0];
    }
    whole->targets = intern_bytes(made, point->target_count * sizeof *made);
    whole->target_count = point->target_count;
    return true;
}

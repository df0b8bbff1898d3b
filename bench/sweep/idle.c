#include "bench/sweep/idle.h"

#include "bench/settings/classes.h"
#include "bench/settings/parts.h"
#include "bench/sweep/defaults.h"

/* Whether it was given at some point to no purpose, and at none to some. `key` may be NULL. */
static bool is_in_vain(const sweep_plan *plan, setting_id id, const dotted_key *key) {
    bool surprises = false;
    for (unsigned i = 0; i < plan->points->len; i++) {
        const settings *point = &plan_point(plan, i)->point;
        dotted_value own =
            key ? settings_dotted(point, key)
                : (dotted_value){NULL, point->values[id], point->given[id], point->idle[id]};
        if (!own.given)
            continue;
        if (!own.idle)
            return false;
        const parsed_value *core =
            key ? settings_dotted(point, key_of(key->section, key->owner, 0, SETTING_CORE)).value
                : point->values[SETTING_CORE];
        double harmless =
            id == SETTING_MAX ? MAX(core ? core->number : 0, 1) : id == SETTING_PRODUCERS;
        surprises |= own.value->number != harmless;
    }
    return surprises;
}

/* An idle max or capacity is how these pools behave, and worth a word, as is what a flag leaves of
 * a script's retries or incident. Any other idle setting shows that the user expects a load that
 * they will not get. */
static bool check_effect(const sweep_plan *plan, setting_id id, GError **error) {
    if (!is_in_vain(plan, id, NULL))
        return true;
    const char *name = setting_table[id].name;
    if (setting_is_of_pool(id) && settings_part_count(&plan_point(plan, 0)->point, SECTION_POOLS)) {
        warn("%s has no effect here: each pool sets its own, or has no use for it; see --%s", name,
             settings_pool_key(&plan_point(plan, 0)->point, 0, id));
        return true;
    }
    if (!setting_needs(id))
        return true;
    if (setting_configures_pool(id) || setting_table[id].group == GROUP_CALLERS ||
        id == SETTING_DURATION || id == SETTING_WARMUP) {
        warn("%s has no effect here: it needs %s", name, setting_needs(id));
        return true;
    }
    refuse_setting(error, name, NULL, "has no effect here: it needs %s", setting_needs(id));
    return request_locate(g_ptr_array_index(plan->cases, 0), error);
}

/* Most likely a class lacks its `pool`, and runs on the first. */
static void warn_if_pool_unused(const sweep_plan *plan, const char *pool) {
    for (unsigned i = 0; i < plan->points->len; i++) {
        const planned_point *one = plan_point(plan, i);
        const workload_spec *load = &one->scenario.load;
        int index = settings_find_part(&one->point, SECTION_POOLS, pool);
        for (unsigned j = 0; j < MAX(load->class_count, 1); j++)
            if (index == (int)workload_pool_of(load, j))
                return;
    }
    warn("pools.%s has no effect here: it needs a class that names it as its pool", pool);
}

static void warn_if_class_unused(const sweep_plan *plan, const char *class) {
    for (unsigned i = 0; i < plan->points->len; i++)
        if (class_is_used(&plan_point(plan, i)->point, class))
            return;
    warn("classes.%s has no effect here: it needs a share, or a step that calls it", class);
}

static bool sleeps(const workload_spec *load) {
    for (unsigned i = 0; i < MAX(load->class_count, 1); i++) {
        const task_spec *task = workload_task(load, i);
        for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
            if ((step->kind == STEP_BLOCK || step->kind == STEP_HOLD) &&
                !distribution_is_zero(&step->time))
                return true;
    }
    return load->load == LOAD_LOG;
}

/* The run would report a recovery from nothing. */
static void warn_if_nothing_slows(const sweep_plan *plan) {
    bool slows = false;
    for (unsigned i = 0; i < plan->points->len; i++) {
        const workload_spec *load = &plan_point(plan, i)->scenario.load;
        if (load->incident.kind != INCIDENT_SLOW)
            continue;
        if (sleeps(load))
            return;
        slows = true;
    }
    if (slows)
        warn("incident has no effect here: slow needs tasks that block or hold a resource");
}

bool plan_check_idle(const sweep_plan *plan, const GPtrArray *keys, GError **error) {
    for (int id = 0; id < SETTING_COUNT; id++) {
        if ((setting_needs(id) || setting_is_of_pool(id)) && !check_effect(plan, id, error))
            return false;
    }
    warn_if_nothing_slows(plan);
    for (unsigned i = 0; i < keys->len; i++) {
        const dotted_key *key = keys->pdata[i];
        if (key->id == SETTING_POOL)
            warn_if_pool_unused(plan, key->owner);
        if (key->step == 1 && key->id != SETTING_HOLD_FOR && key->id != SETTING_CALL_COUNT)
            warn_if_class_unused(plan, key->owner);
        if (setting_needs(key->id) && is_in_vain(plan, key->id, key))
            warn("%s has no effect here: it needs %s", key->name, setting_needs(key->id));
    }
    return true;
}

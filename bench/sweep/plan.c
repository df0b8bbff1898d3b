#include "bench/sweep/plan.h"

#include "bench/pools/simulator.h"
#include "bench/settings/dotted.h"
#include "bench/settings/parts.h"
#include "bench/settings/slo.h"
#include "bench/support/bounds.h"
#include "bench/sweep/defaults.h"
#include "bench/sweep/equal.h"
#include "bench/sweep/idle.h"
#include "results/manifest.h"

/* The values of each setting within one case, on one number of CPUs, which fixes what 2x means. */
typedef struct {
    const request *source;
    GPtrArray *values[SETTING_COUNT];
    dotted_grid *dotted;
    settings targets; /* and nothing else */
} grid;

static void grid_free(void *freed) {
    grid *self = freed;
    for (int id = 0; id < SETTING_COUNT && self->values[id]; id++)
        g_ptr_array_unref(self->values[id]);
    if (self->dotted)
        dotted_grid_free(self->dotted);
    g_free(self);
}

static double grid_size(const grid *self) {
    double size = dotted_grid_size(self->dotted);
    for (int id = 0; id < SETTING_COUNT; id++)
        size *= MAX(self->values[id]->len, 1);
    return size;
}

static bool grid_fill(grid *self, const parsed_value *cpus, double machine_cpus, GError **error) {
    for (int id = 0; id < SETTING_COUNT; id++) {
        self->values[id] =
            id == SETTING_CPUS || !setting_can_vary(id)
                ? g_ptr_array_new()
                : request_values(self->source, id, cpus ? cpus->number : machine_cpus, error);
        if (!self->values[id])
            return false;
    }
    if (cpus)
        g_ptr_array_add(self->values[SETTING_CPUS], (parsed_value *)cpus);
    self->dotted = dotted_grid_new(self->source, cpus ? cpus->number : machine_cpus, error);
    return (self->dotted && slo_take(self->source, &self->targets, error)) ||
           request_locate(self->source, error);
}

typedef struct {
    double points, parts;
} sweep_size;

static bool add_grids(const harness *shared, const request *source, GPtrArray *grids,
                      sweep_size *size, GError **error) {
    double machine_cpus = shared->host->usable_cpus;
    g_autoptr(GPtrArray) cpus = request_values(source, SETTING_CPUS, machine_cpus, error);
    if (!cpus)
        return false;
    for (unsigned i = 0; i < MAX(cpus->len, 1); i++) {
        grid *made = g_memdup2(&(grid){.source = source}, sizeof(grid));
        g_ptr_array_add(grids, made);
        if (!grid_fill(made, cpus->len ? g_ptr_array_index(cpus, i) : NULL, machine_cpus, error))
            return false;
        size->points += grid_size(made);
        size->parts += grid_size(made) * dotted_grid_parts(made->dotted);
        if (size->points > LIMIT_POINTS)
            return bad_input(error, "the sweep has at least %.0f points, past the limit of %d",
                             size->points, LIMIT_POINTS);
        if (size->parts > LIMIT_NAMED_PARTS)
            return bad_input(error,
                             "the sweep's points times their pools, resources and classes are past "
                             "the limit of %d",
                             LIMIT_NAMED_PARTS);
    }
    return true;
}

static settings grid_point(const grid *self, size_t index) {
    settings point = self->targets;
    size_t dotted = (size_t)dotted_grid_size(self->dotted);
    dotted_grid_give(self->dotted, index % dotted, &point);
    index /= dotted;
    for (int id = SETTING_COUNT - 1; id >= 0; id--) {
        const GPtrArray *values = self->values[id];
        if (values->len == 0)
            continue;
        settings_give(&point, id, g_ptr_array_index(values, index % values->len));
        index /= values->len;
    }
    return point;
}

static void planned_point_free(void *freed) {
    g_clear_error(&((planned_point *)freed)->reason);
    g_free(freed);
}

static bool add_points(harness *shared, sweep_plan *plan, const grid *from, GError **error) {
    for (size_t i = 0, size = grid_size(from); i < size; i++) {
        planned_point made = {.point = grid_point(from, i), .same_as = -1};
        g_autoptr(GError) reason = NULL;
        made.verdict = point_resolve(shared, &made.point, &made.scenario, &reason);
        if (made.verdict == POINT_BAD_INPUT) {
            g_propagate_error(error, g_steal_pointer(&reason));
            return request_locate(from->source, error);
        }
        made.reason = g_steal_pointer(&reason);
        plan->impossible += made.verdict == POINT_IMPOSSIBLE;
        plan->unavailable += made.verdict == POINT_UNAVAILABLE;
        g_ptr_array_add(plan->points, g_memdup2(&made, sizeof made));
    }
    return true;
}

GPtrArray *plan_keys(const sweep_plan *plan) {
    GPtrArray *keys = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* keys, and parts by their items */
    for (section_id section = 0; section < SECTION_COUNT; section++) {
        for (unsigned i = 0; i < plan->points->len; i++) {
            const settings *point = &plan_point(plan, i)->point;
            for (unsigned j = 0; j < settings_part_count(point, section); j++) {
                const settings_part *part = settings_part_at(point, section, j);
                size_t count = g_hash_table_add(seen, (void *)part->items) ? part->count : 0;
                for (size_t k = 0; k < count; k++)
                    if (g_hash_table_add(seen, (void *)part->items[k].key))
                        g_ptr_array_add(keys, (void *)part->items[k].key);
            }
        }
    }
    return keys;
}

static bool check_keys(const sweep_plan *plan, const GPtrArray *keys, GError **error) {
    double columns = SETTING_COUNT + keys->len;
    return (columns < MANIFEST_MAX_SETTINGS &&
            columns * plan->points->len <= MANIFEST_MAX_VALUES) ||
           bad_input(error,
                     "the sweep is past the limit of %d settings, or of %.0f points times settings",
                     MANIFEST_MAX_SETTINGS, MANIFEST_MAX_VALUES);
}

static bool read_whole(sweep_plan *plan, GError **error) {
    const request *first = g_ptr_array_index(plan->cases, 0);
    for (int id = 0; id < SETTING_COUNT; id++) {
        if (!setting_can_vary(id) && id != SETTING_FIGURES && id != SETTING_SLO &&
            !request_take(first, id, 1, &plan->whole, error))
            return false;
    }
    if (!slo_take(first, &plan->whole, error))
        return request_locate(first, error);
    return defaults_apply(&plan->whole, 1, error);
}

static bool check_plan(const sweep_plan *plan, GError **error) {
    unsigned possible = plan->points->len - plan->impossible - plan->unavailable;
    if (possible == 0) {
        g_propagate_error(error, g_error_copy(plan_point(plan, 0)->reason));
        if (plan->points->len > 1)
            warn("no point of the sweep can be measured");
        return request_locate(g_ptr_array_index(plan->cases, 0), error);
    }
    double trials = (possible - plan->equal) * settings_number(&plan->whole, SETTING_REPEAT);
    if (trials > LIMIT_TRIALS)
        return bad_input(error, "the sweep has %.0f trials, past the limit of %d", trials,
                         LIMIT_TRIALS);
    g_autoptr(GPtrArray) keys = plan_keys(plan);
    return check_keys(plan, keys, error) && plan_check_idle(plan, keys, error);
}

static void warn_of_simulations(harness *shared, const sweep_plan *plan) {
    const planned_point *stand_in = NULL;
    bool unsure = false;
    for (unsigned i = 0; i < plan->points->len; i++) {
        const planned_point *one = plan_point(plan, i);
        if (one->verdict != POINT_OK || !one->scenario.simulated)
            continue;
        stand_in = !stand_in && point_lacks_quota(&one->point) ? one : stand_in;
        unsure |= model_is_unsure(&one->scenario);
    }
    if (stand_in)
        warn("%s, so it is simulated. To measure it, start poolbench under that "
             "quota: systemd-run --user --scope -p CPUQuota=%g%% poolbench ...",
             harness_obstacle(shared, &stand_in->scenario.placement)->message,
             100 * stand_in->scenario.placement.cpus);
    if (unsure)
        warn("the model cannot tell exactly how many tasks are refused: a client that does not "
             "think races the worker that answered it, and the scheduler decides who wins");
}

sweep_plan *sweep_plan_new(harness *shared, GPtrArray *cases, GError **error) {
    g_autoptr(sweep_plan) plan = g_new0(sweep_plan, 1);
    plan->cases = g_ptr_array_ref(cases);
    plan->points = g_ptr_array_new_with_free_func(planned_point_free);
    if (!read_whole(plan, error))
        return NULL;

    g_autoptr(GPtrArray) grids = g_ptr_array_new_with_free_func(grid_free);
    sweep_size size = {0};
    for (unsigned i = 0; i < cases->len; i++) {
        if (!add_grids(shared, g_ptr_array_index(cases, i), grids, &size, error))
            return NULL;
    }
    for (unsigned i = 0; i < grids->len; i++) {
        if (!add_points(shared, plan, g_ptr_array_index(grids, i), error))
            return NULL;
    }
    if (!settings_on(&plan->whole, SETTING_MEASURE_ALL))
        plan_find_equal_points(plan);
    if (!check_plan(plan, error))
        return NULL;
    warn_of_simulations(shared, plan);
    return g_steal_pointer(&plan);
}

void sweep_plan_free(sweep_plan *plan) {
    g_ptr_array_unref(plan->cases);
    g_ptr_array_unref(plan->points);
    g_free(plan);
}

#include "bench/sweep/plan.h"

#include "bench/pools/simulator.h"
#include "bench/support/bounds.h"
#include "bench/sweep/defaults.h"

/* The values of each setting within one case, on one number of CPUs, which fixes what 2x means. */
typedef struct {
    const request *source;
    GPtrArray *values[SETTING_COUNT];
} grid;

static void grid_free(void *freed) {
    grid *self = freed;
    for (int id = 0; id < SETTING_COUNT && self->values[id]; id++)
        g_ptr_array_unref(self->values[id]);
    g_free(self);
}

static double grid_size(const grid *self) {
    double size = 1;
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
    return true;
}

static bool add_grids(const harness *shared, const request *source, GPtrArray *grids,
                      double *points, GError **error) {
    double machine_cpus = shared->host->usable_cpus;
    g_autoptr(GPtrArray) cpus = request_values(source, SETTING_CPUS, machine_cpus, error);
    if (!cpus)
        return false;
    for (unsigned i = 0; i < MAX(cpus->len, 1); i++) {
        grid *made = g_memdup2(&(grid){.source = source}, sizeof(grid));
        g_ptr_array_add(grids, made);
        if (!grid_fill(made, cpus->len ? g_ptr_array_index(cpus, i) : NULL, machine_cpus, error))
            return false;
        *points += grid_size(made);
        if (*points > LIMIT_POINTS)
            return bad_input(error, "the sweep has at least %.0f points, past the limit of %d",
                             *points, LIMIT_POINTS);
    }
    return true;
}

static settings grid_point(const grid *self, size_t index) {
    settings point = {0};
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

static void find_equal_points(sweep_plan *plan) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(point_hash, point_equal);
    for (unsigned i = 0; i < plan->points->len; i++) {
        planned_point *one = g_ptr_array_index(plan->points, i);
        void *first = NULL;
        if (one->verdict != POINT_OK)
            continue;
        if (g_hash_table_lookup_extended(firsts, &one->point, NULL, &first)) {
            one->same_as = GPOINTER_TO_INT(first);
            plan->equal++;
        } else {
            g_hash_table_insert(firsts, &one->point, GINT_TO_POINTER(i)); // NOLINT(*-int-to-ptr)
        }
    }
}

/* An idle max or capacity is how these pools behave, and worth a word, as is what a flag leaves of
 * a script's retries or incident. Any other idle setting shows that the user expects a load that
 * they will not get. */
static bool check_effect(const sweep_plan *plan, setting_id id, GError **error) {
    bool surprises = false;
    for (unsigned i = 0; i < plan->points->len; i++) {
        const settings *point = &plan_point(plan, i)->point;
        if (point->given[id] && !point->idle[id])
            return true;
        double harmless = id == SETTING_MAX ? MAX(settings_number(point, SETTING_CORE), 1)
                                            : id == SETTING_PRODUCERS;
        surprises |= point->given[id] && point->values[id]->number != harmless;
    }
    if (!surprises)
        return true;
    const char *name = setting_table[id].name;
    if (setting_configures_pool(id) || setting_table[id].group == GROUP_CALLERS ||
        id == SETTING_DURATION || id == SETTING_WARMUP) {
        warn("%s has no effect here: it needs %s", name, setting_needs(id));
        return true;
    }
    refuse_setting(error, name, NULL, "has no effect here: it needs %s", setting_needs(id));
    return request_locate(g_ptr_array_index(plan->cases, 0), error);
}

static bool read_whole(sweep_plan *plan, GError **error) {
    const request *first = g_ptr_array_index(plan->cases, 0);
    for (int id = 0; id < SETTING_COUNT; id++) {
        if (!setting_can_vary(id) && id != SETTING_FIGURES &&
            !request_take(first, id, 1, &plan->whole, error))
            return false;
    }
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
    for (int id = 0; id < SETTING_COUNT; id++) {
        if (setting_needs(id) && !check_effect(plan, id, error))
            return false;
    }
    return true;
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
    double points = 0;
    for (unsigned i = 0; i < cases->len; i++) {
        if (!add_grids(shared, g_ptr_array_index(cases, i), grids, &points, error))
            return NULL;
    }
    for (unsigned i = 0; i < grids->len; i++) {
        if (!add_points(shared, plan, g_ptr_array_index(grids, i), error))
            return NULL;
    }
    if (!settings_on(&plan->whole, SETTING_MEASURE_ALL))
        find_equal_points(plan);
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

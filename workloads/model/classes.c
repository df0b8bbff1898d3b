#include "workloads/model/classes.h"

#include <math.h>

/* Thirds may be typed as 33.3%. */
static const double share_rounding = 0.0011;

static bool refuse_class(const task_class *one, const char *key, const char *problem,
                         GError **error) {
    g_autofree char *setting = g_strdup_printf("classes.%s.%s", one->name, key);
    return refuse_setting(error, setting, NULL, "%s", problem);
}

static const char *step_problem(const workload_spec *spec, const task_step *step) {
    if (step->kind == STEP_MEMORY || step->kind == STEP_PLUGIN)
        return "a class cannot use memory or a plug-in";
    if (step->kind == STEP_HOLD && step->resource >= spec->resource_count)
        return "holds an unknown resource";
    if (step->kind == STEP_CALL && step->callee >= spec->class_count)
        return "calls an unknown class";
    if (step->kind == STEP_CALL && (step->count < 1 || step->count > TASK_MAX_CALL_COUNT))
        return "a call's count must be from 1 to 256";
    return distribution_problem(&step->time);
}

static bool check_class(const workload_spec *spec, const task_class *one, GError **error) {
    if (!(one->share >= 0 && one->share <= 1))
        return refuse_class(one, "share", "must be from 0% to 100%", error);
    if (one->pool >= WORKLOAD_MAX_POOLS)
        return refuse_class(one, "pool", "is unknown", error);
    for (unsigned i = 0; i < one->task.step_count; i++) {
        const char *problem = step_problem(spec, &one->task.steps[i]);
        if (problem)
            return refuse_class(one, "steps", problem, error);
    }
    return true;
}

typedef struct {
    bool entered, finished;
    unsigned depth;
    uint64_t tasks;
} call_tree;

static bool refuse_cycle(const workload_spec *spec, const task_class *caller, const task_step *step,
                         GError **error) {
    const task_class *callee = &spec->classes[step->callee];
    g_autofree char *key = g_strdup_printf("steps.%td.call", step - caller->task.steps + 1);
    g_autofree char *problem = callee == caller
                                   ? g_strdup_printf("the class '%s' calls itself", callee->name)
                                   : g_strdup_printf("the class '%s' calls itself, through '%s'",
                                                     callee->name, caller->name);
    return refuse_class(caller, key, problem, error);
}

static bool measure_calls(const workload_spec *spec, unsigned index, call_tree *trees,
                          GError **error) {
    const task_class *one = &spec->classes[index];
    call_tree *tree = &trees[index];
    if (tree->entered)
        return true;
    *tree = (call_tree){.entered = true, .tasks = 1};
    for (const task_step *step = one->task.steps; step < one->task.steps + one->task.step_count;
         step++) {
        if (step->kind != STEP_CALL)
            continue;
        if (trees[step->callee].entered && !trees[step->callee].finished)
            return refuse_cycle(spec, one, step, error);
        if (!measure_calls(spec, step->callee, trees, error))
            return false;
        tree->depth = MAX(tree->depth, trees[step->callee].depth + 1);
        tree->tasks += step->count * trees[step->callee].tasks;
    }
    tree->finished = true;
    if (tree->depth > WORKLOAD_MAX_CALL_DEPTH)
        return refuse_class(one, "steps", "its calls go past the limit of 4 deep", error);
    return tree->tasks <= WORKLOAD_MAX_REQUEST_TASKS ||
           refuse_class(one, "steps", "its calls go past the limit of 4096 tasks for a request",
                        error);
}

static bool check_resources(const workload_spec *spec, GError **error) {
    if (spec->resource_count > WORKLOAD_MAX_RESOURCES)
        return refuse_setting(error, "resources", NULL, "has more than the limit of %d",
                              WORKLOAD_MAX_RESOURCES);
    for (unsigned i = 0; i < spec->resource_count; i++) {
        if (spec->resources[i].units > 0)
            continue;
        g_autofree char *setting = g_strconcat("resources.", spec->resources[i].name, NULL);
        return refuse_setting(error, setting, NULL, "needs at least 1 unit");
    }
    return true;
}

bool classes_check_shares(const workload_spec *spec, GError **error) {
    double shares = 0;
    for (unsigned i = 0; i < spec->class_count; i++)
        shares += spec->classes[i].share;
    return spec->class_count == 0 || fabs(shares - 1) <= share_rounding ||
           refuse_setting(error, "classes", NULL, "the shares add up to %g%%, and not to 100%%",
                          100 * shares);
}

bool classes_check(const workload_spec *spec, GError **error) {
    if (!check_resources(spec, error))
        return false;
    if (spec->class_count == 0)
        return true;
    if (spec->class_count > WORKLOAD_MAX_CLASSES)
        return refuse_setting(error, "classes", NULL, "has more than the limit of %d",
                              WORKLOAD_MAX_CLASSES);
    if (spec->load == LOAD_LOG)
        return refuse_setting(error, "classes", "give a rate or clients in place of the log",
                              "a log has its own classes and costs");
    if (!workload_is_timed(spec))
        return refuse_setting(error, "classes", NULL, "needs a rate or clients");
    for (unsigned i = 0; i < spec->class_count; i++)
        if (!check_class(spec, &spec->classes[i], error))
            return false;
    if (!classes_check_shares(spec, error))
        return false;
    call_tree trees[WORKLOAD_MAX_CLASSES] = {0};
    for (unsigned i = 0; i < spec->class_count; i++)
        if (!measure_calls(spec, i, trees, error))
            return false;
    return true;
}

#include "bench/explain/transcript.h"

#include "bench/explain/stepper.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    stepper *stepper;
    const explain_script *script;
    GString *line;
} transcript;

static bool put(transcript *self, const char *result) {
    g_string_append(self->line, result);
    return true;
}

static bool put_boolean(transcript *self, bool truth) {
    return put(self, truth ? "true" : "false");
}

static bool succeeded(int result, GError **error) {
    return result == 0 || failure(error, "%s", tpe_strerror(result));
}

static void put_name(transcript *self, const stepper_task *task, size_t index) {
    put(self, index > 0 ? "," : "");
    put(self, task->name);
}

static void put_list(transcript *self, tpe_task_list list) {
    for (size_t i = 0; i < list.count; i++)
        put_name(self, tpe_task_arg(&list.tasks[i]), i);
    put(self, list.count ? "" : "-");
}

static void put_running(transcript *self) {
    size_t count = 0;
    for (unsigned i = 0; i < self->stepper->live->len; i++) {
        const stepper_task *task = self->stepper->live->pdata[i];
        if (task->phase == PHASE_RUNNING)
            put_name(self, task, count++);
    }
    put(self, count ? "" : "-");
}

static bool put_state(transcript *self, GError **error) {
    static const char *const states[] = {"RUNNING", "SHUTDOWN", "STOP", "TIDYING", "TERMINATED"};
    tpe_stats stats;
    tpe_task_list queued;
    if (!stepper_settle(self->stepper, &stats, error) ||
        !succeeded(tpe_get_queue(self->stepper->pool, &queued), error))
        return false;
    g_string_append_printf(self->line,
                           " | %s pool=%d active=%d largest=%d started=%" PRIu64
                           " completed=%" PRIu64 " running=",
                           states[stats.state], stats.pool_size, stats.active,
                           stats.largest_pool_size, stats.threads_started, stats.completed);
    put_running(self);
    put(self, " queued=");
    put_list(self, queued);
    free(queued.tasks);
    return true;
}

static bool submit(transcript *self, const explain_step *step, GError **error) {
    stepper_task wanted = {
        .name = self->script->task_names->pdata[step->task],
        .priority = step->values[OPTION_PRIORITY],
        .stubborn = step->given[OPTION_STUBBORN],
        .wants_future = step->verb == VERB_SUBMIT,
    };
    int result = stepper_submit(self->stepper, wanted);
    if (result == TPE_EREJECTED)
        return put(self, "rejected");
    tpe_stats stats;
    if (!succeeded(result, error) || !stepper_settle(self->stepper, &stats, error))
        return false;
    const stepper_task *task = self->stepper->tasks->pdata[step->task];
    if (task->phase == PHASE_RAN_ON_CALLER)
        return put(self, "caller-ran");
    return put(self, task->phase == PHASE_DROPPED ? "discarded" : "accepted");
}

static bool act_on_task(transcript *self, const explain_step *step, GError **error) {
    static const char *const outcomes[] = {"pending", "done", "failed", "cancelled"};
    stepper_task *task = self->stepper->tasks->pdata[step->task];
    if (step->verb == VERB_REMOVE)
        return put_boolean(self, stepper_remove(task));
    if (step->verb == VERB_FINISH || step->verb == VERB_FAIL) {
        stepper_release(task, step->verb == VERB_FAIL);
        return put(self, "ok");
    }
    if (!task->future)
        return bad_input(error, "'%s' was rejected, so it has no future", task->name);
    if (step->verb == VERB_CANCEL)
        return put_boolean(self, tpe_future_cancel(task->future, step->given[OPTION_INTERRUPT]));
    return put(self, outcomes[tpe_future_get_state(task->future)]);
}

static bool prestart(transcript *self, bool all, GError **error) {
    int started = 0;
    if (!succeeded((all ? tpe_prestart_all : tpe_prestart)(self->stepper->pool, &started), error))
        return false;
    if (!all)
        return put_boolean(self, started > 0);
    g_string_append_printf(self->line, "%d", started);
    return true;
}

/* One setter after another, as in Java: the first refusal ends the command. */
static bool set(transcript *self, const explain_step *step, GError **error) {
    tpe_pool *pool = self->stepper->pool;
    int result = step->given[OPTION_CORE] ? tpe_set_core(pool, step->values[OPTION_CORE]) : 0;
    if (result == 0 && step->given[OPTION_MAX])
        result = tpe_set_max(pool, step->values[OPTION_MAX]);
    if (result == 0 && step->given[OPTION_CORE_TIMEOUT])
        result = tpe_set_core_timeout(pool, step->values[OPTION_CORE_TIMEOUT]);
    return result == TPE_EINVAL ? put(self, "invalid")
                                : succeeded(result, error) && put(self, "ok");
}

static bool shut_down_now(transcript *self, GError **error) {
    tpe_task_list unrun;
    if (!succeeded(tpe_shutdown_now(self->stepper->pool, &unrun), error))
        return false;
    put_list(self, unrun);
    for (size_t i = 0; i < unrun.count; i++)
        tpe_task_dispose(&unrun.tasks[i]);
    free(unrun.tasks);
    return true;
}

/* Carries the command out, and writes down its result. */
static bool run_step(transcript *self, const explain_step *step, GError **error) {
    switch (step->verb) {
    case VERB_POOL:
        return put(self, "ok");
    case VERB_EXECUTE:
    case VERB_SUBMIT:
        return submit(self, step, error);
    case VERB_PURGE:
        return succeeded(tpe_purge(self->stepper->pool), error) && put(self, "ok");
    case VERB_PRESTART:
    case VERB_PRESTART_ALL:
        return prestart(self, step->verb == VERB_PRESTART_ALL, error);
    case VERB_SET:
        return set(self, step, error);
    case VERB_EXPIRE:
        return stepper_expire(self->stepper, error) && put(self, "ok");
    case VERB_SHUTDOWN:
        return succeeded(tpe_shutdown(self->stepper->pool), error) && put(self, "ok");
    case VERB_SHUTDOWN_NOW:
        return shut_down_now(self, error);
    default:
        return act_on_task(self, step, error);
    }
}

bool explain_transcribe(const char *path, const explain_script *script, const tpe_variant *variant,
                        FILE *out, GError **error) {
    tpe_config config = script->config;
    config.variant = variant;
    g_autoptr(stepper) stepped = stepper_open(config, error);
    g_autoptr(GString) line = g_string_new(NULL);
    transcript self = {stepped, script, line};
    for (unsigned i = 0; i < script->steps->len && !ferror(out); i++) {
        const explain_step *step = &g_array_index(script->steps, explain_step, i);
        g_string_printf(line, "%s -> ", step->text);
        if (!stepped || !run_step(&self, step, error) || !put_state(&self, error)) {
            g_prefix_error(error, "%s:%d: ", path, step->line);
            return false;
        }
        fprintf(out, "%s\n", line->str);
    }
    return true;
}

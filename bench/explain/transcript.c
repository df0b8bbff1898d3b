#include "bench/explain/transcript.h"

#include "bench/explain/stage.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    stage *on;
    const explain_script *script;
    GString *line;
} scribe;

static bool say(scribe *self, const char *result) {
    g_string_append(self->line, result);
    return true;
}

static bool say_truth(scribe *self, bool truth) {
    return say(self, truth ? "true" : "false");
}

static bool succeeded(int result, GError **error) {
    return result == 0 || failure(error, "%s", tpe_strerror(result));
}

static void say_name(scribe *self, const stage_task *task, size_t index) {
    say(self, index > 0 ? "," : "");
    say(self, task->name);
}

static void say_list(scribe *self, tpe_task_list list) {
    for (size_t i = 0; i < list.count; i++)
        say_name(self, tpe_task_arg(&list.tasks[i]), i);
    say(self, list.count ? "" : "-");
}

static void say_running(scribe *self) {
    size_t count = 0;
    for (unsigned i = 0; i < self->on->live->len; i++) {
        const stage_task *task = self->on->live->pdata[i];
        if (task->phase == PHASE_RUNNING)
            say_name(self, task, count++);
    }
    say(self, count ? "" : "-");
}

static bool say_state(scribe *self, GError **error) {
    static const char *const states[] = {"RUNNING", "SHUTDOWN", "STOP", "TIDYING", "TERMINATED"};
    tpe_stats stats;
    tpe_task_list queued;
    if (!stage_settle(self->on, &stats, error) ||
        !succeeded(tpe_get_queue(self->on->pool, &queued), error))
        return false;
    g_string_append_printf(self->line,
                           " | %s pool=%d active=%d largest=%d started=%" PRIu64
                           " completed=%" PRIu64 " running=",
                           states[stats.state], stats.pool_size, stats.active,
                           stats.largest_pool_size, stats.threads_started, stats.completed);
    say_running(self);
    say(self, " queued=");
    say_list(self, queued);
    free(queued.tasks);
    return true;
}

static bool submit(scribe *self, const explain_step *step, GError **error) {
    stage_task wanted = {
        .name = self->script->task_names->pdata[step->task],
        .priority = step->values[OPTION_PRIORITY],
        .stubborn = step->given[OPTION_STUBBORN],
        .wants_future = step->verb == VERB_SUBMIT,
    };
    int result = stage_submit(self->on, wanted);
    if (result == TPE_EREJECTED)
        return say(self, "rejected");
    tpe_stats stats;
    if (!succeeded(result, error) || !stage_settle(self->on, &stats, error))
        return false;
    const stage_task *task = self->on->tasks->pdata[step->task];
    if (task->phase == PHASE_RAN_ON_CALLER)
        return say(self, "caller-ran");
    return say(self, task->phase == PHASE_DROPPED ? "discarded" : "accepted");
}

static bool address_task(scribe *self, const explain_step *step, GError **error) {
    static const char *const outcomes[] = {"pending", "done", "failed", "cancelled"};
    stage_task *task = self->on->tasks->pdata[step->task];
    if (step->verb == VERB_REMOVE)
        return say_truth(self, stage_remove(task));
    if (step->verb == VERB_FINISH || step->verb == VERB_FAIL) {
        stage_release(task, step->verb == VERB_FAIL);
        return say(self, "ok");
    }
    if (!task->future)
        return bad_input(error, "'%s' was rejected, so it has no future", task->name);
    if (step->verb == VERB_CANCEL)
        return say_truth(self, tpe_future_cancel(task->future, step->given[OPTION_INTERRUPT]));
    return say(self, outcomes[tpe_future_get_state(task->future)]);
}

static bool prestart(scribe *self, bool all, GError **error) {
    int started = 0;
    if (!succeeded((all ? tpe_prestart_all : tpe_prestart)(self->on->pool, &started), error))
        return false;
    if (!all)
        return say_truth(self, started > 0);
    g_string_append_printf(self->line, "%d", started);
    return true;
}

/* One setter after another, as in Java: the first refusal ends the command. */
static bool set(scribe *self, const explain_step *step, GError **error) {
    tpe_pool *pool = self->on->pool;
    int result = step->given[OPTION_CORE] ? tpe_set_core(pool, step->values[OPTION_CORE]) : 0;
    if (result == 0 && step->given[OPTION_MAX])
        result = tpe_set_max(pool, step->values[OPTION_MAX]);
    if (result == 0 && step->given[OPTION_CORE_TIMEOUT])
        result = tpe_set_core_timeout(pool, step->values[OPTION_CORE_TIMEOUT]);
    return result == TPE_EINVAL ? say(self, "invalid")
                                : succeeded(result, error) && say(self, "ok");
}

static bool shut_down_now(scribe *self, GError **error) {
    tpe_task_list unrun;
    if (!succeeded(tpe_shutdown_now(self->on->pool, &unrun), error))
        return false;
    say_list(self, unrun);
    for (size_t i = 0; i < unrun.count; i++)
        tpe_task_dispose(&unrun.tasks[i]);
    free(unrun.tasks);
    return true;
}

/* Carries the command out, and says its result. */
static bool obey(scribe *self, const explain_step *step, GError **error) {
    switch (step->verb) {
    case VERB_POOL:
        return say(self, "ok");
    case VERB_EXECUTE:
    case VERB_SUBMIT:
        return submit(self, step, error);
    case VERB_PURGE:
        return succeeded(tpe_purge(self->on->pool), error) && say(self, "ok");
    case VERB_PRESTART:
    case VERB_PRESTART_ALL:
        return prestart(self, step->verb == VERB_PRESTART_ALL, error);
    case VERB_SET:
        return set(self, step, error);
    case VERB_EXPIRE:
        return stage_expire(self->on, error) && say(self, "ok");
    case VERB_SHUTDOWN:
        return succeeded(tpe_shutdown(self->on->pool), error) && say(self, "ok");
    case VERB_SHUTDOWN_NOW:
        return shut_down_now(self, error);
    default:
        return address_task(self, step, error);
    }
}

bool explain_transcribe(const char *path, const explain_script *script, const tpe_variant *variant,
                        FILE *out, GError **error) {
    tpe_config config = script->config;
    config.variant = variant;
    g_autoptr(stage) on = stage_open(config, error);
    g_autoptr(GString) line = g_string_new(NULL);
    scribe self = {on, script, line};
    for (unsigned i = 0; i < script->steps->len && !ferror(out); i++) {
        const explain_step *step = &g_array_index(script->steps, explain_step, i);
        g_string_printf(line, "%s -> ", step->text);
        if (!on || !obey(&self, step, error) || !say_state(&self, error)) {
            g_prefix_error(error, "%s:%d: ", path, step->line);
            return false;
        }
        fprintf(out, "%s\n", line->str);
    }
    return true;
}

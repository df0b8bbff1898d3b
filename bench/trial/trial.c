/* The child is given a handover. It answers with a record in JSON or, for bad input, with an
 * array of the problem and any setting and remedy. */
#include "bench/trial/trial.h"

#include "bench/support/error.h"
#include "bench/trial/allocator.h"
#include "bench/trial/forecast.h"
#include "bench/trial/handover.h"
#include "bench/trial/lengths.h"
#include "bench/trial/measure.h"
#include "bench/trial/simulation.h"
#include "bench/trial/supervisor.h"
#include "results/formats/json.h"
#include "results/formats/quantity.h"
#include "workloads/machine/placement.h"
#include "workloads/tasks/cpu_work.h"

#include <unistd.h>

static json_t *refusal_to_json(const GError *refusal) {
    const setting_fault *fault = setting_fault_of(refusal);
    return json_pack("[ooo]", json_from_text(fault ? fault->problem : refusal->message),
                     json_from_text(fault ? fault->setting : NULL),
                     json_from_text(fault ? fault->remedy : NULL));
}

static void refusal_from_json(const json_t *answer, GError **error) {
    const char *problem = json_string_value(json_array_get(answer, 0));
    const char *setting = json_string_value(json_array_get(answer, 1));
    if (setting)
        refuse_setting(error, setting, json_string_value(json_array_get(answer, 2)), "%s", problem);
    else
        bad_input(error, "%s", problem);
}

bool trial_serve(char **argv, GError **error) {
    const handover *order = handover_read(argv + 1, SUPERVISED_INPUT_FD, error);
    if (!order)
        return false;
    supervised_begin();
    g_autoptr(GError) refusal = NULL;
    g_autoptr(trial_record) record = trial_measure(order, &refusal);
    json_auto_t *answer = record ? record_to_json(record) : refusal_to_json(refusal);
    g_autofree char *text = json_dumps(answer, 0);
    return supervised_answer(text) || failure(error, "cannot hand back the trial's record");
}

static trial_record *record_of_failure(const process_outcome *outcome,
                                       const process_limits *limits) {
    trial_record *record = record_new();
    switch (outcome->end) {
    case PROCESS_OVER_TIME:
        record_fail(record, TRIAL_HUNG, OVER_TIME_FORMAT, quantity(limits->time_ns, "ns").text);
        break;
    case PROCESS_OVER_MEMORY:
        record_fail(record, TRIAL_OVER_MEMORY, "passed its memory-limit of %s",
                    quantity_round(limits->memory_bytes, "bytes").text);
        break;
    case PROCESS_OVER_THREADS:
        record_fail(record, TRIAL_OVER_THREADS, "passed its thread-limit of %s",
                    quantity_plain(limits->threads).text);
        break;
    case PROCESS_SIGNALLED:
        record_fail(record, TRIAL_CRASHED, "ended by signal %d (%s)", outcome->code,
                    g_strsignal(outcome->code));
        break;
    case PROCESS_EXITED:
        record_fail(record, TRIAL_CRASHED, "exited early, with status %d", outcome->code);
        break;
    }
    placement_tidy();
    return record;
}

static bool run_process(harness *shared, const scenario *whole, unsigned repeat,
                        process_limits limits, process_outcome *outcome, GError **error) {
    handover order = {*whole, repeat, shared->cpu_steps_per_ns, {0}};
    request_log *log = whole->log.path ? harness_replay(shared, &whole->log, error) : NULL;
    if (whole->log.path && !log)
        return false;
    order.log = log ? *log : order.log;
    int input;
    g_auto(GStrv) arguments = handover_write(&order, &input, error);
    log_free(log);
    if (!arguments)
        return false;
    /* This path holds even if the program is rebuilt or removed while a sweep runs. */
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "/proc/self/exe", "poolbench", TRIAL_COMMAND, NULL);
    g_strv_builder_addv(command, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(GStrv) environment = allocator_environment(whole->jemalloc);
    process_order process = {argv, environment, input, limits, shared->tick, shared->tick_context};
    bool ran = supervise(&process, outcome, error);
    if (input >= 0)
        close(input);
    return ran;
}

trial_record *trial_run(harness *shared, const scenario *asked, unsigned repeat, GError **error) {
    if (asked->simulated) {
        g_autoptr(simulation) trial = simulation_new(shared, asked, repeat, NULL, error);
        return trial ? simulation_play(trial, 1, NULL) : NULL;
    }
    if (shared->cpu_steps_per_ns == 0) {
        shared->cpu_steps_per_ns = cpu_work_calibrate();
        placement_tidy();
    }
    scenario fitted = *asked;
    const scenario *whole = &fitted;
    bool lengthened = lengths_fit_measured(shared, &fitted);
    trial_forecast forecast = forecast_trial(whole, shared->host->usable_cpus);
    process_limits limits = {forecast.limit_ns, forecast.grace_ns, whole->limits.memory_bytes,
                             whole->limits.threads};
    process_outcome outcome;
    if (!run_process(shared, whole, repeat, limits, &outcome, error))
        return NULL;
    g_autofree char *text = outcome.answer;
    bool clean = outcome.end == PROCESS_EXITED && outcome.code == 0;
    json_auto_t *answer = clean ? json_loads(text, 0, NULL) : NULL;
    if (json_is_array(answer)) {
        refusal_from_json(answer, error);
        return NULL;
    }
    trial_record *record =
        answer ? record_from_json(answer, error) : record_of_failure(&outcome, &limits);
    if (record) {
        record->repeat = repeat;
        if (lengthened)
            lengths_note(&whole->load, record);
    }
    return record;
}

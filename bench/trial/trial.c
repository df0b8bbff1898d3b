/* The child's arguments are its repeat, the CPU calibration and then the point, each setting as
 * FLAGS:NAME=VALUE. Its input is the point's log, if there is one. It answers with a record in
 * JSON, or with a JSON string for bad input. */
#include "bench/trial/trial.h"

#include "bench/trial/allocator.h"
#include "bench/trial/forecast.h"
#include "bench/trial/handover.h"
#include "bench/trial/measure.h"
#include "bench/trial/supervisor.h"
#include "results/formats/quantity.h"
#include "workloads/machine/placement.h"
#include "workloads/tasks/cpu_work.h"

#include <string.h>
#include <unistd.h>

enum { FIRST_SETTING_ARGUMENT = 3 };
enum { FLAG_GIVEN = 1, FLAG_IDLE = 2 };

static char **arguments_for(const lab *shared, const settings *point, unsigned repeat) {
    GPtrArray *argv = g_ptr_array_new();
    /* This path holds even if the program is rebuilt or removed while a sweep runs. */
    g_ptr_array_add(argv, g_strdup("/proc/self/exe"));
    g_ptr_array_add(argv, g_strdup("poolbench"));
    g_ptr_array_add(argv, g_strdup(TRIAL_COMMAND));
    g_ptr_array_add(argv, g_strdup_printf("%u", repeat));
    g_ptr_array_add(argv, amount_format(AMOUNT_NUMBER, shared->cpu_steps_per_ns));
    for (int id = 0; id < POINT_SETTING_COUNT; id++) {
        int flags = (point->given[id] ? FLAG_GIVEN : 0) | (point->idle[id] ? FLAG_IDLE : 0);
        if (point->values[id])
            g_ptr_array_add(argv, g_strdup_printf("%d:%s=%s", flags, setting_table[id].name,
                                                  point->values[id]->text));
    }
    g_ptr_array_add(argv, NULL);
    return (char **)g_ptr_array_free(argv, FALSE);
}

static bool read_point(int argc, char **argv, settings *point, GError **error) {
    for (int i = FIRST_SETTING_ARGUMENT; i < argc; i++) {
        g_auto(GStrv) fields = g_strsplit_set(argv[i], ":=", 3);
        setting_id id = g_strv_length(fields) == 3 ? setting_find(fields[1]) : SETTING_COUNT;
        if (id == SETTING_COUNT)
            break;
        point->given[id] = (fields[0][0] - '0') & FLAG_GIVEN;
        point->idle[id] = (fields[0][0] - '0') & FLAG_IDLE;
        /* The log was read long ago, and its file may have gone. */
        point->values[id] =
            id == SETTING_LOG ? value_of_name(id, fields[2]) : value_parse(id, fields[2], 1, error);
        if (!point->values[id])
            return false;
    }
    return point->values[SETTING_THREAD_LIMIT] ||
           bad_input(error, "only poolbench itself starts a trial; see poolbench run --help");
}

bool trial_serve(int argc, char **argv, GError **error) {
    settings point = {0};
    if (!read_point(argc, argv, &point, error))
        return false;
    supervised_begin();
    g_autoptr(GError) refusal = NULL;
    g_autoptr(trial_record) record = trial_measure(&point, g_ascii_strtoull(argv[1], NULL, 10),
                                                   g_ascii_strtod(argv[2], NULL), &refusal);
    g_autofree char *message = record ? NULL : g_utf8_make_valid(refusal->message, -1);
    json_auto_t *answer = record ? record_to_json(record) : json_string(message);
    g_autofree char *text = json_dumps(answer, JSON_ENCODE_ANY);
    return supervised_answer(text) || failure(error, "cannot hand back the trial's record");
}

static trial_record *record_of_failure(const process_outcome *outcome,
                                       const process_limits *limits) {
    trial_record *record = record_new();
    switch (outcome->end) {
    case PROCESS_OVER_TIME:
        record_fail(record, TRIAL_HUNG, "still running at its time-limit of %s",
                    quantity(limits->time_ns, "ns").text);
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

static bool run_process(lab *shared, const settings *point, unsigned repeat, process_limits limits,
                        process_outcome *outcome, GError **error) {
    int input = -1;
    if (point->values[SETTING_LOG]) {
        g_autoptr(request_log) log = lab_replay(shared, point, error);
        input = log ? handover_write(log, error) : -1;
        if (input < 0)
            return false;
    }
    g_auto(GStrv) argv = arguments_for(shared, point, repeat);
    g_auto(GStrv) environment = allocator_environment(point);
    process_order order = {argv, environment, input, limits, shared->tick, shared->tick_context};
    bool ran = supervise(&order, outcome, error);
    if (input >= 0)
        close(input);
    return ran;
}

trial_record *trial_run(lab *shared, const settings *point, unsigned repeat, GError **error) {
    if (shared->cpu_steps_per_ns == 0) {
        shared->cpu_steps_per_ns = cpu_work_calibrate();
        placement_tidy();
    }
    trial_forecast forecast = forecast_trial(shared, point);
    process_limits limits = {forecast.limit_ns, forecast.grace_ns,
                             settings_number(point, SETTING_MEMORY_LIMIT),
                             settings_number(point, SETTING_THREAD_LIMIT)};
    process_outcome outcome;
    if (!run_process(shared, point, repeat, limits, &outcome, error))
        return NULL;
    g_autofree char *text = outcome.answer;
    bool clean = outcome.end == PROCESS_EXITED && outcome.code == 0;
    json_auto_t *answer = clean ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (json_is_string(answer)) {
        bad_input(error, "%s", json_string_value(answer));
        return NULL;
    }
    trial_record *record =
        answer ? record_from_json(answer, error) : record_of_failure(&outcome, &limits);
    if (record) {
        record->repeat = repeat;
        record->simulated = settings_on(point, SETTING_SIMULATE);
    }
    return record;
}

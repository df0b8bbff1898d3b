#include "bench/sweep/runner.h"

#include "bench/support/progress.h"
#include "bench/trial/forecast.h"
#include "bench/trial/simulation.h"
#include "bench/trial/simulation_queue.h"
#include "bench/trial/trial.h"
#include "results/states.h"
#include "workloads/machine/cpu_probe.h"
#include "workloads/machine/noise.h"
#include "workloads/mix.h"

static const scenario *scenario_of(const sweep_runner *self, unsigned point) {
    return &plan_point(self->plan, point)->scenario;
}

/* Of the time that it adds to the sweep. */
static trial_forecast forecast_of(const sweep_runner *self, unsigned point) {
    const sweep_manifest *manifest = self->data->manifest;
    const machine *host = self->shared->host;
    trial_forecast forecast = forecast_trial(scenario_of(self, point), host->usable_cpus);
    if (scenario_of(self, point)->simulated)
        forecast.likely_ns /=
            MIN(simulation_queue_width(host), (double)manifest->points->len * manifest->repeat);
    return forecast;
}

static double likely_seconds(const sweep_runner *self, unsigned point) {
    return forecast_of(self, point).likely_ns / 1e9;
}

sweep_outlook runner_outlook(const sweep_runner *self) {
    const sweep_manifest *manifest = self->data->manifest;
    sweep_outlook outlook = {0};
    for (unsigned point = 0; point < manifest->points->len; point++) {
        if (!manifest_measures(manifest, point))
            continue;
        unsigned done = 0;
        for (unsigned repeat = 0; repeat < manifest->repeat; repeat++)
            done += dataset_has(self->data, point, repeat);
        outlook.trials += manifest->repeat;
        outlook.done += done;
        trial_forecast each = forecast_of(self, point);
        outlook.seconds_left += (manifest->repeat - done) * each.likely_ns / 1e9;
        outlook.seconds_draining += (manifest->repeat - done) * each.drain_ns / 1e9;
    }
    return outlook;
}

static bool is_imprecise(const sweep_runner *self, unsigned point) {
    static const metric_id judged[] = {METRIC_THROUGHPUT, METRIC_LATENCY_P99};
    double precision = settings_number(&self->plan->whole, SETTING_PRECISION);
    for (size_t i = 0; i < G_N_ELEMENTS(judged); i++) {
        median_estimate estimate = dataset_estimate(self->data, point, judged[i]);
        if (estimate.samples > 0 && estimate_spread(estimate) > precision)
            return true;
    }
    return false;
}

/* Shuffles all the points and then leaves some out, so that a resumed round keeps its order. */
static GArray *points_due(const sweep_runner *self, unsigned round) {
    const sweep_manifest *manifest = self->data->manifest;
    unsigned count = manifest->points->len;
    g_autofree unsigned *order = g_new0(unsigned, count);
    for (unsigned i = 0; i < count; i++) {
        unsigned place = mix_nth(mix_nth(~manifest->seed, round), i) % (i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    GArray *due = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < count; i++) {
        if (manifest_measures(manifest, order[i]) && !dataset_has(self->data, order[i], round) &&
            (round < manifest->repeat || is_imprecise(self, order[i])))
            g_array_append_val(due, order[i]);
    }
    return due;
}

typedef struct {
    const sweep_runner *runner;
    simulation_queue *simulating; /* NULL while real trials run */
    progress bar;
    sweep_outlook outlook;
    double seconds_forecast; /* for the trials run so far, to scale the rest by */
    double trial_seconds;    /* forecast for the real one in flight, or the last simulated one */
    int64_t trial_started_us, shown_us;
} tracker;

static void show(void *context) {
    tracker *track = context;
    const sweep_outlook *outlook = &track->outlook;
    int64_t now_us = g_get_monotonic_time();
    track->shown_us = now_us;
    double spent = (now_us - track->bar.started_us) / 1e6;
    double in_flight = MIN((now_us - track->trial_started_us) / 1e6, track->trial_seconds);
    double pace = (spent + 1) / (track->seconds_forecast + in_flight + 1);
    g_autofree char *label = g_strdup_printf("%u/%u trials", outlook->done, outlook->trials);
    progress_show(&track->bar, (outlook->done + in_flight / track->trial_seconds) / outlook->trials,
                  (outlook->seconds_left - in_flight) * pace, label);
}

static void expect_extra(const sweep_runner *self, unsigned point, tracker *track) {
    track->outlook.trials++;
    track->outlook.seconds_left += likely_seconds(self, point);
}

static bool store(void *context, trial_record *record, GError **error) {
    enum { SHOW_PERIOD_US = 50000 };
    tracker *track = context;
    const sweep_runner *self = track->runner;
    double seconds = likely_seconds(self, record->point);
    if (!self->store(self->context, record, error))
        return false;
    track->outlook.done++;
    track->outlook.seconds_left -= seconds;
    track->seconds_forecast += seconds;
    track->trial_seconds = seconds;
    track->trial_started_us = g_get_monotonic_time();
    if (track->trial_started_us - track->shown_us > SHOW_PERIOD_US)
        show(track);
    return true;
}

static bool locate_error(const sweep_runner *self, GError **error) {
    return request_locate(g_ptr_array_index(self->plan->cases, 0), error);
}

static bool finish_simulating(tracker *track, GError **error) {
    g_autoptr(simulation_queue) queue = g_steal_pointer(&track->simulating);
    return !queue || simulation_queue_drain(queue, error);
}

/* A simulated trial is only begun. */
static bool run_trial(const sweep_runner *self, unsigned point, unsigned repeat, tracker *track,
                      GError **error) {
    const scenario *whole = scenario_of(self, point);
    if (!whole->simulated && !finish_simulating(track, error))
        return false;
    if (!track->simulating) {
        track->trial_seconds = likely_seconds(self, point);
        track->trial_started_us = g_get_monotonic_time();
        show(track);
    }
    if (whole->simulated) {
        if (!track->simulating)
            track->simulating = simulation_queue_new(self->shared, store, track);
        return simulation_queue_add(track->simulating, whole, point, repeat, error);
    }
    trial_record *record = trial_run(self->shared, whole, repeat, error);
    if (!record)
        return locate_error(self, error);
    record->point = point;
    return store(track, record, error);
}

static bool run_all(const sweep_runner *self, const GArray *points, bool simulated, unsigned round,
                    tracker *track, GError **error) {
    for (unsigned i = 0; i < points->len; i++)
        if (scenario_of(self, index_at(points, i))->simulated == simulated &&
            !run_trial(self, index_at(points, i), round, track, error))
            return false;
    return true;
}

/* Simulated trials go on into the next round, unless what that measures depends on them. */
static bool run_round(const sweep_runner *self, unsigned round, tracker *track, GError **error) {
    unsigned repeat = self->data->manifest->repeat;
    g_autoptr(GArray) due = points_due(self, round);
    for (unsigned i = 0; round >= repeat && i < due->len; i++)
        expect_extra(self, index_at(due, i), track);
    return run_all(self, due, false, round, track, error) &&
           run_all(self, due, true, round, track, error) &&
           (round + 1 < repeat || finish_simulating(track, error));
}

/* Before any trial, as it times real threads. What an earlier run of the sweep found stands. */
static bool calibrate(const sweep_runner *self, GError **error) {
    const sweep_manifest *manifest = self->data->manifest;
    json_t *known = self->shared->calibration;
    json_object_update_new(known, json_deep_copy(manifest->calibration));
    for (unsigned point = 0; point < manifest->points->len; point++)
        if (manifest_measures(manifest, point) && scenario_of(self, point)->simulated &&
            !simulation_calibrate(self->shared, scenario_of(self, point), error))
            return locate_error(self, error);
    return json_object_size(known) == 0 || !self->store_calibration ||
           self->store_calibration(self->context, known, error);
}

static bool measure_again(const sweep_runner *self, unsigned point, tracker *track,
                          GError **error) {
    unsigned repeat = self->data->manifest->repeat;
    while (dataset_has(self->data, point, repeat))
        repeat++;
    expect_extra(self, point, track);
    return run_trial(self, point, repeat, track, error) && finish_simulating(track, error);
}

static cpu_probe probe_cpus(void) {
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    return cpu_probe_take(&allowed);
}

/* A sweep that was already finished stays so, and only a shared host moves its guest's CPUs. */
static bool visit_near_state(const sweep_runner *self, unsigned most_trials, tracker *track,
                             GError **error) {
    enum { LOOK_PERIOD_US = 100000, MOST_LOOKS = 100 };
    int looks_left =
        track->seconds_forecast > 0 && noise_host_is_shared(self->shared->host) ? MOST_LOOKS : 0;
    while (looks_left > 0) {
        int point = states_next_near_point(self->data, most_trials);
        if (point < 0)
            break;
        if (probe_cpus().distance_ns <= FARTHEST_NEAR_NS) {
            if (!measure_again(self, point, track, error))
                return false;
        } else {
            progress_show(&track->bar, 1, looks_left-- * (LOOK_PERIOD_US / 1e6),
                          "waiting for the hypervisor to put the CPUs close together");
            g_usleep(LOOK_PERIOD_US);
        }
    }
    return true;
}

/* A state lasts for some trials, so the present one says which point would gain most from a turn.
 */
static bool fill_states(const sweep_runner *self, tracker *track, GError **error) {
    unsigned most_trials = settings_number(&self->plan->whole, SETTING_MAX_REPEAT);
    if (!visit_near_state(self, most_trials, track, error))
        return false;
    for (;;) {
        cpu_probe now = probe_cpus();
        int point = states_next_point(self->data, now.distance_ns, now.issue_width, most_trials);
        if (point < 0)
            return true;
        if (!measure_again(self, point, track, error))
            return false;
    }
}

bool runner_run(const sweep_runner *self, GError **error) {
    const settings *whole = &self->plan->whole;
    unsigned rounds = self->data->manifest->repeat;
    if (whole->values[SETTING_PRECISION])
        rounds = MAX(rounds, settings_number(whole, SETTING_MAX_REPEAT));
    if (!calibrate(self, error))
        return false;
    tracker track = {.runner = self, .bar = progress_begin(), .outlook = runner_outlook(self)};
    self->shared->tick = show;
    self->shared->tick_context = &track;
    bool going = true;
    for (unsigned round = 0; going && round < rounds; round++) {
        going = run_round(self, round, &track, error);
        if (going && self->fills_states && round + 1 == self->data->manifest->repeat)
            going = fill_states(self, &track, error);
    }
    if (track.simulating)
        simulation_queue_free(track.simulating);
    self->shared->tick = NULL;
    progress_clear(&track.bar);
    return going;
}

#include "bench/sweep/runner.h"

#include "bench/support/progress.h"
#include "bench/trial/forecast.h"
#include "bench/trial/trial.h"
#include "results/states.h"
#include "workloads/machine/distance.h"
#include "workloads/mix.h"

static trial_forecast forecast_of(const sweep_runner *self, unsigned point) {
    return forecast_trial(&plan_point(self->plan, point)->scenario,
                          self->shared->host->usable_cpus);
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
    progress bar;
    sweep_outlook outlook;
    double seconds_forecast; /* for the trials run so far, to scale the rest by */
    double trial_seconds;    /* forecast for the one in flight */
    int64_t trial_started_us;
} tracker;

static void show(void *context) {
    tracker *track = context;
    const sweep_outlook *outlook = &track->outlook;
    int64_t now_us = g_get_monotonic_time();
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

static bool run_trial(const sweep_runner *self, unsigned point, unsigned repeat, tracker *track,
                      GError **error) {
    track->trial_seconds = likely_seconds(self, point);
    track->trial_started_us = g_get_monotonic_time();
    show(track);
    trial_record *record =
        trial_run(self->shared, &plan_point(self->plan, point)->scenario, repeat, error);
    if (!record)
        return request_locate(g_ptr_array_index(self->plan->cases, 0), error);
    record->point = point;
    if (!self->store(self->context, record, error))
        return false;
    track->outlook.done++;
    track->outlook.seconds_left -= track->trial_seconds;
    track->seconds_forecast += track->trial_seconds;
    return true;
}

static bool run_round(const sweep_runner *self, unsigned round, tracker *track, GError **error) {
    g_autoptr(GArray) due = points_due(self, round);
    for (unsigned i = 0; round >= self->data->manifest->repeat && i < due->len; i++)
        expect_extra(self, index_at(due, i), track);
    for (unsigned i = 0; i < due->len; i++)
        if (!run_trial(self, index_at(due, i), round, track, error))
            return false;
    return true;
}

/* A state lasts for some trials, so the present one says which point would gain most from a turn.
 */
static bool fill_states(const sweep_runner *self, tracker *track, GError **error) {
    unsigned most_trials = settings_number(&self->plan->whole, SETTING_MAX_REPEAT);
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (;;) {
        int point = states_next_point(self->data, cpu_distance_ns(&allowed), most_trials);
        if (point < 0)
            return true;
        unsigned repeat = self->data->manifest->repeat;
        while (dataset_has(self->data, point, repeat))
            repeat++;
        expect_extra(self, point, track);
        if (!run_trial(self, point, repeat, track, error))
            return false;
    }
}

bool runner_run(const sweep_runner *self, GError **error) {
    const settings *whole = &self->plan->whole;
    unsigned rounds = self->data->manifest->repeat;
    if (whole->values[SETTING_PRECISION])
        rounds = MAX(rounds, settings_number(whole, SETTING_MAX_REPEAT));
    tracker track = {.bar = progress_begin(), .outlook = runner_outlook(self)};
    self->shared->tick = show;
    self->shared->tick_context = &track;
    bool going = true;
    for (unsigned round = 0; going && round < rounds; round++) {
        going = run_round(self, round, &track, error);
        if (going && self->fills_states && round + 1 == self->data->manifest->repeat)
            going = fill_states(self, &track, error);
    }
    self->shared->tick = NULL;
    progress_clear(&track.bar);
    return going;
}

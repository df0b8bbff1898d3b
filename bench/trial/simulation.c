#include "bench/trial/simulation.h"

#include "bench/pools/pool.h"
#include "bench/trial/forecast.h"
#include "bench/trial/lengths.h"
#include "bench/trial/profile.h"
#include "results/formats/quantity.h"
#include "workloads/clock.h"

struct simulation {
    scenario whole;
    unsigned repeat;
    bool lengthened, has_new_log;
    model_machine modelled;
    GError *unprofiled; /* why it cannot be played, or NULL */
    request_log **log;  /* a GRcBox, or NULL */
    double limit_ns;
};

static void free_log(void *box) {
    log_free(*(request_log **)box);
}

void simulation_free(simulation *self) {
    if (self->log)
        g_rc_box_release_full(self->log, free_log);
    g_clear_error(&self->unprofiled);
    g_free(self);
}

static simulation *calibrated(harness *shared, const scenario *asked, GError **error) {
    g_autoptr(simulation) self = g_new0(simulation, 1);
    self->whole = *asked;
    self->lengthened = lengths_fit_measured(shared, &self->whole);
    if (profile_machine_once(shared->calibration, &self->whole, shared->host, &self->modelled,
                             &self->unprofiled) ||
        status_of(self->unprofiled) != STATUS_BAD_INPUT)
        return g_steal_pointer(&self);
    g_propagate_error(error, g_steal_pointer(&self->unprofiled));
    return NULL;
}

bool simulation_calibrate(harness *shared, const scenario *asked, GError **error) {
    g_autoptr(simulation) trial = calibrated(shared, asked, error);
    return trial != NULL;
}

/* The harness gives scenarios that play the same requests one outline. */
static bool take_log(simulation *self, harness *shared, const simulation *earlier, GError **error) {
    if (earlier && earlier->log && earlier->whole.load.log == self->whole.load.log) {
        self->log = g_rc_box_acquire(earlier->log);
        return true;
    }
    self->log = g_rc_box_new(request_log *);
    self->has_new_log = true;
    *self->log = harness_replay(shared, &self->whole.log, error);
    return *self->log != NULL;
}

simulation *simulation_new(harness *shared, const scenario *asked, unsigned repeat,
                           const simulation *earlier, GError **error) {
    g_autoptr(simulation) self = calibrated(shared, asked, error);
    if (!self || (asked->log.path && !take_log(self, shared, earlier, error)))
        return NULL;
    self->repeat = repeat;
    self->limit_ns = forecast_trial(&self->whole, shared->host->usable_cpus).limit_ns;
    return g_steal_pointer(&self);
}

bool simulation_has_new_log(const simulation *self) {
    return self->has_new_log;
}

typedef struct {
    const atomic_bool *cancel;
    double deadline_ns;
    bool cancelled, late;
} watch;

static bool may_go_on(void *context) {
    watch *self = context;
    self->cancelled = self->cancel && *self->cancel;
    self->late = (double)clock_now_ns() > self->deadline_ns;
    return !self->cancelled && !self->late;
}

trial_record *simulation_play(const simulation *self, double memory_share,
                              const atomic_bool *cancelled) {
    watch watching = {.cancel = cancelled, .deadline_ns = (double)clock_now_ns() + self->limit_ns};
    workload_spec workload = scenario_workload(&self->whole, self->repeat);
    if (self->log)
        workload.log = *self->log;
    trial_context trial = {.scenario = &self->whole, .workload = &workload};
    trial.modelled = self->modelled;
    trial.modelled.memory_bytes = memory_share * self->whole.limits.memory_bytes;
    trial.modelled.may_go_on = may_go_on;
    trial.modelled.context = &watching;

    g_autoptr(trial_record) record = record_new();
    record->repeat = self->repeat;
    record->simulated = true;
    if (self->unprofiled)
        record_fail(record, TRIAL_FAILED, "%s", self->unprofiled->message);
    else
        simulated_pool.play(&trial, record);
    if (watching.late)
        record_fail(record, TRIAL_HUNG, OVER_TIME_FORMAT, quantity(self->limit_ns, "ns").text);
    if (self->lengthened)
        lengths_note(&workload, record);
    return watching.cancelled ? NULL : g_steal_pointer(&record);
}

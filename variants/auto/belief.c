/* Up to the knee a task's time is constant. Past it throughput is, so the time grows in step with
 * the threads. Each possible knee has a Kalman filter for the constant time, and Bayes' rule weighs
 * them by how well they foretell each measure. All of it is in logarithms. */
#include "variants/auto/belief.h"

#include "variants/auto/arithmetic.h"

static const double knee_step = 1.122462, log_knee_step = 0.115525;
/* Tasks reach a resource unevenly, so waiting sets in over about a third either side of the knee.
 */
static const double knee_width = 0.3;
/* What is expected of a load: that it changes every few seconds, to a time within a factor of
 * seven either way, and that it drifts by a twentieth in a second. */
static const double era_ns = 4e9, density_after_change = 0.25;
static const double drift_per_ns = 0.05 * 0.05 / 1e9;
/* A crowd that is neither growing nor held back is less likely than none. */
static const double chance_of_steady_crowd = 0.5;
/* For each knee above a supposed crowd, which leaves it a few percent in all. */
static const double weight_against_crowd = 0.005;
/* How far the threads that are not parked stray from what a knee implies. */
static const double parking_variance = 0.15 * 0.15;

static double log_slowing(double log_threads, int knee) {
    double past = log_threads - knee * log_knee_step;
    double near = within(past + knee_width, 0, 2 * knee_width);
    return greater(past, near * near / (4 * knee_width));
}

/* Errors follow Student's t with 7 degrees of freedom, so one hiccup does not undo a belief. Its
 * density goes as the fourth power of this. */
static double fit_of(double error, double variance) {
    return 1 / (1 + error * error / (7 * variance));
}

static void weigh(tpe_hypothesis *self, double log_task_ns, double noise, double scale) {
    double error = log_task_ns - self->log_task_ns, variance = self->variance + noise;
    double fit = fit_of(error, variance);
    self->weight *= 0.385 * fit * fit * fit * fit * scale;
    double gain = self->variance / variance;
    self->log_task_ns += gain * fit * error;
    self->variance *= 1 - gain;
}

static double weight_of(const tpe_hypothesis *era) {
    double sum = 0;
    for (int knee = 0; knee < TPE_KNEES; knee++)
        sum += era[knee].weight;
    return sum;
}

static tpe_hypothesis *weakest_era(tpe_belief *self) {
    tpe_hypothesis *weakest = self->eras[0];
    for (int era = 1; era < TPE_ERAS; era++)
        if (weight_of(self->eras[era]) < weight_of(weakest))
            weakest = self->eras[era];
    return weakest;
}

static void normalise(tpe_belief *self) {
    double total = 0;
    for (int era = 0; era < TPE_ERAS; era++)
        total += weight_of(self->eras[era]);
    for (int knee = 0; knee < TPE_KNEES; knee++) {
        self->shares[knee] = 0;
        for (int era = 0; era < TPE_ERAS; era++) {
            double *weight = &self->eras[era][knee].weight;
            *weight = *weight > 1e-30 ? *weight / total : 0; /* never a slow, subnormal number */
            self->shares[knee] += *weight;
        }
    }
}

void tpe_belief_update(tpe_belief *self, tpe_measure now, double elapsed_ns, bool keeps_up) {
    double log_threads = logarithm(now.threads), log_task_ns = logarithm(now.task_ns);
    double noise = now.variance + now.doubt, drift = drift_per_ns * elapsed_ns;
    for (int index = 0; index < TPE_ERAS; index++) {
        tpe_hypothesis *era = self->eras[index];
        double scale = 1 / square_root(era->variance + drift + noise); /* alike for every knee */
        for (int knee = 0; knee < TPE_KNEES; knee++) {
            era[knee].variance += drift;
            weigh(&era[knee], log_task_ns - log_slowing(log_threads, knee), noise, scale);
            if (keeps_up && knee * log_knee_step < log_threads)
                era[knee].weight *= chance_of_steady_crowd;
        }
    }
    tpe_hypothesis *weakest = weakest_era(self);
    double chance_of_change = lesser(elapsed_ns / era_ns, 1) * density_after_change;
    for (int knee = 0; knee < TPE_KNEES; knee++)
        weakest[knee] = (tpe_hypothesis){chance_of_change / TPE_KNEES,
                                         log_task_ns - log_slowing(log_threads, knee), noise};
    normalise(self);
}

void tpe_belief_observe_parking(tpe_belief *self, double threads, tpe_headcount active) {
    double log_threads = logarithm(threads), seen = logarithm(threads / active.threads);
    for (int knee = 0; knee < TPE_KNEES; knee++) {
        double fit =
            fit_of(seen - log_slowing(log_threads, knee), active.variance + parking_variance);
        for (int era = 0; era < TPE_ERAS; era++)
            self->eras[era][knee].weight *= fit * fit * fit * fit;
    }
    normalise(self);
}

/* Higher knees are favoured, since too few threads cost more than too many. */
void tpe_belief_suppose_crowd(tpe_belief *self, tpe_measure now, double chance) {
    double log_threads = logarithm(now.threads), log_task_ns = logarithm(now.task_ns);
    double weight = 1 / square_root(now.threads), step = square_root(knee_step);
    tpe_hypothesis *era = weakest_era(self);
    for (int knee = 0; knee < TPE_KNEES; knee++) {
        era[knee] = (tpe_hypothesis){
            knee * log_knee_step <= log_threads ? weight : weight_against_crowd,
            log_task_ns - log_slowing(log_threads, knee), now.variance + now.doubt};
        weight *= step;
    }
    double share = chance / weight_of(era);
    for (int index = 0; index < TPE_ERAS; index++)
        for (int knee = 0; knee < TPE_KNEES; knee++)
            self->eras[index][knee].weight *= self->eras[index] == era ? share : 1 - chance;
    normalise(self);
}

double tpe_belief_quantile(const tpe_belief *self, double probability) {
    double threads = 1;
    for (int knee = 0; knee < TPE_KNEES && (probability -= self->shares[knee]) > 0; knee++)
        threads *= knee_step;
    return threads;
}

double tpe_belief_chance_below(const tpe_belief *self, double threads) {
    double chance = 0, log_threads = logarithm(threads);
    for (int knee = 0; knee < TPE_KNEES && knee * log_knee_step <= log_threads; knee++)
        chance += self->shares[knee];
    return chance;
}

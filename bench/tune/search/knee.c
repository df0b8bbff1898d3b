#include "bench/tune/search/knee.h"

#include <gsl/gsl_multifit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* With no target to go by, a full queue empties in this many task times, or in the least wait if
 * that is longer: it must outlast a pause of the whole process. */
enum { QUEUE_TASK_TIMES = 10, LEAST_WAIT_NS = 50000000 };

tune_pools knee_pool_of(const tune_question *question, unsigned max) {
    double task_ns = question_task_ns(question);
    tune_pools pools = question->pools;
    size_pool(question, &pools, 0, max, fmax(QUEUE_TASK_TIMES * task_ns, LEAST_WAIT_NS));
    if (!question->bounds[0].capacity_fixed && question->workload.load == LOAD_CLIENTS)
        pools.of[0].capacity =
            MAX(pools.of[0].capacity, scaled_clients(&question->workload, question->load));
    return pools;
}

static tune_sizing try_max(const tune_question *question, unsigned max) {
    tune_pools pools = knee_pool_of(question, max);
    return (tune_sizing){.feasible = true,
                         .pools = pools,
                         .prediction = predict_long_run(question, &pools, question->load)};
}

/* A gain below this is the noise of the model's run. */
static const double least_gain = 1.005;
enum { FLAT_DOUBLINGS_TO_STOP = 2 };

static tune_sizing find_peak(const tune_question *question) {
    tune_sizing peak = try_max(question, question->bounds[0].least_max);
    for (unsigned max = peak.pools.of[0].max, flat = 0;
         flat < FLAT_DOUBLINGS_TO_STOP && max < question->bounds[0].most_max;) {
        max = MIN(2 * max, question->bounds[0].most_max);
        tune_sizing tried = try_max(question, max);
        bool gains =
            tried.prediction.throughput_per_s > least_gain * peak.prediction.throughput_per_s ||
            (prediction_is_overloaded(&peak.prediction) &&
             !prediction_is_overloaded(&tried.prediction));
        peak = gains ? tried : peak;
        flat = gains ? 0 : flat + 1;
    }
    return peak;
}

tune_sizing knee_find(const tune_question *question) {
    tune_sizing peak = find_peak(question), knee = peak;
    for (unsigned failed = question->bounds[0].least_max - 1; failed + 1 < knee.pools.of[0].max;) {
        tune_sizing tried = try_max(question, (failed + knee.pools.of[0].max) / 2);
        if (tried.prediction.throughput_per_s >= KNEE_SHARE * peak.prediction.throughput_per_s &&
            (prediction_is_overloaded(&peak.prediction) ||
             !prediction_is_overloaded(&tried.prediction)))
            knee = tried;
        else
            failed = tried.pools.of[0].max;
    }
    return knee;
}

static double usl_throughput(usl_fit fit, double n) {
    return fit.single_per_s * n / (1 + fit.contention * (n - 1) + fit.coherence * n * (n - 1));
}

/* n / throughput is linear in 1, n - 1 and n (n - 1). The weights turn errors in it back into
 * errors in throughput. */
static usl_fit fit_terms(const double *threads, const double *throughput, size_t count,
                         bool contention, bool coherence) {
    gsl_matrix *terms = gsl_matrix_alloc(count, 3), *covariance = gsl_matrix_alloc(3, 3);
    gsl_vector *times = gsl_vector_alloc(count), *weights = gsl_vector_alloc(count);
    for (size_t i = 0; i < count; i++) {
        double n = threads[i];
        gsl_matrix_set(terms, i, 0, 1);
        gsl_matrix_set(terms, i, 1, contention * (n - 1));
        gsl_matrix_set(terms, i, 2, coherence * n * (n - 1));
        gsl_vector_set(times, i, n / throughput[i]);
        gsl_vector_set(weights, i, pow(throughput[i] * throughput[i] / n, 2));
    }
    double found[3], residue;
    gsl_vector_view solution = gsl_vector_view_array(found, 3);
    gsl_multifit_linear_workspace *workspace = gsl_multifit_linear_alloc(count, 3);
    gsl_multifit_wlinear(terms, weights, times, &solution.vector, covariance, &residue, workspace);
    gsl_multifit_linear_free(workspace);
    gsl_vector_free(weights);
    gsl_vector_free(times);
    gsl_matrix_free(covariance);
    gsl_matrix_free(terms);

    usl_fit fit = {.single_per_s = 1 / found[0],
                   .contention = contention ? found[1] / found[0] : 0,
                   .coherence = coherence ? found[2] / found[0] : 0};
    double squares = 0, spread = gsl_stats_tss(throughput, 1, count);
    for (size_t i = 0; i < count; i++)
        squares += pow(throughput[i] - usl_throughput(fit, threads[i]), 2);
    fit.r_squared = spread > 0 ? 1 - squares / spread : 1;
    return fit;
}

bool usl_fit_points(const double *threads, const double *throughput_per_s, size_t count,
                    usl_fit *fit) {
    bool found = false;
    for (int terms = 0; terms < 4 && count >= 3; terms++) {
        usl_fit tried = fit_terms(threads, throughput_per_s, count, terms & 1, terms & 2);
        bool sound = tried.single_per_s > 0 && tried.contention >= 0 && tried.coherence >= 0;
        if (sound && (!found || tried.r_squared > fit->r_squared))
            *fit = tried;
        found = found || sound;
    }
    return found;
}

double usl_peak_threads(usl_fit fit) {
    if (fit.contention >= 1)
        return 1;
    return fit.coherence > 0 ? sqrt((1 - fit.contention) / fit.coherence) : INFINITY;
}

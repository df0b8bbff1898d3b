#include "tests/results/samples.h"

#include "results/formats/quantity.h"

#include <gsl/gsl_randist.h>

sweep_manifest *sample_manifest(unsigned cores) {
    static const char *const pools[] = {"fast", "jdk", "tbb"};
    sweep_manifest *manifest = manifest_new();
    manifest->title = g_strdup("Sample");
    manifest->machine_name = g_strdup("Test CPU");
    manifest->repeat = 5;
    manifest_add_setting(manifest, "pool", "Pool", "", false);
    manifest_add_setting(manifest, "core", "Core threads", "", false);
    for (unsigned core = 1; core <= cores; core++) {
        short_text text = short_format("%u", core);
        for (unsigned i = 0; i < 3; i++)
            manifest_add_point(manifest,
                               (setting_value[]){{pools[i], NAN, i > 0}, {text.text, core, false}});
    }
    return manifest;
}

trial_record *sample_record(unsigned point, unsigned repeat, double factor) {
    static const double speeds[] = {6, 1, 2};
    unsigned core = point / 3 + 1;
    trial_record *record = record_new();
    record->point = point;
    record->repeat = repeat;
    record_set_books(record, 1000 + 7 * repeat, 1000 + 7 * repeat - repeat % 3, repeat % 3, 0);
    record->values[METRIC_THROUGHPUT] = 1000 * core * speeds[point % 3] * factor;
    record->values[METRIC_LATENCY_P50] = 1e6 / factor;
    record->values[METRIC_LATENCY_P99] = 5e6 / factor;
    record->timeline_step_ns = 1e7;
    for (int i = 0; i < 8; i++) {
        record->curve[i] = 1e5 * (i + 1);
        record_add_sample(record, (timeline_sample){core, i, 0, 10, 0});
    }
    return record;
}

dataset *sample_dataset(sweep_manifest *manifest, double factor, double noise, unsigned seed) {
    dataset *data = dataset_new(manifest);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed + 1);
    for (unsigned point = 0; point < manifest->points->len; point++)
        for (unsigned repeat = 0; repeat < 5 && manifest_measures(manifest, point); repeat++)
            dataset_add(data,
                        sample_record(point, repeat, factor * gsl_ran_lognormal(random, 0, noise)));
    gsl_rng_free(random);
    return data;
}

void assert_refused(GError **error, exit_status code, const char *part) {
    assert_true(g_error_matches(*error, STATUS_ERROR, code));
    assert_contains((*error)->message, part);
    g_clear_error(error);
}

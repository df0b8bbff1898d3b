/* How `tune` divides its default budget. Nothing here runs, or reads the clock. */
#include "bench/settings/script.h"
#include "bench/tune/budget.h"
#include "tests/scratch.h"

#include <string.h>

#define SECOND 1e9

typedef struct {
    harness *shared;
    GPtrArray *cases;
    tune_job *job;
} planned;

static void planned_clear(planned *self) {
    job_close(self->job);
    g_ptr_array_unref(self->cases);
    harness_close(self->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(planned, planned_clear)

/* Its reports have a p99 of their own, which takes 21 s of real runs to show. */
static planned plan_shop(double timeout_s, unsigned retries, double incident_s, double budget_ns) {
    g_autofree char *script = g_strdup_printf(
        "rate: 150/s\noverheads: none\nsimulate: yes\ntimeout: %.0fms\nretries: %u\n"
        "incident: slow:4\nincident-for: %.0fs\nbudget: %.0fs\nclasses:\n"
        "  item: {share: 92%%, slo: p99=150ms, steps: [{block: 30ms}]}\n"
        "  report: {share: 8%%, slo: p99=800ms, steps: [{block: 200ms}]}\n",
        1e3 * timeout_s, retries, incident_s, budget_ns / SECOND);
    planned made = {harness_open(NULL), script_parse("shop", script, strlen(script), NULL), NULL};
    assert_non_null(made.cases);
    made.job = job_open(made.shared, made.cases->pdata[0], NULL);
    assert_non_null(made.job);
    return made;
}

static void a_long_incident_leaves_time_for_the_targets_and_is_cut_to_fit(void **state) {
    (void)state;
    static const double timeouts_s[] = {0.3, 1}, incidents_s[] = {2, 10, 120};
    for (unsigned i = 0; i < 18; i++) {
        double timeout_s = timeouts_s[i % 2], incident_s = incidents_s[i / 2 % 3];
        unsigned retries = i / 6;
        g_auto(planned) shop = plan_shop(timeout_s, retries, incident_s, 60 * SECOND);
        const tune_job *job = shop.job;
        assert_int_equal(job->passes_needed, 3);
        assert_true(3 * job->run_ns >= 20.8 * SECOND);
        /* With a run to spare, and 9 s for the search. */
        assert_true(4 * budget_run_ns(job) + job->reserved_ns <= 48 * SECOND);

        incident_run run;
        assert_true(budget_fit_incident(job, job->reserved_ns, &run));
        assert_true(run.warmup_ns + run.run_ns < job->reserved_ns);
        assert_true((double)run.incident.for_ns > timeout_s * SECOND);
        double after_ns = run.run_ns - (double)(run.incident.at_ns + run.incident.for_ns);
        assert_true(after_ns >= 2 * (1 + retries) * timeout_s * SECOND);
    }
}

static void the_targets_come_first_and_the_budget_it_asks_for_holds_both(void **state) {
    (void)state;
    for (int timeout_s = 3; timeout_s <= 12; timeout_s += 3) {
        g_auto(planned) usual = plan_shop(timeout_s, 2, 30, 60 * SECOND);
        assert_true(usual.job->reserved_ns == 0);
        assert_int_equal(usual.job->passes_needed, 3);

        g_auto(planned) longer = plan_shop(timeout_s, 2, 30, budget_for_incident_ns(usual.job));
        incident_run run;
        assert_true(budget_fit_incident(longer.job, longer.job->reserved_ns, &run));
        assert_int_equal(longer.job->passes_needed, 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_incident_leaves_time_for_the_targets_and_is_cut_to_fit),
        cmocka_unit_test(the_targets_come_first_and_the_budget_it_asks_for_holds_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

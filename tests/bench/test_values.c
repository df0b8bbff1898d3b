#include "bench/settings/list.h"
#include "tests/bench/support.h"

#include <math.h>

enum { CPUS = 6 };

/* The values as we write them, between spaces, or else the message. */
static char *read_list(const char *name, const char *text) {
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    if (!list_parse(setting_find(name), text, CPUS, values, &error)) {
        assert_int_equal(status_of(error), STATUS_BAD_INPUT);
        return g_strconcat("refused: ", error->message, NULL);
    }
    GString *all = g_string_new(NULL);
    for (unsigned i = 0; i < values->len; i++)
        g_string_append_printf(all, "%s%s", i ? " " : "", ((parsed_value *)values->pdata[i])->text);
    return g_string_free(all, FALSE);
}

static void reads_values_as_people_type_them(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"cpu", "200us", "200us"},
        {"cpu", " 0.2 MS ", "200us"},
        {"cpu", "200\u00b5s", "200us"},
        {"cpu", "1500us", "1.5ms"},
        {"cpu", "1e-3s", "1ms"},
        {"cpu", "0", "0"},
        {"Keep_Alive", "2 minutes", "120s"},
        {"block", "Exponential(5 ms)", "exp:5ms"},
        {"block", "lognormal(5ms, 0.5), pareto:1ms", "lognormal:5ms:0.5 pareto:1ms:2.5"},
        {"block", "bimodal:1ms:50ms:7%", "bimodal:1ms:50ms:7%"},
        {"rate", "2000", "2000/s"},
        {"rate", "2k rps", "2000/s"},
        {"rate", "2 000 req/s", "2000/s"},
        {"rate", "30 per minute", "0.5/s"},
        {"rate", "5/ms", "5000/s"},
        {"arrival", "bursts:100ms/1s", "bursts:100ms:1s"},
        {"arrival", "ramp:5000/s", "ramp:5000/s"},
        {"core", "2x", "12"},
        {"core", "0.25X", "2"},
        {"cpus", "1.5", "1.5"},
        {"cpus", "1500m, 2 cores", "1.5 2"},
        {"cpus", "2000 M, 2.0, 1..2", "2000m 2 1 2"},
        {"cpus", "500m..1500m step 500m", "0.5 1000m 1.5"},
        {"memory-limit", "512Mi", "512MiB"},
        {"capacity", "10_000", "10000"},
        {"capacity", "Unbounded", "unbounded"},
        {"sync", "LOCK_FREE", "lock-free"},
        {"reject", "CallerRuns", "caller-runs"},
        {"prestart", "True", "yes"},
        {"memory", "64 MiB", "stream:64MiB"},
        {"memory", "chase:1MB:4k", "chase:1MB:4KiB"},
        {"slo", "P99 <= 50 ms", "p99=50ms"},
        {"title", "Cores, queues; and more", "Cores, queues; and more"},
        {"core", "1, 2, 4", "1 2 4"},
        {"core", "[1,2; 4,]", "1 2 4"},
        {"capacity", "128,256,512", "128 256 512"},
        {"capacity", "16,1024", "16 1024"},
        {"cpu", "0, 1us,2us", "0 1us 2us"},
        {"core", "1..4", "1 2 3 4"},
        {"core", "2-4, 8", "2 3 4 8"},
        {"core", "1..4x times 2", "1 2 4 8 16"},
        {"core", "1..8 x2", "1 2 4 8"},
        {"core", "0 to 10 step 5", "0 5 10"},
        {"cpu", "100ns..100us*10", "100ns 1us 10us 100us"},
        {"cpu-share", "10%..30% by 10%", "10% 20% 30%"},
        {"rate", "1000/s..2000/s step 500/s", "1000/s 1500/s 2000/s"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *read = read_list(cases[i][0], cases[i][1]);
        assert_string_equal(read, cases[i][2]);
    }
}

static void refuses_with_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"cpu", "200", "a time with a unit"},
        {"cpu", "-1ms", "cannot read"},
        {"cpu", "nan", "cannot read"},
        {"cpu", "1e999s", "cannot read"},
        {"cpu", "1e300s", "past the limit"},
        {"cpu", "", "missing"},
        {"cpu", "\xff", "UTF-8"},
        {"cpu", "epx:5ms", "did you mean 'exp'?"},
        {"cpu", "exp:5ms:3", "exp:MEAN"},
        {"cpu", "1,5ms", "one number or a list"},
        {"cpu", "exp:0,5ms", "one number or a list"},
        {"rate", "1,500/s", "one number or a list"},
        {"capacity", "1,024", "one number or a list"},
        {"capacity", "2,500,000", "one number or a list"},
        {"capacity", "10.000", "a whole number"},
        {"core", "1.5", "a whole number"},
        {"core", "1 2", "cannot read"},
        {"core", "1,,2", "missing"},
        {"core", "0x10", "cannot read"},
        {"core", "1000000", "limit of 32768"},
        {"max", "0", "the least allowed is 1"},
        {"reject", "abrot", "did you mean 'abort'?"},
        {"headroom", "20", "a percentage"},
        {"slo", "50ms", "p99=TIME"},
        {"core", "8..1", "must rise"},
        {"capacity", "1..unbounded", "must rise"},
        {"core", "0..8 times 2", "never reaches"},
        {"cpu", "1ms..5ms", "needs a step"},
        {"seed", "1..1000000000", "limit of 10000 values"},
        {"log", "no-such-file.csv", "no-such-file.csv"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *read = read_list(cases[i][0], cases[i][1]);
        g_autofree char *start = g_strdup_printf("refused: %s: ", cases[i][0]);
        assert_contains(read, start);
        assert_contains(read, cases[i][2]);
    }
}

/* A trial's process gets its settings as text, so this is what makes it measure the right thing. */
static void written_amounts_read_back(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        amount kind = g_rand_int_range(random, AMOUNT_COUNT, AMOUNT_SHARE + 1);
        double digits = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 1, 24));
        double number = amount_round(kind, digits * pow(10, g_rand_int_range(random, -6, 9)));
        g_autofree char *text = amount_format(kind, number);
        double read = -1;
        if (!amount_parse(kind, text, CPUS, &read) || fabs(read - number) > number * 1e-13)
            fail_msg("%.17g was written as %s and read as %.17g", number, text, read);
    }
}

static void millicores_can_be_whole_cpus(void **state) {
    (void)state;
    for (int cpus = 1; cpus <= 256; cpus++) {
        g_autofree char *text = g_strdup_printf("%d000m", cpus);
        assert_true(value_of_text(SETTING_CPUS, text)->number == cpus);
    }
}

static void every_row_is_whole(void **state) {
    (void)state;
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const setting_row *row = &setting_table[id];
        assert_int_equal(setting_find(row->name), id);
        assert_true((row->forms != NULL) != (row->text != TEXT_NONE) || id == SETTING_QUEUE);
        assert_true(row->label && row->help && (row->placeholder || row->forms));
        if (row->fallback)
            assert_string_equal(value_of_text(id, row->fallback)->text, row->fallback);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_values_as_people_type_them),
        cmocka_unit_test(refuses_with_the_cause),
        cmocka_unit_test(written_amounts_read_back),
        cmocka_unit_test(millicores_can_be_whole_cpus),
        cmocka_unit_test(every_row_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

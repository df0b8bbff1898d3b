#include "bench/settings/slo.h"

#include "bench/support/error.h"

metric_id slo_metric(const settings *given) {
    const char *word = setting_table[SETTING_SLO].forms[settings_form(given, SETTING_SLO)].word;
    for (int i = 0; given->values[SETTING_SLO] && i < TIME_STATISTIC_COUNT; i++)
        if (g_str_equal(word, time_statistics[i].name))
            return METRIC_LATENCY_MEAN + i;
    return METRIC_LATENCY_P99;
}

bool slo_check(const settings *given, GError **error) {
    if (!given->values[SETTING_SLO])
        return true;
    if (!given->values[SETTING_RATE] && !given->values[SETTING_CLIENTS] &&
        !given->values[SETTING_LOG])
        return bad_input(error, "--slo: a flood has no latency; give a rate, clients or a log");
    return settings_number(given, SETTING_SLO) > 0 || bad_input(error, "--slo: must be above 0");
}

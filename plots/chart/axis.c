#include "plots/chart/axis.h"

#include "results/formats/quantity.h"

#include <math.h>

static const double widest_linear_span = 25;

/* No measurement lies outside these, and within them the arithmetic of ticks stays finite. */
static const double smallest_value = 1e-30, largest_value = 1e30;

void axis_add_tick(chart_axis *axis, double at, const char *label) {
    if (!axis->ticks)
        axis->ticks = g_array_new(FALSE, FALSE, sizeof(axis_tick));
    axis_tick tick = {at, g_strdup(label)};
    g_array_append_val(axis->ticks, tick);
}

void axis_clear(chart_axis *axis) {
    for (unsigned i = 0; axis->ticks && i < axis->ticks->len; i++)
        g_free(g_array_index(axis->ticks, axis_tick, i).label);
    if (axis->ticks)
        g_array_unref(axis->ticks);
    axis->ticks = NULL;
}

static void add_value_tick(chart_axis *axis, double at, const char *unit) {
    axis_add_tick(
        axis, at,
        short_format("%s%s", quantity_round(at, unit).text, *unit == 'x' ? "x" : "").text);
}

static void fit_linear(chart_axis *axis, double most, const char *unit) {
    most = most > smallest_value ? most : 1;
    double step = pow(10, floor(log10(most / 5)));
    double steps = most / step;
    step *= steps > 30 ? 10 : steps > 12 ? 5 : steps > 6 ? 2 : 1;
    step = *unit ? step : fmax(step, 1);
    axis->min = 0;
    axis->max = most * 1.06;
    for (int i = 0; i * step <= axis->max; i++)
        add_value_tick(axis, i * step, unit);
}

static void fit_log(chart_axis *axis, double least, double most, const char *unit) {
    /* The ticks of one decade, from fine to coarse. */
    static const double steps[][13] = {
        {1, 1.1, 1.25, 1.5, 2, 3, 4, 5, 6, 7, 8, 9}, {1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1},
    };
    double span = most / least, room = fmax(1.12, pow(span, 0.06));
    int coarseness = (span > 2) + (span > 8) + (span > 200) + (span > 3000);
    axis->min = least / room;
    axis->max = most * room;
    for (int power = (int)floor(log10(axis->min)); power <= log10(axis->max); power++) {
        for (size_t i = 0; i < G_N_ELEMENTS(steps[0]); i++) {
            double at = steps[coarseness][i] * pow(10, power);
            if (at >= axis->min && at <= axis->max)
                add_value_tick(axis, at, unit);
        }
    }
}

void axis_fit(chart_axis *axis, double least, double most, const char *unit, figure_scale scale) {
    most = most > largest_value ? largest_value : most;
    bool wide = most > least * widest_linear_span;
    axis->log = least > smallest_value && most >= least &&
                (scale == SCALE_AUTO ? wide : scale == SCALE_LOG);
    if (axis->log)
        fit_log(axis, least, most, unit);
    else
        fit_linear(axis, most, unit);
}

double *axis_of_levels(chart_axis *axis, const manifest_setting *setting, const GArray *levels,
                       bool evenly) {
    double first = setting_level(setting, index_at(levels, 0))->number;
    double last = setting_level(setting, index_at(levels, levels->len - 1))->number;
    double middle = setting_level(setting, index_at(levels, (levels->len - 1) / 2))->number;
    bool geometric = levels->len > 2 && middle - first < 0.35 * (last - first);
    evenly |= !(last > first) || (geometric && first <= 0);
    for (unsigned i = 1; i < levels->len; i++) /* such as 5ms and exp:5ms */
        evenly |= setting_level(setting, index_at(levels, i))->number ==
                  setting_level(setting, index_at(levels, i - 1))->number;

    double *positions = g_new0(double, setting->levels->len);
    for (unsigned i = 0; i < levels->len; i++) {
        const setting_value *value = setting_level(setting, index_at(levels, i));
        positions[index_at(levels, i)] = evenly ? i : value->number;
        axis_add_tick(axis, positions[index_at(levels, i)], value->text ? value->text : "-");
    }
    axis->log = geometric && !evenly;
    double room = axis->log ? pow(last / first, 0.07) : 0.07 * (last - first);
    axis->min = evenly ? -0.5 : axis->log ? first / room : first - room;
    axis->max = evenly ? levels->len - 0.5 : axis->log ? last * room : last + room;
    return positions;
}

double axis_share(const chart_axis *axis, double value) {
    return axis->log ? log(value / axis->min) / log(axis->max / axis->min)
                     : (value - axis->min) / (axis->max - axis->min);
}

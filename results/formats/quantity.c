#include "results/formats/quantity.h"

#include "common/time_units.h"

#include <glib.h>
#include <math.h>

typedef struct {
    double divisor;
    const char *suffix; /* what follows the scaled number: " ms" */
} quantity_scale;

#define TIME_SCALE(ns, symbol, shown, spellings) {(ns), " " shown},

static const struct {
    const char *unit;
    quantity_scale scales[5]; /* falling, and ended by a divisor of 0 */
} units[] = {
    {"ns", {TIME_UNITS(TIME_SCALE)}},
    {"bytes", {{1e9, " GB"}, {1e6, " MB"}, {1e3, " kB"}, {1, " B"}}},
    {"/s", {{1e9, " G/s"}, {1e6, " M/s"}, {1e3, " k/s"}, {1, "/s"}}},
    {"share", {{0.01, "%"}}},
};

static quantity_scale quantity_scale_for(double value, const char *unit) {
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (strcmp(unit, units[i].unit) != 0)
            continue;
        const quantity_scale *scale = units[i].scales;
        /* 999.5 would print as 1000. */
        while (scale[1].divisor && (isnan(value) || fabs(value) < scale->divisor * 0.9995))
            scale++;
        return *scale;
    }
    return (quantity_scale){1, ""};
}

static short_text digits(double value, bool keep_zeroes) {
    double size = fabs(value);
    const char *format = size == 0 || (size >= 99.95 && size < 1e15)     ? "%.0f"
                         : !keep_zeroes || size < 0.9995 || size >= 1e15 ? "%.3g"
                         : size >= 9.995                                 ? "%.1f"
                                                                         : "%.2f";
    short_text out;
    g_ascii_formatd(out.text, sizeof out.text, format, value);
    return out;
}

/* A whole count needs no decimals. */
static short_text scaled_digits(double value, quantity_scale scale) {
    return digits(value / scale.divisor, scale.divisor != 1 || value != floor(value));
}

short_text short_format(const char *format, ...) {
    short_text out;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

short_text quantity(double value, const char *unit) {
    if (isnan(value))
        return (short_text){"-"};
    if (value == INFINITY && strcmp(unit, "ns") == 0)
        return (short_text){"never"};
    quantity_scale scale = quantity_scale_for(value, unit);
    return short_format("%s%s", scaled_digits(value, scale).text, scale.suffix);
}

short_text quantity_round(double value, const char *unit) {
    quantity_scale scale = quantity_scale_for(value, unit);
    return short_format("%s%s", digits(value / scale.divisor, false).text,
                        value == 0 ? "" : scale.suffix);
}

short_text quantity_interval(median_estimate estimate, const char *unit) {
    if (isnan(estimate.low))
        return (short_text){""};
    quantity_scale scale = quantity_scale_for(estimate.high, unit);
    if ((estimate.low / scale.divisor < 0.1 && estimate.low > 0) || isinf(estimate.high))
        return short_format("%s to %s", quantity(estimate.low, unit).text,
                            quantity(estimate.high, unit).text);
    return short_format("%s to %s%s", scaled_digits(estimate.low, scale).text,
                        scaled_digits(estimate.high, scale).text, scale.suffix);
}

/* Below 1, a third digit would claim more than any measurement here knows. */
static short_text factor(double ratio) {
    if (ratio >= 1)
        return digits(ratio, true);
    short_text out;
    g_ascii_formatd(out.text, sizeof out.text, ratio < 0.095 ? "%.2g" : "%.2f", ratio);
    return out;
}

short_text quantity_ratio(ratio_estimate ratio) {
    if (isnan(ratio.ratio))
        return (short_text){"-"};
    if (isnan(ratio.low))
        return short_format("%sx", factor(ratio.ratio).text);
    return short_format("%sx (%s to %s)", factor(ratio.ratio).text, factor(ratio.low).text,
                        factor(ratio.high).text);
}

short_text quantity_plain(double value) {
    if (fabs(value) < 1e18 && (value == floor(value) || fabs(value) >= 1e5))
        return short_format("%lld", llrint(value));
    short_text out = {""};
    if (isfinite(value))
        g_ascii_formatd(out.text, sizeof out.text, "%.6g", value);
    return out;
}

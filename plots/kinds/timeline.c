/* What went on through one trial: one quantity, or the three that tell of an incident. */
#include "plots/kinds/kinds.h"

#include "plots/assets.h"

#include <math.h>

typedef struct {
    metric_id metric;
    const char *name;
    const char *label; /* of an incident's facet */
    size_t member;     /* of timeline_sample */
    bool is_rate;
} trace;

/* An incident shows the first three. */
enum { INCIDENT_FACETS = 3 };
static const trace traces[] = {
    {METRIC_GOODPUT, "goodput", "Goodput", offsetof(timeline_sample, answered), true},
    {METRIC_LARGEST_QUEUE, "queue length", "Queue length", offsetof(timeline_sample, queue_length),
     false},
    {METRIC_LARGEST_POOL, "pool size", "Threads", offsetof(timeline_sample, pool_size), false},
    {METRIC_REJECTED, "rejections", NULL, offsetof(timeline_sample, rejected), true},
};

static const trace *trace_of(metric_id metric) {
    for (size_t i = 0; i < G_N_ELEMENTS(traces); i++)
        if (traces[i].metric == metric)
            return &traces[i];
    return NULL;
}

static bool timeline_check(const figure_spec *figure, GError **error) {
    return trace_of(figure->y) ||
           bad_input(error, "a timeline's y is goodput, threads, backlog or rejected");
}

/* The middle trial, unless only some other one was sampled. */
static const trial_record *sampled_trial(const dataset *data, unsigned point) {
    const trial_record *trial = dataset_middle_trial(data, point);
    const GPtrArray *trials = dataset_trials(data, point);
    for (unsigned i = 0; trial && !trial->timeline && i < trials->len; i++)
        trial = trial_at(trials, i);
    return trial && trial->timeline && trial->timeline_step_ns > 0 ? trial : NULL;
}

static bool timeline_has_data(const dataset *data, unsigned point) {
    return sampled_trial(data, point) != NULL;
}

typedef struct {
    double from, to; /* NAN without an incident */
} time_span;

static time_span incident_of(const dataset *data, unsigned point) {
    if (!dataset_point_measured(data, point, METRIC_RECOVERY))
        return (time_span){NAN, NAN};
    double from = manifest_named_value(data->manifest, point, "incident-at").number;
    return (time_span){from,
                       from + manifest_named_value(data->manifest, point, "incident-for").number};
}

static bool incident_has_data(const dataset *data, unsigned point) {
    return timeline_has_data(data, point) && !isnan(incident_of(data, point).to);
}

/* Returns whether any series has its incident at another time than the shade. */
static bool shade_incident(const chart *figure, chart_panel *panel) {
    time_span all = {NAN, NAN};
    double shortest = INFINITY;
    for (unsigned p = 0; p < panel->points->len; p++) {
        time_span own = incident_of(figure->data, index_at(panel->points, p));
        all = (time_span){fmin(all.from, own.from), fmax(all.to, own.to)};
        shortest = fmin(shortest, own.to - own.from);
    }
    if (isnan(all.to))
        return false;
    panel->shaded_from = all.from;
    panel->shaded_to = fmin(all.to, panel->along.max);
    return shortest < all.to - all.from;
}

static char *method_of(const chart *figure) {
    bool shaded = false, several = false;
    for (unsigned p = 0; p < figure->panels->len; p++) {
        chart_panel *panel = figure->panels->pdata[p];
        several |= shade_incident(figure, panel);
        shaded |= panel->shaded_to > panel->shaded_from;
    }
    return g_strconcat("one trial of each",
                       several  ? "; shaded: from the first incident's start to the last one's end"
                       : shaded ? "; shaded: the incident"
                                : "",
                       NULL);
}

/* Once the arrivals stop, goodput falls and queues drain, whether or not all is well. */
static double end_of_load(const dataset *data, unsigned point) {
    double duration = manifest_named_value(data->manifest, point, "duration").number;
    return incident_has_data(data, point) && duration > 0 ? duration : INFINITY;
}

/* Each mark lies `within` of the way through its step. */
static void fill(chart *figure, chart_panel *panel, const trace *drawn, double within) {
    double end = 0;
    for (unsigned p = 0; p < panel->points->len; p++) {
        unsigned point = index_at(panel->points, p);
        const trial_record *trial = sampled_trial(figure->data, point);
        double step = trial->timeline_step_ns, last = end_of_load(figure->data, point);
        for (unsigned i = 0; i < trial->timeline->len && (i + 0.5) * step < last; i++) {
            const timeline_sample *sample = &g_array_index(trial->timeline, timeline_sample, i);
            double value = G_STRUCT_MEMBER(double, sample, drawn->member);
            double at = (i + within) * step;
            chart_add_mark(panel, (chart_mark){figure->series_of_point[point], at, 0,
                                               drawn->is_rate ? value * 1e9 / step : value,
                                               .low = NAN, .high = NAN});
            end = fmax(end, (i + 1) * step);
        }
    }
    axis_fit(&panel->along, 0, end, "ns", SCALE_LINEAR);
    chart_set_text(&figure->along_label, g_strdup("time"));
    chart_set_text(&figure->method, method_of(figure));
}

static void timeline_fill(chart *figure, chart_panel *panel) {
    const trace *drawn = trace_of(figure->y);
    fill(figure, panel, drawn, 1);
    chart_set_text(&figure->title, g_strconcat(drawn->name, " over time", NULL));
    chart_set_text(&figure->value_label, g_strdup(drawn->name));
    figure->unit = drawn->is_rate ? "/s" : "";
}

static void incident_fill(chart *figure, chart_panel *panel) {
    const trace *drawn = &traces[panel->facet];
    /* A rate is of the whole step before its sample, so a line passes through the middle. */
    fill(figure, panel, drawn, drawn->is_rate ? 0.5 : 1);
    panel->value_label = drawn->label;
    /* One title will do, but the others keep its room. */
    if (panel->facet > 0 && *panel->title)
        chart_set_text(&panel->title, g_strdup(" "));
    panel->unit = drawn->is_rate ? "/s" : "";
    chart_set_text(&figure->title, g_strdup("Through the incident"));
    figure->scale = figure->scale == SCALE_AUTO ? SCALE_LINEAR : figure->scale;
}

const figure_kind timeline_kind = {
    .name = "timeline",
    .script = TIMELINE_GP,
    .layout = ALONG_NOTHING,
    .usual_metric = METRIC_LARGEST_POOL,
    .fill = timeline_fill,
    .has_data = timeline_has_data,
    .check = timeline_check,
};

const figure_kind incident_kind = {
    .name = "incident",
    .script = INCIDENT_GP,
    .layout = ALONG_NOTHING,
    .usual_metric = METRIC_GOODPUT,
    .fill = incident_fill,
    .has_data = incident_has_data,
    .subject = "timeline",
    .facets = INCIDENT_FACETS,
};

/* The tables of a point's classes and pools. */
#include "results/summary/parts.h"

#include "results/formats/columns.h"
#include "results/formats/quantity.h"

typedef struct {
    const char *heading;
    metric_id metric;
} part_column;

static const part_column class_columns[] = {
    {"requests", METRIC_REQUESTS},
    {"failed", METRIC_FAILED_SHARE},
    {"goodput", METRIC_GOODPUT},
    {"p50", METRIC_LATENCY_P50},
    {"p99", METRIC_LATENCY_P99},
    {"mean service", METRIC_SERVICE_MEAN},
    {0},
};

static const part_column pool_columns[] = {
    {"offered", METRIC_OFFERED},
    {"lost", METRIC_LOST_SHARE},
    {"throughput", METRIC_THROUGHPUT},
    {"threads", METRIC_LARGEST_POOL},
    {"longest queue", METRIC_LARGEST_QUEUE},
    {"p99 wait", METRIC_QUEUE_WAIT_P99},
    {0},
};

static void append_table(GString *out, const dataset *data, unsigned point, part_kind kind,
                         const GPtrArray *names) {
    const part_column *shown = kind == PART_CLASS ? class_columns : pool_columns;
    g_autoptr(columns) table = columns_new();
    columns_left(table, kind == PART_CLASS ? "class" : "pool");
    for (const part_column *column = shown; column->heading; column++)
        columns_right(table, column->heading);
    for (unsigned i = 0; i < names->len; i++) {
        columns_end_row(table);
        columns_left(table, names->pdata[i]);
        for (const part_column *column = shown; column->heading; column++) {
            part_metric cell = {kind, names->pdata[i], column->metric};
            columns_right(table, quantity(dataset_part_estimate(data, point, cell).median,
                                          metric_table[column->metric].unit)
                                     .text);
        }
    }
    g_string_append_c(out, '\n');
    columns_append_to(table, out);
}

void summary_append_parts(GString *out, const dataset *data, unsigned point) {
    for (part_kind kind = 0; kind < PART_KINDS; kind++) {
        g_autoptr(GPtrArray) names = dataset_part_names(data, point, 1, kind);
        if (names->len > 0)
            append_table(out, data, point, kind, names);
    }
}

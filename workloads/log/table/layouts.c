/* The formats that need little more than their columns' names. */
#include "workloads/log/parse.h"
#include "workloads/log/table/table.h"

static const char CLASS_NAMES[] =
    "class route endpoint path uri url label httproute urlpath requestpath requesturi "
    "requesturl requrl httprequestrequesturl request";
static const char STATUS_NAMES[] =
    "status statuscode responsecode httpstatus httpstatuscode httpresponsestatuscode "
    "resstatuscode responsestatus httprequeststatus downstreamstatus";
#define DURATION_NAMES "elapsed elapsedtime responsetime requesttime timetaken"

const table_layout plain_layout = {
    .names = {[FIELD_ARRIVAL] = "arrival arrivaltime timestamp",
              [FIELD_DURATION] = "duration",
              [FIELD_CPU] = "cpu cputime",
              [FIELD_BLOCK] = "block blocktime blocked",
              [ROLE_CLASS] = CLASS_NAMES,
              [ROLE_STATUS] = STATUS_NAMES,
              [ROLE_SUCCESS] = "success"},
    .other_durations = DURATION_NAMES,
    .epoch_unit_ns = EPOCH_UNIT_BY_SIZE,
};

/* A service's own log has its other messages among the requests. */
static bool take_timed(table *self, const table_row *row, GError **error) {
    const char *const *cells = row->cells;
    if (!self->columns->roles[FIELD_DURATION].name || *cells[FIELD_DURATION] || *cells[ROLE_STATUS])
        return table_add(self, row, error);
    normaliser_leave_out(self->out, "lines without a duration");
    return true;
}

const table_layout json_layout = {
    .names = {[FIELD_ARRIVAL] = "arrival arrivaltime starttime start startutc timestamp time ts",
              [FIELD_DURATION] = "duration",
              [FIELD_CPU] = "cputime",
              [FIELD_BLOCK] = "blocktime",
              [ROLE_CLASS] = CLASS_NAMES,
              [ROLE_STATUS] = STATUS_NAMES},
    .other_durations = DURATION_NAMES " latency took eventduration httprequestlatency",
    .epoch_unit_ns = EPOCH_UNIT_BY_SIZE,
    .sieve = &(const row_sieve){.take = take_timed},
};

static bool has_digits(const char *text, size_t least, size_t most) {
    size_t digits = strspn(text, "0123456789");
    return !text[digits] && digits >= least && digits <= most;
}

static const char *vegeta_names(char *const *cells, size_t width) {
    bool fits = width >= 7 && has_digits(cells[0], 19, 19);
    for (size_t i = 1; fits && i <= 4; i++)
        fits = cells[i] && has_digits(cells[i], 1, i == 1 ? 3 : 19);
    return fits ? "timestamp,code,latency,bytes_out,bytes_in,error,body,attack,seq,method,url"
                : NULL;
}

/* Its CSV and its JSON have the same names. */
const table_layout vegeta_layout = {
    .signature = {"timestamp", "code", "latency", "bytesout"},
    .names = {[FIELD_ARRIVAL] = "timestamp",
              [FIELD_DURATION] = "latency",
              [ROLE_CLASS] = "url",
              [ROLE_STATUS] = "code",
              [ROLE_ERROR] = "error"},
    .names_without_header = vegeta_names,
    .duration_unit_ns = 1,
    .epoch_unit_ns = 1,
    .zero_is_no_answer = true,
    .vantage = TIMED_BY_CLIENT,
};

const table_layout hey_layout = {
    .signature = {"responsetime", "dnsdialup", "offset"},
    .names = {[FIELD_ARRIVAL] = "offset",
              [FIELD_DURATION] = "responsetime",
              [ROLE_STATUS] = "statuscode"},
    .arrival_unit_ns = SECOND_NS,
    .duration_unit_ns = SECOND_NS,
    .chosen_unit_ns = SECOND_NS,
    .vantage = TIMED_BY_CLIENT,
    .caveat = "hey writes no row for a request that got no answer",
};

const table_layout locust_layout = {
    .signature = {"timestamp", "requesttype", "name", "responselength"},
    .names = {[FIELD_ARRIVAL] = "timestamp",
              [FIELD_DURATION] = "responsetime",
              [ROLE_CLASS] = "name",
              [ROLE_STATUS] = "statuscode status",
              [ROLE_SUCCESS] = "success",
              [ROLE_ERROR] = "exception"},
    .epoch_unit_ns = SECOND_NS,
    .vantage = TIMED_BY_CLIENT,
};

/* Caddy's error and proxy loggers repeat a request, with a duration of their own. */
static bool take_access(table *self, const table_row *row, GError **error) {
    if (g_str_has_prefix(row->cells[ROLE_KIND], "http.log.access"))
        return table_add(self, row, error);
    normaliser_leave_out(self->out, "lines of other loggers");
    return true;
}

const table_layout caddy_layout = {
    .signature = {"=ts", "=logger", "=request.uri", "=duration"},
    .names = {[FIELD_ARRIVAL] = "=ts",
              [FIELD_DURATION] = "=duration",
              [ROLE_CLASS] = "=request.uri",
              [ROLE_STATUS] = "=status",
              [ROLE_KIND] = "=logger"},
    .duration_unit_ns = SECOND_NS,
    .unit_may_differ = true,
    .epoch_unit_ns = SECOND_NS,
    .stamps_end = true,
    .vantage = TIMED_BY_CLIENT,
    .sieve = &(const row_sieve){.take = take_access},
};

/* Envoy logs a TCP connection with no path, and a status of 0 that is no failure. */
static bool take_http(table *self, const table_row *row, GError **error) {
    const char *path = row->cells[ROLE_KIND];
    if (!self->columns->roles[ROLE_KIND].name || (*path && !g_str_equal(path, "-")))
        return table_add(self, row, error);
    normaliser_leave_out(self->out, "connections without a request");
    return true;
}

/* The keys of Istio's JSON, which most other users of Envoy copy. */
const table_layout envoy_json_layout = {
    .signature = {"=start_time", "=duration", "=response_code", "=response_flags"},
    .names = {[FIELD_ARRIVAL] = "=start_time",
              [FIELD_DURATION] = "=duration",
              [ROLE_CLASS] = "=path =x-envoy-origin-path",
              [ROLE_STATUS] = "=response_code",
              [ROLE_KIND] = "=path =x-envoy-origin-path"},
    .duration_unit_ns = MILLISECOND_NS,
    .unit_may_differ = true,
    .zero_is_no_answer = true,
    .vantage = TIMED_BY_CLIENT,
    .sieve = &(const row_sieve){.take = take_http},
};

/* elapsedTime is %D, whose unit changed with Tomcat 10; elapsedTimeS-ms is %{ms}T. */
const table_layout tomcat_json_layout = {
    .signature = {"=time =time-msec",
                  "=elapsedTime =elapsedTimeS =elapsedTimeS-ms =elapsedTimeS-us =elapsedTimeS-ns",
                  "=statusCode =remoteAddr =threadName =size"},
    .names = {[FIELD_ARRIVAL] = "=time-msec =time",
              [FIELD_DURATION] =
                  "=elapsedTimeS-ns =elapsedTimeS-us =elapsedTimeS-ms =elapsedTime =elapsedTimeS",
              [ROLE_CLASS] = "=path =request",
              [ROLE_STATUS] = "=statusCode"},
    .unit_advice = "it is in ms up to Tomcat 9, and in us since Tomcat 10",
    .vantage = TIMED_IN_SERVER,
};

/* A log_format whose keys are named after nginx's variables. */
const table_layout nginx_json_layout = {
    .signature = {"=request_time", "=msec =time_iso8601 =time_local"},
    .names = {[FIELD_ARRIVAL] = "=msec =time_iso8601 =time_local",
              [FIELD_DURATION] = "=request_time",
              [ROLE_CLASS] = "=uri =request_uri =request",
              [ROLE_STATUS] = "=status"},
    .arrival_unit_ns = SECOND_NS,
    .duration_unit_ns = SECOND_NS,
    .stamps_end = true,
    .vantage = TIMED_BY_CLIENT,
};

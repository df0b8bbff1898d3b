/* JMeter's results. Beside its requests they hold sums of them: a transaction, and a sample whose
 * redirects or embedded resources are its sub-results. A thread writes a sum next to its parts,
 * so each row is held until the next row of its thread shows what it is. */
#include "workloads/log/parse.h"
#include "workloads/log/table/table.h"
#include "workloads/log/tools/tools.h"

enum { MOST_THREADS = 1 << 16, MOST_HELD_BYTES = 64 << 20 };

static const char TRANSACTION[] = "Number of samples in transaction";

typedef struct {
    table_row row;
    bool timed; /* its times could be read */
    double start_ms, end_ms;
    bool is_transaction;
    bool is_sum;  /* its parts are in the file */
    bool is_part; /* a sub-result of the row beside it */
} sample;

typedef struct {
    sample held;
    GString *cells; /* of that sample */
    char name[];
} thread;

typedef struct {
    GHashTable *by_name;
    GPtrArray *threads;
    size_t bytes, whole_transactions, stray_sub_results;
} results;

static void free_thread(void *one) {
    g_string_free(((thread *)one)->cells, TRUE);
    g_free(one);
}

static void *new_results(void) {
    results *self = g_new0(results, 1);
    self->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    self->threads = g_ptr_array_new_with_free_func(free_thread);
    return self;
}

static void free_results(void *state) {
    results *self = state;
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->threads);
    g_free(self);
}

/* JMeter's milliseconds are whole, so 1,200 has thousands. */
static bool read_ms(const char *text, double *ms) {
    parsed_number number;
    bool read = parse_number(text, strchr(text, ',') ? DECIMAL_POINT : DECIMAL_COMMA, &number);
    *ms = (double)number.value;
    return read;
}

static bool read_stamp(const char *text, double *ms) {
    parsed_date date;
    if (read_ms(text, ms))
        return true;
    bool read = parse_date(text, 0, &date);
    *ms = (double)date.ns / MILLISECOND_NS;
    return read;
}

static bool is_transaction(const table *rows, const table_row *row) {
    const log_field *roles = rows->columns->roles;
    if (*row->cells[ROLE_KIND])
        return !strncmp(row->cells[ROLE_KIND], TRANSACTION, strlen(TRANSACTION));
    /* With no message saved, it shows by having fetched nothing. */
    return roles[ROLE_DATA_TYPE].name && !*row->cells[ROLE_DATA_TYPE] &&
           (roles[ROLE_URL].name ? !strcmp(row->cells[ROLE_URL], "null") : !roles[ROLE_KIND].name);
}

static sample sample_of(const table *rows, const table_row *row) {
    sample self = {.row = *row, .is_transaction = is_transaction(rows, row)};
    double elapsed = 0, idle = 0;
    self.timed = read_stamp(row->cells[FIELD_ARRIVAL], &self.start_ms) &&
                 read_ms(row->cells[ROLE_ELAPSED], &elapsed);
    if (self.is_transaction && read_ms(row->cells[ROLE_IDLE], &idle))
        elapsed += idle;
    if (rows->options->stamp == STAMP_END)
        self.start_ms -= elapsed;
    self.end_ms = self.start_ms + elapsed;
    /* A transaction that ran no sampler is the sum of nothing. */
    self.is_sum = self.is_transaction && strstr(row->cells[ROLE_KIND], ": 0,");
    return self;
}

static bool starts_within(const sample *part, const sample *sum) {
    return part->start_ms == sum->start_ms ||
           (part->start_ms > sum->start_ms && part->start_ms < sum->end_ms);
}

static bool is_url(const char *label) {
    return g_str_has_prefix(label, "http://") || g_str_has_prefix(label, "https://");
}

/* The sub-results of "home" are "home-0" and so on, or their URLs if renaming is turned off.
 * With no labels saved, lying within a row of the same thread is all there is to go by. */
static bool is_sub_result(const sample *part, const sample *sum) {
    if (!starts_within(part, sum) || part->end_ms > sum->end_ms + 1)
        return false;
    const char *label = part->row.cells[ROLE_LABEL], *outer = sum->row.cells[ROLE_LABEL];
    size_t size = strlen(outer);
    if (strncmp(label, outer, size) == 0 && label[size] == '-' && g_ascii_isdigit(label[size + 1]))
        return !label[size + 1 + strspn(label + size + 1, "0123456789")];
    return *part->row.cells[ROLE_THREAD] &&
           ((is_url(label) && !is_url(outer)) || (!*label && !*outer));
}

/* A transaction follows its parts, unless it is their parent sample. Its pauses are not in its
 * elapsed time, so without IdleTime a parent's first part may start after what seems its end. */
static void compare(const table *rows, sample *earlier, sample *later) {
    if (!earlier->timed || !later->timed)
        return;
    if (earlier->is_transaction && later->is_transaction) {
        /* Two that overlap may be of different threads, whose names are missing or alike. */
        if (!*later->row.cells[ROLE_THREAD] ||
            !strcmp(earlier->row.cells[ROLE_LABEL], later->row.cells[ROLE_LABEL]))
            later->is_sum |= earlier->is_sum;
        else if (earlier->start_ms > later->start_ms ||
                 (earlier->start_ms == later->start_ms && earlier->is_sum))
            later->is_sum = true;
        else
            earlier->is_sum |= starts_within(later, earlier);
    } else if (later->is_transaction) {
        later->is_sum |= earlier->start_ms >= later->start_ms || !*later->row.cells[ROLE_THREAD];
    } else if (earlier->is_transaction) {
        earlier->is_sum |= !rows->columns->roles[ROLE_IDLE].name || starts_within(later, earlier);
    } else if (later->row.is_leaf) {
        return;
    } else if (is_sub_result(later, earlier)) {
        earlier->is_sum = later->is_part = true;
    } else if (is_sub_result(earlier, later)) {
        later->is_sum = earlier->is_part = true;
    }
}

static bool release(table *rows, const sample *one, GError **error) {
    results *self = rows->state;
    if (!one->is_sum) {
        self->whole_transactions += one->is_transaction;
        self->stray_sub_results += !one->is_part && !one->row.is_leaf &&
                                   g_str_has_suffix(one->row.cells[ROLE_LABEL], "-0");
        return table_add(rows, &one->row, error);
    }
    normaliser_leave_out(rows->out, one->is_transaction ? "transactions" : "sums of sub-results");
    return true;
}

static bool release_all(table *rows, GError **error) {
    results *self = rows->state;
    for (unsigned i = 0; i < self->threads->len; i++)
        if (!release(rows, &((thread *)self->threads->pdata[i])->held, error))
            return false;
    g_hash_table_remove_all(self->by_name);
    g_ptr_array_set_size(self->threads, 0);
    self->bytes = 0;
    return true;
}

static void hold(results *self, thread *owner, const sample *one) {
    size_t sizes[ROLE_COUNT], total = 0;
    for (int role = 0; role < ROLE_COUNT; role++) {
        bool needed = role < ROLE_KIND || role == ROLE_THREAD || role == ROLE_LABEL;
        sizes[role] = needed && *one->row.cells[role] ? strlen(one->row.cells[role]) + 1 : 0;
        total += sizes[role];
    }
    if (total > owner->cells->len) {
        self->bytes += total - owner->cells->len;
        g_string_set_size(owner->cells, total);
    }
    owner->held = *one;
    char *at = owner->cells->str;
    for (int role = 0; role < ROLE_COUNT; at += sizes[role++])
        owner->held.row.cells[role] =
            sizes[role] ? memcpy(at, one->row.cells[role], sizes[role]) : "";
}

static bool take_row(table *rows, const table_row *row, GError **error) {
    results *self = rows->state;
    if ((self->threads->len == MOST_THREADS || self->bytes > MOST_HELD_BYTES) &&
        !release_all(rows, error))
        return false;
    sample next = sample_of(rows, row);
    const char *name = row->cells[ROLE_THREAD];
    thread *owner = g_hash_table_lookup(self->by_name, name);
    if (owner) {
        compare(rows, &owner->held, &next);
        if (!release(rows, &owner->held, error))
            return false;
    } else {
        size_t size = strlen(name) + 1;
        owner = g_malloc(sizeof *owner + size);
        owner->cells = g_string_new(NULL);
        self->bytes += size;
        g_hash_table_insert(self->by_name, memcpy(owner->name, name, size), owner);
        g_ptr_array_add(self->threads, owner);
    }
    hold(self, owner, &next);
    return true;
}

static bool finish(table *rows, GString *notes, GError **error) {
    const results *self = rows->state;
    if (!release_all(rows, error))
        return false;
    if (self->whole_transactions)
        g_string_append_printf(notes,
                               "; %zu transactions with no requests beside them count as one each",
                               self->whole_transactions);
    if (self->stray_sub_results)
        g_string_append_printf(notes,
                               "; %zu labels end in -0 with no sample beside them, so if the rows "
                               "were sorted their work counts twice",
                               self->stray_sub_results);
    return true;
}

#define FIRST_NAMES                                                                                \
    "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success"

/* The columns after the eighth are known only where their number is that of a version's default. */
static const char *names_without_header(char *const *cells, size_t width) {
    size_t count = 0;
    while (count < 8 && cells[count])
        count++;
    double ms = 0;
    if (count < 8 || !read_stamp(cells[0], &ms) || ms < 1e12 ||
        cells[1][strspn(cells[1], "0123456789")] ||
        (g_ascii_strcasecmp(cells[7], "true") != 0 && g_ascii_strcasecmp(cells[7], "false") != 0))
        return NULL;
    if (width == 17)
        return FIRST_NAMES ",failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,"
                           "IdleTime,Connect";
    if (width == 16)
        return FIRST_NAMES ",failureMessage,bytes,sentBytes,grpThreads,allThreads,Latency,"
                           "IdleTime,Connect";
    return FIRST_NAMES;
}

/* Many tables have a timestamp and an elapsed time, in any unit. It takes JMeter's own spelling,
 * or more of its columns. */
const table_layout jmeter_layout = {
    .signature = {"timestamp", "elapsed", "=timeStamp label threadname allthreads",
                  "=timeStamp responsecode success threadname allthreads"},
    .names = {[FIELD_ARRIVAL] = "timestamp",
              [FIELD_DURATION] = "elapsed",
              [ROLE_CLASS] = "label",
              [ROLE_STATUS] = "responsecode",
              [ROLE_SUCCESS] = "success",
              [ROLE_CALLERS] = "allthreads",
              [ROLE_KIND] = "responsemessage",
              [ROLE_THREAD] = "threadname",
              [ROLE_LABEL] = "label",
              [ROLE_ELAPSED] = "elapsed",
              [ROLE_IDLE] = "idletime",
              [ROLE_DATA_TYPE] = "datatype",
              [ROLE_URL] = "url"},
    .names_without_header = names_without_header,
    .duration_unit_ns = MILLISECOND_NS,
    .chosen_unit_ns = MILLISECOND_NS,
    .epoch_unit_ns = MILLISECOND_NS,
    .vantage = TIMED_BY_CLIENT,
    .sieve = &(const row_sieve){take_row, finish, new_results, free_results},
};

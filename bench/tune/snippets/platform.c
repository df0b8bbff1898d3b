#include "bench/tune/snippets/platform.h"

#include <math.h>

void snippet_lacks(snippet *self, const char *what, const char *flags) {
    g_string_append_printf(self->lacks, "%s%s", self->lacks->len ? ", " : "", what);
    if (!strstr(self->flags->str, flags))
        g_string_append_printf(self->flags, " %s", flags);
}

void snippet_outside_libtpe(snippet *self) {
    const settings *point = self->point;
    if (self->pool.queue == QUEUE_PRIORITY || self->pool.queue == QUEUE_OWN)
        snippet_lacks(self,
                      short_format("a bounded %s queue", settings_text(point, SETTING_QUEUE)).text,
                      "--queue array");
    if (self->pool.expire_ns > 0)
        snippet_lacks(self, "expire", "--expire 0");
    if (self->pool.sizes_itself)
        snippet_lacks(self, "'growth auto'",
                      point->given[SETTING_GROWTH] ? "--growth threads-first" : "--pool faithful");
    /* Their first forms are the JDK's. Growth is left to each platform. */
    static const setting_id seams[] = {SETTING_SYNC, SETTING_COUNTS, SETTING_WAIT, SETTING_SHARD};
    for (size_t i = 0; i < G_N_ELEMENTS(seams); i++) {
        if (settings_form(point, seams[i]) == 0)
            continue;
        const setting_row *row = &setting_table[seams[i]];
        short_text undo = short_format("--%s %s", row->name, row->fallback);
        snippet_lacks(self, short_format("'%s %s'", row->name, settings_text(point, seams[i])).text,
                      point->given[seams[i]] ? undo.text : "--pool faithful");
    }
}

bool snippet_keep_alive_fits(const snippet *self, double unit_ns) {
    double keep_alive_ns = self->pool.keep_alive_ns;
    return fmod(keep_alive_ns, unit_ns) == 0 && keep_alive_ns / unit_ns <= G_MAXINT32;
}

whole_time whole_time_of(int64_t ns) {
    static const char *const units[] = {"NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS"};
    long long count = ns;
    size_t unit = 0;
    for (; unit + 1 < G_N_ELEMENTS(units) && count % 1000 == 0; unit++)
        count /= 1000;
    return (whole_time){count, units[unit]};
}

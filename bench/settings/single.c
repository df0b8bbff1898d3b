#include "bench/settings/single.h"

#include "bench/settings/dotted.h"
#include "bench/settings/slo.h"

static bool take_dotted(const request *self, double cpus, settings *given, GError **error) {
    g_autoptr(dotted_grid) grid = dotted_grid_new(self, cpus, error);
    if (!grid)
        return false;
    if (dotted_grid_axis(grid))
        return refuse_list(dotted_grid_axis(grid)->name, true, error);
    dotted_grid_give(grid, 0, given);
    return true;
}

bool request_single(const request *self, double cpus, settings *given, GError **error) {
    *given = (settings){0};
    if (!request_take(self, SETTING_CPUS, cpus, given, error))
        return false;
    double unit = given->given[SETTING_CPUS] ? settings_number(given, SETTING_CPUS) : cpus;
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        bool read_apart = id == SETTING_CPUS || id == SETTING_SLO || id == SETTING_FIGURES;
        if (!read_apart && !request_take(self, id, unit, given, error))
            return false;
    }
    return (take_dotted(self, unit, given, error) && slo_take(self, given, error)) ||
           request_locate(self, error);
}

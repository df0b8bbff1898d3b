#include "plots/kinds/kinds.h"

const figure_kind *const figure_kinds[] = {
    &lines_kind,  &load_kind,        &dots_kind,     &ratio_kind,    &heatmap_kind,
    &region_kind, &percentiles_kind, &timeline_kind, &incident_kind, NULL,
};

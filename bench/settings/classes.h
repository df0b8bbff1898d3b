/* What the settings of classes must satisfy before they can become a scenario. */
#ifndef BENCH_SETTINGS_CLASSES_H
#define BENCH_SETTINGS_CLASSES_H

#include "bench/settings/parts.h"

/* Every name is known, every class has steps, every step does one thing, and no flat
 * setting says what a task does. Fails with a SETTING_ERROR. */
bool class_settings_check(const settings *point, GError **error);

/* Whether the point has such a class with a share, or a step that calls it. */
bool class_is_used(const settings *point, const char *name);

/* Shares that are not marked as given divide what the others leave, in their own proportions. */
void shares_balance(settings *point);

/* The setting that says what a step does, such as SETTING_HOLD; SETTING_COUNT if there is none. */
setting_id step_action(const settings_part *class, unsigned step);

#endif

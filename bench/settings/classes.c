#include "bench/settings/classes.h"

#include <math.h>

static const setting_id actions[] = {SETTING_CPU, SETTING_BLOCK, SETTING_LOCK, SETTING_HOLD,
                                     SETTING_CALL};

setting_id step_action(const settings_part *class, unsigned step) {
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (part_value(class, step, actions[i]))
            return actions[i];
    return SETTING_COUNT;
}

static const char *name_in(const settings_part *class, unsigned step, setting_id id) {
    return key_of(SECTION_CLASSES, class->name, step, id)->name;
}

static bool check_name(const settings *point, const dotted_value *item, GError **error) {
    section_id section = setting_refers_to(item->key->id);
    if (section == SECTION_COUNT || settings_find_part(point, section, item->value->text) >= 0)
        return true;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (unsigned i = 0; i < settings_part_count(point, section); i++)
        g_ptr_array_add(known, (char *)settings_part_at(point, section, i)->name);
    return refuse_owner(item->key->name, section, item->value->text, known, error);
}

static bool check_place(const settings_part *class, const dotted_key *key, GError **error) {
    setting_id action = key->step ? step_action(class, key->step) : key->id;
    if (key->id == SETTING_HOLD_FOR || key->id == SETTING_CALL_COUNT) {
        setting_id partner = key->id == SETTING_HOLD_FOR ? SETTING_HOLD : SETTING_CALL;
        return part_value(class, key->step, partner) ||
               refuse_setting(error, key->name, NULL, "goes only with `%s`, in the same step",
                              setting_table[partner].name);
    }
    if (key->id != action)
        return refuse_setting(error, key->name, "a step does one thing, and each starts with `-`",
                              "the step already has `%s`", setting_table[action].name);
    return key->id != SETTING_HOLD || part_value(class, key->step, SETTING_HOLD_FOR) ||
           refuse_setting(error, key->name, NULL, "needs `for`, the time that it is held");
}

static bool check_class(const settings *point, const settings_part *class, GError **error) {
    for (size_t i = 0; i < class->count; i++)
        if (!check_name(point, &class->items[i], error) ||
            !check_place(class, class->items[i].key, error))
            return false;
    if (part_step_count(class) == 0)
        return refuse_setting(error, name_in(class, 0, SETTING_COUNT), NULL, "needs `steps`");
    for (unsigned step = 1; step <= part_step_count(class); step++)
        if (step_action(class, step) == SETTING_COUNT)
            return refuse_setting(error, name_in(class, step, SETTING_COUNT), NULL,
                                  "the step is missing, though step %u is given",
                                  part_step_count(class));
    return true;
}

static bool is_called(const settings *point, const char *name) {
    for (unsigned i = 0; i < settings_part_count(point, SECTION_CLASSES); i++) {
        const settings_part *class = settings_part_at(point, SECTION_CLASSES, i);
        for (size_t j = 0; j < class->count; j++)
            if (class->items[j].key->id == SETTING_CALL &&
                g_str_equal(class->items[j].value->text, name))
                return true;
    }
    return false;
}

static bool check_no_flat_task(const settings *point, GError **error) {
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (point->given[id] && setting_describes_task(id))
            return refuse_setting(error, setting_table[id].name, "their steps say what a task does",
                                  "cannot be combined with classes");
    return true;
}

bool class_settings_check(const settings *point, GError **error) {
    unsigned count = settings_part_count(point, SECTION_CLASSES);
    if (count == 0)
        return settings_part_count(point, SECTION_RESOURCES) == 0 ||
               refuse_setting(error, "resources", "without classes, use downstream",
                              "only the steps of a class can hold one");
    if (!check_no_flat_task(point, error))
        return false;
    for (unsigned i = 0; i < count; i++)
        if (!check_class(point, settings_part_at(point, SECTION_CLASSES, i), error))
            return false;
    return true;
}

bool class_is_used(const settings *point, const char *name) {
    return settings_dotted(point, key_of(SECTION_CLASSES, name, 0, SETTING_SHARE)).value ||
           is_called(point, name);
}

static dotted_value share_of(const settings *point, unsigned index) {
    const char *name = settings_part_at(point, SECTION_CLASSES, index)->name;
    return settings_dotted(point, key_of(SECTION_CLASSES, name, 0, SETTING_SHARE));
}

void shares_balance(settings *point) {
    unsigned count = settings_part_count(point, SECTION_CLASSES);
    double left = 1, yielding = 0;
    for (unsigned i = 0; i < count; i++) {
        dotted_value share = share_of(point, i);
        if (share.value && share.given)
            left -= share.value->number;
        else if (share.value)
            yielding += share.value->number;
    }
    for (unsigned i = 0; i < count && yielding > 0; i++) {
        dotted_value share = share_of(point, i);
        if (!share.value || share.given)
            continue;
        double scaled = share.value->number * fmax(left, 0) / yielding;
        share.value = value_of_number(SETTING_SHARE, round(scaled * 1e8) / 1e8);
        settings_put_dotted(point, share);
    }
}

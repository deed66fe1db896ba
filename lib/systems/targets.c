#include "systems/targets.h"
#include "record/read.h"
#include "systems/system.h"

#define SYSTEM(name) extern const struct jm_target_type jm_##name##_target;
#include "systems/list.def"
#undef SYSTEM

static const struct jm_target_type *const types[] = {
#define SYSTEM(name) &jm_##name##_target,
#include "systems/list.def"
};

const struct jm_target_type *jm_target_type_of(const json_t *settings)
{
    size_t i = 0;

    while (strcmp(types[i]->name, jm_json_get_text(settings, "type")) != 0)
        i++;
    return types[i];
}

const char *jm_settings_place(const json_t *settings)
{
    return jm_json_get_text(settings, jm_target_type_of(settings)->place_key);
}

int jm_target_open(struct jm_target *target, struct jm_error *err)
{
    target->type = jm_target_type_of(target->settings);
    for (size_t i = 0; jm_systems[i]; i++)
        if (jm_systems[i]->token_variable)
            jm_list_add(&target->secrets, &target->arena, jm_systems[i]->token_variable);
    return target->type->open ? target->type->open(target, err) : 0;
}

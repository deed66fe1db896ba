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

const struct jm_target_type *jm_target_type_named(const char *name)
{
    for (size_t i = 0; i < JM_LENGTH(types); i++)
        if (strcmp(types[i]->name, name) == 0)
            return types[i];
    return NULL;
}

const struct jm_target_type *jm_target_type_of(const json_t *settings)
{
    return jm_target_type_named(jm_json_get_text(settings, "type"));
}

const char *jm_installed_target(void)
{
    const char *name = NULL;

    for (size_t i = 0; i < JM_LENGTH(types); i++) {
        if (!types[i]->command || !jm_is_installed(types[i]->command))
            continue;
        if (name)
            return NULL;
        name = types[i]->name;
    }
    return name;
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

#include "submit/targets.h"
#include "record/read.h"

extern const struct jm_target_type jm_local_target, jm_slurm_target, jm_slurmrest_target,
    jm_lsf_target, jm_htcondor_target, jm_diracx_target, jm_dirac_target;

static const struct jm_target_type *const types[] = {
    &jm_local_target,    &jm_slurm_target,  &jm_slurmrest_target, &jm_lsf_target,
    &jm_htcondor_target, &jm_diracx_target, &jm_dirac_target,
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
    jm_list_add(&target->secrets, &target->arena, "SLURM_JWT=");
    return target->type->open ? target->type->open(target, err) : 0;
}

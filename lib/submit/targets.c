#include "submit/targets.h"

extern const struct jm_target_type jm_local_target, jm_slurm_target, jm_slurmrest_target,
    jm_lsf_target, jm_htcondor_target, jm_diracx_target, jm_dirac_target;

static const struct jm_target_type *const types[] = {
    &jm_local_target,    &jm_slurm_target,  &jm_slurmrest_target, &jm_lsf_target,
    &jm_htcondor_target, &jm_diracx_target, &jm_dirac_target,
};

int jm_target_open(struct jm_target *target, struct jm_error *err)
{
    const char *type = jm_target_setting(target, "type");

    for (size_t i = 0; i < JM_LENGTH(types); i++) {
        if (strcmp(types[i]->name, type) == 0) {
            target->type = types[i];
            return target->type->open ? target->type->open(target, err) : 0;
        }
    }
    return jm_fail(err, JM_USAGE, "this jm cannot reach targets of the type %s", type);
}

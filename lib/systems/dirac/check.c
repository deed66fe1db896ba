#include "systems/dirac/check.h"

#define RULE JM_DEFINE_RULE
#include "systems/dirac/rules.def"

int jm_dirac_check(struct jm_dirac_check *check, struct jm_grid *grid, const struct jm_job *job,
                   enum jm_effect least, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_ram ram;

    jm_dirac_check_start(check, grid, job, least, arena);
    if (jm_jdl_check_request(job, err) < 0 || jm_ram_of_job(job, grid->version, &ram, err) < 0)
        return -1;
    if (!check->queued.vo && !(job->vo && *job->vo) && grid->vos.count)
        return jm_fail(err, JM_NO, "the job names no VO, and the grid has several: give --vo (%s)",
                       jm_list_brief(&grid->vos, arena, 8));
    jm_dirac_check_payload(check);
    jm_dirac_check_requirements(check, ram);
    check->queued.refusal = jm_check_refusal(&check->base);
    return 0;
}

int jm_requirements_of(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                       struct jm_requirements *requirements, struct jm_error *err)
{
    struct jm_dirac_check check;
    int result = jm_dirac_check(&check, grid, job, JM_REFUSED, arena, err);

    *requirements = check.queued;
    return result;
}

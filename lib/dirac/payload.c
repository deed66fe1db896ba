#include "dirac/payload.h"

#include "jdl/value.h"

struct jm_submitter jm_submitter_of(const struct jm_grid *grid, const struct jm_job *job,
                                    struct jm_arena *arena)
{
    /* DIRAC replaces a group that is not the submitter's. */
    bool has_group = job->group && (!grid->groups.count || jm_grid_group(grid, job->group));
    struct jm_submitter who = {.group = has_group ? job->group : grid->group};

    who.vo = jm_grid_group_vo(grid, who.group);
    if (job->vo && who.vo && strcmp(job->vo, who.vo) != 0)
        who.refusal = jm_arena_printf(arena,
                                      "VirtualOrganization is %s, but the group %s belongs to %s; "
                                      "remove the attribute",
                                      job->vo, who.group, who.vo);
    else if (job->vo && grid->vos.count && !jm_list_has(&grid->vos, job->vo))
        who.refusal = jm_arena_printf(arena, "the grid has no VO '%s'; %s", job->vo,
                                      jm_list_hint(&grid->vos, arena, job->vo));
    if (!who.vo || who.refusal)
        who.vo = job->vo && !who.refusal ? job->vo : grid->vo;
    return who;
}

static const char *input_data_refusal(struct jm_grid *grid, const struct jm_job *job,
                                      struct jm_arena *arena)
{
    const char *vo = jm_submitter_of(grid, job, arena).vo;
    int64_t most = jm_limits_input_data(jm_grid_limits(grid, vo), job->job_type);

    if ((int64_t)job->input_data.count > most)
        return jm_arena_printf(
            arena, "InputData has %zu files, and DIRAC takes %" PRId64 "; split the job",
            job->input_data.count, most);
    for (size_t i = 0; i < job->input_data.count; i++)
        if (!jm_jdl_is_lfn(jm_str_of(job->input_data.items[i]), vo))
            return jm_arena_printf(arena, "InputData '%s' must start with /%s/ and have no //",
                                   job->input_data.items[i], vo ? vo : "VO");
    return NULL;
}

const char *jm_payload_refusal(struct jm_grid *grid, const struct jm_job *job,
                               struct jm_arena *arena)
{
    const struct jm_pair *level = jm_pairs_find(&job->extra, "LogLevel");
    bool has_executable = (job->executable && *job->executable) || grid->drafts ||
                          jm_pairs_find(&job->extra, "Executable");

    if (!jm_grid_is_8(grid) && !has_executable)
        return "DIRAC 9 refuses a job with no Executable; add one";
    if (!jm_grid_is_8(grid) && level &&
        (level->is_list || !jm_jdl_is_log_level(jm_str_of(level->values.items[0]))))
        return "DIRAC 9 does not know this LogLevel; write one such as INFO or DEBUG";
    for (size_t i = 0; i < job->input_sandbox.count; i++) {
        const char *item = job->input_sandbox.items[i];
        if (strncmp(item, "LFN:", 4) == 0 && item[4] != '/')
            return jm_arena_printf(arena, "InputSandbox '%s' must start with LFN:/", item);
    }
    return job->input_data.count ? input_data_refusal(grid, job, arena) : NULL;
}

#include "systems/slurm/slurm.h"

#include "base/units.h"

int64_t jm_slurm_request_mib(const struct jm_job *job)
{
    int64_t bytes = jm_job_largest_memory(job);

    return bytes == JM_UNSET ? JM_UNSET : jm_request_units(bytes, JM_MIB);
}

int64_t jm_slurm_request_minutes(const struct jm_job *job)
{
    return job->wall_time_s == JM_UNSET ? JM_UNSET : jm_request_units(job->wall_time_s, 60);
}

struct jm_request jm_slurm_request(const struct jm_job *job, const json_t *settings,
                                   struct jm_arena *arena)
{
    struct jm_request request = {.reserved_bytes = JM_UNSET, .limit_bytes = JM_UNSET};
    struct jm_list *flags = &request.flags;
    int64_t mib = jm_slurm_request_mib(job), minutes = jm_slurm_request_minutes(job);

    (void)settings;
    /* One task with many CPUs: many tasks could be spread over nodes, each with its own --mem. */
    jm_list_add(flags, arena, "--nodes=1");
    jm_list_add(flags, arena, "--ntasks=1");
    jm_list_add(flags, arena,
                JM_JOIN(arena, "--cpus-per-task=", jm_int_label(jm_job_cpus(job)).text));
    if (mib != JM_UNSET) {
        jm_list_add(flags, arena, JM_JOIN(arena, "--mem=", jm_int_label(mib).text, "M"));
        request.reserved_bytes = request.limit_bytes = jm_request_bytes(mib, JM_MIB);
    }
    if (minutes != JM_UNSET)
        jm_list_add(flags, arena, JM_JOIN(arena, "--time=", jm_int_label(minutes).text));
    if (job->gpus > 0)
        jm_list_add(flags, arena, JM_JOIN(arena, "--gres=gpu:", jm_int_label(job->gpus).text));
    return request;
}

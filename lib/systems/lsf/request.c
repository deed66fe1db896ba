#include "systems/lsf/lsf.h"

#include "base/units.h"

struct figure {
    const char *text;
    int64_t total_bytes;
};

/* What to write for BYTES where LSF multiplies it by TIMES and reads a bare number in UNIT. If
 * that is not known, the figure names its own. */
static struct figure figure_for(int64_t bytes, int64_t times, int64_t unit, struct jm_arena *arena)
{
    const char *suffix = unit ? "" : "MB";

    unit = unit ? unit : JM_MIB;
    int64_t each = jm_request_units(jm_ceil_div(bytes, times), unit);
    return (struct figure){jm_arena_printf(arena, "%" PRId64 "%s", each, suffix),
                           jm_request_bytes(jm_request_bytes(each, unit), times)};
}

static void add_flag(struct jm_request *request, struct jm_arena *arena, const char *flag,
                     const char *value)
{
    jm_list_add(&request->flags, arena, flag);
    jm_list_add(&request->flags, arena, value);
}

static void add_memory(struct jm_request *request, const struct jm_job *job,
                       struct jm_lsf_site site, struct jm_arena *arena)
{
    int64_t tasks = jm_job_cpus(job), most = jm_job_largest_memory(job);
    struct figure reserved =
        figure_for(job->memory_bytes > 0 ? job->memory_bytes : most,
                   site.reserve == JM_LSF_PER_TASK ? tasks : 1, site.reserve_unit, arena);
    struct figure limit =
        figure_for(most, site.multiplies_limit ? tasks : 1, site.limit_unit, arena);

    add_flag(request, arena, "-R",
             jm_arena_printf(arena, "span[hosts=1] rusage[mem=%s]", reserved.text));
    if (!site.multiplies_limit)
        jm_list_add(&request->flags, arena, "-hl"); /* or a cgroup's limit would be for each task */
    add_flag(request, arena, "-M", limit.text);
    request->reserved_bytes = reserved.total_bytes;
    request->limit_bytes = limit.total_bytes;
    if (site.reserve == JM_LSF_RESERVE_UNKNOWN && tasks > 1)
        request->advice = "a site that reserves for each task multiplies this reservation by the "
                          "CPUs; jm-mem --learn JOB-REPORT finds the setting 'reserve' for yours";
}

struct jm_request jm_lsf_request(const struct jm_job *job, const json_t *settings,
                                 struct jm_arena *arena)
{
    struct jm_request request = {.reserved_bytes = JM_UNSET, .limit_bytes = JM_UNSET};
    struct jm_lsf_site site = jm_lsf_site(settings);
    /* A site that reserves for each task counts a bare number of GPUs for each task too. */
    const char *gpus_per = jm_job_cpus(job) > 1 && site.reserve != JM_LSF_PER_HOST ? "/host" : "";

    add_flag(&request, arena, "-n", jm_arena_printf(arena, "%" PRId64, jm_job_cpus(job)));
    if (jm_job_largest_memory(job) == JM_UNSET)
        add_flag(&request, arena, "-R", "span[hosts=1]");
    else
        add_memory(&request, job, site, arena);
    if (job->wall_time_s != JM_UNSET)
        add_flag(&request, arena, "-W",
                 jm_arena_printf(arena, "%" PRId64, jm_request_units(job->wall_time_s, 60)));
    if (job->gpus > 0)
        add_flag(&request, arena, "-gpu",
                 jm_arena_printf(arena, "num=%" PRId64 "%s", job->gpus, gpus_per));
    return request;
}

#include "systems/htcondor/htcondor.h"

#include "base/units.h"

/* Not allowed_job_duration, which would leave the job held in the queue. */
#define REMOVE_AFTER "periodic_remove = JobStatus == 2 && time() - EnteredCurrentStatus > "

static void add_line(struct jm_request *request, struct jm_arena *arena, const char *start,
                     int64_t value)
{
    jm_list_add(&request->flags, arena, JM_JOIN(arena, start, jm_int_label(value).text));
}

struct jm_request jm_htcondor_request(const struct jm_job *job, const json_t *settings,
                                      struct jm_arena *arena)
{
    struct jm_request request = {.reserved_bytes = JM_UNSET, .limit_bytes = JM_UNSET};

    (void)settings;
    add_line(&request, arena, "request_cpus = ", jm_job_cpus(job));
    if (jm_job_largest_memory(job) != JM_UNSET) {
        int64_t mib = jm_request_units(jm_job_largest_memory(job), JM_MIB);
        add_line(&request, arena, "request_memory = ", mib);
        request.reserved_bytes = request.limit_bytes = jm_request_bytes(mib, JM_MIB);
    }
    if (job->gpus > 0)
        add_line(&request, arena, "request_gpus = ", job->gpus);
    if (job->wall_time_s != JM_UNSET)
        add_line(&request, arena, REMOVE_AFTER, job->wall_time_s);
    return request;
}

#include "usage/usage.h"

static void add_to(int64_t *sum, int64_t amount)
{
    if (*sum == JM_UNSET || amount == JM_UNSET || __builtin_add_overflow(*sum, amount, sum))
        *sum = JM_UNSET;
}

bool jm_memory_sum_add(struct jm_memory_sum *sum, const struct jm_job_status *job)
{
    int64_t fewest = JM_MAX(job->tasks, 1), tasks = job->tasks ? fewest : JM_UNSET;
    int64_t low = jm_times(JM_MAX(job->memory_bytes, job->low_bytes), fewest);
    int64_t high = jm_times(JM_MAX(job->memory_bytes, job->high_bytes), tasks);

    add_to(&sum->jobs, fewest);
    add_to(&sum->cpus, jm_times(job->cpus, tasks));
    add_to(&sum->low_bytes, JM_MAX(low, 0));
    add_to(&sum->high_bytes, high);
    bool is_known = job->memory_bytes != JM_UNSET && high != JM_UNSET && sum->low_bytes != JM_UNSET;
    sum->unknown_rows += !is_known;
    return is_known;
}

struct jm_job_status jm_memory_sum_figures(const struct jm_memory_sum *sum)
{
    struct jm_job_status figures = jm_job_unknown;

    figures.cpus = sum->cpus;
    jm_memory_between(&figures, sum->low_bytes ? sum->low_bytes : JM_UNSET, sum->high_bytes,
                      JM_BASIS_UNKNOWN);
    return figures;
}

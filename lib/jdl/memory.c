#include "jdl/job.h"

#include "base/units.h"

static int64_t in_units(int64_t bytes, int64_t unit)
{
    return bytes == JM_UNSET ? JM_UNSET : jm_ceil_div(bytes, unit);
}

int jm_ram_of_job(const struct jm_job *job, struct jm_version version, struct jm_ram *ram,
                  struct jm_error *err)
{
    *ram = (struct jm_ram){JM_UNSET, JM_UNSET};
    if (jm_job_largest_memory(job) == JM_UNSET)
        return 0;
    if (!version.memory)
        return jm_fail(err, JM_NO,
                       "DIRAC 8 and 9 are asked for memory differently: give --dirac 8 or 9");
    if (version.memory == 8) {
        ram->max = in_units(jm_job_largest_memory(job), JM_GIB);
        if (ram->max && !job->literal)
            ram->max = JM_MAX(ram->max, JM_LEAST_GB_TAG);
        return 0;
    }
    *ram = (struct jm_ram){in_units(job->memory_bytes, JM_MIB),
                           in_units(job->memory_limit_bytes, JM_MIB)};
    if (ram->min == JM_UNSET)
        ram->min = 0;
    return 0;
}

/* MinRAM and MaxRAM, which changed both unit and meaning from DIRAC 8 to 9. */
#ifndef JM_JDL_MEMORY_H
#define JM_JDL_MEMORY_H

#include "jdl/version.h"
#include "job/job.h"

/* Version 8 matches memory by tags, which resources have from 2GB to 1024GB. */
enum { JM_LEAST_GB_TAG = 2, JM_LARGEST_GB_TAG = 1024 };

/* The two attributes, in their version's units; JM_UNSET for one that is not written. */
struct jm_ram {
    int64_t min, max;
};

/* How VERSION is asked for JOB's memory. Version 8: the larger figure as MaxRAM, in whole GiB and
 * (unless the job is literal) at least 2. Version 9: both, in MiB. Fails with JM_NO if the job asks
 * for memory and the version is not known. */
int jm_ram_of_job(const struct jm_job *job, struct jm_version version, struct jm_ram *ram,
                  struct jm_error *err);

#endif

/* jm-mem's input: sizes, or any scheduler's listing, told apart by its first lines. */
#ifndef JM_MEMORY_READ_H
#define JM_MEMORY_READ_H

#include "base/list.h"
#include "lsf/site.h"
#include "memory/layout.h"
#include "memory/sizes.h"

/* Only emit and sizes.output are needed. */
struct jm_memory_reader {
    void (*emit)(void *context, const struct jm_job_status *job); /* JOB lasts for the call */
    void *context;
    struct jm_sizes sizes;
    const struct jm_layout *layout; /* of a table that has no heading */
    enum jm_per per;
    struct jm_lsf_site lsf_site;
};

/* Print the sizes in IN, or emit its jobs. What cannot be read is a fault of IN. */
void jm_memory_read(const struct jm_memory_reader *reader, struct jm_input *in);

/* Emit the jobs that squeue lists when also given the ARGUMENTS. */
enum jm_status jm_memory_read_squeue(const struct jm_memory_reader *reader,
                                     const struct jm_list *arguments);

#endif

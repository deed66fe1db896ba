/* Who submits a job, and DIRAC's checks of the parts of it that play no part in matching. */
#ifndef JM_DIRAC_PAYLOAD_H
#define JM_DIRAC_PAYLOAD_H

#include "dirac/grid.h"
#include "job/job.h"

struct jm_submitter {
    const char *vo, *group; /* NULL if not known */
    const char *refusal;    /* the job names a VO that cannot be its own */
};

/* The job's own VO and group, else those that GRID has for jobs with none. */
struct jm_submitter jm_submitter_of(const struct jm_grid *grid, const struct jm_job *job,
                                    struct jm_arena *arena);

/* Why DIRAC refuses or fails JOB for its executable, log level or files; else NULL. */
const char *jm_payload_refusal(struct jm_grid *grid, const struct jm_job *job,
                               struct jm_arena *arena);

#endif

/* What DIRAC's task queue holds for a job, or why the job never gets there. */
#ifndef JM_DIRAC_REQUIREMENTS_H
#define JM_DIRAC_REQUIREMENTS_H

#include "dirac/grid.h"
#include "job/job.h"

struct jm_requirements {
    /* Why DIRAC refuses or fails the job or, unless it is literal, would silently lower its
     * CPUTime. If this is set, the rest means nothing. */
    const char *refusal;

    const struct jm_limits *limits;
    const char *vo, *group, *owner; /* NULL if not known; in version 8 the owner is a DN */
    int64_t work;                   /* the job's CPUTime, or the default */
    int64_t cpu_time;               /* that, rounded to a segment */
    int64_t min_ram, max_ram;       /* in MB; 0 in version 8, which has a tag for it */
    struct jm_list sites, banned_sites, ces, platforms, job_types, tags; /* each sorted */
};

/* Work out JOB's requirements on GRID, in ARENA. A refusal is an answer. Fail, with JM_NO, only if
 * there is none: JOB cannot be put in DIRAC's terms, or its VO or DIRAC's version is needed. */
int jm_requirements_of(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                       struct jm_requirements *requirements, struct jm_error *err);

/* Fail only if DIRAC would silently lower JOB's CPUTime. It serves as a jm_job_fn. */
int jm_requirements_check_work(struct jm_job *job, struct jm_arena *arena, void *grid,
                               struct jm_error *err);

/* Add to KEY all of JOB that its requirements depend on: equal keys have equal requirements. */
void jm_requirements_key(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                         struct jm_buf *key);

/* Add the requirements record of the job called NAME to BUF. */
void jm_requirements_write(struct jm_buf *buf, const struct jm_grid *grid, const char *name,
                           const struct jm_requirements *requirements);

#endif

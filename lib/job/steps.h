/* A job's peak memory from those of its steps, which may run side by side. */
#ifndef JM_JOB_STEPS_H
#define JM_JOB_STEPS_H

#include "job/status.h"

/* Any of these may be JM_UNSET. */
struct jm_step {
    int64_t task_bytes;  /* the peak of its largest task */
    int64_t total_bytes; /* the most that its tasks used together */
    int64_t start, end;  /* in seconds, from any one origin */
};

/* The steps of one job so far. Before its first, call jm_steps_start(). */
struct jm_steps {
    int64_t all_bytes, last_start;
    size_t count;
    struct {
        int64_t bytes, end;
    } running[32];
};

static inline void jm_steps_start(struct jm_steps *steps)
{
    steps->all_bytes = steps->last_start = 0;
    steps->count = 0;
}

/* Raise JOB's peak_bytes and peak_high_bytes to cover STEP. A step whose times are not known
 * counts as running beside all others. */
void jm_steps_add(struct jm_steps *steps, struct jm_step step, struct jm_job_status *job);

#endif

/* What Slurm's states and failures mean. */
#ifndef JM_SLURM_STATE_H
#define JM_SLURM_STATE_H

#include "base/arena.h"
#include "job/status.h"

/* What the state in a listing means, by its name or its code. */
enum jm_state jm_slurm_state(struct jm_str text);

/* A job in STATE ("CANCELLED by 0" will do) for REASON, whose script ended with EXIT_CODE or by
 * SIGNAL. Text is copied to ARENA. */
struct jm_job_status jm_slurm_job_status(struct jm_str state, struct jm_str reason,
                                         int64_t exit_code, int64_t signal, struct jm_arena *arena);

/* If LOG, what Slurm wrote to a run's output, tells that Slurm ended it, make that its STATUS. */
void jm_slurm_read_log(struct jm_str log, struct jm_job_status *status);

/* The words of a refusal that may be about the number of jobs, and those of a failure which leaves
 * it open that the controller took the job. A NULL ends each list. */
extern const char *const jm_slurm_too_many_jobs[], *const jm_slurm_lost_replies[];

#endif

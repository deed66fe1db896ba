/* A job's resources as flags of sbatch. */
#ifndef JM_SLURM_REQUEST_H
#define JM_SLURM_REQUEST_H

#include "job/request.h"

/* Each flag is one word: "--mem=768M". Slurm has one memory figure, and gets the job's larger. */
jm_request_fn jm_slurm_request;

/* The figures in those flags, as Slurm keeps them; JM_UNSET if JOB does not ask. */
int64_t jm_slurm_request_mib(const struct jm_job *job);
int64_t jm_slurm_request_minutes(const struct jm_job *job);

#endif

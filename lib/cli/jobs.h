/* The operands and options of the tools that take jobs. */
#ifndef JM_CLI_JOBS_H
#define JM_CLI_JOBS_H

#include <argp.h>

#include "jdl/stream.h"

/* --dirac. Its input is a struct jm_version, which falls back on the configuration's. */
extern const struct argp jm_dirac_argp;

/* The FILE operands, --dirac, --literal, --new and the overrides. Its input is a zeroed struct
 * jm_job_source. A tool that is about to read jobs calls jm_cli_need_jobs(). */
extern const struct argp jm_jobs_argp;

/* End with bad usage if SOURCE would wait for jobs to be typed at the terminal. */
void jm_cli_need_jobs(const struct jm_job_source *source);

#endif

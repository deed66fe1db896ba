/* What LSF's states mean. */
#ifndef JM_LSF_STATE_H
#define JM_LSF_STATE_H

#include <jansson.h>

#include "base/arena.h"
#include "job/status.h"

/* For bjobs -json -o. */
#define JM_LSF_STATE_FIELDS "stat exit_code exit_reason pend_reason max_mem memlimit runtimelimit"

/* The job that RECORD, with those fields, describes. Text is copied to ARENA. */
struct jm_job_status jm_lsf_job_status(const json_t *record, struct jm_arena *arena);

#endif

/* A job's resources in one batch system's terms. */
#ifndef JM_JOB_REQUEST_H
#define JM_JOB_REQUEST_H

#include <jansson.h>

#include "job/job.h"

struct jm_request {
    struct jm_list flags;   /* words of a command line, or lines of a submit file */
    int64_t reserved_bytes; /* what they set aside in total; JM_UNSET if no memory was asked for */
    int64_t limit_bytes;    /* where the job is killed */
    const char *advice;     /* what had to be assumed about the site, to be said once; or NULL */
};

/* Ask for JOB's CPUs, memory, wall time and GPUs on one host of the target with the checked
 * SETTINGS (borrowed). Amounts round up, and never to 0. cpu_work, max_cpus and whole_node are
 * left to the caller, as are the queue and the account. All text lives in ARENA. */
typedef struct jm_request jm_request_fn(const struct jm_job *job, const json_t *settings,
                                        struct jm_arena *arena);

/* AMOUNT in whole UNITs, at least one: to a scheduler, 0 means "all of it" or "no limit". */
static inline int64_t jm_request_units(int64_t amount, int64_t unit)
{
    return JM_MAX(jm_ceil_div(amount, unit), 1);
}

/* COUNT times UNIT, or the largest amount if that overflows. */
static inline int64_t jm_request_bytes(int64_t count, int64_t unit)
{
    return count > INT64_MAX / unit ? INT64_MAX : count * unit;
}

/* What "platforms" in SETTINGS maps JOB's platforms to; any one of these will do. A platform that
 * is mapped to "" runs anywhere, and leaves none. */
struct jm_list jm_platform_features(const json_t *settings, const struct jm_job *job,
                                    struct jm_arena *arena);

#endif

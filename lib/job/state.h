/* How a job that was sent is doing, in words that fit every scheduler. */
#ifndef JM_JOB_STATE_H
#define JM_JOB_STATE_H

#include "base/common.h"

/* From JM_DONE on, a job has ended. */
enum jm_state { JM_UNKNOWN, JM_PENDING, JM_HELD, JM_RUNNING, JM_DONE, JM_FAILED, JM_CANCELLED };

/* What ended a job that failed. */
enum jm_cause {
    JM_NO_CAUSE,
    JM_CAUSE_MEMORY,
    JM_CAUSE_TIME,
    JM_CAUSE_EXIT,
    JM_CAUSE_SIGNAL,
    JM_CAUSE_NODE,
    JM_CAUSE_OTHER,
};

/* What is not known is NULL or JM_UNSET. */
struct jm_job_status {
    enum jm_state state;
    enum jm_cause cause;
    bool stays_queued; /* it has failed, but stays in the queue until it is killed */
    const char *native_state;
    const char *reason;                    /* why it waits or how it ended; DIRAC's minor status */
    const char *application_status, *site; /* DIRAC's */
    const char *run;   /* tells this run from an earlier or later one under the same id */
    int64_t exit_code; /* 128 plus the signal, if one ended it */
    int64_t peak_bytes, elapsed_s;     /* measured */
    int64_t memory_bytes, wall_time_s; /* its limits */
};

static inline struct jm_job_status jm_job_status_of(enum jm_state state)
{
    return (struct jm_job_status){
        .state = state,
        .exit_code = JM_UNSET,
        .peak_bytes = JM_UNSET,
        .elapsed_s = JM_UNSET,
        .memory_bytes = JM_UNSET,
        .wall_time_s = JM_UNSET,
    };
}

/* The members that are text, and those that are amounts, by their keys in records. A NULL key
 * ends each table. */
struct jm_job_status_field {
    const char *key;
    size_t offset;
};
extern const struct jm_job_status_field jm_job_status_texts[], jm_job_status_amounts[];

static inline const char **jm_job_status_text(const struct jm_job_status *status,
                                              const struct jm_job_status_field *field)
{
    return (const char **)((char *)status + field->offset);
}

static inline int64_t *jm_job_status_amount(const struct jm_job_status *status,
                                            const struct jm_job_status_field *field)
{
    return (int64_t *)((char *)status + field->offset);
}

static inline bool jm_has_ended(enum jm_state state)
{
    return state >= JM_DONE;
}

/* Whether a task in STATE tells more about its array than one in OTHER: one that still has work
 * to do tells most, and one that is done least. */
bool jm_tells_more(enum jm_state state, enum jm_state other);

/* Their names in records. JM_NO_CAUSE has NULL. */
const char *jm_state_name(enum jm_state state);
const char *jm_cause_name(enum jm_cause cause);

/* The reverse; JM_UNKNOWN or JM_NO_CAUSE for any other NAME, or NULL. */
enum jm_state jm_state_named(const char *name);
enum jm_cause jm_cause_named(const char *name);

#endif

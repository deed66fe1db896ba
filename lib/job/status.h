/* What a scheduler tells of a job, in a listing or as its status, in words that fit them all. */
#ifndef JM_JOB_STATUS_H
#define JM_JOB_STATUS_H

#include "base/arena.h"

#include <jansson.h>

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

/* What a job's figure for memory stands for. */
enum jm_basis { JM_BASIS_UNKNOWN, JM_ALLOCATED, JM_REQUESTED, JM_DERIVED };

/* What is not told is empty, NULL or JM_UNSET. jm-mem(1) and jm-status(1) describe the members.
 * Except in a row that is just being read, a NUL follows each piece of text. */
struct jm_job_status {
    enum jm_state state;
    enum jm_cause cause;
    enum jm_basis basis;
    bool stays_queued; /* it has failed, but stays in the queue until it is killed */
    bool is_deleted;   /* it counts as cancelled, but may have ended before that */
    bool is_mixed;     /* it is an array, and its tasks are in different states */
    bool is_stalled;   /* it counts as running, but gives no sign of life */
    bool is_blocked;   /* the scheduler itself says that its request keeps it from ever starting */

    struct jm_str id, name, user, account, native_state;
    struct jm_str queue;            /* its partition, queue or site */
    const char *reason;             /* why it waits, or how it ended */
    const char *application_status; /* what the job says of itself */
    const char *remedy; /* static: the command that lets it go on, with JM_ID_HERE for its id */
    const char *run;    /* tells this run from an earlier or later one with its id */
    const char *advice; /* static: what would tell memory_bytes, if that is not known */

    int64_t cpus, nodes, wall_time_s;
    int64_t tasks; /* of a waiting remainder of an array; 0 if its list of tasks is cut */
    int64_t memory_bytes, low_bytes, high_bytes; /* in total; else the bounds of that */
    int64_t min_memory_bytes, limit_bytes;

    int64_t exit_code;       /* 128 plus the signal, if one ended it */
    int64_t peak_bytes;      /* may be that of one task or step */
    int64_t peak_high_bytes; /* the most that the whole job used, if that may be more */
    int64_t elapsed_s, cpu_s;
    int64_t work, work_limit;        /* CPU time times the CPU's power, as a grid counts it */
    int64_t submit_time, start_time; /* Unix seconds; the latter as expected, while it waits */
    int64_t raw_id;                  /* where a task has a number of its own beside its id */
};

/* A job of which nothing is known. */
extern const struct jm_job_status jm_job_unknown;

static inline struct jm_job_status jm_job_status_of(enum jm_state state)
{
    struct jm_job_status status = jm_job_unknown;

    status.state = state;
    return status;
}

/* What a status RECORD, or a journalled end, tells of a job. RECORD and its text are borrowed. */
struct jm_job_status jm_job_status_from_record(const json_t *record);

/* Replace all of STATUS's text by copies in ARENA. */
void jm_job_status_keep(struct jm_job_status *status, struct jm_arena *arena);

/* The amounts that are written down with a job's end, by their keys. A NULL key ends them. */
struct jm_job_status_field {
    const char *key;
    size_t offset;
};
extern const struct jm_job_status_field jm_job_status_amounts[];

static inline int64_t *jm_job_status_amount(const struct jm_job_status *status,
                                            const struct jm_job_status_field *field)
{
    return (int64_t *)((char *)status + field->offset);
}

/* A job's exit_code, from the CODE that it returned or the SIGNAL that ended it. */
static inline int64_t jm_exit_code(int64_t code, int64_t signal)
{
    return signal > 0 && signal < 128 ? 128 + signal : code;
}

/* The most memory that STATUS's job may have used; JM_UNSET if it was not measured. */
static inline int64_t jm_most_used(const struct jm_job_status *status)
{
    return JM_MAX(status->peak_bytes, status->peak_high_bytes);
}

static inline bool jm_is_waiting(enum jm_state state)
{
    return state == JM_PENDING || state == JM_HELD;
}

static inline bool jm_has_ended(enum jm_state state)
{
    return state >= JM_DONE;
}

/* It waits or runs. */
static inline bool jm_is_active(enum jm_state state)
{
    return state != JM_UNKNOWN && !jm_has_ended(state);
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

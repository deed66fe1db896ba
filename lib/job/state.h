/* How a job that was sent is doing, in words that fit every scheduler. */
#ifndef JM_JOB_STATE_H
#define JM_JOB_STATE_H

#include "base/common.h"

/* From JM_DONE on, a job has ended. */
enum jm_state { JM_UNKNOWN, JM_PENDING, JM_HELD, JM_RUNNING, JM_DONE, JM_FAILED, JM_CANCELLED };

enum jm_shortage { JM_NO_SHORTAGE, JM_OUT_OF_MEMORY, JM_OUT_OF_TIME };

/* What is not known is NULL or JM_UNSET. */
struct jm_standing {
    enum jm_state state;
    enum jm_shortage shortage; /* what ended a failed job */
    bool lingers;              /* it has failed, but stays in the queue until it is killed */
    const char *native_state;
    const char *reason;                    /* why it waits or how it ended; DIRAC's minor status */
    const char *application_status, *site; /* DIRAC's */
    int64_t exit_code;                     /* 128 plus the signal, if one ended it */
    int64_t peak_bytes, elapsed_s;         /* measured */
    int64_t memory_bytes, wall_time_s;     /* its limits */
};

static inline struct jm_standing jm_standing_of(enum jm_state state)
{
    return (struct jm_standing){
        .state = state,
        .exit_code = JM_UNSET,
        .peak_bytes = JM_UNSET,
        .elapsed_s = JM_UNSET,
        .memory_bytes = JM_UNSET,
        .wall_time_s = JM_UNSET,
    };
}

static inline bool jm_has_ended(enum jm_state state)
{
    return state >= JM_DONE;
}

static inline const char *jm_state_name(enum jm_state state)
{
    static const char *const names[] = {"unknown", "pending", "held",     "running",
                                        "done",    "failed",  "cancelled"};

    return names[state];
}

#endif

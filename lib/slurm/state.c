#include "slurm/state.h"

#include "slurm/value.h"

/* The signal that Slurm records for a script that it could not start. */
enum { LAUNCH_FAILURE = 53 };

/* Any other state, such as COMPLETING or SUSPENDED, is that of a job with its nodes. */
static const struct {
    const char *name;
    enum jm_state state;
    enum jm_cause cause;
} states[] = {
    {"PENDING", JM_PENDING},
    {"REQUEUED", JM_PENDING},
    {"REQUEUE_FED", JM_PENDING},
    {"REQUEUE_HOLD", JM_HELD},
    {"RESV_DEL_HOLD", JM_HELD},
    {"SPECIAL_EXIT", JM_HELD},
    {"COMPLETED", JM_DONE},
    {"CANCELLED", JM_CANCELLED},
    {"REVOKED", JM_UNKNOWN}, /* it has gone to a sibling in its federation */
    {"FAILED", JM_FAILED},
    {"NODE_FAIL", JM_FAILED, JM_CAUSE_NODE},
    {"BOOT_FAIL", JM_FAILED, JM_CAUSE_NODE},
    {"PREEMPTED", JM_FAILED, JM_CAUSE_NODE},
    {"DEADLINE", JM_FAILED},
    {"TIMEOUT", JM_FAILED, JM_CAUSE_TIME},
    {"OUT_OF_MEMORY", JM_FAILED, JM_CAUSE_MEMORY},
};

/* By how they begin. To Slurm, a held job is one that is pending for such a reason. */
static const struct {
    const char *start, *meaning;
    bool holds;
} reasons[] = {
    {"Priority", "other jobs come first"},
    {"Resources", "the nodes that fit are busy"},
    {"BeginTime", "its start time has not come"},
    {"DependencyNeverSatisfied", "a job that it needs has failed", true},
    {"Dependency", "it waits for another job"},
    {"JobArrayTaskLimit", "its array runs as many as it may"},
    {"JobHeldUser", "free it with scontrol release", true},
    {"JobHeldAdmin", "ask the administrator", true},
    {"JobHoldMaxRequeue", "it was requeued too often", true},
    {"launch failed requeued held", "free it with scontrol release", true},
    {"job requeued in held state", "free it with scontrol release", true},
    {"user env retrieval failed requeued held", "free it with scontrol release", true},
    {"launch failure limit exceeded requeued held", "free it with scontrol release", true},
    {"BadConstraints", "no node can take it", true},
    {"PartitionTimeLimit", "lower --time, or choose another -q"},
    {"MaxMemPerLimit", "lower --mem, or choose another -q"},
    {"PartitionNodeLimit", "the partition lacks the nodes for it"},
    {"PartitionConfig", "the partition does not allow its request"},
    {"PartitionDown", "the partition is stopped"},
    {"ReqNodeNotAvail", "the nodes that fit are down or reserved"},
    {"QOS", "a limit of its QOS is reached"},
    {"Assoc", "a limit of its account is reached"},
};

static void explain(struct jm_job_status *status, struct jm_str reason, struct jm_arena *arena)
{
    if (!jm_slurm_is_missing(reason))
        status->reason = jm_arena_copy(arena, reason);
    for (size_t i = 0; i < JM_LENGTH(reasons); i++) {
        if (jm_str_starts(reason, reasons[i].start)) {
            status->reason = jm_arena_printf(arena, "%s: %s", status->reason, reasons[i].meaning);
            status->state = reasons[i].holds ? JM_HELD : status->state;
            return;
        }
    }
}

struct jm_job_status jm_slurm_job_status(struct jm_str state, struct jm_str reason,
                                         int64_t exit_code, int64_t signal, struct jm_arena *arena)
{
    struct jm_job_status status = jm_job_status_of(JM_RUNNING);
    struct jm_str name;

    if (!state.p || !jm_str_word(&state, &name))
        return jm_job_status_of(JM_UNKNOWN);
    status.native_state = jm_arena_copy(arena, name);
    for (size_t i = 0; i < JM_LENGTH(states); i++) {
        if (jm_str_is(name, states[i].name)) {
            status.state = states[i].state;
            status.cause = states[i].cause;
        }
    }
    if (status.state == JM_PENDING || status.state == JM_HELD)
        explain(&status, reason, arena);
    else if (jm_str_is(name, "FAILED") && signal == LAUNCH_FAILURE)
        status.reason = "it could not start: is its directory on the node?";
    else if (jm_str_is(name, "FAILED") || status.state == JM_DONE)
        status.exit_code = signal > 0 && signal < 128 ? 128 + signal : exit_code;
    else if (status.state == JM_FAILED)
        status.reason = status.native_state;
    return status;
}

/* The first that a job's log holds counts. */
static const struct {
    const char *words;
    enum jm_state state;
    enum jm_cause cause;
} logged_ends[] = {
    {"Exceeded job memory limit", JM_FAILED, JM_CAUSE_MEMORY},
    {"oom-kill event", JM_FAILED, JM_CAUSE_MEMORY},
    {"oom_kill event", JM_FAILED, JM_CAUSE_MEMORY},
    {"DUE TO TIME LIMIT", JM_FAILED, JM_CAUSE_TIME},
    {"DUE TO NODE FAILURE", JM_FAILED, JM_CAUSE_NODE},
    {"DUE TO PREEMPTION", JM_FAILED, JM_CAUSE_NODE},
    {" CANCELLED AT ", JM_CANCELLED},
};

void jm_slurm_read_log(struct jm_str log, struct jm_job_status *status)
{
    for (size_t i = 0; i < JM_LENGTH(logged_ends); i++) {
        if (jm_str_find(log, logged_ends[i].words)) {
            *status = jm_job_status_of(logged_ends[i].state);
            status->cause = logged_ends[i].cause;
            return;
        }
    }
}

bool jm_slurm_limits_submissions(struct jm_str message)
{
    static const char *const signs[] = {"MaxSubmit", "GrpSubmit", "job submit limit",
                                        "Invalid job array specification",
                                        "temporarily unavailable"};

    for (size_t i = 0; i < JM_LENGTH(signs); i++)
        if (jm_str_find(message, signs[i]))
            return true;
    return false;
}

bool jm_slurm_may_have_taken(struct jm_str message)
{
    static const char *const signs[] = {
        "timed out",        "Zero Bytes",         "send failure",       "receive failure",
        "shutdown failure", "Transport endpoint", "Unexpected message", "Unexpected missing",
        "Connection reset", "Broken pipe",        "Insane message",     "Header lengths",
        "Interrupted",      "Unspecified error",
    };

    for (size_t i = 0; i < JM_LENGTH(signs); i++)
        if (jm_str_find(message, signs[i]))
            return true;
    return false;
}

#include "systems/slurm/slurm.h"

#include <sys/wait.h>

#include "match/pool.h"

/* What reads as a signal in the record of a job that Slurm refused, or could not start. */
enum { REFUSAL = 1, LAUNCH_FAILURE = 53 };

#define REFUSED "Slurm refused it, so it never ran"

/* Any other state, such as SUSPENDED, is that of a job with its nodes. The usual ones come first.
 */
static const struct slurm_state {
    const char *name, *code;
    enum jm_state state;
    enum jm_cause cause;
} states[] = {
    {"RUNNING", "R", JM_RUNNING},
    {"PENDING", "PD", JM_PENDING},
    {"COMPLETED", "CD", JM_DONE},
    {"CANCELLED", "CA", JM_CANCELLED},
    {"FAILED", "F", JM_FAILED},
    {"TIMEOUT", "TO", JM_FAILED, JM_CAUSE_TIME},
    {"OUT_OF_MEMORY", "OOM", JM_FAILED, JM_CAUSE_MEMORY},
    {"NODE_FAIL", "NF", JM_FAILED, JM_CAUSE_NODE},
    {"BOOT_FAIL", "BF", JM_FAILED, JM_CAUSE_NODE},
    {"PREEMPTED", "PR", JM_FAILED, JM_CAUSE_NODE},
    {"DEADLINE", "DL", JM_FAILED},
    {"REQUEUED", "RQ", JM_PENDING},
    {"REQUEUE_FED", "RF", JM_PENDING},
    {"REQUEUE_HOLD", "RH", JM_HELD},
    {"RESV_DEL_HOLD", "RD", JM_HELD},
    {"SPECIAL_EXIT", "SE", JM_HELD},
    {"REVOKED", "RV", JM_UNKNOWN}, /* it has gone to a sibling in its federation */
    {NULL, NULL, JM_RUNNING},
};

/* TEXT is a state's code, or its name, which a narrow column may have cut. */
static const struct slurm_state *find_state(struct jm_str text)
{
    const struct slurm_state *found = states;
    size_t length = 0;

    while (length < text.n && text.p[length] != ' ' && text.p[length] != '+')
        length++;
    text.n = length;
    for (; found->name; found++)
        if (jm_lower(*text.p) == jm_lower(*found->name) &&
            (jm_str_is_nocase(text, found->code) ||
             (length > 1 && strncasecmp(found->name, text.p, length) == 0)))
            break;
    return found;
}

void jm_slurm_read_state(struct jm_str text, struct jm_job_status *job)
{
    if (text.n) {
        const struct slurm_state *found = find_state(text);
        job->state = found->state;
        job->cause = found->cause;
    }
}

int64_t jm_slurm_exit_code(struct jm_str text)
{
    int64_t code, signal = 0;
    struct jm_str first;

    if (!jm_str_cut(&text, ':', &first) || !jm_str_int(first, &code) || code < 0)
        return JM_UNSET;
    if (text.p) {
        jm_str_int(text, &signal);
    } else {
        signal = WTERMSIG((int)code);
        code = WEXITSTATUS((int)code);
    }
    return jm_exit_code(code, signal);
}

#define RELEASE "scontrol release " JM_ID_HERE

/* By how they begin. To Slurm, a held job is one that is pending for such a reason. */
static const struct slurm_reason {
    const char *start, *meaning;
    enum { WAITS, HELD = 1, BLOCKED = 2 } effect;
    const char *remedy;
} reasons[] = {
    {"Priority", "other jobs come first"},
    {"Resources", "the nodes that fit are busy"},
    {"BeginTime", "its start time has not come", WAITS,
     "scontrol update JobId=" JM_ID_HERE " StartTime=now"},
    {"DependencyNeverSatisfied", "a job that it needs has failed", HELD | BLOCKED,
     "scontrol update JobId=" JM_ID_HERE " Dependency="},
    {"Dependency", "it waits for another job"},
    {"JobArrayTaskLimit", "its array runs as many as it may"},
    {"JobHeldUser", "free it with scontrol release", HELD, RELEASE},
    {"JobHeldAdmin", "ask the administrator", HELD},
    {"JobHoldMaxRequeue", "it was requeued too often", HELD, RELEASE},
    {"launch failed requeued held", "free it with scontrol release", HELD, RELEASE},
    {"job requeued in held state", "free it with scontrol release", HELD, RELEASE},
    {"user env retrieval failed requeued held", "free it with scontrol release", HELD, RELEASE},
    {"launch failure limit exceeded requeued held", "free it with scontrol release", HELD, RELEASE},
    {"BadConstraints", "no node can take it", HELD | BLOCKED},
    {"PartitionTimeLimit", "it asks for more time than its partition gives", BLOCKED},
    {"MaxMemPerLimit", "it asks for more memory than its partition gives", BLOCKED},
    {"PartitionNodeLimit", "its partition does not give that number of nodes", BLOCKED},
    {"PartitionConfig", "the partition does not allow its request", BLOCKED},
    {"PartitionDown", "the partition is stopped"},
    {"ReqNodeNotAvail", "the nodes that fit are down or reserved"},
    {"Nodes required for job are DOWN",
     "the nodes that fit are down, drained or kept for other jobs"},
    {"InvalidAccount", "its account does not exist", BLOCKED},
    {"InvalidQOS", "its QOS does not exist", BLOCKED},
    {"QOSNotAllowed", "its partition does not take its QOS", BLOCKED},
    {"AccountNotAllowed", "its partition does not take its account", BLOCKED},
    {"QOSMin", "it asks for less than its QOS demands", BLOCKED},
    {"QOS", "a limit of its QOS is reached"},
    {"Assoc", "a limit of its account is reached"},
};

static const struct slurm_reason *find_reason(struct jm_str reason)
{
    for (size_t i = 0; i < JM_LENGTH(reasons); i++)
        if (jm_str_starts(reason, reasons[i].start))
            return &reasons[i];
    return NULL;
}

bool jm_slurm_is_blocking(struct jm_str reason)
{
    const struct slurm_reason *found = find_reason(reason);

    /* Such as QOSMaxWallDurationPerJobLimit: no other job's end makes room. */
    return found && (found->effect & BLOCKED || jm_str_find(reason, "PerJob") ||
                     jm_str_find(reason, "PerNode"));
}

static void explain(struct jm_job_status *status, struct jm_str reason, struct jm_arena *arena)
{
    const struct slurm_reason *found = find_reason(reason);

    if (!found) {
        status->reason = jm_slurm_is_missing(reason) ? NULL : jm_arena_copy(arena, reason);
        return;
    }
    status->reason = jm_arena_printf(arena, "%.*s: %s", JM_STR_ARG(reason), found->meaning);
    status->is_blocked = jm_slurm_is_blocking(reason);
    status->remedy = found->remedy;
    if (found->effect & HELD)
        status->state = JM_HELD;
}

void jm_slurm_note_hosts(struct jm_job_status *status, struct jm_str hosts)
{
    if (jm_str_is(status->native_state, "FAILED") && jm_str_is(hosts, "None assigned")) {
        status->exit_code = JM_UNSET;
        status->reason = REFUSED;
    }
}

struct jm_job_status jm_slurm_job_status(struct jm_str state, struct jm_str reason,
                                         int64_t exit_code, struct jm_arena *arena)
{
    struct jm_job_status status = jm_job_unknown;
    struct jm_str name;

    if (!state.p || !jm_str_word(&state, &name))
        return status;
    status.native_state = jm_arena_str(arena, name);
    jm_slurm_read_state(name, &status);
    if (jm_is_waiting(status.state))
        explain(&status, reason, arena);
    else if (jm_str_is(name, "FAILED") && exit_code == 128 + LAUNCH_FAILURE)
        status.reason = "it could not start: is its directory on the node?";
    else if (jm_str_is(name, "FAILED") && exit_code == 128 + REFUSAL &&
             jm_slurm_is_blocking(reason))
        status.reason = jm_arena_printf(arena, REFUSED " (%.*s)", JM_STR_ARG(reason));
    else if (jm_str_is(name, "FAILED") || status.state == JM_DONE)
        status.exit_code = exit_code;
    else if (status.state == JM_FAILED)
        status.reason = status.native_state.p;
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

const char *const jm_slurm_no_such_job[] = {"Invalid job id", NULL};

const char *const jm_slurm_too_many_jobs[] = {
    "MaxSubmit",
    "GrpSubmit",
    "job submit limit",
    "Invalid job array specification",
    "temporarily unavailable",
    NULL,
};

const char *const jm_slurm_lost_replies[] = {
    "timed out",          "Zero Bytes",         "send failure",
    "receive failure",    "shutdown failure",   "Transport endpoint",
    "Unexpected message", "Unexpected missing", "Connection reset",
    "Broken pipe",        "Insane message",     "Header lengths",
    "Interrupted",        "slurm_receive_msg",  NULL,
};

#include "systems/dirac/replies.h"

#include "base/str.h"

static const struct {
    const char *status;
    enum jm_state state;
} states[] = {
    {"Submitting", JM_PENDING}, {"Received", JM_PENDING},    {"Checking", JM_PENDING},
    {"Scouting", JM_PENDING},   {"Staging", JM_PENDING},     {"Waiting", JM_PENDING},
    {"Matched", JM_PENDING},    {"Rescheduled", JM_PENDING}, {"Running", JM_RUNNING},
    {"Stalled", JM_RUNNING},                               /* it may recover */
    {"Completing", JM_RUNNING}, {"Completed", JM_RUNNING}, /* its uploads may still fail */
    {"Done", JM_DONE},          {"Failed", JM_FAILED},       {"Killed", JM_CANCELLED},
    {"Deleted", JM_CANCELLED},
};

struct jm_list jm_dirac_live_states(struct jm_arena *arena)
{
    struct jm_list live = {0};

    for (size_t i = 0; i < JM_LENGTH(states); i++)
        if (!jm_has_ended(states[i].state))
            jm_list_add(&live, arena, states[i].status);
    return live;
}

struct jm_job_status jm_dirac_job_status(const char *name)
{
    struct jm_job_status status = jm_job_unknown;

    for (size_t i = 0; name && i < JM_LENGTH(states); i++)
        if (strcmp(states[i].status, name) == 0)
            status.state = states[i].state;
    status.native_state = jm_str_of(name);
    status.is_stalled = jm_str_is(status.native_state, "Stalled");
    status.is_deleted = jm_str_is(status.native_state, "Deleted");
    return status;
}

/* By words in a failed job's minor status. The first that fits counts. */
static const struct {
    const char *words;
    enum jm_cause cause;
} causes[] = {
    {"Application Finished With Errors", JM_CAUSE_EXIT},
    {"Application not found", JM_CAUSE_EXIT},
    {"exceeded maximum wall clock time", JM_CAUSE_TIME},
    {"exceeded maximum CPU time", JM_CAUSE_TIME},
    {"reached the CPU limit", JM_CAUSE_TIME},
    {"memory limit", JM_CAUSE_MEMORY},
    {"Received Kill signal", JM_CAUSE_SIGNAL},
    {"Job stalled", JM_CAUSE_NODE}, /* its pilot is gone */
    {"Stalling for more than", JM_CAUSE_NODE},
    {"insufficient disk space", JM_CAUSE_NODE},
    {"exceeded maximum load average", JM_CAUSE_NODE},
    /* The node was well, but the program used no CPU; it would probably do the same again. */
    {"Watchdog identified this job as stalled", JM_CAUSE_OTHER},
};

/* Only a job from DIRAC's Python API tells it, in its application status. */
static int64_t exit_code_in(const char *application_status)
{
    static const char exited[] = "Exited With Status ";
    const char *at = jm_str_find(jm_str_of(application_status), exited);
    int64_t code;

    if (at && jm_str_int(jm_leading_number(jm_str_of(at + strlen(exited))), &code))
        return code;
    return JM_UNSET;
}

void jm_dirac_read_cause(struct jm_job_status *status)
{
    if (status->state != JM_FAILED)
        return;
    for (size_t i = 0; i < JM_LENGTH(causes) && !status->cause; i++)
        if (jm_str_find(jm_str_of(status->reason), causes[i].words))
            status->cause = causes[i].cause;
    status->exit_code = exit_code_in(status->application_status);
    /* The caller then judges by the code, which may stand for a signal. */
    if (status->cause == JM_CAUSE_EXIT && status->exit_code > 0)
        status->cause = JM_NO_CAUSE;
}

bool jm_dirac_is_unconfirmed(const struct jm_job_status *status)
{
    return jm_str_is(jm_str_of(status->reason), "Bulk transaction confirmation");
}

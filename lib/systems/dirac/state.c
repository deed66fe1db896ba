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

void jm_dirac_read_cause(struct jm_job_status *status)
{
    static const struct {
        const char *words; /* in its minor status */
        enum jm_cause cause;
    } causes[] = {
        {"exceeded maximum wall clock time", JM_CAUSE_TIME},
        {"reached the CPU limit", JM_CAUSE_TIME},
        {"Watchdog identified this job as stalled", JM_CAUSE_OTHER},
        {"memory limit", JM_CAUSE_MEMORY},
        {"Job stalled", JM_CAUSE_NODE},
        {"Stalling for more than", JM_CAUSE_NODE},
        {"insufficient disk space", JM_CAUSE_NODE},
    };
    static const char exited[] = "Exited With Status ";
    const char *code =
        status->application_status ? strstr(status->application_status, exited) : NULL;

    if (status->state != JM_FAILED)
        return;
    for (size_t i = 0; i < JM_LENGTH(causes) && !status->cause; i++)
        if (jm_str_find(jm_str_of(status->reason), causes[i].words))
            status->cause = causes[i].cause;
    if (code &&
        !jm_str_int(jm_leading_number(jm_str_of(code + strlen(exited))), &status->exit_code))
        status->exit_code = JM_UNSET;
}

bool jm_dirac_is_unconfirmed(const struct jm_job_status *status)
{
    return jm_str_is(jm_str_of(status->reason), "Bulk transaction confirmation");
}

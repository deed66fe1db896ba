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
    status.is_deleted = jm_str_is(status.native_state, "Deleted");
    return status;
}

bool jm_dirac_is_unconfirmed(const struct jm_job_status *status)
{
    return jm_str_is(jm_str_of(status->reason), "Bulk transaction confirmation");
}

#include "systems/htcondor/htcondor.h"

#include <time.h>

#include "base/file.h"
#include "base/units.h"
#include "record/read.h"

enum { HELD_FOR_MEMORY = 34, HELD_FOR_DURATION = 46, HELD_FOR_EXECUTION = 47, FIRST_SAMPLE_S = 5 };

/* By JobStatus. */
static const struct {
    const char *name;
    enum jm_state state;
    const char *reason; /* the attribute that holds it */
} states[] = {
    [1] = {"Idle", JM_PENDING, "LastRejMatchReason"},
    [2] = {"Running", JM_RUNNING},
    [3] = {"Removed", JM_CANCELLED, "RemoveReason"},
    [4] = {"Completed", JM_DONE},
    [5] = {"Held", JM_HELD, "HoldReason"},
    [6] = {"TransferringOutput", JM_RUNNING},
    [7] = {"Suspended", JM_RUNNING},
};

static int64_t amount(const json_t *ad, const char *name, int64_t unit)
{
    int64_t count = jm_json_get_int(ad, name);

    return count > 0 && count < INT64_MAX / unit ? count * unit : JM_UNSET;
}

enum jm_cause jm_htcondor_hold_cause(int64_t code)
{
    if (code == HELD_FOR_MEMORY)
        return JM_CAUSE_MEMORY;
    return code == HELD_FOR_DURATION || code == HELD_FOR_EXECUTION ? JM_CAUSE_TIME : JM_NO_CAUSE;
}

static enum jm_cause cause_of(const json_t *ad, const struct jm_job_status *status)
{
    struct jm_str removal = jm_str_of(status->state == JM_CANCELLED ? status->reason : NULL);

    if (status->state == JM_HELD)
        return jm_htcondor_hold_cause(jm_json_get_int(ad, "HoldReasonCode"));
    return jm_str_find(removal, JM_HTCONDOR_OWN_REMOVAL) && status->wall_time_s > 0 ? JM_CAUSE_TIME
                                                                                    : JM_NO_CAUSE;
}

struct jm_job_status jm_htcondor_state(int64_t number)
{
    if (number < 1 || number >= (int64_t)JM_LENGTH(states))
        return jm_job_unknown;
    struct jm_job_status status = jm_job_status_of(states[number].state);

    status.native_state = jm_str_of(states[number].name);
    return status;
}

static int64_t seconds(const json_t *ad, const char *name)
{
    const json_t *value = json_object_get(ad, name);

    if (!json_is_number(value))
        return JM_UNSET;
    double number = json_number_value(value);
    return number >= 0 && number < INT32_MAX ? (int64_t)number : JM_UNSET;
}

static void describe(const json_t *ad, struct jm_job_status *status, struct jm_arena *arena)
{
    const char *name = jm_json_get_text(ad, "JobBatchName"), *program = jm_json_get_text(ad, "Cmd");
    int64_t start = amount(ad, "JobCurrentStartDate", 1);

    if (!name && program)
        name = jm_base_name(program);
    status->name = jm_arena_str(arena, jm_str_of(name));
    status->user = jm_arena_str(arena, jm_str_of(jm_json_get_text(ad, "Owner")));
    status->cpus = amount(ad, "RequestCpus", 1);
    status->submit_time = amount(ad, "QDate", 1);
    if (start == JM_UNSET || status->state == JM_PENDING)
        return;
    if (status->state == JM_RUNNING)
        status->elapsed_s = JM_MAX(time(NULL) - start, 0);
    else if (json_object_get(ad, "LastRemoteWallClockTime"))
        status->elapsed_s = seconds(ad, "LastRemoteWallClockTime");
    else /* this adds up all its runs */
        status->elapsed_s = seconds(ad, "RemoteWallClockTime");
    if (seconds(ad, "RemoteUserCpu") != JM_UNSET)
        status->cpu_s = seconds(ad, "RemoteUserCpu") + JM_MAX(seconds(ad, "RemoteSysCpu"), 0);
}

struct jm_job_status jm_htcondor_job_status(const json_t *ad, struct jm_arena *arena)
{
    int64_t number = jm_json_get_int(ad, "JobStatus");
    struct jm_job_status status = jm_htcondor_state(number);

    if (status.state == JM_UNKNOWN)
        return status;
    if (states[number].reason)
        status.reason = jm_arena_strdup(arena, jm_json_get_text(ad, states[number].reason));
    if (status.state == JM_PENDING)
        status.reason = jm_arena_printf(
            arena, "%.*s; jm-status --why tells more",
            JM_STR_ARG(jm_str_trim(jm_str_of(status.reason ? status.reason : "no slot yet"))));
    if (status.state == JM_HELD)
        status.remedy = "condor_release " JM_ID_HERE;
    describe(ad, &status, arena);
    status.peak_bytes = amount(ad, "ResidentSetSize_RAW", JM_KIB);
    status.memory_bytes = amount(ad, "RequestMemory", JM_MIB);
    status.wall_time_s = amount(ad, "JmWallTime", 1);
    if (status.state == JM_DONE) {
        status.exit_code = json_is_true(json_object_get(ad, "ExitBySignal"))
                               ? 128 + jm_json_get_int(ad, "ExitSignal") % 128
                               : jm_json_get_int(ad, "ExitCode");
        status.state = status.exit_code == 0 ? JM_DONE : JM_FAILED;
    }
    status.cause = cause_of(ad, &status);
    if (status.cause) {
        status.stays_queued = status.state == JM_HELD;
        status.state = JM_FAILED;
    }
    /* Until the first sample of its memory, a job shows only what it had at its start. */
    if (status.elapsed_s < FIRST_SAMPLE_S && status.cause != JM_CAUSE_MEMORY)
        status.peak_bytes = JM_UNSET;
    return status;
}

#include "htcondor/state.h"

#include "base/units.h"
#include "record/read.h"

enum { HELD_FOR_MEMORY = 34, HELD_FOR_DURATION = 46, HELD_FOR_EXECUTION = 47 };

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

static enum jm_cause cause_of(const json_t *ad, const struct jm_standing *standing)
{
    int64_t hold = standing->state == JM_HELD ? jm_json_get_int(ad, "HoldReasonCode") : 0;
    struct jm_str removal = jm_str_of(standing->state == JM_CANCELLED ? standing->reason : NULL);

    if (hold == HELD_FOR_MEMORY)
        return JM_CAUSE_MEMORY;
    if (hold == HELD_FOR_DURATION || hold == HELD_FOR_EXECUTION ||
        (jm_str_find(removal, JM_HTCONDOR_OWN_REMOVAL) && standing->wall_time_s > 0))
        return JM_CAUSE_TIME;
    return JM_NO_CAUSE;
}

struct jm_standing jm_htcondor_standing(const json_t *ad, struct jm_arena *arena)
{
    int64_t number = jm_json_get_int(ad, "JobStatus");

    if (number < 1 || number >= (int64_t)JM_LENGTH(states))
        return jm_standing_of(JM_UNKNOWN);
    struct jm_standing standing = jm_standing_of(states[number].state);
    standing.native_state = states[number].name;
    if (states[number].reason)
        standing.reason = jm_arena_strdup(arena, jm_json_get_text(ad, states[number].reason));
    if (standing.state == JM_PENDING)
        standing.reason = jm_arena_printf(arena, "%s; condor_q -better-analyze tells more",
                                          standing.reason ? standing.reason : "no slot yet");
    standing.peak_bytes = amount(ad, "ResidentSetSize_RAW", JM_KIB);
    standing.memory_bytes = amount(ad, "RequestMemory", JM_MIB);
    standing.wall_time_s = amount(ad, "JmWallTime", 1);
    if (standing.state == JM_DONE) {
        standing.exit_code = json_is_true(json_object_get(ad, "ExitBySignal"))
                                 ? 128 + jm_json_get_int(ad, "ExitSignal") % 128
                                 : jm_json_get_int(ad, "ExitCode");
        standing.state = standing.exit_code == 0 ? JM_DONE : JM_FAILED;
    } else if ((standing.cause = cause_of(ad, &standing))) {
        standing.lingers = standing.state == JM_HELD;
        standing.state = JM_FAILED;
    }
    return standing;
}

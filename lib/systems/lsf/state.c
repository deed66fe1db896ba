#include "systems/lsf/lsf.h"

#include "record/read.h"
#include "systems/lsf/value.h"

/* Any other state, such as SSUSP, or UNKWN for a host out of reach, is that of a started job. */
static const struct {
    const char *name;
    enum jm_state state;
} states[] = {
    {"PEND", JM_PENDING}, {"WAIT", JM_PENDING}, {"PSUSP", JM_HELD},      {"USUSP", JM_HELD},
    {"DONE", JM_DONE},    {"EXIT", JM_FAILED},  {"ZOMBI", JM_CANCELLED},
};

/* bjobs may show a reason by its name or by its words alone. */
static const struct {
    const char *name, *words;
    enum jm_state state;
    enum jm_cause cause;
} ends[] = {
    {"TERM_MEMLIMIT", "memory usage limit", JM_FAILED, JM_CAUSE_MEMORY},
    {"TERM_RUNLIMIT", "run time limit", JM_FAILED, JM_CAUSE_TIME},
    {"TERM_CPULIMIT", "CPU usage limit", JM_FAILED, JM_CAUSE_TIME},
    {"TERM_PREEMPT", "after preemption", JM_FAILED, JM_CAUSE_NODE},
    {"_OWNER", "killed by owner", JM_CANCELLED},
    {"_ADMIN", "killed by root or", JM_CANCELLED},
};

/* What is not known is "". */
static const char *field(const json_t *record, const char *key)
{
    const char *text = jm_json_get_text(record, key);

    return text && strcmp(text, "-") != 0 ? text : "";
}

void jm_lsf_read_state(struct jm_str state, struct jm_str reason, struct jm_job_status *job)
{
    job->state = state.n ? JM_RUNNING : JM_UNKNOWN;
    for (size_t i = 0; i < JM_LENGTH(states); i++)
        if (jm_str_is_nocase(state, states[i].name))
            job->state = states[i].state;
    for (size_t i = 0; job->state == JM_FAILED && i < JM_LENGTH(ends); i++) {
        if (jm_str_find(reason, ends[i].name) || jm_str_find(reason, ends[i].words)) {
            job->state = ends[i].state;
            job->cause = ends[i].cause;
        }
    }
}

struct jm_job_status jm_lsf_job_status(const json_t *record, struct jm_arena *arena)
{
    struct jm_job_status status = jm_job_unknown;
    const char *name = field(record, "STAT"), *limit = field(record, "RUNTIMELIMIT");
    double minutes;

    if (!*name)
        return jm_job_status_of(JM_UNKNOWN);
    jm_lsf_read_state(jm_str_of(name), jm_str_of(field(record, "EXIT_REASON")), &status);
    const char *reason = field(record, jm_has_ended(status.state) ? "EXIT_REASON" : "PEND_REASON");
    status.native_state = jm_arena_str(arena, jm_str_of(name));
    status.reason = *reason ? jm_arena_strdup(arena, reason) : NULL;
    if (!jm_str_int(jm_str_of(field(record, "EXIT_CODE")), &status.exit_code))
        status.exit_code = status.state == JM_DONE ? 0 : JM_UNSET;
    status.peak_bytes = jm_lsf_size(jm_str_of(field(record, "MAX_MEM")), 0);
    if (!jm_is_waiting(status.state)) {
        status.elapsed_s = jm_lsf_seconds(jm_str_of(field(record, "RUN_TIME")));
        status.cpu_s = jm_lsf_seconds(jm_str_of(field(record, "CPU_USED")));
    }
    status.cpus = jm_field_count(jm_str_of(field(record, "SLOTS")));
    status.queue = jm_arena_str(arena, jm_str_of(field(record, "QUEUE")));
    status.name = jm_arena_str(arena, jm_str_of(field(record, "JOB_NAME")));
    status.user = jm_arena_str(arena, jm_str_of(field(record, "USER")));
    status.memory_bytes = jm_lsf_size(jm_str_of(field(record, "MEMLIMIT")), 0);
    if (jm_str_double((struct jm_str){limit, strcspn(limit, "/ ")}, &minutes) && minutes > 0 &&
        minutes < INT32_MAX)
        status.wall_time_s = (int64_t)(minutes * 60);
    return status;
}

#include "job/status.h"

#include "record/read.h"

#define FIELD(member) #member, offsetof(struct jm_job_status, member)

const struct jm_job_status jm_job_unknown = {
    .cpus = JM_UNSET,
    .nodes = JM_UNSET,
    .wall_time_s = JM_UNSET,
    .tasks = JM_UNSET,
    .memory_bytes = JM_UNSET,
    .low_bytes = JM_UNSET,
    .high_bytes = JM_UNSET,
    .min_memory_bytes = JM_UNSET,
    .limit_bytes = JM_UNSET,
    .exit_code = JM_UNSET,
    .peak_bytes = JM_UNSET,
    .peak_high_bytes = JM_UNSET,
    .elapsed_s = JM_UNSET,
    .cpu_s = JM_UNSET,
    .work = JM_UNSET,
    .work_limit = JM_UNSET,
    .submit_time = JM_UNSET,
    .start_time = JM_UNSET,
    .raw_id = JM_UNSET,
};

const struct jm_job_status_field jm_job_status_amounts[] = {
    {FIELD(exit_code)},    {FIELD(peak_bytes)},  {FIELD(elapsed_s)},
    {FIELD(memory_bytes)}, {FIELD(wall_time_s)}, {FIELD(peak_high_bytes)},
    {FIELD(cpu_s)},        {FIELD(work)},        {FIELD(work_limit)},
    {FIELD(cpus)},         {FIELD(submit_time)}, {0},
};

static const struct {
    const char *name;
    int weight; /* of a task, in the state of its array */
} states[] = {
    [JM_DONE] = {"done", 0},       [JM_UNKNOWN] = {"unknown", 1}, [JM_CANCELLED] = {"cancelled", 2},
    [JM_FAILED] = {"failed", 3},   [JM_HELD] = {"held", 4},       [JM_PENDING] = {"pending", 5},
    [JM_RUNNING] = {"running", 6},
};

static const char *const causes[] = {
    [JM_CAUSE_MEMORY] = "memory", [JM_CAUSE_TIME] = "time", [JM_CAUSE_EXIT] = "exit",
    [JM_CAUSE_SIGNAL] = "signal", [JM_CAUSE_NODE] = "node", [JM_CAUSE_OTHER] = "other",
};

void jm_job_status_keep(struct jm_job_status *status, struct jm_arena *arena)
{
    struct jm_str *pieces[] = {&status->id,      &status->name,         &status->user,
                               &status->account, &status->native_state, &status->queue};
    const char **texts[] = {&status->reason, &status->application_status, &status->run};

    for (size_t i = 0; i < JM_LENGTH(pieces); i++)
        *pieces[i] = jm_arena_str(arena, *pieces[i]);
    for (size_t i = 0; i < JM_LENGTH(texts); i++)
        *texts[i] = jm_arena_strdup(arena, *texts[i]);
}

struct jm_job_status jm_job_status_from_record(const json_t *record)
{
    struct jm_job_status status =
        jm_job_status_of(jm_state_named(jm_json_get_text(record, "state")));

    status.cause = jm_cause_named(jm_json_get_text(record, "cause"));
    status.id = jm_str_of(jm_json_get_text(record, "id"));
    status.name = jm_str_of(jm_json_get_text(record, "job"));
    status.user = jm_str_of(jm_json_get_text(record, "user"));
    status.native_state = jm_str_of(jm_json_get_text(record, "native_state"));
    status.queue = jm_str_of(jm_json_get_text(record, "queue"));
    status.reason = jm_json_get_text(record, "reason");
    status.application_status = jm_json_get_text(record, "application_status");
    status.run = jm_json_get_text(record, "run");
    for (const struct jm_job_status_field *field = jm_job_status_amounts; field->key; field++)
        if (jm_json_get_int(record, field->key) >= 0)
            *jm_job_status_amount(&status, field) = jm_json_get_int(record, field->key);
    return status;
}

bool jm_tells_more(enum jm_state state, enum jm_state other)
{
    return states[state].weight > states[other].weight;
}

const char *jm_state_name(enum jm_state state)
{
    return states[state].name;
}

const char *jm_cause_name(enum jm_cause cause)
{
    return causes[cause];
}

enum jm_state jm_state_named(const char *name)
{
    for (enum jm_state state = 0; state < JM_LENGTH(states); state++)
        if (jm_str_is(jm_str_of(name), states[state].name))
            return state;
    return JM_UNKNOWN;
}

enum jm_cause jm_cause_named(const char *name)
{
    for (enum jm_cause cause = JM_CAUSE_MEMORY; cause < JM_LENGTH(causes); cause++)
        if (jm_str_is(jm_str_of(name), causes[cause]))
            return cause;
    return JM_NO_CAUSE;
}

/* Values in Slurm's JSON, whose form differs between versions, and between squeue and sacct. */
#include "systems/slurm/slurm.h"

int64_t jm_slurm_json_number(const json_t *value)
{
    if (json_is_true(json_object_get(value, "infinite")) ||
        jm_str_is(jm_str_of(json_string_value(value)), "Infinity"))
        return JM_SLURM_UNLIMITED;
    if (json_is_true(json_object_get(value, "set")))
        value = json_object_get(value, "number");
    return json_is_integer(value) ? json_integer_value(value) : JM_UNSET;
}

const json_t *jm_slurm_json_member(const json_t *job, enum jm_slurm_member member)
{
    static const struct {
        const char *controller, *accounting, *inner;
    } keys[] = {
        [JM_SLURM_JSON_ARRAY] = {"array_job_id", "array", "job_id"},
        [JM_SLURM_JSON_TASK] = {"array_task_id", "array", "task_id"},
        [JM_SLURM_JSON_WAITING_TASKS] = {"array_task_string", "array", "task"},
        [JM_SLURM_JSON_LEADER] = {"het_job_id", "het", "job_id"},
        [JM_SLURM_JSON_OFFSET] = {"het_job_offset", "het", "job_offset"},
        [JM_SLURM_JSON_USER] = {"user_name", "user"},
        [JM_SLURM_JSON_STATE] = {"job_state", "state", "current"},
        [JM_SLURM_JSON_REASON] = {"state_reason", "state", "reason"},
        [JM_SLURM_JSON_COMMENT] = {"comment", "comment", "job"},
        [JM_SLURM_JSON_DIRECTORY] = {"current_working_directory", "working_directory"},
        [JM_SLURM_JSON_SUBMITTED] = {"submit_time", "time", "submission"},
        [JM_SLURM_JSON_MINUTES] = {"time_limit", "time", "limit"},
        [JM_SLURM_JSON_SHARING] = {"shared", "shared"},
    };
    const json_t *value = json_object_get(job, keys[member].accounting);

    if (keys[member].inner)
        value = json_object_get(value, keys[member].inner);
    return value ? value : json_object_get(job, keys[member].controller);
}

struct jm_str jm_slurm_json_text(const json_t *job, enum jm_slurm_member member)
{
    const json_t *value = jm_slurm_json_member(job, member);

    return jm_str_of(json_string_value(json_is_array(value) ? json_array_get(value, 0) : value));
}

static bool has_bit(struct jm_str mask, size_t bit)
{
    char digit[2] = {bit / 4 < mask.n ? mask.p[mask.n - 1 - bit / 4] : '0'};

    return strtol(digit, NULL, 16) >> bit % 4 & 1;
}

/* The accounting gives them as a hexadecimal mask: 0x17 is 0-2,4. */
struct jm_str jm_slurm_json_tasks(const json_t *job, struct jm_arena *arena)
{
    struct jm_str tasks = jm_slurm_json_text(job, JM_SLURM_JSON_WAITING_TASKS);
    struct jm_buf ranges = {0};

    if (!jm_str_starts(tasks, "0x"))
        return tasks;
    struct jm_str mask = jm_str_after(tasks, 2);
    for (size_t task = 0; task < 4 * mask.n; task++) {
        if (!has_bit(mask, task))
            continue;
        size_t first = task;
        while (has_bit(mask, task + 1))
            task++;
        jm_buf_printf(&ranges, "%s%zu", ranges.n ? "," : "", first);
        if (task > first)
            jm_buf_printf(&ranges, "-%zu", task);
    }
    tasks = jm_arena_str(arena, jm_buf_str(&ranges));
    jm_buf_release(&ranges);
    return tasks;
}

/* An array as one job for each task. */
#include "submit/script.h"
#include "systems/slurm/slurm.h"
#include "systems/targets.h"

int jm_tasks_start(struct jm_tasks *tasks, const struct jm_job *array, struct jm_error *err)
{
    struct jm_str ranges = jm_str_before(jm_str_of(array->array), '%'), item;
    int64_t *whole = tasks->whole;
    struct jm_range range;

    *tasks = (struct jm_tasks){array, ranges, jm_str_after(jm_str_of(array->array), ranges.n),
                               .last = -1, .whole[JM_VALUE_LAST] = -1};
    if (!array->scheduler || !jm_target_type_named(array->scheduler))
        return jm_fail(err, JM_NO, "only a batch script can be an array");
    while (jm_str_cut(&ranges, ',', &item)) {
        if (!jm_range_read(item, &range) || range.first <= whole[JM_VALUE_LAST] ||
            range.last > INT32_MAX)
            return jm_fail(err, JM_NO, "its array '%s' is not a list of rising ranges",
                           array->array);
        int64_t count = (range.last - range.first) / range.stride + 1;
        bool is_first = whole[JM_VALUE_COUNT] == 0;
        if (is_first)
            whole[JM_VALUE_FIRST] = range.first;
        whole[JM_VALUE_STEP] = is_first ? range.stride : 1;
        whole[JM_VALUE_LAST] = range.first + (count - 1) * range.stride;
        whole[JM_VALUE_COUNT] += count;
        if (whole[JM_VALUE_COUNT] > JM_MAX_SET_JOBS)
            return jm_fail(err, JM_NO, "its array has more than %d tasks, which is the limit",
                           JM_MAX_SET_JOBS);
    }
    return 0;
}

/* Each task is told of the whole array, also when it is sent again alone or the array goes in
 * parts: a script may share its work out by these figures. */
static void describe_array(const struct jm_tasks *tasks, struct jm_job *task,
                           struct jm_arena *arena)
{
    const struct jm_script_terms *terms = jm_target_type_named(task->scheduler)->scripts;

    if (!terms)
        return;
    for (const struct jm_script_name *variable = terms->variables; variable->name; variable++)
        if (variable->value >= JM_VALUE_COUNT)
            jm_pairs_set(&task->environment, arena, variable->name,
                         jm_arena_printf(arena, "%" PRId64, tasks->whole[variable->value]));
}

bool jm_tasks_next(struct jm_tasks *tasks, struct jm_job *task, struct jm_arena *arena)
{
    struct jm_range range;
    struct jm_str item;

    if (tasks->next > tasks->last) {
        if (!jm_str_cut(&tasks->rest, ',', &item) || !jm_range_read(item, &range))
            return false;
        tasks->next = range.first;
        tasks->last = range.last;
        tasks->stride = JM_MIN(range.stride, INT32_MAX);
    }
    jm_job_copy(task, tasks->array, arena);
    task->array =
        jm_arena_printf(arena, "%" PRId64 "%.*s", tasks->next, JM_STR_ARG(tasks->throttle));
    task->copies = JM_UNSET;
    describe_array(tasks, task, arena);
    tasks->next += tasks->stride;
    return true;
}

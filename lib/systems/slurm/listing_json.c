/* The JSON of squeue, sacct and slurmrestd, in every version, brought to the fields of a listing.
 */
#include "record/read.h"
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"

/* clang-format off */
const char *const jm_slurm_json_keys[] = {
    "job_id", "name", "account", "partition", "set", "infinite", "number",
    /* squeue */
    "user_name", "job_state", "cpus", "node_count", "memory_per_node", "memory_per_cpu",
    "memory_per_tres", "tres_req_str", "tres_alloc_str", "array_job_id", "array_task_id",
    "array_task_string", "het_job_id", "het_job_offset", "max_nodes", "shared",
    "time_limit",
    /* sacct */
    "user", "state", "current", "array", "task", "task_id", "het", "job_offset",
    "tres", "allocated", "requested", "type", "count", "steps", "max", "tasks", "total",
    "time", "start", "end", "elapsed", "limit", "seconds",
    NULL,
};
/* clang-format on */

static struct jm_str text_at(const json_t *object, const char *key)
{
    return jm_str_of(jm_json_get_text(object, key));
}

static struct jm_str number_text(struct jm_arena *arena, const json_t *value, const char *unit)
{
    int64_t number = jm_slurm_json_number(value);

    if (number < 0 || number == JM_SLURM_UNLIMITED)
        return (struct jm_str){0};
    return jm_str_of(jm_arena_printf(arena, "%" PRId64 "%s", number, unit));
}

static struct jm_str number_at(struct jm_arena *arena, const json_t *object, const char *key)
{
    return number_text(arena, json_object_get(object, key), "");
}

/* The count of TYPE in one of sacct's lists of TRES (borrowed); may be NULL. */
static const json_t *tres_count(const json_t *list, const char *type)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (jm_str_is(text_at(json_array_get(list, i), "type"), type))
            return json_object_get(json_array_get(list, i), "count");
    return NULL;
}

/* Such a list as the text forms have it. */
static struct jm_str tres_text(struct jm_arena *arena, const json_t *list)
{
    if (!json_array_size(list))
        return jm_str_of("");
    return jm_str_of(jm_arena_printf(arena, "cpu=%" PRId64 ",mem=%" PRId64 "M,node=%" PRId64,
                                     jm_slurm_json_number(tres_count(list, "cpu")),
                                     jm_slurm_json_number(tres_count(list, "mem")),
                                     jm_slurm_json_number(tres_count(list, "node"))));
}

static struct jm_str id_of(struct jm_listing *listing, const json_t *job, struct jm_arena *arena)
{
    struct jm_slurm_id id = {
        .number = number_at(arena, job, "job_id"),
        .array = number_text(arena, jm_slurm_json_member(job, JM_SLURM_JSON_ARRAY), ""),
        .tasks = jm_slurm_json_tasks(job, arena),
        .leader = number_text(arena, jm_slurm_json_member(job, JM_SLURM_JSON_LEADER), ""),
        .offset = number_text(arena, jm_slurm_json_member(job, JM_SLURM_JSON_OFFSET), ""),
    };

    if (!id.tasks.n)
        id.tasks = number_text(arena, jm_slurm_json_member(job, JM_SLURM_JSON_TASK), "");
    return jm_slurm_id(listing, id);
}

/* What the controller and the accounting both tell. */
static void from_either(const json_t *job, struct jm_str *fields, struct jm_arena *arena)
{
    fields[JM_SLURM_USER] = jm_slurm_json_text(job, JM_SLURM_JSON_USER);
    fields[JM_SLURM_STATE] = jm_slurm_json_text(job, JM_SLURM_JSON_STATE);
    fields[JM_SLURM_TIME_LIMIT] =
        number_text(arena, jm_slurm_json_member(job, JM_SLURM_JSON_MINUTES), "");
    fields[JM_SLURM_NAME] = text_at(job, "name");
    fields[JM_SLURM_ACCOUNT] = text_at(job, "account");
    fields[JM_SLURM_PARTITION] = text_at(job, "partition");
}

void jm_slurm_json_fields(const json_t *job, struct jm_str *fields, struct jm_arena *arena)
{
    from_either(job, fields, arena);
    fields[JM_SLURM_QOS] = text_at(job, "qos");
    fields[JM_SLURM_FEATURES] = text_at(job, "features");
    fields[JM_SLURM_GRES] = text_at(job, "tres_per_node");
    fields[JM_SLURM_RESERVATION] = text_at(job, "resv_name");
    fields[JM_SLURM_DEPENDENCY] = text_at(job, "dependency");
    fields[JM_SLURM_TASKS] = number_at(arena, job, "tasks");
    fields[JM_SLURM_CPUS_PER_TASK] = number_at(arena, job, "cpus_per_task");
    fields[JM_SLURM_TASKS_PER_NODE] = number_at(arena, job, "tasks_per_node");
    fields[JM_SLURM_CPUS] = number_at(arena, job, "cpus");
    fields[JM_SLURM_NODES] = number_at(arena, job, "node_count");
    fields[JM_SLURM_PER_NODE] = number_text(arena, json_object_get(job, "memory_per_node"), "M");
    fields[JM_SLURM_PER_CPU] = number_text(arena, json_object_get(job, "memory_per_cpu"), "M");
    if (jm_slurm_json_number(json_object_get(job, "max_nodes")) > 0)
        fields[JM_SLURM_MAX_NODES] = number_at(arena, job, "max_nodes");
    if (jm_str_is(jm_slurm_json_text(job, JM_SLURM_JSON_SHARING), "none"))
        fields[JM_SLURM_SHARING] = jm_str_of("NO");
    fields[JM_SLURM_PER_GPU] = text_at(job, "memory_per_tres");
    fields[JM_SLURM_ALLOC_TRES] = text_at(job, "tres_alloc_str");
    fields[JM_SLURM_REQ_TRES] = text_at(job, "tres_req_str");
}

static void from_sacct(const json_t *job, struct jm_str *fields, struct jm_arena *arena)
{
    const json_t *tres = json_object_get(job, "tres");

    from_either(job, fields, arena);
    fields[JM_SLURM_ALLOC_TRES] = tres_text(arena, json_object_get(tres, "allocated"));
    fields[JM_SLURM_REQ_TRES] = tres_text(arena, json_object_get(tres, "requested"));
}

static int64_t number_in(const json_t *object, const char *key, const char *inner)
{
    return jm_slurm_json_number(json_object_get(json_object_get(object, key), inner));
}

void jm_slurm_json_use(const json_t *object, struct jm_job_status *job)
{
    const json_t *list = json_object_get(object, "steps"), *times = json_object_get(object, "time");
    struct jm_steps steps;

    jm_steps_start(&steps);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *step = json_array_get(list, i);
        /* What a step "requested" is what it used, and unlike the job's TRES it is in bytes. */
        const json_t *used = json_object_get(json_object_get(step, "tres"), "requested");
        int64_t largest = jm_slurm_json_number(tres_count(json_object_get(used, "max"), "mem"));
        int64_t total = jm_slurm_json_number(tres_count(json_object_get(used, "total"), "mem"));
        int64_t tasks = JM_MAX(number_in(step, "tasks", "count"), 1),
                end = number_in(step, "time", "end");
        if (total == JM_UNSET || tasks == 1)
            total = jm_times(JM_MAX(largest, 0), tasks);
        jm_steps_add(&steps,
                     (struct jm_step){largest, total, number_in(step, "time", "start"),
                                      end > 0 ? end : JM_UNSET},
                     job);
    }
    if (!jm_is_waiting(job->state) && json_object_get(times, "elapsed"))
        job->elapsed_s = number_in(object, "time", "elapsed");
    if (jm_has_ended(job->state) && json_array_size(list))
        job->cpu_s = number_in(times, "total", "seconds");
    jm_slurm_infer_cause(job);
}

bool jm_slurm_read_json(struct jm_listing *listing, const json_t *object, size_t line)
{
    struct jm_str fields[JM_MAX_FIELDS] = {0};
    struct jm_arena arena = {0};

    if (jm_slurm_json_number(json_object_get(object, "job_id")) < 0)
        return false;
    if (json_object_get(object, "tres"))
        from_sacct(object, fields, &arena);
    else
        jm_slurm_json_fields(object, fields, &arena);
    fields[JM_SLURM_ID] = id_of(listing, object, &arena);

    jm_listing_row(listing, &jm_slurm_listing, fields, line);
    jm_slurm_json_use(object, &listing->held);
    jm_listing_flush(listing);
    jm_arena_release(&arena);
    return true;
}

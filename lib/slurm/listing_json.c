/* The JSON of squeue, sacct and slurmrestd, in every version, brought to the fields of a listing.
 */
#include "record/read.h"
#include "slurm/listing.h"
#include "slurm/value.h"

/* clang-format off */
const char *const jm_slurm_json_keys[] = {
    "job_id", "name", "account", "partition", "set", "infinite", "number",
    /* squeue */
    "user_name", "job_state", "cpus", "node_count", "memory_per_node", "memory_per_cpu",
    "memory_per_tres", "tres_req_str", "tres_alloc_str", "array_job_id", "array_task_id",
    "array_task_string", "het_job_id", "het_job_offset",
    /* sacct */
    "user", "state", "current", "array", "task", "task_id", "het", "job_offset",
    "tres", "allocated", "requested", "type", "count", "steps", "max", "tasks",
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

static void from_squeue(const json_t *job, struct jm_str *fields, struct jm_slurm_id *id,
                        struct jm_arena *arena)
{
    struct jm_str remainder = text_at(job, "array_task_string");

    id->array = number_at(arena, job, "array_job_id");
    id->tasks = remainder.n ? remainder : number_at(arena, job, "array_task_id");
    id->leader = number_at(arena, job, "het_job_id");
    id->offset = number_at(arena, job, "het_job_offset");
    fields[JM_SLURM_USER] = text_at(job, "user_name");
    fields[JM_SLURM_STATE] = jm_str_of(jm_slurm_json_state(json_object_get(job, "job_state")));
    fields[JM_SLURM_CPUS] = number_at(arena, job, "cpus");
    fields[JM_SLURM_NODES] = number_at(arena, job, "node_count");
    fields[JM_SLURM_PER_NODE] = number_text(arena, json_object_get(job, "memory_per_node"), "M");
    fields[JM_SLURM_PER_CPU] = number_text(arena, json_object_get(job, "memory_per_cpu"), "M");
    fields[JM_SLURM_PER_GPU] = text_at(job, "memory_per_tres");
    fields[JM_SLURM_ALLOC_TRES] = text_at(job, "tres_alloc_str");
    fields[JM_SLURM_REQ_TRES] = text_at(job, "tres_req_str");
}

static void from_sacct(const json_t *job, struct jm_str *fields, struct jm_slurm_id *id,
                       struct jm_arena *arena)
{
    const json_t *array = json_object_get(job, "array"), *het = json_object_get(job, "het");
    const json_t *tres = json_object_get(job, "tres"), *state = json_object_get(job, "state");
    struct jm_str remainder = text_at(array, "task");

    id->array = number_at(arena, array, "job_id");
    id->tasks = remainder.n ? remainder : number_at(arena, array, "task_id");
    id->leader = number_at(arena, het, "job_id");
    id->offset = number_at(arena, het, "job_offset");
    fields[JM_SLURM_USER] = text_at(job, "user");
    fields[JM_SLURM_STATE] = jm_str_of(jm_slurm_json_state(json_object_get(state, "current")));
    fields[JM_SLURM_ALLOC_TRES] = tres_text(arena, json_object_get(tres, "allocated"));
    fields[JM_SLURM_REQ_TRES] = tres_text(arena, json_object_get(tres, "requested"));
}

/* What a step "requested" at most is its MaxRSS, and unlike the job's TRES it is in bytes. */
static void add_steps(struct jm_memory *job, const json_t *steps)
{
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i), *tasks = json_object_get(step, "tasks");
        const json_t *used = json_object_get(json_object_get(step, "tres"), "requested");
        jm_slurm_add_step(job,
                          jm_slurm_json_number(tres_count(json_object_get(used, "max"), "mem")),
                          JM_MAX(jm_slurm_json_number(json_object_get(tasks, "count")), 1));
    }
}

bool jm_slurm_read_json(struct jm_listing *listing, const json_t *object, size_t line)
{
    struct jm_str fields[JM_MAX_FIELDS] = {0};
    struct jm_arena arena = {0};
    struct jm_slurm_id id = {.number = number_at(&arena, object, "job_id")};

    if (!id.number.p)
        return false;
    (json_object_get(object, "tres") ? from_sacct : from_squeue)(object, fields, &id, &arena);
    fields[JM_SLURM_ID] = jm_slurm_id(listing, id);
    fields[JM_SLURM_NAME] = text_at(object, "name");
    fields[JM_SLURM_ACCOUNT] = text_at(object, "account");
    fields[JM_SLURM_PARTITION] = text_at(object, "partition");
    jm_listing_row(listing, &jm_slurm_listing, fields, line);
    add_steps(&listing->held, json_object_get(object, "steps"));
    jm_listing_flush(listing);
    jm_arena_release(&arena);
    return true;
}

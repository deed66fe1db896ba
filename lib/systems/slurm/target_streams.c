/* Asking squeue where jobs write their output. */
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"
#include "target/jobdir.h"
#include "target/script.h"

/* Put SQUEUE to the controller, for the jobs of QUERY. */
static struct jm_str ask(struct jm_target *target, struct jm_slurm_query *squeue,
                         const struct jm_query *query, struct jm_error *err)
{
    struct jm_arena *arena = query->arena;
    struct jm_list numbers = jm_query_numbers(query, NULL, NULL, arena);

    jm_list_add_all(&squeue->argv, arena, (const char *[]){"-a", "-t", "all", NULL});
    if (numbers.count <= JM_SLURM_MOST_PICKED)
        jm_list_add_all(&squeue->argv, arena,
                        (const char *[]){"-j", jm_list_join(&numbers, arena, ","), NULL});
    return jm_str_of(jm_slurm_ask_controller(target, squeue->argv.items, arena, err));
}

/* The file that PATTERN names for the job of FIELDS. */
static const char *path_of(struct jm_str pattern, const struct jm_str *fields,
                           struct jm_arena *arena)
{
    struct jm_str task = fields[JM_SLURM_ID], number;
    struct jm_script_values values = {0};

    jm_str_cut(&task, '_', &number);
    values.of[JM_VALUE_ID] = jm_arena_copy(arena, fields[JM_SLURM_OTHER_ID]);
    values.of[JM_VALUE_ARRAY_ID] = jm_arena_copy(arena, number);
    values.of[JM_VALUE_INDEX] = task.p ? jm_arena_copy(arena, task) : NULL;
    values.of[JM_VALUE_NAME] = jm_arena_copy(arena, fields[JM_SLURM_NAME]);
    values.of[JM_VALUE_USER] = jm_arena_copy(arena, fields[JM_SLURM_USER]);
    values.of[JM_VALUE_HOST] = jm_arena_copy(arena, fields[JM_SLURM_HOSTS]);
    /* For a task that names no file, 22.05 shows the default name of a plain job. */
    bool is_default =
        jm_slurm_is_missing(pattern) ||
        (task.p && jm_str_ends(pattern, JM_JOIN(arena, "/slurm-", values.of[JM_VALUE_ID], ".out")));
    const char *path = jm_script_file(
        &jm_slurm_scripts, is_default ? NULL : jm_arena_copy(arena, pattern), &values, arena);
    return *path == '/'
               ? path
               : jm_arena_printf(arena, "%.*s/%s", JM_STR_ARG(fields[JM_SLURM_DIRECTORY]), path);
}

/* An array's own number stands for a task that has failed, or else for the first. */
static struct jm_streams *place_of_array(const struct jm_map *places, const struct jm_str *fields)
{
    struct jm_streams *place = jm_map_get(places, jm_leading_number(fields[JM_SLURM_ID]));
    struct jm_job_status status = jm_job_unknown;

    jm_slurm_read_state(fields[JM_SLURM_STATE], &status);
    if (!place || jm_is_waiting(status.state))
        return NULL;
    return !place->out || status.state == JM_FAILED ? place : NULL;
}

void jm_slurm_find_streams(struct jm_target *target, struct jm_query *query,
                           struct jm_streams *streams)
{
    static const struct jm_slurm_column columns[] = {
        {"JobArrayID", JM_SLURM_ID},     {"Name", JM_SLURM_NAME},
        {"UserName", JM_SLURM_USER},     {"BatchHost", JM_SLURM_HOSTS},
        {"WorkDir", JM_SLURM_DIRECTORY}, {"StdOut", JM_SLURM_OUTPUT},
        {"StdErr", JM_SLURM_ERROR},      {"State", JM_SLURM_STATE},
        {"JobID", JM_SLURM_OTHER_ID},
    };
    struct jm_slurm_query squeue = jm_squeue_query(columns, JM_LENGTH(columns), query->arena);
    struct jm_error ignored = {0};
    struct jm_str rest = ask(target, &squeue, query, &ignored), fields[JM_MAX_FIELDS] = {0};
    struct jm_map places = {0};

    for (size_t i = 0; i < query->count; i++)
        *jm_map_slot(&places, query->arena, jm_str_of(query->jobs[i]->id)) = &streams[i];
    while (jm_slurm_query_row(&squeue, &rest, fields)) {
        struct jm_streams *place = jm_map_get(&places, fields[JM_SLURM_ID]);
        if (!place)
            place = place_of_array(&places, fields);
        if (!place || jm_str_ends(fields[JM_SLURM_OUTPUT], "/" JM_LOG))
            continue;
        place->out = place->err = path_of(fields[JM_SLURM_OUTPUT], fields, query->arena);
        if (!jm_slurm_is_missing(fields[JM_SLURM_ERROR]))
            place->err = path_of(fields[JM_SLURM_ERROR], fields, query->arena);
    }
    jm_error_clear(&ignored);
}

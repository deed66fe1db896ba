/* What squeue shows of a job beyond its state: its whole request, and its files. */
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"
#include "target/jobdir.h"
#include "target/script.h"

/* Put SQUEUE to the controller, for the jobs of QUERY in the STATES. */
static struct jm_str ask(struct jm_target *target, struct jm_slurm_query *squeue,
                         const char *states, const struct jm_query *query, struct jm_error *err)
{
    struct jm_arena *arena = query->arena;
    struct jm_list numbers = {0};

    for (size_t i = 0; i < query->count && numbers.count <= JM_SLURM_MOST_PICKED; i++)
        jm_list_add_once(&numbers, arena,
                         jm_arena_copy(arena, jm_leading_number(jm_str_of(query->jobs[i]->id))));
    jm_list_add_all(&squeue->argv, arena, (const char *[]){"-a", "-t", states, NULL});
    if (numbers.count <= JM_SLURM_MOST_PICKED)
        jm_list_add_all(&squeue->argv, arena,
                        (const char *[]){"-j", jm_list_join(&numbers, arena, ","), NULL});
    return jm_str_of(jm_scheduler_ask(target, squeue->argv.items,
                                      (const char *[]){"Invalid job id", NULL}, arena, err));
}

struct jm_map jm_slurm_places(const struct jm_query *query, struct jm_job *jobs,
                              struct jm_arena *arena)
{
    struct jm_map places = {0};

    for (size_t i = 0; i < query->count; i++)
        *jm_map_slot(&places, arena, jm_str_of(query->jobs[i]->id)) = &jobs[i];
    return places;
}

static void give(const struct jm_map *by_id, struct jm_str id, const struct jm_job *waiting)
{
    struct jm_job *place = jm_map_get(by_id, id);

    if (place)
        *place = *waiting;
}

void jm_slurm_give_waiting(const struct jm_map *by_id, struct jm_job waiting)
{
    struct jm_str id = jm_str_of(waiting.id), number = jm_leading_number(id);
    struct jm_answers tasks = {0};

    give(by_id, id, &waiting);
    give(by_id, number, &waiting);
    if (!jm_str_ends(id, "]"))
        return;
    const struct jm_row row = {.status.state = JM_PENDING};
    jm_slurm_add_tasks(&tasks, number,
                       jm_str_range(jm_str_end(number) + strlen("_["), jm_str_end(id) - 1), &row);
    for (size_t i = 0; i < tasks.ids.count; i++)
        give(by_id, jm_str_of(tasks.ids.items[i]), &waiting);
    jm_arena_release(&tasks.arena);
}

void jm_slurm_weigh_reasons(struct jm_query *query, struct jm_job *jobs)
{
    for (size_t i = 0; i < query->count; i++) {
        struct jm_job_status *status = &query->jobs[i]->status;
        const struct jm_pair *others = jm_pairs_find(&jobs[i].directives, "--dependency");
        if (others && jm_str_starts(jm_str_of(status->reason), "Dependency"))
            status->reason =
                jm_arena_printf(query->arena, "%s, %s", status->reason, others->values.items[0]);
        /* Slurm has found time enough for such a job, perhaps by its --time-min, which squeue does
         * not show. */
        if (jm_str_starts(jm_str_of(status->reason), "Resources") ||
            jm_str_starts(jm_str_of(status->reason), "Priority"))
            jobs[i].wall_time_s = JM_UNSET;
    }
}

int jm_slurm_read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                          struct jm_error *err)
{
    static const struct jm_slurm_column columns[] = {
        {"JobArrayID", JM_SLURM_ID},
        {"UserName", JM_SLURM_USER},
        {"Account", JM_SLURM_ACCOUNT},
        {"Partition", JM_SLURM_PARTITION},
        {"QOS", JM_SLURM_QOS},
        {"Feature", JM_SLURM_FEATURES},
        {"Reservation", JM_SLURM_RESERVATION},
        {"Dependency", JM_SLURM_DEPENDENCY},
        {"NumCPUs", JM_SLURM_CPUS},
        {"NumNodes", JM_SLURM_NODES},
        {"MaxNodes", JM_SLURM_MAX_NODES},
        {"NumTasks", JM_SLURM_TASKS},
        {"cpus-per-task", JM_SLURM_CPUS_PER_TASK},
        {"NTPerNode", JM_SLURM_TASKS_PER_NODE},
        {"MinMemory", JM_SLURM_MIN_MEMORY},
        {"mem-per-tres", JM_SLURM_PER_GPU},
        {"tres-per-node", JM_SLURM_GRES},
        {"tres-alloc", JM_SLURM_TRES},
        {"TimeLimit", JM_SLURM_TIME_LIMIT},
    };
    struct jm_slurm_query squeue = jm_squeue_query(columns, JM_LENGTH(columns), query->arena);
    struct jm_str rest = ask(target, &squeue, "pending", query, err), fields[JM_MAX_FIELDS] = {0};
    struct jm_map places = jm_slurm_places(query, jobs, query->arena);

    while (jm_slurm_query_row(&squeue, &rest, fields)) {
        /* For a job that sets no limit, squeue repeats its estimate. */
        if (jm_str_same(fields[JM_SLURM_MAX_NODES], fields[JM_SLURM_NODES]))
            fields[JM_SLURM_MAX_NODES].n = 0;
        jm_slurm_give_waiting(&places, jm_slurm_waiting_job(fields, query->arena));
    }
    jm_slurm_weigh_reasons(query, jobs);
    return rest.p ? 0 : -1;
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
    const char *path = jm_script_file(
        &jm_slurm_scripts, jm_slurm_is_missing(pattern) ? NULL : jm_arena_copy(arena, pattern),
        &values, arena);
    return *path == '/'
               ? path
               : jm_arena_printf(arena, "%.*s/%s", JM_STR_ARG(fields[JM_SLURM_DIRECTORY]), path);
}

void jm_slurm_find_streams(struct jm_target *target, struct jm_query *query,
                           struct jm_streams *streams)
{
    static const struct jm_slurm_column columns[] = {
        {"JobArrayID", JM_SLURM_ID},   {"Name", JM_SLURM_NAME},         {"UserName", JM_SLURM_USER},
        {"BatchHost", JM_SLURM_HOSTS}, {"WorkDir", JM_SLURM_DIRECTORY}, {"StdOut", JM_SLURM_OUTPUT},
        {"StdErr", JM_SLURM_ERROR},    {"JobID", JM_SLURM_OTHER_ID},
    };
    struct jm_slurm_query squeue = jm_squeue_query(columns, JM_LENGTH(columns), query->arena);
    struct jm_error ignored = {0};
    struct jm_str rest = ask(target, &squeue, "all", query, &ignored), fields[JM_MAX_FIELDS] = {0};
    struct jm_map places = {0};

    for (size_t i = 0; i < query->count; i++)
        *jm_map_slot(&places, query->arena, jm_str_of(query->jobs[i]->id)) = &streams[i];
    while (jm_slurm_query_row(&squeue, &rest, fields)) {
        struct jm_streams *place = jm_map_get(&places, fields[JM_SLURM_ID]);
        if (!place || jm_str_ends(fields[JM_SLURM_OUTPUT], "/" JM_LOG))
            continue;
        place->out = place->err = path_of(fields[JM_SLURM_OUTPUT], fields, query->arena);
        if (!jm_slurm_is_missing(fields[JM_SLURM_ERROR]))
            place->err = path_of(fields[JM_SLURM_ERROR], fields, query->arena);
    }
    jm_error_clear(&ignored);
}

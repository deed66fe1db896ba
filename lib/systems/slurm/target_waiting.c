/* Asking squeue for the requests of jobs that wait. */
#include "systems/slurm/listing.h"
#include "systems/slurm/scontrol.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"
#include "systems/slurm/target_rows.h"
#include "systems/slurm/waiting.h"

enum { MOST_ASKED_SINGLY = 10 };

struct reader {
    struct jm_target *target;
    struct jm_slurm_waiting waiting;
    int asked_singly;
};

/* Whether scontrol says that the memory of the job ID is for each CPU. */
static bool is_per_cpu(struct reader *reader, struct jm_str id)
{
    struct jm_arena *arena = reader->waiting.arena;
    const char *job = jm_arena_copy(arena, jm_str_ends(id, "]") ? jm_leading_number(id) : id);
    const char *argv[] = {"scontrol", "show", "job", job, NULL};
    struct jm_error ignored = {0};
    const char *text = jm_slurm_ask_controller(reader->target, argv, arena, &ignored);
    struct jm_input in;
    struct jm_scontrol records = {.in = &in, .keys = (const char *[]){"MinMemoryCPU", NULL}};

    jm_input_open_text(&in, "scontrol", jm_str_of(text ? text : ""));
    bool has_key = jm_scontrol_next(&records);
    jm_scontrol_release(&records);
    jm_input_close(&in);
    jm_error_clear(&ignored);
    return has_key;
}

/* With one CPU to a node, squeue's figures do not tell memory for a CPU from memory for a node.
 * That matters if the job gets whole nodes, and is worth a query if Slurm will not start it. */
static void settle_memory(struct reader *reader, struct jm_str *fields)
{
    if (!jm_slurm_is_exclusive(fields) ||
        !jm_str_same(fields[JM_SLURM_CPUS], fields[JM_SLURM_NODES]) ||
        !jm_slurm_is_blocking(fields[JM_SLURM_REASON]))
        return;
    if (reader->asked_singly++ < MOST_ASKED_SINGLY && is_per_cpu(reader, fields[JM_SLURM_ID]))
        fields[JM_SLURM_PER_CPU] = fields[JM_SLURM_MIN_MEMORY];
}

static void add_rows(struct reader *reader, struct jm_slurm_rows rows)
{
    while (jm_slurm_take_row(&rows)) {
        struct jm_str fields[JM_MAX_FIELDS] = {0};
        struct jm_job_status status = jm_job_unknown;
        jm_slurm_read_state(rows.cells[JM_CELL_STATE], &status);
        if (!jm_is_waiting(status.state))
            continue;
        jm_slurm_row_fields(&rows, fields);
        settle_memory(reader, fields);
        jm_slurm_waiting_add(&reader->waiting, fields);
    }
}

static int ask(struct reader *reader, const char *option, const char *second, struct jm_error *err)
{
    struct jm_slurm_rows rows;

    if (jm_slurm_ask_rows(reader->target, JM_FROM_QUEUE_IN_FULL, option, second, &rows,
                          reader->waiting.arena, err) < 0)
        return -1;
    add_rows(reader, rows);
    return 0;
}

static int ask_for_own(struct reader *reader, struct jm_error *err)
{
    const struct jm_slurm_state *slurm = reader->target->state;

    if (slurm->has_all_own)
        return 0;
    return ask(reader, jm_slurm_user_option(reader->waiting.arena), NULL, err);
}

static bool lacks(const struct jm_tracked *job, const void *waiting)
{
    return !jm_slurm_waiting_has(waiting, job->id);
}

/* Ask about the jobs of QUERY that no row has shown yet. */
static int ask_for_rest(struct reader *reader, const struct jm_query *query, struct jm_error *err)
{
    struct jm_arena *arena = query->arena;
    struct jm_list numbers = jm_query_numbers(query, lacks, &reader->waiting, arena), part;

    if (numbers.count > JM_SLURM_MOST_PICKED) {
        if (ask_for_own(reader, err) < 0)
            return -1;
        numbers = jm_query_numbers(query, lacks, &reader->waiting, arena);
    }
    for (size_t at = 0; (part = jm_scheduler_part(&numbers, at)).count; at += part.count)
        if (ask(reader, "-j", jm_list_join(&part, arena, ","), err) < 0)
            return -1;
    return 0;
}

static bool lacks_a_dependency(const struct jm_slurm_waiting *waiting)
{
    for (size_t i = 0; i < waiting->needed.count; i++)
        if (!jm_slurm_waiting_has(waiting, waiting->needed.items[i]))
            return true;
    return false;
}

int jm_slurm_read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                          struct jm_error *err)
{
    const struct jm_slurm_state *slurm = target->state;
    struct reader reader = {target, {.arena = query->arena}};

    for (const struct jm_slurm_rows *rows = slurm->full_rows; rows; rows = rows->earlier)
        add_rows(&reader, *rows);
    if (ask_for_rest(&reader, query, err) < 0)
        return -1;
    /* One listing of the user's jobs has a whole chain, which by ids would take a query a link. */
    if (lacks_a_dependency(&reader.waiting) && ask_for_own(&reader, err) < 0)
        return -1;
    jm_slurm_waiting_give(&reader.waiting, target, query, jobs);
    return 0;
}

#include "systems/slurm/target_rows.h"

#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"

/* In the order of enum jm_slurm_cell. */
static const char squeue_columns[] =
    "JobArrayID,JobID,exit_code,TimeLimit,TimeUsed,tres-alloc,Reason,Comment,WorkDir,Name,UserName,"
    "Partition,UserID,SubmitTime,StartTime,State";
static const char sacct_columns[] =
    "JobID,JobIDRaw,ExitCode,Timelimit,Elapsed,ReqTRES,Reason,Comment,WorkDir,JobName,User,"
    "Partition,UID,Submit,Start,State,NodeList";

/* These follow in a full row. Old releases lack the last one; they complain, and leave it empty. */
static const struct jm_slurm_column request_columns[] = {
    {"Account", JM_SLURM_ACCOUNT},          {"QOS", JM_SLURM_QOS},
    {"Feature", JM_SLURM_FEATURES},         {"Reservation", JM_SLURM_RESERVATION},
    {"Dependency", JM_SLURM_DEPENDENCY},    {"NumCPUs", JM_SLURM_CPUS},
    {"NumNodes", JM_SLURM_NODES},           {"MaxNodes", JM_SLURM_MAX_NODES},
    {"NumTasks", JM_SLURM_TASKS},           {"cpus-per-task", JM_SLURM_CPUS_PER_TASK},
    {"NTPerNode", JM_SLURM_TASKS_PER_NODE}, {"Threads", JM_SLURM_THREADS},
    {"MinMemory", JM_SLURM_MIN_MEMORY},     {"mem-per-tres", JM_SLURM_PER_GPU},
    {"tres-per-node", JM_SLURM_GRES},       {"OverSubscribe", JM_SLURM_SHARING},
    {"Exclusive", JM_SLURM_EXCLUSIVE},
};

_Static_assert(JM_COMMON_CELLS + JM_LENGTH(request_columns) <= JM_MOST_CELLS,
               "a full row must fit");

static const char *ask_accounting(struct jm_target *target, const char *separator,
                                  const char *option, const char *second, struct jm_arena *arena,
                                  struct jm_error *err)
{
    const char *delimiter = jm_arena_printf(arena, "--delimiter=%s", separator);
    const char *argv[] = {"sacct",       "-n",      "-P",   "-X",   "-o",
                          sacct_columns, delimiter, option, second, NULL};

    return jm_scheduler_ask(target, argv, jm_slurm_no_such_job, arena, err);
}

static const char *ask_queue(struct jm_target *target, const struct jm_slurm_rows *rows,
                             const char *option, const char *second, struct jm_arena *arena,
                             struct jm_error *err)
{
    struct jm_list columns = {0};

    jm_list_add(&columns, arena, squeue_columns);
    for (size_t i = 0; rows->source == JM_FROM_QUEUE_IN_FULL && i < JM_LENGTH(request_columns); i++)
        jm_list_add(&columns, arena, request_columns[i].name);
    const char *format =
        jm_squeue_format(jm_list_join(&columns, arena, ","), rows->separator, arena);
    const char *argv[] = {"squeue",    "-h",   "-a",   "-t",   "all",
                          "--sibling", format, option, second, NULL};

    return jm_slurm_ask_controller(target, argv, arena, err);
}

int jm_slurm_ask_rows(struct jm_target *target, enum jm_slurm_source source, const char *option,
                      const char *second, struct jm_slurm_rows *rows, struct jm_arena *arena,
                      struct jm_error *err)
{
    struct jm_slurm_state *slurm = target->state;

    if (source == JM_FROM_QUEUE_IN_FULL)
        arena = &target->arena;
    *rows = (struct jm_slurm_rows){source, .separator = jm_slurm_new_separator(arena)};
    const char *text = source == JM_FROM_ACCOUNTING
                           ? ask_accounting(target, rows->separator, option, second, arena, err)
                           : ask_queue(target, rows, option, second, arena, err);
    if (!text)
        return -1;
    rows->rest = jm_str_of(text);
    if (source == JM_FROM_QUEUE_IN_FULL) {
        rows->earlier = slurm->full_rows;
        slurm->full_rows = memcpy(jm_arena_alloc(arena, sizeof *rows), rows, sizeof *rows);
        slurm->has_all_own |= jm_str_starts(jm_str_of(option), "--user");
    }
    return 0;
}

bool jm_slurm_take_row(struct jm_slurm_rows *rows)
{
    static const size_t counts[] = {
        [JM_FROM_QUEUE] = JM_COMMON_CELLS,
        [JM_FROM_QUEUE_IN_FULL] = JM_COMMON_CELLS + JM_LENGTH(request_columns),
        [JM_FROM_ACCOUNTING] = JM_CELL_HOSTS + 1,
    };

    if (!jm_slurm_next_row(&rows->rest, rows->separator, rows->cells, counts[rows->source]))
        return false;
    for (size_t i = JM_CELL_COMMENT; i <= JM_CELL_DIRECTORY; i++)
        if (jm_slurm_is_missing(rows->cells[i]))
            rows->cells[i].n = 0;
    return true;
}

void jm_slurm_row_fields(const struct jm_slurm_rows *rows, struct jm_str *fields)
{
    const struct jm_str *cells = rows->cells;

    fields[JM_SLURM_ID] = cells[JM_CELL_ID];
    fields[JM_SLURM_USER] = cells[JM_CELL_USER];
    fields[JM_SLURM_PARTITION] = cells[JM_CELL_PARTITION];
    fields[JM_SLURM_TRES] = cells[JM_CELL_TRES];
    fields[JM_SLURM_TIME_LIMIT] = cells[JM_CELL_LIMIT];
    fields[JM_SLURM_REASON] = cells[JM_CELL_REASON];
    for (size_t i = 0; i < JM_LENGTH(request_columns); i++)
        fields[request_columns[i].field] = cells[JM_COMMON_CELLS + i];
    /* For a job that sets no limit, squeue repeats its estimate. */
    if (jm_str_same(fields[JM_SLURM_MAX_NODES], fields[JM_SLURM_NODES]))
        fields[JM_SLURM_MAX_NODES].n = 0;
}

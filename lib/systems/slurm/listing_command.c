/* Running squeue or sacct for a listing, with the columns that tell every figure. */
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"

/* Old releases lack the last one. */
static const struct jm_slurm_column squeue_columns[] = {
    {"JobArrayID", JM_SLURM_ID},         {"Name", JM_SLURM_NAME},
    {"UserName", JM_SLURM_USER},         {"Account", JM_SLURM_ACCOUNT},
    {"Partition", JM_SLURM_PARTITION},   {"NumCPUs", JM_SLURM_CPUS},
    {"NumNodes", JM_SLURM_NODES},        {"MaxNodes", JM_SLURM_MAX_NODES},
    {"NodeList", JM_SLURM_HOSTS},        {"MinMemory", JM_SLURM_MIN_MEMORY},
    {"mem-per-tres", JM_SLURM_PER_GPU},  {"tres-alloc", JM_SLURM_TRES},
    {"OverSubscribe", JM_SLURM_SHARING}, {"State", JM_SLURM_STATE},
    {"Exclusive", JM_SLURM_EXCLUSIVE},
};

static const struct jm_slurm_column sacct_columns[] = {
    {"JobID", JM_SLURM_ID},
    {"JobName", JM_SLURM_NAME},
    {"User", JM_SLURM_USER},
    {"Account", JM_SLURM_ACCOUNT},
    {"Partition", JM_SLURM_PARTITION},
    {"ExitCode", JM_SLURM_EXIT},
    {"Start", JM_SLURM_START},
    {"End", JM_SLURM_END},
    {"ElapsedRaw", JM_SLURM_ELAPSED},
    {"TimelimitRaw", JM_SLURM_TIME_LIMIT},
    {"TotalCPU", JM_SLURM_CPU_TIME},
    {"NTasks", JM_SLURM_TASKS},
    {"MaxRSS", JM_SLURM_MAX_RSS},
    {"TRESUsageInTot", JM_SLURM_USED_TOTAL},
    {"ReqTRES", JM_SLURM_REQ_TRES},
    {"AllocTRES", JM_SLURM_ALLOC_TRES},
    {"State", JM_SLURM_STATE},
};

static const char *names_of(const struct jm_slurm_query *query, struct jm_arena *arena)
{
    struct jm_list names = {0};

    for (size_t i = 0; i < query->count; i++)
        jm_list_add(&names, arena, query->columns[i].name);
    return jm_list_join(&names, arena, ",");
}

struct jm_slurm_query jm_squeue_query(const struct jm_slurm_column *columns, size_t count,
                                      struct jm_arena *arena)
{
    struct jm_slurm_query query = {columns, count, jm_slurm_new_separator(arena)};
    const char *format = jm_squeue_format(names_of(&query, arena), query.separator, arena);

    jm_list_add_all(&query.argv, arena, (const char *[]){"squeue", "--noheader", format, NULL});
    return query;
}

struct jm_slurm_query jm_sacct_query(struct jm_arena *arena)
{
    struct jm_slurm_query query = {sacct_columns, JM_LENGTH(sacct_columns),
                                   jm_slurm_new_separator(arena)};
    const char *delimiter = jm_arena_printf(arena, "--delimiter=%s", query.separator);

    jm_list_add_all(&query.argv, arena,
                    (const char *[]){"sacct", "-n", "-P", "--noconvert", delimiter, "-o",
                                     names_of(&query, arena), NULL});
    return query;
}

bool jm_slurm_query_row(const struct jm_slurm_query *query, struct jm_str *rest,
                        struct jm_str *fields)
{
    struct jm_str cells[JM_MAX_FIELDS];

    if (!jm_slurm_next_row(rest, query->separator, cells, query->count))
        return false;
    for (size_t i = 0; i < query->count; i++)
        fields[query->columns[i].field] = cells[i];
    return true;
}

static void read_rows(struct jm_listing *listing, const struct jm_slurm_query *query)
{
    struct jm_str fields[JM_MAX_FIELDS] = {0};
    struct jm_input *in = listing->in;

    while (jm_input_more(in, JM_MAX_ITEM_BYTES, "row")) {
        for (struct jm_str rest = jm_input_pending(in); jm_slurm_query_row(query, &rest, fields);) {
            jm_listing_row(listing, &jm_slurm_listing, fields, in->line + 1);
            jm_input_take_until(in, rest.p);
        }
    }
    if (jm_str_trim(jm_input_pending(in)).n)
        jm_input_fault(in, 0, 0,
                       "these are not the columns that jm asked for; remove the format option, or "
                       "run %s yourself and pipe it into jm-mem",
                       query->argv.items[0]);
}

/* Run QUERY with the user's ARGUMENTS, and release ARENA. */
static enum jm_status run(struct jm_listing listing, struct jm_slurm_query query,
                          const struct jm_list *arguments, struct jm_arena *arena)
{
    static const char *const dropped[] = {"SQUEUE_FORMAT", "SACCT_FORMAT",
                                          "SLURM_BITSTR_LEN=", "SLURM_TIME_FORMAT=", NULL};
    struct jm_list environment = jm_environment_without(NULL, dropped, arena);
    struct jm_input in;

    jm_list_add(&environment, arena, "SLURM_BITSTR_LEN=0"); /* or a long list of tasks is cut */
    jm_list_add(&environment, arena, "SLURM_TIME_FORMAT=%s");
    jm_list_add_all(&query.argv, arena, arguments->items);
    listing.in = &in;
    jm_input_open_command(&in, (struct jm_command){query.argv.items, environment.items});
    read_rows(&listing, &query);
    jm_listing_finish(&listing);
    enum jm_status status = jm_input_close(&in);
    jm_arena_release(arena);
    return status;
}

static bool squeue_has_column(const char *name, struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    const char *help = jm_ask((struct jm_command){(const char *[]){"squeue", "--helpFormat", NULL}},
                              NULL, arena, &ignored);

    jm_error_clear(&ignored);
    return help && strstr(help, name);
}

enum jm_status jm_slurm_read_squeue(struct jm_listing listing, const struct jm_list *arguments)
{
    struct jm_arena arena = {0};
    size_t count = JM_LENGTH(squeue_columns);

    if (!squeue_has_column(squeue_columns[count - 1].name, &arena))
        count--;
    return run(listing, jm_squeue_query(squeue_columns, count, &arena), arguments, &arena);
}

enum jm_status jm_slurm_read_sacct(struct jm_listing listing, const struct jm_list *arguments)
{
    struct jm_arena arena = {0};

    return run(listing, jm_sacct_query(&arena), arguments, &arena);
}

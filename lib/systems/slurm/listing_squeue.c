/* Running squeue for a listing, with the columns that tell every total. */
#include "systems/slurm/listing.h"
#include "systems/slurm/slurm.h"

#define COLUMNS                                                                                    \
    "JobArrayID,Name,UserName,Account,Partition,NumCPUs,NumNodes,NodeList,MinMemory,mem-per-tres," \
    "tres-alloc,State"
static const enum jm_slurm_field fields_of_columns[] = {
    JM_SLURM_ID,         JM_SLURM_NAME,    JM_SLURM_USER,  JM_SLURM_ACCOUNT,
    JM_SLURM_PARTITION,  JM_SLURM_CPUS,    JM_SLURM_NODES, JM_SLURM_HOSTS,
    JM_SLURM_MIN_MEMORY, JM_SLURM_PER_GPU, JM_SLURM_TRES,  JM_SLURM_STATE,
};

static void read_rows(struct jm_listing *listing, const char *separator)
{
    struct jm_str cells[JM_LENGTH(fields_of_columns)], fields[JM_MAX_FIELDS] = {0};
    struct jm_input *in = listing->in;

    while (jm_input_more(in, JM_MAX_ITEM_BYTES, "row")) {
        struct jm_str rest = jm_input_pending(in);
        while (jm_slurm_next_row(&rest, separator, cells, JM_LENGTH(cells))) {
            for (size_t i = 0; i < JM_LENGTH(cells); i++)
                fields[fields_of_columns[i]] = cells[i];
            jm_listing_row(listing, &jm_slurm_listing, fields, in->line + 1);
            jm_input_take_until(in, rest.p);
        }
    }
    if (jm_str_trim(jm_input_pending(in)).n)
        jm_input_fault(in, 0, 0,
                       "these are not the columns that jm asked for; give squeue no format, or "
                       "pipe it into jm-mem");
}

enum jm_status jm_slurm_read_squeue(struct jm_listing listing, const struct jm_list *arguments)
{
    struct jm_input in;
    struct jm_arena arena = {0};
    struct jm_list argv = {0};
    const char *separator = jm_slurm_new_separator(&arena);

    jm_list_add(&argv, &arena, "squeue");
    jm_list_add(&argv, &arena, "--noheader");
    jm_list_add(&argv, &arena, jm_squeue_format(COLUMNS, separator, &arena));
    jm_list_add_all(&argv, &arena, arguments->items);
    struct jm_list environment = jm_environment_without(
        NULL, (const char *[]){"SQUEUE_FORMAT", "SLURM_BITSTR_LEN=", NULL}, &arena);
    jm_list_add(&environment, &arena, "SLURM_BITSTR_LEN=0"); /* or a long list of tasks is cut */
    listing.in = &in;
    jm_input_open_command(&in, (struct jm_command){argv.items, environment.items});
    read_rows(&listing, separator);
    jm_listing_finish(&listing);
    enum jm_status status = jm_input_close(&in);
    jm_arena_release(&arena);
    return status;
}

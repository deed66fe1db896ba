/* A row for each group of jobs. */
#include <ctype.h>

#include "base/map.h"
#include "usage/report.h"

/* In the order of JM_SUM_KEYS. */
enum key { BY_USER, BY_ACCOUNT, BY_PARTITION, BY_STATE, BY_NAME, BY_BASIS, BY_JOB, KEYS };

/* They follow the keys. */
enum {
    JOBS,
    CPUS,
    TOTAL,
    LOW,
    HIGH,
    UNKNOWN,
    HELD,
    UNUSED,
    MEASURED,
    MEASURED_HELD,
    HELD_HOURS,
    UNUSED_HOURS,
    WASTE,
    FIGURES
};

const struct jm_column jm_sum_columns[FIGURES + 1] = {
    {"jobs", "JOBS", JM_COUNT, JM_COLUMN_USUAL, "The jobs in the group"},
    {"cpus", "CPUS", JM_COUNT, JM_COLUMN_IF_ANY, "Their CPUs"},
    {"total_bytes", "MEMORY", JM_BYTES, JM_COLUMN_USUAL | JM_COLUMN_NULL, "Their memory"},
    {"low_bytes", "LOW", JM_BYTES, 0, "The least that an unknown total can be"},
    {"high_bytes", "HIGH", JM_BYTES, 0, "The most that it can be"},
    {"unknown_rows", "UNKNOWN", JM_COUNT, JM_COLUMN_IF_ANY, "The rows with no exact total"},
    {"held_mib_s", "HELD_MIB_S", JM_COUNT, 0, "Memory times run time, in MiB s"},
    {"unused_mib_s", "UNUSED_MIB_S", JM_COUNT, 0, "The part of that above each job's peak"},
    {"measured_jobs", "MEASURED", JM_COUNT, 0, "The ended jobs that have a peak"},
    {"measured_mib_s", "MEASURED_MIB_S", JM_COUNT, 0, "What those jobs held, in MiB s"},
    {"held", "HELD", JM_COUNT, JM_COLUMN_IF_ANY | JM_COLUMN_DISPLAY,
     "held_mib_s; in GiB h on a terminal"},
    {"unused", "UNUSED", JM_COUNT, JM_COLUMN_IF_ANY | JM_COLUMN_DISPLAY,
     "unused_mib_s; in GiB h on a terminal"},
    {"waste", "WASTE", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_DISPLAY,
     "The unused share of what the measured jobs held"},
};

struct group {
    struct jm_memory_sum sum;
    int64_t rank;
    struct jm_str key; /* its values, each with a NUL after it */
};

struct report {
    struct jm_usage_report base;
    struct jm_table *table;
    int64_t unit;
    enum key keys[KEYS];
    size_t key_count;
    struct jm_column columns[KEYS + FIGURES + 1];

    struct jm_map groups_by_key;
    struct group **groups;
    size_t group_count;
    struct group all;
    struct jm_missing_totals missing;
    struct jm_buf text, bar;
    struct jm_arena arena;
};

static struct jm_str value_of(const struct jm_job_status *job, enum key key)
{
    const struct jm_str *plain[] = {&job->user, &job->account, &job->queue, &job->native_state,
                                    &job->name};

    if (key < JM_LENGTH(plain))
        return *plain[key];
    return key == BY_BASIS ? jm_basis_name(job) : jm_leading_number(job->id);
}

static struct group *group_of(struct report *report, const struct jm_job_status *job)
{
    report->text.n = 0;
    for (size_t i = 0; i < report->key_count; i++) {
        jm_buf_add(&report->text, value_of(job, report->keys[i]));
        jm_buf_putc(&report->text, '\0');
    }
    void **slot = jm_map_slot(&report->groups_by_key, &report->arena, jm_buf_str(&report->text));
    if (!*slot) {
        struct group *group = *slot = jm_arena_array(&report->arena, 1, sizeof *group);
        group->key = jm_arena_str(&report->arena, jm_buf_str(&report->text));
        report->groups =
            jm_arena_grow(&report->arena, report->groups, report->group_count, sizeof(void *));
        report->groups[report->group_count++] = group;
    }
    return *slot;
}

static void add(void *context, const struct jm_job_status *job)
{
    struct report *report = context;
    bool is_exact = jm_memory_sum_add(&group_of(report, job)->sum, job);

    report->missing.rows++;
    if (jm_table_is_lined_up(report->table))
        jm_memory_sum_add(&report->all.sum, job);
    if (job->memory_bytes == JM_UNSET)
        jm_missing_totals_add(&report->missing, job->advice);
    else if (!is_exact)
        jm_missing_totals_add(&report->missing,
                              "a list of array tasks is truncated, or the sum is too large; set "
                              "SLURM_BITSTR_LEN=0 for squeue, or run jm-mem --squeue");
}

/* MIB_S, which a table shows as its LABEL. */
static struct jm_cell hours_cell(int64_t mib_s, struct jm_label *label)
{
    *label = jm_held_label((double)mib_s);
    return (struct jm_cell){jm_str_of(mib_s == JM_UNSET ? NULL : label->text), mib_s};
}

static struct jm_cell waste_cell(const struct jm_memory_sum *sum, bool with_bar,
                                 struct jm_buf *text)
{
    if (sum->measured_mib_s <= 0 || sum->unused_mib_s == JM_UNSET)
        return jm_cell_text(NULL);
    double share = (double)sum->unused_mib_s / (double)sum->measured_mib_s;
    text->n = 0;
    if (with_bar) {
        jm_buf_bar(text, share, JM_BAR_WIDTH);
        jm_buf_putc(text, ' ');
    }
    jm_buf_printf(text, "%.0f%%", 100 * share);
    if (sum->measured_jobs < sum->timed_jobs)
        jm_buf_printf(text, " in %" PRId64, sum->measured_jobs);
    return jm_cell_text(jm_buf_cstr(text));
}

static void print_group(struct report *report, const struct group *group)
{
    const struct jm_memory_sum *sum = &group->sum;
    struct jm_job_status figures = jm_memory_sum_figures(sum);
    struct jm_cell row[KEYS + FIGURES] = {0}, *cells = row + report->key_count;
    struct jm_str rest = group->key, value;
    struct jm_label held, unused;

    for (size_t i = 0; i < report->key_count && jm_str_cut(&rest, '\0', &value); i++)
        jm_cell_set_text(&row[i], value);
    cells[JOBS] = jm_cell_number(sum->jobs);
    cells[CPUS] = jm_cell_number(figures.cpus);
    cells[TOTAL] = jm_cell_number(figures.memory_bytes);
    if (figures.memory_bytes == JM_UNSET && jm_table_is_lined_up(report->table))
        cells[TOTAL] = jm_bounds_cell(&figures, report->unit, &report->text);
    cells[LOW] = jm_cell_number(figures.low_bytes);
    cells[HIGH] = jm_cell_number(figures.high_bytes);
    cells[UNKNOWN] = jm_cell_number(sum->unknown_rows ? sum->unknown_rows : JM_UNSET);
    cells[HELD] = jm_cell_number(sum->timed_jobs ? sum->held_mib_s : JM_UNSET);
    cells[UNUSED] = jm_cell_number(sum->measured_jobs ? sum->unused_mib_s : JM_UNSET);
    cells[MEASURED] = jm_cell_number(sum->timed_jobs ? sum->measured_jobs : JM_UNSET);
    cells[MEASURED_HELD] = jm_cell_number(sum->measured_jobs ? sum->measured_mib_s : JM_UNSET);
    cells[HELD_HOURS] = hours_cell(cells[HELD].number, &held);
    cells[UNUSED_HOURS] = hours_cell(cells[UNUSED].number, &unused);
    cells[WASTE] = waste_cell(sum, jm_table_is_lined_up(report->table), &report->bar);
    jm_table_row(report->table, row);
}

static int compare_groups(const void *one, const void *other)
{
    const struct group *a = *(struct group *const *)one, *b = *(struct group *const *)other;

    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return memcmp(a->key.p, b->key.p, JM_MIN(a->key.n, b->key.n));
}

static void free_report(struct report *report)
{
    jm_buf_release(&report->text);
    jm_buf_release(&report->bar);
    jm_arena_release(&report->arena);
    free(report);
}

static enum jm_status close_report(void *context)
{
    struct report *report = context;
    bool by_waste = report->all.sum.measured_jobs; /* that is what a person looks for */

    for (size_t i = 0; i < report->group_count; i++) {
        struct group *group = report->groups[i];
        group->rank = by_waste ? group->sum.unused_mib_s : group->sum.low_bytes;
    }
    if (report->groups)
        qsort(report->groups, report->group_count, sizeof(void *), compare_groups);
    for (size_t i = 0; report->groups && i < report->group_count; i++)
        print_group(report, report->groups[i]);
    report->all.key = jm_str_of("total");
    if (jm_table_is_lined_up(report->table) && report->group_count > 1)
        print_group(report, &report->all);
    jm_table_close(report->table);
    enum jm_status status = jm_missing_totals_say(&report->missing);
    free_report(report);
    return status;
}

struct jm_usage_report *jm_report_sums(const struct jm_output *output, const struct jm_list *keys,
                                       struct jm_error *err)
{
    struct report *report = jm_alloc(1, sizeof *report);
    struct jm_list names = {0};

    report->base = (struct jm_usage_report){add, close_report};
    report->unit = output->size_unit;
    jm_list_split(&names, &report->arena, jm_str_of(JM_SUM_KEYS));
    for (size_t i = 0; i < keys->count && i < KEYS; i++) {
        enum key key = 0;
        while (key + 1 < KEYS && strcasecmp(names.items[key], keys->items[i]) != 0)
            key++;
        char *heading = jm_arena_strdup(&report->arena, names.items[key]);
        for (char *c = heading; *c; c++)
            *c = (char)toupper(*c);
        report->keys[report->key_count++] = key;
        report->columns[i] = (struct jm_column){names.items[key], heading, JM_TEXT,
                                                JM_COLUMN_USUAL | JM_COLUMN_NULL};
    }
    memcpy(report->columns + report->key_count, jm_sum_columns, sizeof jm_sum_columns);
    if ((report->table = jm_table_open("sum", report->columns, output, err)))
        return &report->base;
    free_report(report);
    return NULL;
}

#include "usage/usage.h"

#include "base/list.h"
#include "base/map.h"
#include "base/out.h"
#include "base/units.h"

enum { BAR_WIDTH = 5, MOST_ADVICE = 8 };

/* clang-format off */
enum { ID, NAME, USER, ACCOUNT, PARTITION, STATE, TASKS, CPUS, NODES, TOTAL, BASIS, LOW, HIGH,
       MIN_MEMORY, PEAK, PEAK_HIGH, LIMIT, USE, COLUMNS };
enum { SUM_KEY, SUM_JOBS, SUM_CPUS, SUM_TOTAL, SUM_LOW, SUM_HIGH, SUM_UNKNOWN, SUM_COLUMNS };
enum { BY_USER, BY_ACCOUNT, BY_PARTITION, BY_STATE, BY_NAME, BY_BASIS, BY_JOB };
/* clang-format on */

const struct jm_column jm_memory_columns[COLUMNS + 1] = {
    {"id", "ID", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_NULL, "The scheduler's own"},
    {"name", "NAME", JM_TEXT, 0, "The job's name"},
    {"user", "USER", JM_TEXT, JM_COLUMN_IF_ANY, "Its owner"},
    {"account", "ACCOUNT", JM_TEXT, 0, "Its account, project or accounting group"},
    {"partition", "PARTITION", JM_TEXT, 0, "Its partition or queue"},
    {"state", "STATE", JM_TEXT, JM_COLUMN_IF_ANY, "Its state, as the scheduler names it"},
    {"tasks", "TASKS", JM_COUNT, JM_COLUMN_IF_ANY, "The array tasks that a waiting row stands for"},
    {"cpus", "CPUS", JM_COUNT, JM_COLUMN_IF_ANY, "Its CPUs or slots"},
    {"nodes", "NODES", JM_COUNT, 0, "Its nodes or hosts"},
    {"total_bytes", "MEMORY", JM_BYTES, JM_COLUMN_USUAL | JM_COLUMN_NULL, "Its memory in total"},
    {"basis", "BASIS", JM_TEXT, JM_COLUMN_IF_ANY, "Allocated, requested, or derived from %m"},
    {"low_bytes", "LOW", JM_BYTES, 0, "The least that an unknown total can be"},
    {"high_bytes", "HIGH", JM_BYTES, 0, "The most that it can be"},
    {"min_memory_bytes", "MIN_MEMORY", JM_BYTES, 0, "squeue's %m: for each node or each CPU"},
    {"peak_bytes", "PEAK", JM_BYTES, JM_COLUMN_IF_ANY, "Its peak use; in Slurm, one task's"},
    {"peak_high_bytes", "PEAK_HIGH", JM_BYTES, 0, "That peak times its step's tasks"},
    {"limit_bytes", "LIMIT", JM_BYTES, 0, "Where LSF kills it"},
    {"use", "USE", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_DISPLAY, "The peak's share of the total"},
};

static const struct jm_column sum_columns[SUM_COLUMNS + 1] = {
    {"", "", JM_TEXT, JM_COLUMN_USUAL | JM_COLUMN_NULL},
    {"jobs", "JOBS", JM_COUNT, JM_COLUMN_USUAL},
    {"cpus", "CPUS", JM_COUNT, JM_COLUMN_IF_ANY},
    {"total_bytes", "MEMORY", JM_BYTES, JM_COLUMN_USUAL | JM_COLUMN_NULL},
    {"low_bytes", "LOW", JM_BYTES},
    {"high_bytes", "HIGH", JM_BYTES},
    {"unknown_rows", "UNKNOWN", JM_COUNT, JM_COLUMN_IF_ANY},
};

struct group {
    struct jm_str key;
    struct jm_memory_sum sum;
};

struct jm_memory_report {
    struct jm_table *table;
    int64_t unit;
    bool lined_up, shows_use;
    int sum_by;

    size_t rows;
    struct jm_memory_sum all;
    struct {
        const char *text;
        size_t rows;
    } advice[MOST_ADVICE];

    struct jm_column columns[SUM_COLUMNS + 1];
    struct jm_map groups_by_key;
    struct group **groups;
    size_t group_count;
    struct jm_arena arena;
    struct jm_cell cells[COLUMNS];
    struct jm_buf range, use;
};

static void name_sum_columns(struct jm_memory_report *report)
{
    struct jm_list keys = {0};

    jm_list_split(&keys, &report->arena, jm_str_of(JM_SUM_KEYS));
    char *heading = jm_arena_strdup(&report->arena, keys.items[report->sum_by]);
    for (char *c = heading; *c; c++)
        *c = (char)(*c - 'a' + 'A');
    memcpy(report->columns, sum_columns, sizeof sum_columns);
    report->columns[SUM_KEY].name = keys.items[report->sum_by];
    report->columns[SUM_KEY].heading = heading;
}

static void free_report(struct jm_memory_report *report)
{
    jm_arena_release(&report->arena);
    jm_buf_release(&report->range);
    jm_buf_release(&report->use);
    free(report);
}

struct jm_memory_report *jm_memory_report_open(const struct jm_output *output, int sum_by,
                                               struct jm_error *err)
{
    struct jm_memory_report *report = jm_alloc(1, sizeof *report);

    report->unit = output->size_unit;
    report->sum_by = sum_by;
    if (sum_by == JM_NO_SUMS) {
        report->table = jm_table_open("memory", jm_memory_columns, output, err);
    } else {
        name_sum_columns(report);
        report->table = jm_table_open("sum", report->columns, output, err);
    }
    if (!report->table) {
        free_report(report);
        return NULL;
    }
    report->lined_up = jm_table_is_lined_up(report->table);
    report->shows_use = jm_table_shows(report->table, USE);
    return report;
}

/* Cells are filled in place: passing them by value took a fifth of the time for a row. */
static inline void set_text(struct jm_cell *cell, struct jm_str text)
{
    cell->text.p = text.n ? text.p : NULL;
    cell->text.n = text.n;
}

static void add_size(struct jm_buf *buf, int64_t bytes, int64_t unit)
{
    if (unit > 0)
        jm_buf_int(buf, jm_ceil_div(bytes, unit));
    else
        jm_buf_puts(buf, jm_size_label(bytes).text);
}

/* For people, the bounds stand in for a total that is not known. */
static void set_total(struct jm_memory_report *report, struct jm_cell *cell,
                      const struct jm_job_status *job)
{
    struct jm_buf *range = &report->range;

    *cell = jm_cell_number(job->memory_bytes);
    if (!report->lined_up || job->memory_bytes != JM_UNSET)
        return;
    range->n = 0;
    if (job->low_bytes == JM_UNSET) {
        jm_buf_puts(range, "unknown");
    } else if (job->high_bytes == JM_UNSET) {
        jm_buf_puts(range, "at least ");
        add_size(range, job->low_bytes, report->unit);
    } else if (report->unit <= 0 && strcmp(jm_size_label(job->low_bytes).text,
                                           jm_size_label(job->high_bytes).text) == 0) {
        jm_buf_puts(range, "about ");
        add_size(range, job->low_bytes, report->unit);
    } else {
        add_size(range, job->low_bytes, report->unit);
        jm_buf_puts(range, " to ");
        add_size(range, job->high_bytes, report->unit);
    }
    *cell = (struct jm_cell){jm_buf_str(range), JM_UNSET, JM_YELLOW};
}

/* The bar shows the most that the job may have used. */
static struct jm_cell use_cell(struct jm_memory_report *report, const struct jm_job_status *job)
{
    int64_t least = JM_MAX(job->memory_bytes, job->low_bytes);
    int64_t most = JM_MAX(job->memory_bytes, job->high_bytes);
    struct jm_buf *use = &report->use;

    if (job->peak_bytes == JM_UNSET || least <= 0 || most <= 0)
        return jm_cell_text(NULL);
    double low = (double)job->peak_bytes / (double)most;
    double high = (double)JM_MAX(job->peak_bytes, job->peak_high_bytes) / (double)least;
    use->n = 0;
    if (report->lined_up) {
        jm_buf_bar(use, high, BAR_WIDTH);
        jm_buf_putc(use, ' ');
    }
    if (high - low >= 0.01)
        jm_buf_printf(use, "%.0f-", 100 * low);
    jm_buf_printf(use, "%s%.0f%%", high < 0.01 ? "<" : "", JM_MAX(100 * high, 1));
    return (struct jm_cell){jm_buf_str(use), JM_UNSET, low >= 0.95 ? JM_RED : JM_PLAIN};
}

static struct jm_str basis_of(const struct jm_job_status *job)
{
    static const struct jm_str names[] = {
        [JM_ALLOCATED] = {"allocated", 9},
        [JM_REQUESTED] = {"requested", 9},
        [JM_DERIVED] = {"derived", 7},
    };
    bool has_figure = job->memory_bytes != JM_UNSET || job->low_bytes != JM_UNSET;

    return names[has_figure ? job->basis : JM_BASIS_UNKNOWN];
}

static void print_job(struct jm_memory_report *report, const struct jm_job_status *job)
{
    struct jm_cell *cells = report->cells;

    set_text(&cells[ID], job->id);
    set_text(&cells[NAME], job->name);
    set_text(&cells[USER], job->user);
    set_text(&cells[ACCOUNT], job->account);
    set_text(&cells[PARTITION], job->queue);
    set_text(&cells[STATE], job->native_state);
    set_text(&cells[BASIS], basis_of(job));
    set_total(report, &cells[TOTAL], job);
    cells[TASKS].number = job->tasks ? job->tasks : JM_UNSET;
    cells[CPUS].number = job->cpus;
    cells[NODES].number = job->nodes;
    cells[LOW].number = job->low_bytes;
    cells[HIGH].number = job->high_bytes;
    cells[MIN_MEMORY].number = job->min_memory_bytes;
    cells[PEAK].number = job->peak_bytes;
    cells[PEAK_HIGH].number = job->peak_high_bytes;
    cells[LIMIT].number = job->limit_bytes;
    if (report->shows_use)
        cells[USE] = use_cell(report, job);
    jm_table_row(report->table, cells);
}

static struct group *group_of(struct jm_memory_report *report, const struct jm_job_status *job)
{
    struct jm_str number = {job->id.p, 0};

    while (number.n < job->id.n && jm_is_digit(number.p[number.n]))
        number.n++;
    const struct jm_str keys[] = {
        [BY_USER] = job->user,       [BY_ACCOUNT] = job->account,
        [BY_PARTITION] = job->queue, [BY_STATE] = job->native_state,
        [BY_NAME] = job->name,       [BY_BASIS] = basis_of(job),
        [BY_JOB] = number,
    };
    struct jm_str key = keys[report->sum_by];
    void **slot = jm_map_slot(&report->groups_by_key, &report->arena, key.n ? key : jm_str_of(""));
    if (!*slot) {
        struct group *group = *slot = jm_arena_array(&report->arena, 1, sizeof *group);
        group->key = (struct jm_str){jm_arena_copy(&report->arena, key), key.n};
        report->groups =
            jm_arena_grow(&report->arena, report->groups, report->group_count, sizeof(void *));
        report->groups[report->group_count++] = group;
    }
    return *slot;
}

static void note_advice(struct jm_memory_report *report, const char *text)
{
    size_t i = 0;

    while (i + 1 < MOST_ADVICE && report->advice[i].text && report->advice[i].text != text)
        i++;
    report->advice[i].text = text;
    report->advice[i].rows++;
}

void jm_memory_report_add(void *context, const struct jm_job_status *job)
{
    struct jm_memory_report *report = context;
    bool is_known = job->memory_bytes != JM_UNSET;

    report->rows++;
    if (report->lined_up)
        jm_memory_sum_add(&report->all, job);
    if (report->sum_by == JM_NO_SUMS)
        print_job(report, job);
    else if (!jm_memory_sum_add(&group_of(report, job)->sum, job) && is_known)
        note_advice(report, "a list of array tasks is cut, or the sum too large; set "
                            "SLURM_BITSTR_LEN=0 for squeue, or run jm-mem --squeue");
    if (!is_known)
        note_advice(report, job->advice);
}

static void print_sum(struct jm_memory_report *report, const struct group *group)
{
    const struct jm_memory_sum *sum = &group->sum;
    struct jm_job_status figures = jm_memory_sum_figures(sum);
    struct jm_cell cells[SUM_COLUMNS] = {
        [SUM_JOBS] = jm_cell_number(sum->jobs),
        [SUM_CPUS] = jm_cell_number(figures.cpus),
        [SUM_LOW] = jm_cell_number(figures.low_bytes),
        [SUM_HIGH] = jm_cell_number(figures.high_bytes),
        [SUM_UNKNOWN] = jm_cell_number(sum->unknown_rows ? sum->unknown_rows : JM_UNSET),
    };

    set_text(&cells[SUM_KEY], group->key);
    set_total(report, &cells[SUM_TOTAL], &figures);
    jm_table_row(report->table, cells);
}

/* The largest first, then by name. */
static int compare_groups(const void *one, const void *other)
{
    const struct group *a = *(struct group *const *)one, *b = *(struct group *const *)other;

    if (a->sum.low_bytes != b->sum.low_bytes)
        return a->sum.low_bytes < b->sum.low_bytes ? 1 : -1;
    return strcmp(a->key.p, b->key.p);
}

static void print_totals(struct jm_memory_report *report)
{
    struct group all = {jm_str_of("total"), report->all};

    if (report->groups)
        qsort(report->groups, report->group_count, sizeof(void *), compare_groups);
    for (size_t i = 0; report->groups && i < report->group_count; i++)
        print_sum(report, report->groups[i]);
    if (report->lined_up && report->group_count > 1)
        print_sum(report, &all);
    /* Without its label, a total line would pass for a job. */
    if (report->lined_up && report->sum_by == JM_NO_SUMS && report->rows > 1 &&
        jm_table_shows(report->table, ID) && jm_table_shows(report->table, TOTAL)) {
        struct jm_job_status figures = jm_memory_sum_figures(&all.sum);
        figures.id = all.key;
        print_job(report, &figures);
    }
}

enum jm_status jm_memory_report_close(struct jm_memory_report *report)
{
    enum jm_status status = report->advice[0].text ? JM_NO : JM_OK;

    print_totals(report);
    jm_table_close(report->table);
    for (size_t i = 0; i < MOST_ADVICE && report->advice[i].text; i++)
        jm_say("no exact total for %zu of %zu row%s: %s", report->advice[i].rows, report->rows,
               jm_plural(report->rows), report->advice[i].text);
    free_report(report);
    return status;
}

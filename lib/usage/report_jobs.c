/* A row for each job. */
#include "usage/report.h"

/* clang-format off */
enum { ID, NAME, USER, ACCOUNT, PARTITION, STATE, TASKS, CPUS, NODES, TOTAL, BASIS, LOW, HIGH,
       MIN_MEMORY, PEAK, PEAK_HIGH, LIMIT, USE, ELAPSED, TIME_LIMIT, CPU_TIME, CPU_USE, TIME_USE,
       COLUMNS };
/* clang-format on */

const struct jm_column jm_memory_columns[COLUMNS + 1] = {
    {"id", "ID", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_NULL, "The job id"},
    {"name", "NAME", JM_TEXT, 0, "The job's name"},
    {"user", "USER", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SPARE_IF_SAME, "Its owner"},
    {"account", "ACCOUNT", JM_TEXT, 0, "Its account, project or accounting group"},
    {"partition", "PARTITION", JM_TEXT, 0, "Its partition or queue"},
    {"state", "STATE", JM_TEXT, JM_COLUMN_IF_ANY, "Its state, as the scheduler names it"},
    {"tasks", "TASKS", JM_COUNT, JM_COLUMN_IF_ANY, "How many pending array tasks are in this row"},
    {"cpus", "CPUS", JM_COUNT, JM_COLUMN_IF_ANY | JM_COLUMN_SPARE, "Its CPUs or slots"},
    {"nodes", "NODES", JM_COUNT, 0, "Its nodes or hosts"},
    {"total_bytes", "MEMORY", JM_BYTES, JM_COLUMN_USUAL | JM_COLUMN_NULL, "Its memory in total"},
    {"basis", "BASIS", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SPARE,
     "Allocated, requested, or derived from %m"},
    {"low_bytes", "LOW", JM_BYTES, 0, "Lower bound, if the total is unknown"},
    {"high_bytes", "HIGH", JM_BYTES, 0, "Upper bound, if the total is unknown"},
    {"min_memory_bytes", "MIN_MEMORY", JM_BYTES, 0, "squeue's %m: for each node or each CPU"},
    {"peak_bytes", "PEAK", JM_BYTES, JM_COLUMN_IF_ANY, "Its peak use; in Slurm, one task's"},
    {"peak_high_bytes", "PEAK_HIGH", JM_BYTES, 0, "Upper bound on the peak of the whole job"},
    {"limit_bytes", "LIMIT", JM_BYTES, 0, "The memory at which LSF kills it"},
    {"use", "USE", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_DISPLAY, "The peak's share of the total"},
    {"elapsed_s", "ELAPSED", JM_SECONDS, 0, "How long it has run"},
    {"wall_time_s", "TIME_LIMIT", JM_SECONDS, 0, "How long it may run"},
    {"cpu_s", "CPU_TIME", JM_SECONDS, 0, "The CPU time that it used"},
    {"cpu_use", "CPU", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_DISPLAY, "How busy it kept its CPUs"},
    {"time_use", "TIME", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_DISPLAY,
     "Its run time, or the share of its limit"},
};

struct report {
    struct jm_usage_report base;
    struct jm_table *table;
    int64_t unit;
    bool lined_up, shows_use;
    struct jm_memory_sum all;
    struct jm_missing_totals missing;
    struct jm_cell cells[COLUMNS];
    struct jm_buf texts[COLUMNS];
};

/* The bar shows the most that the job may have used. */
static struct jm_cell memory_use(const struct jm_job_status *job, bool with_bar,
                                 struct jm_buf *text)
{
    int64_t least = JM_MAX(job->memory_bytes, job->low_bytes);
    int64_t most = JM_MAX(job->memory_bytes, job->high_bytes);

    if (jm_most_used(job) == JM_UNSET || least <= 0 || most <= 0)
        return jm_cell_text(NULL);
    double low = (double)job->peak_bytes / (double)most;
    double high = (double)jm_most_used(job) / (double)least;
    text->n = 0;
    if (with_bar) {
        jm_buf_bar(text, high, JM_BAR_WIDTH);
        jm_buf_putc(text, ' ');
    }
    if (high < 0.01 || job->peak_bytes == JM_UNSET)
        jm_buf_putc(text, '<');
    else if (high - low >= 0.01)
        jm_buf_printf(text, "%.0f-", 100 * low);
    jm_buf_printf(text, "%.0f%%", JM_MAX(100 * high, 1));
    return (struct jm_cell){jm_buf_str(text), JM_UNSET, low >= 0.95 ? JM_RED : JM_PLAIN};
}

static struct jm_cell cpu_use(const struct jm_job_status *job, struct jm_buf *text)
{
    text->n = 0;
    if (job->cpu_s != JM_UNSET && job->cpus > 0 && job->elapsed_s > 0)
        jm_buf_printf(text, "%.0f%%",
                      100 * (double)job->cpu_s / (double)job->cpus / (double)job->elapsed_s);
    return jm_cell_text(text->n ? jm_buf_cstr(text) : NULL);
}

static struct jm_cell time_use(const struct jm_job_status *job, struct jm_buf *text)
{
    if (job->elapsed_s == JM_UNSET)
        return jm_cell_text(NULL);
    text->n = 0;
    if (job->wall_time_s > 0)
        jm_buf_printf(text, "%.0f%% of ", 100 * (double)job->elapsed_s / (double)job->wall_time_s);
    jm_buf_puts(text,
                jm_duration_label(job->wall_time_s > 0 ? job->wall_time_s : job->elapsed_s).text);
    return (struct jm_cell){jm_buf_str(text), JM_UNSET,
                            job->cause == JM_CAUSE_TIME ? JM_RED : JM_PLAIN};
}

static void print_job(struct report *report, const struct jm_job_status *job)
{
    struct jm_cell *cells = report->cells;

    jm_cell_set_text(&cells[ID], job->id);
    jm_cell_set_text(&cells[NAME], job->name);
    jm_cell_set_text(&cells[USER], job->user);
    jm_cell_set_text(&cells[ACCOUNT], job->account);
    jm_cell_set_text(&cells[PARTITION], job->queue);
    jm_cell_set_text(&cells[STATE], job->native_state);
    jm_cell_set_text(&cells[BASIS], jm_basis_name(job));
    cells[TOTAL] = jm_cell_number(job->memory_bytes);
    if (report->lined_up && job->memory_bytes == JM_UNSET)
        cells[TOTAL] = jm_bounds_cell(job, report->unit, &report->texts[TOTAL]);
    cells[TASKS].number = job->tasks ? job->tasks : JM_UNSET;
    cells[CPUS].number = job->cpus;
    cells[NODES].number = job->nodes;
    cells[LOW].number = job->low_bytes;
    cells[HIGH].number = job->high_bytes;
    cells[MIN_MEMORY].number = job->min_memory_bytes;
    cells[PEAK].number = job->peak_bytes;
    cells[PEAK_HIGH].number = job->peak_high_bytes;
    cells[LIMIT].number = job->limit_bytes;
    cells[ELAPSED].number = job->elapsed_s;
    cells[TIME_LIMIT].number = job->wall_time_s;
    cells[CPU_TIME].number = job->cpu_s;
    if (report->shows_use) {
        cells[USE] = memory_use(job, report->lined_up, &report->texts[USE]);
        cells[CPU_USE] = cpu_use(job, &report->texts[CPU_USE]);
        cells[TIME_USE] = time_use(job, &report->texts[TIME_USE]);
    }
    jm_table_row(report->table, cells);
}

static void add(void *context, const struct jm_job_status *job)
{
    struct report *report = context;

    report->missing.rows++;
    if (report->lined_up)
        jm_memory_sum_add(&report->all, job);
    print_job(report, job);
    if (job->memory_bytes == JM_UNSET)
        jm_missing_totals_add(&report->missing, job->advice);
}

static enum jm_status close_report(void *context)
{
    struct report *report = context;

    /* Without its label, a total line would pass for a job. */
    if (report->lined_up && report->missing.rows > 1 && jm_table_shows(report->table, ID) &&
        jm_table_shows(report->table, TOTAL)) {
        struct jm_job_status figures = jm_memory_sum_figures(&report->all);
        figures.id = jm_str_of("total");
        print_job(report, &figures);
    }
    jm_table_close(report->table);
    enum jm_status status = jm_missing_totals_say(&report->missing);
    for (size_t i = 0; i < COLUMNS; i++)
        jm_buf_release(&report->texts[i]);
    free(report);
    return status;
}

struct jm_usage_report *jm_report_jobs(const struct jm_output *output, struct jm_error *err)
{
    struct jm_table *table = jm_table_open("memory", jm_memory_columns, output, err);

    if (!table)
        return NULL;
    struct report *report = jm_alloc(1, sizeof *report);
    *report =
        (struct report){{add, close_report}, table, output->size_unit, jm_table_is_lined_up(table)};
    report->shows_use = jm_table_shows(table, USE) || jm_table_shows(table, CPU_USE) ||
                        jm_table_shows(table, TIME_USE);
    return &report->base;
}

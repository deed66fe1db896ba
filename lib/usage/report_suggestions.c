/* A suggestion for each kind of job. */
#include "base/map.h"
#include "base/out.h"
#include "record/write.h"
#include "usage/report.h"
#include "usage/suggest.h"

enum { BARS = 5, WIDEST_BAR = 20 };

static const struct jm_column columns[] = {
    {"name", "NAME", JM_TEXT, JM_COLUMN_USUAL},
    {"jobs", "JOBS", JM_COUNT, JM_COLUMN_USUAL},
    {"memory_bytes", "MEMORY", JM_BYTES, JM_COLUMN_USUAL},
    {"wall_time_s", "TIME", JM_SECONDS, JM_COLUMN_USUAL},
    {"options", "ASK FOR", JM_TEXT, JM_COLUMN_USUAL},
    {0},
};

struct kind {
    const char *name;
    struct jm_history history;
    struct kind *next;
};

struct report {
    struct jm_usage_report base;
    const struct jm_output *output;
    struct jm_table *table; /* only if columns were asked for */
    struct jm_map kinds;
    struct kind *first, **last;
    struct jm_arena arena;
};

static void add(void *context, const struct jm_job_status *job)
{
    struct report *report = context;
    struct jm_str name = job->name.n ? jm_name_stem(job->name) : jm_str_of("");
    void **slot = jm_map_slot(&report->kinds, &report->arena, name);

    if (!*slot) {
        struct kind *kind = jm_arena_array(&report->arena, 1, sizeof *kind);
        *slot = kind;
        *report->last = kind;
        kind->name = jm_arena_copy(&report->arena, name);
        report->last = &kind->next;
    }
    jm_history_add(&((struct kind *)*slot)->history, job, &report->arena);
}

static void print_record(const struct kind *kind, struct jm_suggestion suggestion,
                         const char *options)
{
    int64_t steps[JM_MOST_STEPS];
    size_t count = jm_suggest_steps(&kind->history, steps);
    json_t *list = count ? json_array() : NULL;

    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(steps[i]));
    jm_record_begin(&jm_out, "suggestion");
    jm_record_text(&jm_out, "name", kind->name);
    jm_record_int(&jm_out, "jobs", kind->history.jobs);
    jm_record_int(&jm_out, "memory_bytes", suggestion.memory_bytes);
    jm_record_nested(&jm_out, "steps_bytes", list);
    jm_record_int(&jm_out, "wall_time_s", suggestion.wall_time_s);
    jm_record_int(&jm_out, "work", suggestion.work);
    jm_record_text(&jm_out, "options", options);
    jm_record_end(&jm_out);
}

/* The peaks, in bars of equal width from the smallest to the largest. */
static void print_histogram(const struct jm_history *history)
{
    int64_t least = history->classes[0].mib, most = history->classes[history->class_count - 1].mib;
    int64_t width = (most - least) / BARS + 1, jobs[BARS] = {0}, tallest = 1;

    for (size_t i = 0; i < history->class_count; i++) {
        int64_t *bar = &jobs[(history->classes[i].mib - least) / width];
        *bar += history->classes[i].jobs;
        tallest = JM_MAX(tallest, *bar);
    }
    for (int64_t bar = 0; bar * width <= most - least; bar++) {
        int64_t top = JM_MIN(least + (bar + 1) * width - 1, most);
        jm_buf_printf(&jm_out, "  %-8s up to %9s  ", bar ? "" : "peaks",
                      jm_size_label(top * JM_MIB).text);
        jm_buf_repeat(&jm_out, "#", (size_t)jm_ceil_div(jobs[bar] * WIDEST_BAR, tallest));
        jm_buf_printf(&jm_out, "%s%" PRId64 "\n", jobs[bar] ? " " : "", jobs[bar]);
    }
}

static void print_text(const struct kind *kind, struct jm_suggestion suggestion,
                       const char *options, bool color)
{
    const struct jm_history *history = &kind->history;
    int64_t steps[JM_MOST_STEPS];
    size_t count = jm_suggest_steps(history, steps);
    double saved = history->held_byte_s - (double)suggestion.memory_bytes * history->held_s;

    jm_buf_colored(&jm_out, *kind->name ? kind->name : "(no name)", JM_BOLD, color);
    jm_buf_printf(&jm_out, ": %" PRId64 " job%s\n", history->jobs,
                  jm_plural((size_t)history->jobs));
    if (history->class_count)
        print_histogram(history);
    jm_buf_puts(&jm_out, "  ask for  ");
    jm_buf_colored(&jm_out, options, JM_GREEN, color);
    for (size_t i = 0; count > 1 && i < count; i++)
        jm_buf_printf(&jm_out, "%s%s", i ? ", then " : "\n  or try   ",
                      jm_size_option(steps[i]).text);
    jm_buf_puts(&jm_out, count > 1 ? " (jm-submit --mem auto --retry 3)\n" : "\n");
    if (count && saved > 0)
        jm_buf_printf(&jm_out, "  saves    %.0f%% of the %s that they held\n",
                      100 * saved / history->held_byte_s,
                      jm_held_label(history->held_byte_s / JM_MIB).text);
}

/* Return whether KIND gets a suggestion for its memory. */
static bool print_kind(struct report *report, const struct kind *kind, bool *is_first)
{
    struct jm_suggestion suggestion = jm_suggest(&kind->history);
    const char *options = jm_suggestion_options(suggestion, &report->arena);

    if (!options)
        return false;
    if (report->table) {
        jm_table_row(report->table, (struct jm_cell[]){jm_cell_text(kind->name),
                                                       jm_cell_number(kind->history.jobs),
                                                       jm_cell_number(suggestion.memory_bytes),
                                                       jm_cell_number(suggestion.wall_time_s),
                                                       jm_cell_text(options)});
    } else if (jm_output_is_records(report->output)) {
        print_record(kind, suggestion, options);
    } else {
        jm_buf_puts(&jm_out, *is_first ? "" : "\n");
        print_text(kind, suggestion, options, report->output->color);
    }
    *is_first = false;
    jm_out_step();
    /* A grid reports no peak, so there the work is all that can be suggested. */
    return suggestion.memory_bytes != JM_UNSET || suggestion.work != JM_UNSET;
}

static enum jm_status close_report(void *context)
{
    struct report *report = context;
    struct jm_list unmeasured = {0};
    bool is_first = true, any_ended = false;

    for (const struct kind *kind = report->first; kind; kind = kind->next) {
        any_ended |= kind->history.jobs > 0;
        if (kind->history.jobs && !print_kind(report, kind, &is_first))
            jm_list_add(&unmeasured, &report->arena, *kind->name ? kind->name : "(no name)");
    }
    jm_table_close(report->table);
    if (!any_ended)
        jm_say("cannot suggest anything, because no job has ended yet");
    else if (unmeasured.count)
        jm_say("no memory is suggested for %s: no successful job of that name shows its peak "
               "memory; if the listing lacks it, add the column MaxRSS (sacct, without -X), "
               "max_mem (bjobs) or "
               "ResidentSetSize_RAW (condor_history)",
               jm_list_brief(&unmeasured, &report->arena, 3));
    jm_arena_release(&report->arena);
    free(report);
    return any_ended && !unmeasured.count ? JM_OK : JM_NO;
}

struct jm_usage_report *jm_report_suggestions(const struct jm_output *output, struct jm_error *err)
{
    struct jm_table *table = NULL;

    if ((output->columns || output->no_header) &&
        !(table = jm_table_open("suggestion", columns, output, err)))
        return NULL;
    struct report *report = jm_alloc(1, sizeof *report);
    *report = (struct report){{add, close_report}, output, table, .last = &report->first};
    return &report->base;
}

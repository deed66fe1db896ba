#include "submit/summary.h"

#include "base/out.h"
#include "record/write.h"

static const enum jm_state order[] = {JM_DONE,    JM_FAILED, JM_CANCELLED, JM_RUNNING,
                                      JM_PENDING, JM_HELD,   JM_UNKNOWN};

/* The jobs that failed for one cause in one queue. */
struct failure {
    const struct jm_tracked *first;
    int64_t jobs;
};

struct summary {
    struct jm_state_counts counts;
    struct failure **failures;
    size_t count;
    int64_t stalled;
    struct jm_map by_key;
    struct jm_arena arena;
};

enum jm_color jm_state_color(enum jm_state state)
{
    static const enum jm_color colors[] = {
        [JM_UNKNOWN] = JM_YELLOW, [JM_HELD] = JM_YELLOW, [JM_RUNNING] = JM_CYAN,
        [JM_DONE] = JM_GREEN,     [JM_FAILED] = JM_RED,  [JM_CANCELLED] = JM_DIM,
    };

    return colors[state];
}

void jm_state_counts_write(struct jm_buf *buf, const struct jm_state_counts *counts, bool color)
{
    const char *separator = "";

    for (size_t i = 0; i < JM_LENGTH(order); i++) {
        if (!counts->of[order[i]])
            continue;
        jm_buf_printf(buf, "%s%" PRId64 " ", separator, counts->of[order[i]]);
        jm_buf_colored(buf, jm_state_name(order[i]), jm_state_color(order[i]), color);
        separator = ", ";
    }
}

static const char *cause_of(const struct jm_tracked *job)
{
    return jm_cause_name(job->status.cause ? job->status.cause : JM_CAUSE_OTHER);
}

static void count_failure(struct summary *summary, const struct jm_tracked *job)
{
    const char *key = jm_arena_printf(&summary->arena, "%s %s", cause_of(job),
                                      job->status.queue.n ? job->status.queue.p : "");
    void **slot = jm_map_slot(&summary->by_key, &summary->arena, jm_str_of(key));

    if (!*slot) {
        summary->failures =
            jm_arena_grow(&summary->arena, summary->failures, summary->count, sizeof(void *));
        summary->failures[summary->count++] = *slot =
            jm_arena_array(&summary->arena, 1, sizeof(struct failure));
        ((struct failure *)*slot)->first = job;
    }
    ((struct failure *)*slot)->jobs++;
}

static int most_first(const void *one, const void *other)
{
    const struct failure *a = *(struct failure *const *)one, *b = *(struct failure *const *)other;

    if (a->jobs != b->jobs)
        return a->jobs < b->jobs ? 1 : -1;
    return a->first < b->first ? -1 : 1;
}

static void print_record(const struct summary *summary, size_t jobs)
{
    json_t *states = json_object();

    for (size_t i = 0; i < JM_LENGTH(order); i++)
        if (summary->counts.of[order[i]])
            json_object_set_new(states, jm_state_name(order[i]),
                                json_integer(summary->counts.of[order[i]]));
    jm_record_begin(&jm_out, "summary");
    jm_record_int(&jm_out, "jobs", (int64_t)jobs);
    jm_record_nested(&jm_out, "states", states);
    jm_record_int(&jm_out, "stalled", summary->stalled ? summary->stalled : JM_UNSET);
    jm_items_begin(&jm_out, "failures");
    for (size_t i = 0; i < summary->count; i++) {
        const struct failure *failure = summary->failures[i];
        jm_item_begin(&jm_out, "cause", cause_of(failure->first));
        jm_record_text(&jm_out, "queue",
                       failure->first->status.queue.n ? failure->first->status.queue.p : NULL);
        jm_record_int(&jm_out, "jobs", failure->jobs);
        jm_record_text(&jm_out, "example", failure->first->id);
        jm_buf_putc(&jm_out, '}');
    }
    jm_buf_putc(&jm_out, ']');
    jm_record_end(&jm_out);
}

static void print_text(const struct summary *summary, size_t jobs, bool color)
{
    jm_buf_printf(&jm_out, "%zu job%s%s", jobs, jm_plural(jobs), jobs ? ": " : "");
    jm_state_counts_write(&jm_out, &summary->counts, color);
    if (summary->stalled)
        jm_buf_printf(&jm_out, "; %" PRId64 " of the running stalled", summary->stalled);
    jm_buf_putc(&jm_out, '\n');
    for (size_t i = 0; i < summary->count; i++) {
        const struct failure *failure = summary->failures[i];
        jm_buf_printf(&jm_out, "%6" PRId64 " failed: %s", failure->jobs, cause_of(failure->first));
        jm_buf_puts(&jm_out, failure->first->status.queue.n ? ", in " : "");
        jm_buf_visible(&jm_out, failure->first->status.queue);
        jm_buf_printf(&jm_out, " (%sjob %s)\n", failure->jobs > 1 ? "such as " : "",
                      failure->first->id);
    }
}

void jm_summary_print(const struct jm_selection *selection, const struct jm_output *output,
                      bool with_failures)
{
    struct summary summary = {0};

    for (const struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        summary.counts.of[job->fault ? JM_UNKNOWN : job->status.state]++;
        summary.stalled += job->status.is_stalled;
        if (with_failures && !job->fault && job->status.state == JM_FAILED)
            count_failure(&summary, job);
    }
    if (summary.count)
        qsort(summary.failures, summary.count, sizeof(void *), most_first);
    if (jm_output_is_records(output))
        print_record(&summary, selection->count);
    else
        print_text(&summary, selection->count, output->color);
    jm_arena_release(&summary.arena);
}

bool jm_ends_in_counts(const struct jm_table *table, const struct jm_output *output, size_t jobs)
{
    return table && jm_table_is_lined_up(table) && !output->no_header && jobs > 1;
}

void jm_results_count(struct jm_results *results, const char *word)
{
    size_t i = 0;

    while (i + 1 < JM_LENGTH(results->of) && results->of[i].word &&
           strcmp(results->of[i].word, word) != 0)
        i++;
    results->of[i].word = word;
    results->of[i].jobs++;
    results->jobs++;
}

void jm_results_close(const struct jm_results *results, struct jm_table *table,
                      const struct jm_output *output)
{
    bool has_counts = jm_ends_in_counts(table, output, results->jobs);

    jm_table_close(table);
    if (!has_counts)
        return;
    jm_buf_printf(&jm_out, "%zu jobs:", results->jobs);
    for (size_t i = 0; i < JM_LENGTH(results->of) && results->of[i].word; i++)
        jm_buf_printf(&jm_out, "%s %zu %s", i ? "," : "", results->of[i].jobs, results->of[i].word);
    jm_buf_putc(&jm_out, '\n');
}

/* The answers that are given job by job. Each is worked out once for a class of equal jobs. */
#include "base/out.h"
#include "job/job.h"
#include "match/run.h"
#include "record/write.h"

enum { JOB, VERDICT, COUNT, RESOURCES, REASON, ID, COPIES, COLUMNS };

const struct jm_column jm_match_columns[] = {
    [JOB] = {"job", "JOB", JM_TEXT, JM_COLUMN_USUAL, "The job's name, else its place"},
    [VERDICT] = {"verdict", "VERDICT", JM_TEXT, JM_COLUMN_USUAL, "fits, nowhere or refused"},
    [COUNT] = {"count", "FITS", JM_COUNT, JM_COLUMN_USUAL, "How many resources it fits"},
    [RESOURCES] = {"resources", "RESOURCES", JM_TEXT, JM_COLUMN_SHRINKS, "Their names"},
    [REASON] = {"reason", "REASON", JM_TEXT, JM_COLUMN_SHRINKS, "Why it does not fit"},
    [ID] = {"id", "ID", JM_TEXT, 0, "Its id, if it waits in a queue"},
    [COPIES] = {"copies", "COPIES", JM_COUNT, 0, "How many jobs are in this row"},
    [COLUMNS] = {0},
};

static const char *label_of(const struct jm_job *job)
{
    return job->id ? job->id : jm_job_label(job);
}

static void print_entries(void *holder)
{
    struct jm_match_run *run = holder;
    bool color = run->match->output.color;

    if (run->entries.first && !run->headed)
        jm_pool_write_heading(&jm_out, run->match->pool, color);
    for (const struct jm_class *entry = run->entries.first; entry; entry = entry->next) {
        const struct jm_list *names = entry->more;
        struct jm_arena *arena = &run->entries.arena;
        const char *label = jm_list_join(names, arena, ", ");
        if (entry->jobs > 1)
            label =
                jm_arena_printf(arena, "%" PRId64 " jobs (%s%s)", entry->jobs, label,
                                entry->jobs > (int64_t)names->count &&
                                        !(names->count == 1 && jm_str_ends(jm_str_of(label), "]"))
                                    ? ", ..."
                                    : "");
        jm_buf_puts(&jm_out, run->headed ? "\n" : "");
        jm_buf_colored(&jm_out, label, JM_BOLD, color);
        jm_buf_puts(&jm_out, ": ");
        jm_buf_replaced(&jm_out, entry->data, JM_ID_HERE, jm_id_in_command(names->items[0]));
        if (names->count > 1 && jm_str_find(entry->data, JM_ID_HERE))
            jm_buf_puts(&jm_out, "  " JM_ONE_COMMAND_SHOWN "\n");
        run->headed = true;
    }
    jm_classes_empty(&run->entries);
}

/* Jobs with the same answer are one entry of the report. */
static void hold_entry(struct jm_match_run *run, const struct jm_job *job,
                       const struct jm_class *class)
{
    enum { NAMES_IN_AN_ENTRY = 2 };
    struct jm_classes *entries = &run->entries;

    entries->key.n = 0;
    jm_buf_add(&entries->key, class->data);
    struct jm_class *entry = jm_classes_find(entries);
    if (!entry) {
        if (jm_classes_are_full(entries))
            print_entries(run);
        entry = jm_classes_add(entries, class->data);
        entry->more = jm_arena_array(&entries->arena, 1, sizeof(struct jm_list));
    }
    if (((struct jm_list *)entry->more)->count < NAMES_IN_AN_ENTRY)
        jm_list_add_once(entry->more, &entries->arena,
                         jm_arena_strdup(&entries->arena, label_of(job)));
    entry->jobs += jm_job_copies(job);
}

void jm_match_print_answer(struct jm_match_run *run, const struct jm_job *job,
                           const struct jm_class *class)
{
    run->answered += class->data.n ? jm_job_copies(job) : 0;
    if (class->data.n && !run->records) {
        hold_entry(run, job, class);
    } else if (class->data.n) {
        jm_record_begin(&jm_out, run->question.kind);
        jm_record_text(&jm_out, "job", jm_job_label(job));
        jm_record_text(&jm_out, "id", job->id);
        jm_record_int(&jm_out, "copies", job->copies);
        if (job->id)
            jm_buf_replaced(&jm_out, class->data, JM_ID_HERE, jm_id_in_command(job->id));
        else
            jm_buf_add(&jm_out, class->data);
        jm_record_end(&jm_out);
    }
}

static int take_job(struct jm_job *job, struct jm_arena *arena, void *context, struct jm_error *err)
{
    struct jm_match_run *run = context;
    struct jm_pool *const pools[] = {run->match->pool, run->match->old};

    run->classes.key.n = 0;
    for (size_t i = 0; i < JM_LENGTH(pools) && pools[i]; i++)
        pools[i]->type->key(pools[i], job, arena, &run->classes.key);
    struct jm_class *class = jm_classes_find(&run->classes);
    if (!class) {
        run->text.n = 0;
        int verdict = run->question.answer(run, job, arena, &run->text, err);
        if (verdict < 0)
            return -1;
        if (jm_classes_are_full(&run->classes))
            jm_classes_empty(&run->classes);
        class = jm_classes_add(&run->classes, jm_buf_str(&run->text));
        class->verdict = verdict;
    }
    run->jobs += jm_job_copies(job);
    run->verdicts[class->verdict] += jm_job_copies(job);
    run->question.print(run, job, class);
    class->jobs++;
    return 0;
}

enum jm_status jm_match_ask(struct jm_match_run *run)
{
    bool reports = run->question.print == jm_match_print_answer && !run->records;
    struct jm_job_source source = run->match->source;
    bool found_backlog = false;

    source.found_backlog = &found_backlog;
    if (reports)
        jm_out_hold(print_entries, run);
    enum jm_status status = jm_jobs_read(&source, take_job, run);
    if (reports) {
        print_entries(run);
        jm_out_hold(NULL, NULL);
    }
    if (!run->jobs && !status && found_backlog) {
        jm_say("no job is waiting");
    } else if (!run->jobs && !status) {
        jm_say("the input holds no job");
        status = JM_NO;
    }
    jm_classes_release(&run->classes);
    jm_classes_release(&run->entries);
    jm_buf_release(&run->text);
    return jm_worse(status, run->verdicts[JM_FITS] == run->jobs ? JM_OK : JM_NO);
}

static int judge(struct jm_match_run *run, const struct jm_job *job, struct jm_arena *arena,
                 struct jm_match_result *result, struct jm_error *err)
{
    if (jm_result_of(result, run->match->pool, job, arena, err) < 0)
        return -1;
    jm_result_explain(result, job);
    return 0;
}

static int answer_in_full(struct jm_match_run *run, const struct jm_job *job,
                          struct jm_arena *arena, struct jm_buf *text, struct jm_error *err)
{
    struct jm_match_result result;

    if (judge(run, job, arena, &result, err) < 0)
        return -1;
    if (run->records)
        jm_result_write_keys(text, &result, run->match->explain);
    else
        jm_result_write_text(text, &result, run->match->explain, run->match->output.color);
    return (int)result.verdict;
}

/* What a row, or a message of --select, says of a class. Its texts follow it, each with a NUL. */
struct brief {
    int64_t count;
    size_t reason_at;
    char texts[];
};

static int answer_in_brief(struct jm_match_run *run, const struct jm_job *job,
                           struct jm_arena *arena, struct jm_buf *text, struct jm_error *err)
{
    struct jm_match_result result;

    if (judge(run, job, arena, &result, err) < 0)
        return -1;
    bool listed = run->table && jm_table_shows(run->table, RESOURCES);
    const char *resources = listed ? jm_list_join(&result.resources, arena, ",") : "";
    const char *reason = jm_result_reason(&result);
    struct brief brief = {(int64_t)result.resources.count, strlen(resources) + 1};
    jm_buf_add(text, (struct jm_str){(const char *)&brief, sizeof brief});
    jm_buf_add(text, (struct jm_str){resources, brief.reason_at});
    jm_buf_puts(text, reason ? reason : jm_list_join(&result.warnings, arena, "; "));
    return (int)result.verdict;
}

static void print_row(struct jm_match_run *run, const struct jm_job *job,
                      const struct jm_class *class)
{
    const struct brief *brief = (const struct brief *)class->data.p;

    jm_table_row(run->table, (struct jm_cell[]){
                                 [JOB] = jm_cell_text(jm_job_label(job)),
                                 [VERDICT] = jm_cell_text(jm_verdict_names[class->verdict]),
                                 [COUNT] = jm_cell_number(brief->count),
                                 [ID] = jm_cell_text(job->id),
                                 [COPIES] = jm_cell_number(jm_job_copies(job)),
                                 [RESOURCES] = jm_cell_text(brief->texts),
                                 [REASON] = jm_cell_text(brief->texts + brief->reason_at),
                             });
}

enum jm_status jm_match_jobs(const struct jm_match *match)
{
    struct jm_match_run run = {match,
                               {"match", answer_in_full, jm_match_print_answer},
                               jm_output_is_records(&match->output)};
    struct jm_error err = {0};

    if (match->output.columns || match->output.no_header) {
        if (!(run.table = jm_table_open("match", jm_match_columns, &match->output, &err)))
            return jm_say_error(&err);
        run.question = (struct jm_question){NULL, answer_in_brief, print_row};
    }
    enum jm_status status = jm_match_ask(&run);
    if (run.headed && run.jobs > 1) {
        jm_buf_putc(&jm_out, '\n');
        jm_verdicts_write(&jm_out, run.verdicts);
    }
    jm_table_close(run.table);
    return status;
}

static void print_selected(struct jm_match_run *run, const struct jm_job *job,
                           const struct jm_class *class)
{
    const struct brief *brief = (const struct brief *)class->data.p;
    const char *reason = brief->texts + brief->reason_at;

    (void)run;
    if (class->verdict != JM_FITS) {
        jm_say("%s: left out because it %s: %s", jm_job_label(job),
               class->verdict == JM_NOWHERE ? "fits nowhere" : "would be refused", reason);
        return;
    }
    if (*reason && !class->jobs)
        jm_say("%s: warning: %s", jm_job_label(job), reason);
    jm_job_write_record(&jm_out, job);
}

enum jm_status jm_match_select(const struct jm_match *match)
{
    struct jm_match_run run = {match, {NULL, answer_in_brief, print_selected}};

    return jm_match_ask(&run);
}

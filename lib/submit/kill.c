/* jm-kill. Schedulers answer a kill alike whatever came of it, so the states tell: before, to
 * spare what has ended, and after, to see what the kill did. */
#include "base/out.h"
#include "base/process.h"
#include "submit/selection.h"
#include "submit/status.h"
#include "submit/summary.h"
#include "target/jobdir.h"

enum { FIRST_LOOK_MS = 50, LAST_LOOK_MS = 6400 };

const struct jm_column jm_kill_columns[] = {
    {"id", "ID", JM_TEXT, JM_COLUMN_USUAL, "The target's id for the job"},
    {"job", "JOB", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SHRINKS, "Its name"},
    {"result", "RESULT", JM_TEXT, JM_COLUMN_USUAL,
     "killed, spared (it had ended), dying or failed; in a dry run, would-kill"},
    {"state", "STATE", JM_TEXT, JM_COLUMN_USUAL, "As jm-status now shows it"},
    {"reason", "REASON", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SHRINKS, "Why it was not killed"},
    {0},
};

static bool was_alive(const struct jm_tracked *job)
{
    return job->was_alive;
}

static enum jm_status look(struct jm_selection *selection)
{
    enum jm_status status = jm_ask_status(selection, NULL);

    for (size_t i = 0; i < selection->count; i++)
        selection->jobs[i].was_alive = jm_is_alive(&selection->jobs[i]);
    return status;
}

int jm_ask_kill(struct jm_target *target, struct jm_query *query, void *context,
                struct jm_error *err)
{
    (void)context;
    return target->type->kill(target, query, err);
}

static enum jm_status confirm(struct jm_selection *selection)
{
    enum jm_status status = JM_OK;

    for (int64_t step = FIRST_LOOK_MS; step <= LAST_LOOK_MS; step *= 2) {
        bool any = false;
        for (size_t i = 0; i < selection->count; i++)
            any |= !selection->jobs[i].fault && jm_is_alive(&selection->jobs[i]);
        if (!any || !jm_pause(step))
            break;
        status = jm_worse(status, jm_ask_status(selection, jm_is_alive));
    }
    return status;
}

/* Slurm keeps no record of an array's task that is killed while it waits, so jm must. */
static int record_kills(struct jm_target *target, struct jm_query *query, void *selection,
                        struct jm_error *err)
{
    (void)target, (void)err;
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (job->status.state == JM_UNKNOWN)
            job->status.state = JM_CANCELLED;
        if (job->dir && job->status.state == JM_CANCELLED)
            jm_jobdir_write_end(job->dir, &job->status);
    }
    jm_record_ends(selection, query);
    return 0;
}

enum jm_status jm_kill_quietly(struct jm_selection *selection)
{
    enum jm_status status = look(selection);

    status = jm_worse(status, jm_selection_ask(selection, jm_is_alive, jm_ask_kill, NULL));
    status = jm_worse(status, confirm(selection));
    return jm_worse(status, jm_selection_ask(selection, was_alive, record_kills, selection));
}

static const char *result_of(const struct jm_tracked *job, bool dry_run)
{
    if (job->fault)
        return "failed";
    if (!job->was_alive || job->status.state == JM_DONE)
        return "spared";
    if (dry_run)
        return "would-kill";
    return jm_is_alive(job) ? "dying" : "killed";
}

/* As dirac-wms-job-kill does, which also names a job that had been killed before. */
static void print_dirac_line(struct jm_selection *selection, enum jm_status status)
{
    struct jm_list killed = {0};

    for (size_t i = 0; i < selection->count; i++) {
        const struct jm_tracked *job = &selection->jobs[i];
        enum jm_state state = job->status.state;
        if (!job->fault && state != JM_DONE && (job->was_alive || state == JM_CANCELLED))
            jm_list_add(&killed, &selection->arena, job->id);
        else if (job->fault != JM_SAID)
            jm_say("job %s was not killed: %s", job->id,
                   job->fault ? job->fault : jm_state_name(state));
    }
    if (killed.count || (selection->count && status <= JM_NO))
        jm_buf_printf(&jm_out, "Killed jobs %s\n", jm_list_join(&killed, &selection->arena, ","));
}

enum jm_status jm_kill(struct jm_selection *selection, bool dry_run, const struct jm_output *output)
{
    struct jm_results results = {0};
    struct jm_table *table = NULL;
    struct jm_error err = {0};

    if (output->format != JM_FORMAT_DIRAC &&
        !(table = jm_table_open("kill", jm_kill_columns, output, &err)))
        return jm_say_error(&err);
    enum jm_status status = dry_run ? look(selection) : jm_kill_quietly(selection);
    jm_selection_fold_arrays(selection);
    for (size_t i = 0; i < selection->count; i++) {
        struct jm_tracked *job = &selection->jobs[i];
        if (!job->fault && job->status.state == JM_UNKNOWN)
            job->fault = jm_why_unknown(job, &selection->arena);
        if (job->fault || (jm_is_alive(job) && !dry_run))
            status = jm_worse(status, JM_NO);
        /* "3 failed" would read as the state of the jobs. */
        jm_results_count(&results, job->fault ? "not killed" : result_of(job, dry_run));
        if (table && job->fault != JM_SAID)
            jm_table_row(table, (struct jm_cell[]){jm_cell_text(job->id), jm_cell_text(job->name),
                                                   jm_cell_text(result_of(job, dry_run)),
                                                   jm_state_cell(job->status.state),
                                                   jm_cell_text(job->fault)});
    }
    if (!table)
        print_dirac_line(selection, status);
    jm_results_close(&results, table, output);
    return status;
}

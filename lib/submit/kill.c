/* jm-kill. Schedulers answer a kill alike whatever came of it, so the states tell: before, to
 * spare what has ended, and after, to see what the kill did. */
#include "base/interrupt.h"
#include "base/out.h"
#include "submit/status.h"
#include "target/jobdir.h"

enum { FIRST_LOOK_MS = 50, LAST_LOOK_MS = 6400 };

const struct jm_column jm_kill_columns[] = {
    {"id", "ID", JM_TEXT, JM_COLUMN_USUAL, "The target's id for the job"},
    {"job", "JOB", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SHRINKS, "Its name"},
    {"result", "RESULT", JM_TEXT, JM_COLUMN_USUAL,
     "killed, spared (it had ended), dying or failed"},
    {"state", "STATE", JM_TEXT, JM_COLUMN_USUAL, "As jm-status now shows it"},
    {"reason", "REASON", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SHRINKS, "Why it was not killed"},
    {0},
};

static bool is_alive(const struct jm_tracked *job)
{
    return job->standing.lingers ||
           (job->standing.state != JM_UNKNOWN && !jm_has_ended(job->standing.state));
}

static int ask_kill(struct jm_target *target, struct jm_query *query, void *context,
                    struct jm_error *err)
{
    (void)context;
    return target->type->kill(target, query, err);
}

static enum jm_status confirm(struct jm_roster *roster)
{
    enum jm_status status = JM_OK;

    for (int64_t step = FIRST_LOOK_MS; step <= LAST_LOOK_MS; step *= 2) {
        bool any = false;
        for (size_t i = 0; i < roster->count; i++)
            any |= !roster->jobs[i].fault && is_alive(&roster->jobs[i]);
        if (!any || !jm_pause(step))
            break;
        status = jm_worse(status, jm_roster_ask(roster, is_alive, jm_ask_status, NULL));
    }
    return status;
}

static const char *result_of(struct jm_tracked *job, bool was_alive)
{
    if (!was_alive && job->standing.state == JM_UNKNOWN)
        job->fault = JM_NO_RECORD;
    if (job->fault)
        return "failed";
    /* Slurm keeps no record of an array's task that is killed while it waits. */
    if (job->standing.state == JM_UNKNOWN)
        job->standing.state = JM_CANCELLED;
    if (!was_alive || job->standing.state == JM_DONE)
        return "spared";
    if (job->dir && job->standing.state == JM_CANCELLED)
        jm_jobdir_write_end(job->dir, &job->standing);
    return is_alive(job) ? "dying" : "killed";
}

enum jm_status jm_kill(struct jm_roster *roster, const struct jm_output *output)
{
    struct jm_table *table = NULL;
    struct jm_list killed = {0};
    struct jm_error err = {0};

    if (output->format != JM_FORMAT_DIRAC &&
        !(table = jm_table_open("kill", jm_kill_columns, output, &err)))
        return jm_say_error(&err);
    enum jm_status status = jm_roster_ask(roster, NULL, jm_ask_status, NULL);
    bool *was_alive = jm_arena_array(&roster->arena, roster->count, sizeof *was_alive);
    for (size_t i = 0; i < roster->count; i++)
        was_alive[i] = is_alive(&roster->jobs[i]);
    status = jm_worse(status, jm_roster_ask(roster, is_alive, ask_kill, NULL));
    status = jm_worse(status, confirm(roster));

    for (size_t i = 0; i < roster->count; i++) {
        struct jm_tracked *job = &roster->jobs[i];
        if (job->fault == JM_SAID)
            continue;
        const char *result = result_of(job, was_alive[i]);
        const char *state = jm_state_name(job->standing.state);
        if (job->fault || is_alive(job))
            status = jm_worse(status, JM_NO);
        if (table)
            jm_table_row(table, (struct jm_cell[]){jm_cell_text(job->id), jm_cell_text(job->name),
                                                   jm_cell_text(result),
                                                   jm_state_cell(job->standing.state),
                                                   jm_cell_text(job->fault)});
        else if (!job->fault && job->standing.state != JM_DONE &&
                 (was_alive[i] || job->standing.state == JM_CANCELLED))
            jm_list_add(&killed, &roster->arena, job->id);
        else
            jm_say("job %s was not killed: %s", job->id, job->fault ? job->fault : state);
    }
    if (!table && (killed.count || status <= JM_NO)) /* as dirac-wms-job-kill does */
        jm_buf_printf(&jm_out, "Killed jobs %s\n", jm_list_join(&killed, &roster->arena, ","));
    jm_table_close(table);
    return status;
}

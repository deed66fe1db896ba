#include "submit/status.h"

#include "base/out.h"
#include "base/units.h"
#include "submit/raise.h"
#include "submit/receipts.h"
#include "submit/selection.h"
#include "submit/summary.h"
#include "submit/why.h"
#include "usage/suggest.h"

enum { NOT_RUNNABLE = 126, NOT_FOUND = 127 }; /* a shell's exit codes */

/* With more jobs, a table would push the answers of --why off the screen. */
enum { MOST_ROWS_BEFORE_WHY = 20 };

const struct jm_column jm_status_columns[] = {
    {"id", "ID", JM_TEXT, JM_COLUMN_USUAL, "The target's id for the job"},
    {"job", "JOB", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SHRINKS, "Its name"},
    {"target", "TARGET", JM_TEXT, 0, "Where it went"},
    {"state", "STATE", JM_TEXT, JM_COLUMN_USUAL,
     "pending, held, running, done, failed, cancelled or unknown"},
    {"native_state", "NATIVE", JM_TEXT, JM_COLUMN_NULL, "The target's own word for that"},
    {"queue", "QUEUE", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_ON_SCREEN,
     "Its partition, queue or site"},
    {"exit_code", "EXIT", JM_COUNT, JM_COLUMN_IF_ANY | JM_COLUMN_NULL,
     "Its exit status, or 128 plus a signal"},
    {"peak_bytes", "PEAK", JM_BYTES, JM_COLUMN_IF_ANY, "The most memory that it used"},
    {"elapsed_s", "TIME", JM_SECONDS, JM_COLUMN_IF_ANY, "How long it ran"},
    {"reason", "REASON", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_NULL | JM_COLUMN_SHRINKS,
     "Why it waits, or how it ended"},
    {"options", "ASK FOR", JM_TEXT, JM_COLUMN_IF_ANY, "The options for a next run"},
    {"dir", "DIRECTORY", JM_TEXT, 0, "Where it runs"},
    {"cause", "CAUSE", JM_TEXT, 0, "What made it fail: memory, time, exit, signal, node or other"},
    {"place", "PLACE", JM_TEXT, 0, "Its cluster, schedd, installation or host"},
    {"mark", "MARK", JM_TEXT, 0, "What tells it from other jobs with its id"},
    {"batch", "BATCH", JM_TEXT, 0, "The batch that it was sent in"},
    {"user", "USER", JM_TEXT, 0, "Its owner"},
    {"submit_time", "SUBMITTED", JM_COUNT, 0, "When it was submitted, in Unix seconds"},
    {"cpus", "CPUS", JM_COUNT, 0, "The cores that it asked for"},
    {"memory_bytes", "MEMORY", JM_BYTES, 0, "The memory that it asked for"},
    {"wall_time_s", "LIMIT", JM_SECONDS, 0, "The time that it asked for"},
    {"cpu_s", "CPU_TIME", JM_SECONDS, 0, "The CPU time that it used"},
    {"peak_high_bytes", "PEAK_HIGH", JM_BYTES, 0,
     "The most that all its tasks and steps used together"},
    {"work", "WORK", JM_COUNT, 0, "On the grid: its CPU time times the CPU's power"},
    {"work_limit", "WORK_LIMIT", JM_COUNT, 0, "The CPUTime that it asked for"},
    {"attempt", "ATTEMPT", JM_COUNT, 0, "Which attempt at the job it is"},
    {"directory", "RUNS_IN", JM_TEXT, 0,
     "Where it runs, if it has no directory of its own for that"},
    {0},
};

struct jm_cell jm_state_cell(enum jm_state state)
{
    return (struct jm_cell){jm_str_of(jm_state_name(state)), JM_UNSET, jm_state_color(state)};
}

const char *jm_why_unknown(const struct jm_tracked *job, struct jm_arena *arena)
{
    if (job->status.reason)
        return job->status.reason;
    if (job->id_is_reused)
        return "its id has gone to another job, and nothing tells how it ended";
    if (job->dir)
        return jm_arena_printf(arena, "the target has no record of it; look in %s",
                               jm_short_path(job->dir));
    return "the target has no record of it";
}

/* On the grid, what the job says of itself is often all that tells the cause. */
static const char *told_reason(const struct jm_job_status *status, struct jm_arena *arena)
{
    const char *own = status->application_status, *reason = status->reason;

    if (own && *own && strcmp(own, "Unknown") != 0 && strcmp(own, reason) != 0 &&
        status->state != JM_DONE)
        reason = jm_arena_printf(arena, "%s: %s", reason, own);
    return status->is_stalled ? jm_arena_printf(arena, "stalled, with no sign of life (%s)", reason)
                              : reason;
}

const char *jm_reason_of(const struct jm_tracked *job, struct jm_arena *arena)
{
    const struct jm_job_status *status = &job->status;

    if (status->cause == JM_CAUSE_MEMORY && status->memory_bytes > 0)
        return jm_arena_printf(arena, "out of memory at %s",
                               jm_size_label(status->memory_bytes).text);
    if (status->cause == JM_CAUSE_MEMORY)
        return "out of memory: raise --mem";
    if (status->cause == JM_CAUSE_TIME && status->wall_time_s > 0)
        return jm_arena_printf(arena, "out of time at %s",
                               jm_duration_label(status->wall_time_s).text);
    if (status->cause == JM_CAUSE_TIME)
        return "out of time: ask for more";
    if (job->fault)
        return job->fault;
    if (status->reason)
        return told_reason(status, arena);
    if (status->exit_code == NOT_FOUND)
        return "a command was not found";
    if (status->exit_code == NOT_RUNNABLE)
        return "a command could not be run";
    return status->state == JM_UNKNOWN ? jm_why_unknown(job, arena) : NULL;
}

static const char *options_of(const struct jm_tracked *job, double power, struct jm_arena *arena)
{
    const struct jm_job_status *status = &job->status;

    if (!jm_has_ended(status->state))
        return NULL;
    struct jm_suggestion suggestion = jm_suggest_after(status);

    if (power > 0 && suggestion.wall_time_s != JM_UNSET)
        suggestion.work = jm_work_of(suggestion.wall_time_s, power);
    if (!jm_takes_wall_time(job->target->type, power > 0))
        suggestion.wall_time_s = JM_UNSET;
    return jm_suggestion_options(suggestion, arena);
}

static void add_row(struct jm_table *table, const struct jm_tracked *job, double power,
                    struct jm_arena *arena)
{
    const struct jm_job_status *status = &job->status;
    bool shortens = jm_table_is_lined_up(table);

    jm_table_row(table, (struct jm_cell[]){
                            jm_cell_text(job->id),
                            jm_cell_text(job->name),
                            jm_cell_text(job->target_name),
                            jm_state_cell(status->state),
                            jm_cell_text(status->native_state.p),
                            jm_cell_text(status->queue.n ? status->queue.p : NULL),
                            jm_cell_number(status->exit_code),
                            jm_cell_number(status->peak_bytes),
                            jm_cell_number(status->elapsed_s),
                            jm_cell_text(jm_reason_of(job, arena)),
                            jm_cell_text(options_of(job, power, arena)),
                            jm_cell_text(shortens ? jm_short_path(job->dir) : job->dir),
                            jm_cell_text(jm_cause_name(status->cause)),
                            jm_cell_text(job->target->type ? jm_target_place(job->target) : NULL),
                            jm_cell_text(job->mark),
                            jm_cell_text(job->batch),
                            jm_cell_text(status->user.n ? status->user.p : NULL),
                            jm_cell_number(status->submit_time),
                            jm_cell_number(status->cpus),
                            jm_cell_number(status->memory_bytes),
                            jm_cell_number(status->wall_time_s),
                            jm_cell_number(status->cpu_s),
                            jm_cell_number(status->peak_high_bytes),
                            jm_cell_number(status->work),
                            jm_cell_number(status->work_limit),
                            jm_cell_number(job->attempt.number ? job->attempt.number : JM_UNSET),
                            jm_cell_text(job->directory),
                        });
}

/* As dirac-wms-job-status does, which has no line for a job that is not known. */
static void add_dirac_line(const struct jm_tracked *job, struct jm_arena *arena)
{
    static const char *const words[][2] = {
        [JM_PENDING] = {"Waiting", "Job accepted"},
        [JM_HELD] = {"Waiting", "Held"},
        [JM_RUNNING] = {"Running", "Application"},
        [JM_DONE] = {"Done", "Execution Complete"},
        [JM_FAILED] = {"Failed", "Application Finished With Errors"},
        [JM_CANCELLED] = {"Killed", "Marked for termination"},
    };
    const struct jm_job_status *status = &job->status;
    bool is_grid = status->native_state.p && !job->target->type->has_directories;
    const char *minor = is_grid ? status->reason : jm_reason_of(job, arena);

    if (status->state == JM_UNKNOWN) {
        jm_say("job %s is not known", job->id);
        return;
    }
    const char *line = jm_arena_printf(
        arena, "JobID=%s ApplicationStatus=%s; MinorStatus=%s; Status=%s; Site=%s; ", job->id,
        status->application_status ? status->application_status : "Unknown",
        minor ? minor : words[status->state][1],
        is_grid ? status->native_state.p : words[status->state][0],
        status->queue.p ? status->queue.p : job->target_name);
    jm_buf_visible(&jm_out, jm_str_of(line));
    jm_buf_putc(&jm_out, '\n');
    jm_out_step();
}

static bool is_bad_news(const struct jm_tracked *job, const struct jm_status_options *options)
{
    enum jm_state state = job->status.state;

    if (state == JM_DONE || (job->fault && !options->listing))
        return false;
    return options->wait || (!options->listing && (state == JM_UNKNOWN || jm_has_ended(state)));
}

enum jm_status jm_status_print(struct jm_selection *selection,
                               const struct jm_status_options *options)
{
    const struct jm_output *output = options->output;
    bool dirac = output && output->format == JM_FORMAT_DIRAC,
         has_rows = output && !options->summary;
    struct jm_table *table = NULL;
    struct jm_arena arena = {0};
    struct jm_error err = {0};

    if (has_rows && !dirac && !(table = jm_table_open("status", jm_status_columns, output, &err)))
        return jm_say_error(&err);
    jm_selection_fold_arrays(selection);
    struct jm_why *why = jm_why_open(selection, options->why, output);
    bool ends_in_counts = jm_ends_in_counts(table, output, selection->count);
    bool buries_answer = options->why && ends_in_counts && selection->count > MOST_ROWS_BEFORE_WHY;
    enum jm_status status = JM_OK;

    for (size_t i = 0; i < selection->count; i++, jm_arena_reset(&arena)) {
        const struct jm_tracked *job = &selection->jobs[i];
        if (is_bad_news(job, options))
            status = JM_NO;
        if (!has_rows || (job->fault && !options->listing))
            continue;
        if (!table)
            add_dirac_line(job, &arena);
        else if (!buries_answer)
            add_row(table, job, options->power, &arena);
        jm_why_add(why, job);
    }
    jm_table_close(table);
    if (ends_in_counts || (output && options->summary))
        jm_summary_print(selection, output, options->summary);
    jm_arena_release(&arena);
    return jm_worse(status, jm_why_close(why));
}

enum jm_status jm_status(struct jm_selection *selection, const struct jm_status_options *options)
{
    const struct jm_selection_request *narrowing = options->narrowing;
    size_t before = selection->count;

    /* Jobs of another name or age are not waited for. Their states are yet to change. */
    if (options->wait && narrowing && (narrowing->names.count || narrowing->since_s)) {
        jm_ask_status(selection, NULL);
        jm_narrow(selection, &(struct jm_selection_request){.names = narrowing->names,
                                                            .since_s = narrowing->since_s});
    }
    selection->measures = true;
    enum jm_status status =
        options->wait ? jm_await_ends(selection, NULL) : jm_ask_status(selection, NULL);

    /* With one home on two clusters, a listing always has jobs that are out of reach. */
    if (options->listing && !options->wait && status == JM_NO)
        status = JM_OK;
    if (narrowing)
        jm_narrow(selection, narrowing);
    if (before && !selection->count && status == JM_OK)
        jm_say("no job matches that choice");
    return jm_worse(status, jm_status_print(selection, options));
}

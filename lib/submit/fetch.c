/* jm-output. Files are gathered in a hidden folder, so that DIR/ID appears whole or not at all. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/out.h"
#include "base/tree.h"
#include "submit/progress.h"
#include "submit/receipts.h"
#include "submit/status.h"
#include "target/jobdir.h"

enum { JOBS_AT_ONCE = 100 };

const struct jm_column jm_output_columns[] = {
    {"id", "ID", JM_TEXT, JM_COLUMN_USUAL, "The target's id for the job"},
    {"job", "JOB", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SHRINKS, "Its name"},
    {"state", "STATE", JM_TEXT, JM_COLUMN_USUAL, "As jm-status shows it"},
    {"result", "RESULT", JM_TEXT, JM_COLUMN_USUAL, "fetched, kept (it was there) or none"},
    {"dir", "DIRECTORY", JM_TEXT, JM_COLUMN_IF_ANY, "Where its output is"},
    {"reason", "REASON", JM_TEXT, JM_COLUMN_IF_ANY | JM_COLUMN_SHRINKS, "Why none was fetched"},
    {0},
};

/* Not a fault, but it keeps the job from being fetched as one does. */
static const char KEPT[] = "that directory exists, and nothing is overwritten";

static const char *place_of(const char *folder, const struct jm_tracked *job,
                            struct jm_arena *arena)
{
    return jm_arena_printf(arena, "%s%s%s", folder, jm_str_ends(jm_str_of(folder), "/") ? "" : "/",
                           job->id);
}

static void hold_back(struct jm_roster *roster, const char *folder)
{
    struct jm_map places = {0};

    for (struct jm_tracked *job = roster->jobs; job < roster->jobs + roster->count; job++) {
        enum jm_state state = job->standing.state;
        struct stat info;
        if (job->fault)
            continue;
        void **taken = jm_map_slot(&places, &roster->arena, jm_str_of(job->id));
        if (*taken || lstat(place_of(folder, job, &roster->arena), &info) == 0)
            job->fault = KEPT;
        else if (state == JM_UNKNOWN && !job->dir)
            job->fault = JM_NO_RECORD;
        else if (state != JM_UNKNOWN && !jm_has_ended(state))
            job->fault = "it has not ended; jm-status --wait waits for that";
        else
            *taken = job;
    }
}

static int fetch_some(struct jm_target *target, struct jm_query *query, const char *folder,
                      struct jm_error *err)
{
    char *hidden = jm_arena_printf(query->arena, "%s/.jm-output-XXXXXX", folder);
    char *real = mkdtemp(hidden) ? realpath(hidden, NULL) : NULL;

    if (!real)
        return jm_fail_errno(err, "cannot write in '%s'", folder);
    int result =
        (target->type->fetch ? target->type->fetch : jm_jobdir_fetch)(target, query, real, err);
    for (size_t i = 0; result == 0 && i < query->count; i++) {
        const struct jm_tracked *job = query->jobs[i];
        const char *place = place_of(folder, job, query->arena);
        if (!job->fault && rename(place_of(real, job, query->arena), place) < 0)
            result = jm_fail_errno(err, "cannot make '%s'", place);
    }
    jm_tree_remove(real);
    free(real);
    return result;
}

static int fetch_all(struct jm_target *target, struct jm_query *query, void *folder,
                     struct jm_error *err)
{
    int result = jm_make_directories(folder, ACCESSPERMS, err);
    size_t total = query->count;

    /* QUERY shrinks as it is served, so that a failure is laid only on the jobs that are left. */
    while (result == 0 && query->count) {
        struct jm_query some = {query->jobs, JM_MIN(query->count, JOBS_AT_ONCE), query->arena};
        if (total > 1)
            jm_progress(total - query->count, total, "fetched");
        result = jm_interrupted() ? jm_fail(err, JM_IO, "interrupted")
                                  : fetch_some(target, &some, folder, err);
        if (result == 0) {
            query->count -= some.count;
            memmove(query->jobs, query->jobs + some.count,
                    query->count * sizeof(struct jm_tracked *));
        }
    }
    jm_progress_clear();
    return result;
}

static void print_job(struct jm_table *table, const struct jm_tracked *job, const char *place)
{
    bool there = !job->fault || job->fault == KEPT;

    if (table)
        jm_table_row(table, (struct jm_cell[]){
                                jm_cell_text(job->id),
                                jm_cell_text(job->name),
                                jm_state_cell(job->standing.state),
                                jm_cell_text(!job->fault ? "fetched"
                                             : there     ? "kept"
                                                         : "none"),
                                jm_cell_text(!there                        ? NULL
                                             : jm_table_is_lined_up(table) ? jm_short_path(place)
                                                                           : place),
                                jm_cell_text(job->fault),
                            });
    else if (job->fault)
        jm_say("job %s: %s", job->id, job->fault);
    else /* as dirac-wms-job-get-output does */
        jm_buf_printf(&jm_out, "Job output sandbox retrieved in %s/\n", place);
}

enum jm_status jm_fetch(struct jm_roster *roster, const char *folder,
                        const struct jm_output *output)
{
    struct jm_table *table = NULL;
    struct jm_error err = {0};

    if (output->format != JM_FORMAT_DIRAC &&
        !(table = jm_table_open("output", jm_output_columns, output, &err)))
        return jm_say_error(&err);
    char *here = getcwd(NULL, 0);
    folder = folder ? folder : here ? here : ".";
    enum jm_status status = jm_roster_ask(roster, NULL, jm_ask_status, NULL);
    hold_back(roster, folder);
    jm_interrupt_defer();
    status = jm_worse(status, jm_roster_ask(roster, NULL, fetch_all, (void *)folder));
    for (size_t i = 0; i < roster->count; i++) {
        const struct jm_tracked *job = &roster->jobs[i];
        if (job->fault != JM_SAID)
            print_job(table, job, place_of(folder, job, &roster->arena));
        if (job->fault && job->fault != KEPT)
            status = jm_worse(status, JM_NO);
    }
    jm_table_close(table);
    free(here);
    return status;
}

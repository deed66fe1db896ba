/* jm-output. Files are gathered in a hidden folder, so that DIR/ID appears whole or not at all. It
 * holds a label that names its job and run, since ids repeat and jobs run again. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/process.h"
#include "base/term.h"
#include "record/read.h"
#include "record/write.h"
#include "submit/receipts.h"
#include "submit/selection.h"
#include "submit/status.h"
#include "submit/summary.h"
#include "target/jobdir.h"

#define LABEL JM_OWN_PREFIX "output"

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

/* These are not faults, but are put in a job's fault so that jm_selection_ask() skips the job. */
static const char KEPT[] = "its output is there already";
static const char UNDECIDED[] = "it has not had its turn";

static const char *path_of(const char *folder, const struct jm_tracked *job, struct jm_arena *arena)
{
    const char *slash = jm_str_ends(jm_str_of(folder), "/") ? "" : "/";

    return jm_arena_printf(arena, "%s%s%s", folder, slash, job->id);
}

static int write_label(const struct jm_tracked *job, const char *into, struct jm_arena *arena,
                       struct jm_error *err)
{
    const char *path = jm_arena_printf(arena, "%s/" LABEL, into);
    struct jm_buf label = {0};

    jm_record_begin(&label, "fetched");
    jm_record_text(&label, "id", job->id);
    jm_record_text(&label, "type", job->target->type->name);
    jm_record_text(&label, "place", jm_target_place(job->target));
    jm_record_text(&label, "mark", job->dir ? job->mark : NULL);
    jm_record_text(&label, "run", job->status.run);
    jm_record_text(&label, "state", jm_state_name(job->status.state));
    jm_record_end(&label);
    jm_tree_remove(path); /* the job may have left a file of that name */
    int result = jm_file_create(path, jm_buf_str(&label), DEFFILEMODE, err);
    jm_buf_release(&label);
    return result;
}

static bool has(const json_t *label, const char *key, const char *text)
{
    return jm_str_is(jm_str_of(jm_json_get_text(label, key)), text);
}

/* Off the grid a job has a mark. On the grid an installation gives no id twice. */
static bool names_job(const json_t *label, const struct jm_tracked *job)
{
    const char *place = jm_target_place(job->target);

    if (!has(label, "id", job->id))
        return false;
    if (job->target->type->has_directories)
        return job->mark && has(label, "mark", job->mark);
    return has(label, "type", job->target->type->name) &&
           (!place || !json_object_get(label, "place") || has(label, "place", place));
}

/* Where a run cannot be told any more, its end must at least be the same. */
static bool names_run(const json_t *label, const struct jm_tracked *job)
{
    if (job->status.run && json_object_get(label, "run"))
        return has(label, "run", job->status.run);
    return has(label, "state", jm_state_name(job->status.state));
}

/* What it means for JOB that PATH exists: KEPT, or a fault. */
static const char *judge_existing(const struct jm_tracked *job, const char *path,
                                  struct jm_arena *arena)
{
    json_t *label = json_load_file(jm_arena_printf(arena, "%s/" LABEL, path), 0, NULL);
    const char *obstacle = NULL;

    if (!label)
        obstacle = "is in the way, and is not known to be its output";
    else if (!names_job(label, job))
        obstacle = "holds the output of another job with this id";
    else if (!names_run(label, job))
        obstacle = "holds the output of an earlier run";
    json_decref(label);
    if (!obstacle)
        return KEPT;
    return jm_arena_printf(arena, "'%s' %s; move it, or choose another -D", jm_short_path(path),
                           obstacle);
}

static bool has_ended(const struct jm_tracked *job)
{
    return jm_has_ended(job->status.state);
}

/* Decide which jobs are fetched now. One that shares its id with such a job stays undecided until
 * that one has had its turn; return whether there are any. */
static bool hold_back(struct jm_selection *selection, const char *folder)
{
    struct jm_arena *arena = &selection->arena;
    struct jm_map taken = {0};
    bool has_twins = false;

    for (size_t i = 0; i < selection->count; i++) {
        struct jm_tracked *job = &selection->jobs[i];
        struct stat info;
        if (job->fault != UNDECIDED)
            continue;
        const char *path = path_of(folder, job, arena);
        void **owner = jm_map_slot(&taken, arena, jm_str_of(job->id));
        if (job->status.state == JM_UNKNOWN) {
            job->fault = jm_why_unknown(job, &selection->arena);
        } else if (!has_ended(job)) {
            job->fault = "it has not ended; jm-status --wait waits for that";
        } else if (lstat(path, &info) == 0) {
            job->fault = judge_existing(job, path, arena);
        } else if (*owner) {
            has_twins = true;
        } else {
            *owner = job;
            job->fault = NULL;
        }
    }
    return has_twins;
}

/* Give JOB's files in HIDDEN their place in FOLDER. Another jm-output may have been faster. */
static int publish(struct jm_tracked *job, const char *hidden, const char *folder,
                   struct jm_arena *arena, struct jm_error *err)
{
    const char *draft = path_of(hidden, job, arena), *path = path_of(folder, job, arena);

    if (write_label(job, draft, arena, err) < 0)
        return -1;
    if (rename(draft, path) == 0)
        job->is_fetched = true;
    else if (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR)
        job->fault = judge_existing(job, path, arena);
    else
        return jm_fail_errno(err, "cannot make '%s'", path);
    return 0;
}

static int fetch_some(struct jm_target *target, struct jm_query *query, const char *folder,
                      struct jm_error *err)
{
    char *hidden = jm_arena_printf(query->arena, "%s/" LABEL "-XXXXXX", folder);
    char *real = mkdtemp(hidden) ? realpath(hidden, NULL) : NULL;

    if (!real)
        return jm_fail_errno(err, "cannot write in '%s'", folder);
    int result =
        (target->type->fetch ? target->type->fetch : jm_jobdir_fetch)(target, query, real, err);
    for (size_t i = 0; result == 0 && i < query->count; i++)
        if (!query->jobs[i]->fault)
            result = publish(query->jobs[i], real, folder, query->arena, err);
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

static bool is_not_fetched(const struct jm_tracked *job)
{
    return !job->is_fetched;
}

static const char *result_of(const struct jm_tracked *job)
{
    if (!job->fault)
        return "fetched";
    return job->fault == KEPT ? "kept" : "none";
}

static void print_job(struct jm_table *table, const struct jm_tracked *job, const char *path)
{
    if (!table && job->fault) {
        jm_say("job %s: %s", job->id, job->fault);
        return;
    }
    if (!table) { /* as dirac-wms-job-get-output does */
        jm_buf_printf(&jm_out, "Job output sandbox retrieved in %s/\n", path);
        return;
    }
    if (job->fault && job->fault != KEPT)
        path = NULL;
    jm_table_row(table, (struct jm_cell[]){
                            jm_cell_text(job->id),
                            jm_cell_text(job->name),
                            jm_state_cell(job->status.state),
                            jm_cell_text(result_of(job)),
                            jm_cell_text(jm_table_is_lined_up(table) ? jm_short_path(path) : path),
                            jm_cell_text(job->fault),
                        });
}

enum jm_status jm_fetch(struct jm_selection *selection, const char *folder,
                        const struct jm_output *output)
{
    struct jm_results results = {0};
    struct jm_table *table = NULL;
    struct jm_error err = {0};

    if (output->format != JM_FORMAT_DIRAC &&
        !(table = jm_table_open("output", jm_output_columns, output, &err)))
        return jm_say_error(&err);
    char *here = getcwd(NULL, 0);
    if (!folder)
        folder = here ? here : ".";
    enum jm_status status = jm_ask_status(selection, NULL);
    jm_ask_details(selection, has_ended);
    for (size_t i = 0; i < selection->count; i++)
        if (!selection->jobs[i].fault)
            selection->jobs[i].fault = UNDECIDED;
    jm_interrupt_defer();
    for (bool more = true; more;) {
        more = hold_back(selection, folder);
        status = jm_worse(status,
                          jm_selection_ask(selection, is_not_fetched, fetch_all, (void *)folder));
    }
    for (size_t i = 0; i < selection->count; i++) {
        const struct jm_tracked *job = &selection->jobs[i];
        if (job->fault != JM_SAID)
            print_job(table, job, path_of(folder, job, &selection->arena));
        bool is_missing = job->fault && job->fault != KEPT;
        if (is_missing)
            status = jm_worse(status, JM_NO);
        jm_results_count(&results, is_missing ? "not fetched" : result_of(job));
    }
    jm_results_close(&results, table, output);
    free(here);
    return status;
}

#include "systems/diracx/api.h"

#include "base/file.h"
#include "jdl/document.h"
#include "jdl/job.h"
#include "record/read.h"
#include "record/write.h"
#include "systems/dirac/gridjob.h"
#include "systems/dirac/sandbox.h"
#include "target/target.h"

#define SUBMIT_PATH "/api/jobs/jdl"
#define NOT_UPLOADED "SB:..."

static const struct jm_store store = {100 << 20};

/* The installation in DiracX's configuration, put as DIRAC 9 would have it for the user's VO. */
struct jm_grid *jm_diracx_ask_grid(struct jm_target *target, struct jm_error *err)
{
    struct jm_diracx *diracx = target->state;
    json_t *all = NULL;
    struct jm_buf text = {0};
    struct jm_input in;

    if (!diracx->url)
        jm_fail(err, JM_USAGE, "DIRACX_URL is not set");
    if (!diracx->url ||
        !(all = jm_diracx_call(diracx, &(struct jm_diracx_call){.path = "/api/config/"}, err)))
        return NULL;
    json_t *operations = json_object_get(json_object_get(all, "Operations"), diracx->login.vo);
    json_t *files = json_object_get(json_object_get(operations, "JobDescription"), "MaxInputData");
    /* DiracX allows as many files as this says, and DIRAC 9 one fewer. */
    json_integer_set(files, JM_MIN(json_integer_value(files), INT32_MAX) + 1);
    json_t *tree = json_pack("{s:{s:s},s:{s:O?},s:O?}", "DIRAC", "VirtualOrganization",
                             diracx->login.vo, "Operations", "Defaults", operations, "Resources",
                             json_object_get(all, "Resources"));
    jm_json_value(&text, tree);
    jm_input_open_text(&in, diracx->url, jm_buf_str(&text));
    struct jm_grid *grid = jm_grid_read(&in, target->version);
    jm_input_close(&in);
    jm_buf_release(&text);
    json_decref(tree);
    json_decref(all);
    if (!grid)
        jm_fail(err, JM_IO, "DiracX's configuration cannot be read; tell its administrators");
    return grid;
}

/* Add the JDL of JOB, in the job GROUP and with the sandbox UPLOAD (or NULL), to TEXT. */
static int write_job(const struct jm_target *target, struct jm_job job, const char *group,
                     const char *upload, struct jm_buf *text, struct jm_arena *arena,
                     struct jm_error *err)
{
    struct jm_list items = {0};

    /* A worker fetches only the upload; the names tell it which members to unpack further. */
    for (size_t i = 0; i < job.input_sandbox.count; i++) {
        const char *item = job.input_sandbox.items[i], *name = jm_base_name(item);
        if (jm_is_remote_file(jm_str_of(item)))
            jm_list_add(&items, arena, item);
        else if (!jm_is_remote_file(jm_str_of(name)) &&
                 !jm_jdl_garbling(JM_ATTR_InputSandbox, jm_str_of(name), JM_IN_ITEM, NULL, NULL)
                      .rule)
            jm_list_add(&items, arena, name);
    }
    if (upload)
        jm_list_add(&items, arena, upload);
    job.input_sandbox = items;
    job.job_group = group;
    return jm_jdl_write(text, &job, target->version, false, err);
}

int jm_diracx_admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                    struct jm_buf *group, struct jm_error *err)
{
    struct jm_diracx *diracx = target->state;

    if (!diracx->grid && !(diracx->grid = jm_diracx_ask_grid(target, err)) &&
        !(diracx->grid = jm_gridjob_shipped_limits(target, err)))
        return -1;
    if (jm_gridjob_admit(target, diracx->grid, job, arena, err) < 0 ||
        write_job(target, *job, job->job_group, NULL, group, arena, err) < 0)
        return -1;
    group->n = 0; /* that was only a trial */
    jm_buf_add(group, jm_str_of(job->job_group));
    return jm_gridjob_check_upload(target, &diracx->uploads, store, job, arena, err);
}

int jm_diracx_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                   struct jm_error *err)
{
    struct jm_diracx *diracx = target->state;
    struct jm_list files;

    jm_buf_printf(text, "# POST %s" SUBMIT_PATH ", with these JDLs:\n",
                  diracx->url ? diracx->url : "");
    for (size_t i = 0; i < send->count; i++) {
        const struct jm_job *job = &send->tasks[i].job;
        jm_gridjob_upload(target, &diracx->uploads, job, &files, send->arena);
        if (files.count) {
            jm_buf_puts(text, "# " NOT_UPLOADED " stands for an upload of ");
            jm_json_strings(text, &files);
            jm_buf_putc(text, '\n');
        }
        if (write_job(target, *job, jm_gridjob_group(send, job), files.count ? NOT_UPLOADED : NULL,
                      text, send->arena, err) < 0)
            return -1;
    }
    return 0;
}

/* Set *NAME to that of JOB's sandbox on the server, or to NULL if it has no local files. */
static int upload(struct jm_target *target, const struct jm_job *job, const char **name,
                  struct jm_arena *arena, struct jm_error *err)
{
    struct jm_diracx *diracx = target->state;
    struct jm_list files;
    const char **known = jm_gridjob_upload(target, &diracx->uploads, job, &files, arena);
    struct jm_buf archive = {0};

    *name = *known && **known ? *known : NULL;
    for (size_t i = 0; !*name && i < files.count; i++)
        files.items[i] = jm_snapshot_path(target->snapshot, files.items[i], arena);
    if (files.count && !*name && jm_sandbox_pack(&files, store, &archive, err) == 0)
        *name = *known = jm_diracx_upload(diracx, jm_buf_str(&archive), &target->arena, err);
    jm_buf_release(&archive);
    return files.count && !*name ? -1 : 0;
}

/* The user's own group holds older jobs of the same names, so note where the new ones begin. */
static int note_start(struct jm_diracx *diracx, struct jm_send *send, struct jm_error *err)
{
    json_t *own = jm_diracx_own_jobs(diracx, err);

    if (!own)
        return -1;
    struct jm_diracx_call call = {
        .path = "/api/jobs/search?page=1&per_page=1",
        .body = json_pack("{s:[s],s:[o],s:[{s:s,s:s}]}", "parameters", "JobID", "search", own,
                          "sort", "parameter", "JobID", "direction", "desc"),
    };
    json_t *rows = jm_diracx_call(diracx, &call, err);
    if (!rows)
        return -1;
    json_object_set_new(send->note, "after",
                        json_integer(JM_MAX(jm_json_get_int(json_array_get(rows, 0), "JobID"), 0)));
    json_decref(rows);
    return 0;
}

int jm_diracx_prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    struct jm_diracx *diracx = target->state;
    struct jm_buf text = {0};
    const char *name;
    int result = 0;

    json_array_clear(diracx->jdls);
    for (size_t i = 0; result == 0 && i < send->count; i++, text.n = 0) {
        const struct jm_job *job = &send->tasks[i].job;
        if (upload(target, job, &name, send->arena, err) < 0 ||
            write_job(target, *job, jm_gridjob_group(send, job), name, &text, send->arena, err) < 0)
            result = -1;
        json_array_append_new(diracx->jdls, jm_json_text(jm_buf_cstr(&text)));
    }
    jm_buf_release(&text);
    if (result < 0 || jm_diracx_log_in(diracx, false, err) < 0)
        return -1;
    /* Twice the time that a reply is waited for is taken to be enough for any request. */
    send->note = json_pack("{s:i,s:I}", "patience_s", 2 * jm_timeout_s(), "clock_ahead_s",
                           (json_int_t)diracx->clock_ahead_s);
    return send->tasks->job.job_group ? note_start(diracx, send, err) : 0;
}

/* The server says only "JDL syntax error", whichever job it is and whatever is wrong. */
static int explain_refusal(const struct jm_send *send, struct jm_error *err)
{
    for (size_t i = 0; i < send->count; i++)
        if (send->tasks[i].job.platforms.count)
            return jm_fail(err, JM_NO,
                           "DiracX refused %s: its release 0.7.0 refuses every Platform, even a "
                           "known one; use the target dirac, or choose queues by Tags or Site",
                           jm_job_label(&send->tasks[i].job));
    return jm_fail(err, JM_NO,
                   "DiracX refused %s%s, though it is within the server's published limits (%s); "
                   "--dry-run shows what was sent",
                   jm_job_label(&send->tasks->job), send->count > 1 ? " or a job after it" : "",
                   err->message);
}

static void take_ids(struct jm_send *send, const json_t *rows)
{
    for (size_t i = 0; i < send->count; i++)
        jm_task_sent(&send->tasks[i], jm_diracx_id(json_array_get(rows, i), send->arena));
}

int jm_diracx_send(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    struct jm_diracx *diracx = target->state;
    struct jm_diracx_call call = {NULL, SUBMIT_PATH, json_incref(diracx->jdls), .once = true};
    json_t *rows = jm_diracx_call(diracx, &call, err);
    bool sound = json_array_size(rows) == send->count;

    if (!rows) {
        if (!call.uncertain)
            jm_send_unsent(send);
        return call.code == 400 ? explain_refusal(send, err) : -1;
    }
    for (size_t i = 0; i < send->count; i++)
        sound &= jm_json_get_int(json_array_get(rows, i), "JobID") > 0;
    if (sound)
        take_ids(send, rows);
    json_decref(rows);
    return sound ? 0 : jm_fail(err, JM_IO, "DiracX did not answer with an id for each job");
}

static bool may_be(const json_t *row, const struct jm_task *task)
{
    return jm_gridjob_is_altered(task->job.name) ||
           jm_str_is(jm_str_of(jm_json_get_text(row, "JobName")), task->job.name);
}

/* A new reference to the jobs since SEND began that have its group and one of its names. */
static json_t *search_for(struct jm_diracx *diracx, const struct jm_send *send,
                          struct jm_error *err)
{
    const char *group = jm_gridjob_group(send, &send->tasks->job);
    json_t *after = json_integer(JM_MAX(jm_json_get_int(send->note, "after"), 0));
    json_t *owner = json_string(diracx->login.user);
    json_t *conditions = json_pack("[o,o]", jm_diracx_condition("Owner", "eq", owner),
                                   jm_diracx_condition("JobID", "gt", after));

    if (!jm_gridjob_is_altered(group))
        json_array_append_new(conditions,
                              jm_diracx_condition("JobGroup", "eq", json_string(group)));
    json_t *rows = jm_diracx_search(diracx, "JobName,SubmissionTime", conditions, err);
    for (size_t i = json_array_size(rows); send->tasks->job.job_group && i--;) {
        bool named = false;
        for (size_t k = 0; k < send->count; k++)
            named |= may_be(json_array_get(rows, i), &send->tasks[k]);
        if (!named)
            json_array_remove(rows, i);
    }
    return rows;
}

static bool came_by(const json_t *row, int64_t until)
{
    return row &&
           jm_diracx_time(jm_json_get_text(row, "SubmissionTime")) / JM_MICROSECONDS <= until;
}

/* Whether ROWS are the jobs of SEND. If their group is the send's mark, that proves it. A group
 * that the user chose proves nothing, so the rows must then look like one whole request: exactly
 * these jobs, in order, with consecutive ids, and none later than UNTIL. One job alone is never
 * enough. */
static bool are_sent_jobs(const json_t *rows, const struct jm_send *send, int64_t until)
{
    int64_t first_id = jm_json_get_int(json_array_get(rows, 0), "JobID");

    if (!send->tasks->job.job_group)
        return json_array_size(rows) == send->count;
    if (send->count == 1 || first_id < 1 ||
        !came_by(json_array_get(rows, send->count - 1), until) ||
        came_by(json_array_get(rows, send->count), until))
        return false;
    for (size_t i = 0; i < send->count; i++) {
        const json_t *row = json_array_get(rows, i);
        if (!may_be(row, &send->tasks[i]) || jm_json_get_int(row, "JobID") != first_id + (int64_t)i)
            return false;
    }
    return true;
}

int jm_diracx_find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    int64_t until = send->time + json_integer_value(json_object_get(send->note, "patience_s"));
    int64_t ahead = json_integer_value(json_object_get(send->note, "clock_ahead_s"));
    struct jm_diracx *diracx = target->state;
    json_t *rows = NULL;
    int result = 0;

    if (jm_diracx_log_in(diracx, false, err) < 0)
        return -1;
    do {
        json_decref(rows);
        if (!(rows = search_for(diracx, send, err)))
            return -1;
    } while (!json_array_size(rows) && jm_gridjob_await_server(target, until));
    if (!json_array_size(rows))
        result = jm_gridjob_absent(send, err);
    else if (are_sent_jobs(rows, send, until + ahead))
        take_ids(send, rows);
    else
        result = jm_fail(err, JM_IO,
                         "jobs of the same group and names came from %s on, and may be another "
                         "send's; look at them with jm-status -g",
                         jm_diracx_id(json_array_get(rows, 0), send->arena));
    json_decref(rows);
    return result;
}

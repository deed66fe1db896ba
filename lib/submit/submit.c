#include "submit/submit.h"

#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/out.h"
#include "jdl/job.h"
#include "job/job.h"
#include "record/read.h"
#include "record/write.h"
#include "submit/journal.h"
#include "submit/sender.h"
#include "submit/status.h"
#include "systems/targets.h"
#include "target/target.h"

enum { SPOOL_BLOCK = 1 << 16 };

struct intake {
    struct jm_sender sender;
    double power;
    struct jm_buf records; /* not yet in the spool */
    bool has_inputs;       /* some job has files for a snapshot */
};

static int spool(struct intake *intake, struct jm_error *err)
{
    if (jm_write_all(intake->sender.batch.fd, jm_buf_str(&intake->records)) < 0)
        return jm_fail_errno(err, "cannot keep the jobs in a temporary file (see TMPDIR)");
    intake->records.n = 0;
    return 0;
}

static int take_job(struct jm_job *job, struct jm_arena *arena, void *context, struct jm_error *err)
{
    struct intake *intake = context;
    struct jm_batch *batch = &intake->sender.batch;
    bool is_journalled = intake->sender.target.purpose == JM_TO_SEND;
    size_t start = intake->records.n;
    struct jm_job asked;

    if (jm_job_make_sendable(job, err) < 0)
        return -1;
    if (!job->executable || !*job->executable)
        return jm_fail(err, JM_NO, "the job has no Executable; give one, or use --exec");
    if (!jm_job_is_utf8(job))
        return jm_fail(err, JM_NO, "the job holds text that is not UTF-8; convert it with iconv");
    if (is_journalled)
        jm_job_copy(&asked, job, arena);
    jm_job_apply_power(job, intake->power);
    if (jm_sender_admit(&intake->sender, job, batch->count, arena, err) < 0)
        return -1;
    intake->has_inputs |= jm_local_inputs(job, arena).count > 0;
    jm_batch_write_job(&intake->records, job, is_journalled ? &asked : NULL);
    jm_batch_add(batch, intake->records.n - start);
    batch->entries[batch->count - 1].set_place = (uint8_t)JM_MIN(job->set_number, 2);
    return intake->records.n >= SPOOL_BLOCK ? spool(intake, err) : 0;
}

/* A new reference to PATH from the root, or to null for NULL. */
static json_t *absolute(const char *path, const char *cwd)
{
    if (!path)
        return json_null();
    return *path == '/' ? json_string(path) : json_sprintf("%s/%s", cwd, path);
}

/* A new reference to the batch's record; NULL if a path is not UTF-8. */
static json_t *head_of(const struct intake *intake, const struct jm_submission *submission,
                       const char *cwd)
{
    const struct jm_target *target = &intake->sender.target;
    const char *workdir =
        submission->workdir && *submission->workdir ? submission->workdir : "jm-jobs";
    struct jm_word name = jm_random_word();
    json_t *head =
        json_pack("{s:s,s:i,s:s,s:I,s:I}", "kind", "batch", "version", JM_JOURNAL_VERSION, "name",
                  submission->dry_run ? jm_mark_directory(JM_BLANK_MARK) : name.text, "time",
                  (json_int_t)time(NULL), "jobs", (json_int_t)intake->sender.batch.count);
    json_t *place = json_pack("{s:s,s:s*,s:O}", "target", target->name, "place",
                              jm_target_place(target), "settings", target->settings);
    json_t *paths = json_pack("{s:s,s:o,s:o}", "cwd", cwd, "workdir",
                              absolute(target->type->has_directories ? workdir : NULL, cwd),
                              "id_file", absolute(submission->id_file, cwd));
    json_t *reading = json_pack("{s:[i,i],s:b,s:b,s:f}", "dirac", target->version.major,
                                target->version.memory, "literal", submission->source.literal,
                                "exec", !intake->sender.ships, "power", intake->power);
    int failures = json_object_update_new(head, place);

    failures += json_object_update_new(head, paths);
    failures += json_object_update_new(head, reading);
    if (!failures)
        return head;
    json_decref(head);
    return NULL;
}

static int describe(struct intake *intake, const struct jm_submission *submission,
                    struct jm_error *err)
{
    struct jm_target *target = &intake->sender.target;
    struct jm_batch *batch = &intake->sender.batch;
    char *cwd = getcwd(NULL, 0);

    if (!cwd)
        return jm_fail_errno(err, "cannot tell the current directory");
    batch->head = head_of(intake, submission, cwd);
    batch->settings = target->settings;
    free(cwd);
    if (!batch->head)
        return jm_fail(err, JM_NO,
                       "the name of this directory, of --workdir or of -f is not UTF-8");
    if (jm_str_chr(jm_str_of(jm_json_get_text(batch->head, "workdir")), '\n'))
        return jm_fail(
            err, JM_NO,
            "schedulers cannot take a path with a line end in it; give another --workdir");
    if (intake->has_inputs &&
        !(target->snapshot = jm_snapshot_for(batch->head, &batch->arena, err)))
        return -1;
    json_object_set_new(batch->head, "snapshot", jm_json_text(target->snapshot));
    return submission->dry_run ? 0 : jm_journal_check_new(batch, err);
}

/* A dry run needs no server. It shows the way to a place that was named, whether or not it leads
 * there. */
static int locate(struct jm_target *target, struct jm_error *err)
{
    if (target->purpose == JM_TO_SEND)
        return jm_target_locate(target, err);
    if (jm_target_place(target) && jm_target_locate(target, err) < 0) {
        target->is_remote = true;
        jm_error_clear(err);
    }
    return 0;
}

static enum jm_status take_and_send(struct intake *intake, const struct jm_submission *submission)
{
    struct jm_sender *sender = &intake->sender;
    struct jm_job_source source = submission->source;
    struct jm_error err = {0};

    if (jm_target_open(&sender->target, &err) < 0 || locate(&sender->target, &err) < 0 ||
        jm_journal_spool(&sender->batch, &err) < 0)
        return jm_say_error(&err);
    source.version = sender->target.version;
    intake->power = source.overrides.power;
    if (intake->power <= 0)
        intake->power = json_number_value(json_object_get(submission->settings, "power"));
    enum jm_status status = jm_jobs_read(&source, take_job, intake);
    if (status != JM_OK || !sender->batch.count) {
        jm_say(status == JM_OK ? "the input holds no job" : "no job was sent");
        return jm_worse(status, JM_NO);
    }
    if (spool(intake, &err) < 0 || describe(intake, submission, &err) < 0)
        return jm_say_error(&err);
    if (submission->dry_run)
        return jm_sender_show(sender, &err) < 0 ? jm_say_error(&err) : JM_OK;
    return jm_sender_run(sender);
}

enum jm_status jm_submit(const struct jm_submission *submission)
{
    struct intake intake = {0};

    intake.sender = (struct jm_sender){
        .batch.fd = -1,
        .presence = -1,
        .target = {submission->target, json_deep_copy(submission->settings),
                   submission->dry_run ? JM_TO_SHOW : JM_TO_SEND, submission->source.version},
        .output = submission->output,
        .ships = !submission->source.command.count,
        .waits = submission->wait,
    };
    enum jm_status status = take_and_send(&intake, submission);
    jm_sender_release(&intake.sender);
    jm_buf_release(&intake.records);
    return status;
}

#include "submit/intake.h"

#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/out.h"
#include "jdl/job.h"
#include "job/job.h"
#include "record/read.h"
#include "record/write.h"
#include "submit/campaign.h"
#include "submit/journal.h"
#include "submit/script.h"
#include "systems/targets.h"
#include "target/target.h"

enum { SPOOL_BLOCK = 1 << 16 };

static int spool(struct jm_intake *intake, struct jm_error *err)
{
    if (jm_write_all(intake->sender.batch.fd, jm_buf_str(&intake->records)) < 0)
        return jm_fail_errno(err, "cannot keep the jobs in a temporary file (see TMPDIR)");
    intake->records.n = 0;
    return 0;
}

int jm_intake_take_checked(struct jm_intake *intake, struct jm_job *sent,
                           const struct jm_job *asked, const struct jm_attempt *attempt,
                           struct jm_arena *arena, struct jm_error *err)
{
    struct jm_batch *batch = &intake->sender.batch;
    size_t start = intake->records.n;

    if (jm_sender_admit(&intake->sender, sent, batch->count, arena, err) < 0)
        return -1;
    intake->has_inputs |= jm_local_inputs(sent, arena).count > 0;
    intake->has_retries |= attempt->retries > 0;
    jm_batch_write_job(&intake->records, sent, asked, attempt);
    jm_batch_add(batch, intake->records.n - start);
    batch->entries[batch->count - 1].set_place = (uint8_t)JM_MIN(sent->set_number, 2);
    return intake->records.n >= SPOOL_BLOCK ? spool(intake, err) : 0;
}

static int take_one(struct jm_intake *intake, struct jm_job *job, const struct jm_attempt *attempt,
                    struct jm_arena *arena, struct jm_error *err)
{
    bool is_journalled = intake->sender.target.purpose == JM_TO_SEND;
    struct jm_job asked;

    if (is_journalled)
        jm_job_copy(&asked, job, arena);
    jm_job_apply_power(job, intake->power);
    if (jm_script_adapt(&intake->sender.target, job, arena, err) < 0)
        return -1;
    return jm_intake_take_checked(intake, job, is_journalled ? &asked : NULL, attempt, arena, err);
}

static int take_tasks(struct jm_intake *intake, const struct jm_job *job,
                      const struct jm_attempt *attempt, struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_tasks tasks;
    struct jm_job task;
    int result = jm_tasks_start(&tasks, job, err);

    for (; result == 0 && jm_tasks_next(&tasks, &task, &arena); jm_arena_reset(&arena))
        result = take_one(intake, &task, attempt, &arena, err);
    jm_arena_release(&arena);
    return result;
}

/* The tasks of an array that go again come one by one, but their script is read only once. */
static int pin_script(struct jm_intake *intake, struct jm_job *job, struct jm_arena *arena,
                      struct jm_error *err)
{
    if (job->header && intake->pinned_header && strcmp(job->header, intake->pinned_header) == 0 &&
        jm_str_is(jm_str_of(job->script), intake->pinned_script))
        return 0;
    bool was_sent_before = job->header;
    if (jm_script_pin(job, arena, err) < 0)
        return -1;
    if (was_sent_before) {
        intake->pinned_script = jm_arena_strdup(&intake->sender.batch.arena, job->script);
        intake->pinned_header = jm_arena_strdup(&intake->sender.batch.arena, job->header);
    }
    return 0;
}

int jm_intake_take(struct jm_intake *intake, struct jm_job *job, struct jm_attempt attempt,
                   struct jm_arena *arena, struct jm_error *err)
{
    if (jm_job_make_sendable(job, err) < 0)
        return -1;
    if (job->scheduler && !job->script)
        return jm_fail(err, JM_NO, "a script cannot be sent from a pipe; name its file");
    if (!job->executable || !*job->executable)
        return jm_fail(err, JM_NO, "the job has no Executable; give one, or use --exec");
    if (job->script && !job->name)
        job->name = jm_base_name(job->script);
    if (!jm_job_is_utf8(job))
        return jm_fail(err, JM_NO, "the job holds text that is not UTF-8; convert it with iconv");
    if (pin_script(intake, job, arena, err) < 0 ||
        jm_histories_size(&intake->histories, job, &attempt, arena, err) < 0)
        return -1;
    attempt.is_throttled = jm_str_chr(jm_str_of(job->array), '%');
    if (attempt.retries && !attempt.number)
        attempt.number = 1;
    if (job->array && !attempt.of_id)
        return take_tasks(intake, job, &attempt, err);
    return take_one(intake, job, &attempt, arena, err);
}

/* A new reference to PATH from the root, or to null for NULL. */
static json_t *absolute(const char *path, struct jm_arena *arena)
{
    return path ? json_string(jm_absolute_path(path, arena)) : json_null();
}

/* A new reference to the batch's record; NULL if a path is not UTF-8. */
static json_t *head_of(struct jm_intake *intake, const struct jm_submission *submission,
                       const char *cwd)
{
    struct jm_arena *arena = &intake->sender.batch.arena;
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
                              absolute(target->type->has_directories ? workdir : NULL, arena),
                              "id_file", absolute(submission->id_file, arena));
    json_t *reading = json_pack("{s:[i,i],s:b,s:b,s:f}", "dirac", target->version.major,
                                target->version.memory, "literal", submission->source.literal,
                                "exec", !intake->sender.ships, "power", intake->power);
    int failures = json_object_update_new(head, place);

    failures += json_object_update_new(head, paths);
    failures += json_object_update_new(head, reading);
    if (intake->root)
        failures += json_object_set_new(head, "root", json_string(intake->root));
    if (!failures)
        return head;
    json_decref(head);
    return NULL;
}

static int describe(struct jm_intake *intake, const struct jm_submission *submission,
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
    return submission->dry_run || intake->earlier ? 0 : jm_journal_check_new(batch, err);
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

int jm_intake_open(struct jm_intake *intake, struct jm_campaign *campaign, struct jm_error *err)
{
    const struct jm_submission *submission = intake->submission;
    struct jm_sender *sender = &intake->sender;

    *sender = (struct jm_sender){
        .batch.fd = -1,
        .presence = -1,
        .guard = -1,
        .target = {submission->target, json_deep_copy(submission->settings),
                   submission->dry_run ? JM_TO_SHOW : JM_TO_SEND, submission->source.version},
        .campaign = campaign,
        .ships = !submission->source.command.count,
        .is_checked = intake->root,
    };
    intake->histories = (struct jm_histories){submission};
    intake->power = submission->source.overrides.power;
    if (intake->power <= 0)
        intake->power = json_number_value(json_object_get(submission->settings, "power"));
    if (intake->root)
        sender->target.environment = jm_kept_environment(intake->root, &sender->batch.arena);
    if (jm_target_open(&sender->target, err) < 0 || locate(&sender->target, err) < 0)
        return -1;
    return jm_journal_spool(&sender->batch, err);
}

/* What must be on the disk before the journal is, so that no crash can lose an attempt or double
 * it. */
static int announce(struct jm_intake *intake, struct jm_error *err)
{
    const char *name = jm_batch_name(&intake->sender.batch);

    if (intake->earlier) {
        jm_ends_point_to(intake->earlier, name);
        if (jm_ends_save(intake->earlier, err) < 0)
            return -1;
    }
    return intake->has_retries && !intake->root
               ? jm_campaign_add_root(intake->sender.campaign, name, err)
               : 0;
}

enum jm_status jm_intake_send(struct jm_intake *intake)
{
    struct jm_error err = {0};

    if (spool(intake, &err) < 0 || describe(intake, intake->submission, &err) < 0)
        return jm_say_error(&err);
    if (intake->submission->dry_run)
        return jm_sender_show(&intake->sender, &err) < 0 ? jm_say_error(&err) : JM_OK;
    return announce(intake, &err) < 0 ? jm_say_error(&err) : jm_sender_run(&intake->sender);
}

void jm_intake_release(struct jm_intake *intake)
{
    jm_histories_release(&intake->histories);
    jm_sender_release(&intake->sender);
    jm_buf_release(&intake->records);
}

/* Unlike a scheduler's own command, jm runs a job in a directory of its own. */
static void note_absent_file(struct jm_intake *intake, const struct jm_job *job)
{
    const struct jm_list *command = &intake->submission->source.command;
    struct jm_target *target = &intake->sender.target;

    for (size_t i = 1; !job->directory && i < command->count; i++) {
        const char *word = command->items[i];
        if (*word == '-' && strchr(word, '='))
            word = strchr(word, '=') + 1;
        if (*word != '/' && strcmp(word, ".") != 0 && access(word, F_OK) == 0 &&
            !jm_list_has(&job->input_sandbox, word))
            jm_target_note(target,
                           "the job will not find '%s', since it runs in a directory of its own; "
                           "give %s--set InputSandbox=FILE",
                           word, target->type->has_directories ? "--here, or " : "");
    }
}

static int take_read_job(struct jm_job *job, struct jm_arena *arena, void *context,
                         struct jm_error *err)
{
    struct jm_intake *intake = context;

    if (job->id)
        return jm_fail(err, JM_NO, "this is the job %s, which its scheduler has already", job->id);
    note_absent_file(intake, job);
    return jm_intake_take(intake, job, (struct jm_attempt){.retries = intake->submission->retries},
                          arena, err);
}

static enum jm_status take_and_send(struct jm_intake *intake, struct jm_campaign *campaign)
{
    struct jm_job_source source = intake->submission->source;
    struct jm_error err = {0};

    if (jm_intake_open(intake, campaign, &err) < 0)
        return jm_say_error(&err);
    source.version = intake->sender.target.version;
    enum jm_status status = jm_jobs_read(&source, take_read_job, intake);
    if (status == JM_OK && intake->sender.batch.count)
        return jm_intake_send(intake);
    jm_say(status == JM_OK ? "the input holds no job" : "no job was sent");
    return jm_worse(status, JM_NO);
}

enum jm_status jm_submit(const struct jm_submission *submission)
{
    struct jm_selection_request request = {.config = submission->config};
    struct jm_intake intake = {submission};
    struct jm_campaign campaign;

    jm_campaign_start(&campaign, &request, &submission->output,
                      submission->wait || submission->retries);
    enum jm_status status = take_and_send(&intake, &campaign);
    jm_intake_release(&intake);
    return jm_campaign_finish(&campaign, status);
}

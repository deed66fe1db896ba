#include "submit/submit.h"

#include <openssl/evp.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "jdl/copied.h"
#include "job/record.h"
#include "record/read.h"
#include "record/write.h"
#include "submit/journal.h"
#include "submit/sender.h"
#include "submit/status.h"
#include "submit/targets.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

enum { SPOOL_BLOCK = 1 << 16, NAME_BYTES = 5 };

struct intake {
    struct jm_sender sender;
    double power;
    struct jm_buf records; /* not yet in the spool */
    EVP_MD_CTX *digest;    /* of all that makes two batches the same */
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
    struct jm_buf *records = &intake->records;
    size_t start = records->n;

    if (jm_job_make_sendable(job, err) < 0)
        return -1;
    if (!job->executable || !*job->executable)
        return jm_fail(err, JM_NO, "the job has no Executable; give one, or use --exec");
    jm_job_apply_power(job, intake->power);
    if (jm_sender_admit(&intake->sender, job, batch->count, arena, err) < 0)
        return -1;
    jm_job_write_record(records, job);

    /* The same jobs are the same batch, whether they come from a file or a pipe. */
    struct jm_str record = jm_str_after(jm_buf_str(records), start), request = record;
    const char *source = jm_str_find(record, ",\"source\":");
    if (source)
        request = jm_str_range(record.p, source);
    EVP_DigestUpdate(intake->digest, request.p, request.n);
    jm_batch_add(batch, record.n);
    batch->entries[batch->count - 1].set_place = (uint8_t)JM_MIN(job->set_number, 2);
    if (jm_str_find(request, REPLACEMENT_CHARACTER) || jm_str_find(request, "\\ufffd"))
        return jm_fail(err, JM_NO, "the job holds text that is not UTF-8; convert it with iconv");
    return records->n >= SPOOL_BLOCK ? spool(intake, err) : 0;
}

/* A new reference to PATH from the root, or to null for NULL. */
static json_t *absolute(const char *path, const char *cwd)
{
    if (!path)
        return json_null();
    return *path == '/' ? json_string(path) : json_sprintf("%s/%s", cwd, path);
}

static int describe(struct intake *intake, const struct jm_submission *submission,
                    struct jm_error *err)
{
    const struct jm_target *target = &intake->sender.target;
    struct jm_batch *batch = &intake->sender.batch;
    const char *workdir =
        submission->workdir && *submission->workdir ? submission->workdir : "jm-jobs";
    unsigned char digest[EVP_MAX_MD_SIZE];
    struct jm_buf text = {0};
    char *cwd = getcwd(NULL, 0);

    if (!cwd)
        return jm_fail_errno(err, "cannot tell the current directory");
    jm_buf_printf(&text, "%s\n", cwd);
    jm_json_value(&text, target->settings);
    EVP_DigestUpdate(intake->digest, text.p, text.n);
    EVP_DigestFinal(intake->digest, digest, NULL);
    text.n = 0;
    for (size_t i = 0; i < NAME_BYTES; i++)
        jm_buf_printf(&text, "%02x", digest[i]);
    batch->head = json_pack(
        "{s:s,s:i,s:s,s:I,s:I,s:s,s:O,s:s,s:o,s:o,s:[i,i],s:o,s:b,s:f}", "kind", "batch", "version",
        JM_JOURNAL_VERSION, "name", jm_buf_cstr(&text), "time", (json_int_t)time(NULL), "jobs",
        (json_int_t)batch->count, "target", target->name, "settings", target->settings, "cwd", cwd,
        "workdir", absolute(target->type->has_directories ? workdir : NULL, cwd), "id_file",
        absolute(submission->id_file, cwd), "dirac", target->version.major, target->version.memory,
        "ignored", jm_json_array(&target->ignored), "literal", submission->source.literal, "power",
        intake->power);
    int result = 0;
    if (!batch->head)
        result =
            jm_fail(err, JM_NO, "the name of this directory, of --workdir or of -f is not UTF-8");
    else if (jm_str_chr(jm_str_of(jm_json_get_text(batch->head, "workdir")), '\n'))
        result =
            jm_fail(err, JM_NO,
                    "schedulers cannot take a path with a line end in it; give another --workdir");
    else if (!submission->dry_run)
        result = jm_journal_check_new(text.p, err);
    jm_buf_release(&text);
    free(cwd);
    return result;
}

/* So that a slip in -o does not show only when the jobs have run. */
static int check_columns(const struct jm_sender *sender, struct jm_error *err)
{
    if (!sender->waits && !sender->target.type->await)
        return 0;
    struct jm_table *table = jm_table_open("status", jm_status_columns, &sender->output, err);
    bool known = table;
    jm_table_close(table);
    return known ? 0 : -1;
}

static enum jm_status take_and_send(struct intake *intake, const struct jm_submission *submission)
{
    struct jm_sender *sender = &intake->sender;
    struct jm_job_source source = submission->source;
    struct jm_error err = {0};

    if (jm_target_open(&sender->target, &err) < 0 || check_columns(sender, &err) < 0 ||
        jm_journal_spool(&sender->batch, &err) < 0)
        return jm_say_error(&err);
    source.version = sender->target.version;
    if (source.overrides.power <= 0)
        source.overrides.power = json_number_value(json_object_get(submission->settings, "power"));
    intake->power = source.overrides.power;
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
    struct intake intake = {.digest = jm_must(EVP_MD_CTX_new())};

    intake.sender = (struct jm_sender){
        .batch.fd = -1,
        .target = {submission->target, json_deep_copy(submission->settings),
                   submission->dry_run ? JM_TO_SHOW : JM_TO_SEND, submission->source.version,
                   submission->ignored},
        .output = submission->output,
        .ships = !submission->source.command.count,
        .waits = submission->wait,
    };
    EVP_DigestInit(intake.digest, EVP_sha256());
    enum jm_status status = take_and_send(&intake, submission);
    jm_sender_release(&intake.sender);
    jm_buf_release(&intake.records);
    EVP_MD_CTX_free(intake.digest);
    return status;
}

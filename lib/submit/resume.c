/* Finishing the batches that a crash, a fault or the user left unfinished. */
#include <unistd.h>

#include "base/interrupt.h"
#include "base/out.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/receipts.h"
#include "submit/sender.h"
#include "submit/submit.h"
#include "submit/targets.h"

/* Open the target as the first run had it, in the directory of that run. */
static int reopen(struct jm_sender *sender, struct jm_error *err)
{
    struct jm_target *target = &sender->target;
    json_t *head = sender->batch.head, *rule;
    const char *cwd = jm_json_get_text(head, "cwd");
    size_t i;

    target->name = jm_json_get_text(head, "target");
    target->settings = json_deep_copy(json_object_get(head, "settings"));
    json_unpack(head, "{s:[ii]}", "dirac", &target->version.major, &target->version.memory);
    json_array_foreach (json_object_get(head, "ignored"), i, rule)
        if (json_is_string(rule))
            jm_list_add(&target->ignored, &target->arena, json_string_value(rule));
    if (chdir(cwd) < 0)
        return jm_fail_errno(err, "cannot return to '%s', where its sandbox files are", cwd);
    if (jm_target_open(target, err) < 0)
        return -1;
    if (target->type->has_directories != !!jm_json_get_text(head, "workdir"))
        return jm_fail(err, JM_IO, "%s: line 1 is damaged", sender->batch.path);
    return 0;
}

static int admit_again(struct jm_sender *sender, enum jm_recovery how, struct jm_error *err)
{
    const struct jm_batch *batch = &sender->batch;
    struct jm_job job;

    for (size_t i = 0; i < batch->count; i++) {
        enum jm_fate fate = batch->entries[i].fate;
        if (fate == JM_SENT || (fate == JM_DOUBTFUL && how != JM_RESEND))
            continue;
        jm_arena_reset(&sender->arena);
        if (jm_batch_job(batch, i, &job, &sender->arena, err) < 0)
            return -1;
        if (jm_sender_admit(sender, &job, i, &sender->arena, err) < 0)
            return jm_fail_within(err, "%s", jm_job_label(&job));
    }
    return 0;
}

static enum jm_status resume(struct jm_sender *sender, enum jm_recovery how)
{
    const char *name = jm_json_get_text(sender->batch.head, "name");
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    if (reopen(sender, &err) < 0) {
        jm_fail_within(&err, "batch %s", name);
        return jm_say_error(&err);
    }
    for (const struct jm_intent *at = sender->batch.last_intent; at; at = at->earlier)
        if (jm_sender_find(sender, at, &err) < 0)
            jm_say_error(&err); /* the jobs that stay in doubt set the status */
    if (admit_again(sender, how, &err) < 0) {
        status = jm_say_error(&err);
        sender->first = NULL;
    }
    return jm_worse(status, jm_sender_run(sender));
}

static enum jm_status abandon(struct jm_sender *sender)
{
    struct jm_batch *batch = &sender->batch;
    struct jm_receipts receipts;
    struct jm_error err = {0};

    /* The id file may be what stands in the way. */
    json_object_del(batch->head, "id_file");
    bool filed = jm_receipts_open(&receipts, batch, &sender->output, &err) == 0 &&
                 jm_receipts_print(&receipts, true, &err) == 0 &&
                 jm_journal_finish(batch, &err) == 0;
    jm_receipts_release(&receipts);
    if (!filed)
        return jm_say_error(&err);
    jm_say("abandoned the batch %s", jm_json_get_text(batch->head, "name"));
    if (jm_batch_count(batch, JM_DOUBTFUL))
        jm_say("unknown whether sent: %s", jm_sender_name_jobs(sender, JM_DOUBTFUL));
    if (jm_batch_count(batch, JM_UNSENT))
        jm_say("not sent: %s", jm_sender_name_jobs(sender, JM_UNSENT));
    return JM_OK;
}

static enum jm_status recover(const char *path, enum jm_recovery how,
                              const struct jm_output *output)
{
    struct jm_sender sender = {.output = *output, .resumes = true};
    enum jm_status status = JM_OK;
    struct jm_error err = {0};
    int opened = jm_journal_open(&sender.batch, path, true, &err);

    if (opened > 0)
        status = how == JM_ABANDON ? abandon(&sender) : resume(&sender, how);
    if (opened < 0)
        status = jm_say_error(&err);
    if (opened < 0 && sender.batch.path)
        jm_say("what it sent cannot be told; look at the target, then remove that file");
    jm_sender_release(&sender);
    return status;
}

enum jm_status jm_recover(enum jm_recovery how, const char *name, const struct jm_output *output)
{
    enum jm_status status = JM_OK;
    struct jm_arena arena = {0};
    struct jm_list paths = {0};
    struct jm_error err = {0};

    if (jm_journal_unfinished(name, &paths, &arena, &err) < 0) {
        status = jm_say_error(&err);
    } else if (!paths.count) {
        jm_say(name ? "no unfinished batch is called %s" : "no batch is unfinished%s",
               name ? name : "");
        status = name ? JM_NO : JM_OK;
    }
    for (size_t i = 0; i < paths.count && !jm_interrupted(); i++)
        status = jm_worse(status, recover(paths.items[i], how, output));
    jm_arena_release(&arena);
    return status;
}

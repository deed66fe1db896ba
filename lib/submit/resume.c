/* Finishing the batches that a crash, a fault or the user left unfinished. */
#include <errno.h>
#include <unistd.h>

#include "base/out.h"
#include "base/process.h"
#include "record/read.h"
#include "submit/campaign.h"
#include "submit/journal.h"
#include "submit/receipts.h"
#include "submit/sender.h"
#include "submit/submit.h"
#include "systems/system.h"
#include "systems/targets.h"

/* Give the target the batch's settings, changed by the ASSIGNMENTS. */
static int take_settings(struct jm_sender *sender, const struct jm_list *assignments,
                         struct jm_error *err)
{
    json_t *settings = sender->target.settings = json_deep_copy(sender->batch.settings);

    for (size_t i = 0; i < assignments->count; i++)
        if (jm_settings_assign(settings, assignments->items[i], err) < 0)
            return -1;
    json_t *before = jm_settings_connection(sender->batch.settings);
    json_t *after = jm_settings_connection(settings);
    bool moves = !json_equal(before, after);
    json_decref(before);
    json_decref(after);
    /* Elsewhere, or to another user, the jobs in doubt would seem unsent. */
    if (moves && jm_batch_count(&sender->batch, JM_DOUBTFUL))
        return jm_fail(err, JM_USAGE,
                       "some jobs may have been sent, and must be looked for there; first resume "
                       "with the same place and login");
    return 0;
}

/* A journal of version 1 names no place, but a note in each intent describes it. */
static int check_version_1_place(struct jm_sender *sender, struct jm_error *err)
{
    const struct jm_intent *last = sender->batch.last_intent;
    struct jm_target *target = &sender->target;

    if (!last || !last->note || !target->type->version_1_note || jm_settings_place(last->settings))
        return 0;
    json_t *note = json_loads(last->note, JSON_DECODE_ANY, NULL);
    const char *there = json_string_value(note), *here = target->type->version_1_note(target);
    if (there && here && strcmp(there, here) != 0)
        jm_fail(err, JM_NO, "the jobs were sent to %s, and this is %s; resume there", there, here);
    json_decref(note);
    return err->status ? -1 : 0;
}

/* Open the target as the first run had it, in the directory of that run. */
static int reopen(struct jm_sender *sender, const struct jm_list *assignments, struct jm_error *err)
{
    struct jm_target *target = &sender->target;
    json_t *head = sender->batch.head;
    const char *cwd = jm_json_get_text(head, "cwd");

    target->name = jm_json_get_text(head, "target");
    target->environment = jm_kept_environment(jm_batch_name(&sender->batch), &sender->batch.arena);
    json_unpack(head, "{s:[ii]}", "dirac", &target->version.major, &target->version.memory);

    /* Settings may hold relative paths; the jobs' own files are in the snapshot. */
    if (chdir(cwd) < 0 && errno != ENOENT)
        return jm_fail_errno(err, "cannot return to '%s', where it was submitted", cwd);
    if (take_settings(sender, assignments, err) < 0 || jm_target_open(target, err) < 0 ||
        jm_target_locate(target, err) < 0 || check_version_1_place(sender, err) < 0)
        return -1;
    if (target->type->has_directories != !!jm_json_get_text(head, "workdir"))
        return jm_fail(err, JM_IO, "%s: line 1 is damaged", sender->batch.path);
    return 0;
}

static bool is_to_be_sent(const struct jm_entry *entry, enum jm_recovery how)
{
    return !entry->withdrawn &&
           (entry->state == JM_UNSENT || (entry->state == JM_DOUBTFUL && how == JM_RESEND));
}

/* Bring back, or make up for, what the first run kept. */
static int restore(struct jm_sender *sender, struct jm_error *err)
{
    struct jm_batch *batch = &sender->batch;
    struct jm_target *target = &sender->target;

    if (target->type->has_directories && !target->environment) {
        jm_say("note: batch %s has not kept its environment, so its other jobs get this one",
               jm_batch_name(batch));
        if (jm_keep_environment(batch, target, err) < 0)
            return -1;
    }
    if (!json_equal(target->settings, batch->settings) &&
        jm_journal_add(batch, jm_settings_record(target), false, err) < 0)
        return -1;
    return jm_keep_snapshot(batch, target, err);
}

static int admit_again(struct jm_sender *sender, enum jm_recovery how, struct jm_error *err)
{
    const struct jm_batch *batch = &sender->batch;
    struct jm_job job;

    for (size_t i = 0; i < batch->count; i++) {
        if (!is_to_be_sent(&batch->entries[i], how))
            continue;
        jm_arena_reset(&sender->arena);
        if ((!sender->target.snapshot && restore(sender, err) < 0) ||
            jm_batch_job(batch, i, JM_AS_SENT, &job, &sender->arena, err) < 0)
            return -1;
        if (jm_sender_admit(sender, &job, i, &sender->arena, err) < 0)
            return jm_fail_within(err, "%s", jm_job_label(&job));
    }
    return 0;
}

/* Settle as many of the jobs in doubt as the target can. The others set the status later. */
static void look_up(struct jm_sender *sender)
{
    struct jm_error err = {0};

    for (const struct jm_intent *at = sender->batch.last_intent; at; at = at->earlier)
        if (jm_sender_find(sender, at, &err) < 0)
            jm_say_error(&err);
}

static enum jm_status resume(struct jm_sender *sender, const struct jm_recovery_options *options)
{
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    if (reopen(sender, &options->assignments, &err) < 0) {
        jm_fail_within(&err, "batch %s", jm_batch_name(&sender->batch));
        if (err.status == JM_NO && jm_batch_count(&sender->batch, JM_DOUBTFUL))
            err.status = JM_IO; /* it stays unknown whether they were sent */
        return jm_say_error(&err);
    }
    jm_drop_unannounced(&sender->batch);
    look_up(sender);
    if (admit_again(sender, options->how, &err) < 0) {
        status = jm_say_error(&err);
        sender->first = NULL;
    }
    return jm_worse(status, jm_sender_run(sender));
}

/* Tell the user how to find the jobs of BATCH that jm gives up on. */
static void say_where_to_look(const struct jm_batch *batch)
{
    const char *snapshot = jm_json_get_text(batch->head, "snapshot");
    const struct jm_intent *said = NULL;

    for (size_t i = 0; i < batch->count; i++) {
        const struct jm_entry *entry = &batch->entries[i];
        if (entry->state != JM_DOUBTFUL || entry->intent == said)
            continue;
        said = entry->intent;
        jm_say("if they were, they have the mark %s", said->mark);
    }
    if (snapshot && access(snapshot, F_OK) == 0)
        jm_say("their input files stay in %s; remove that when they cannot start any more",
               snapshot);
}

static enum jm_status abandon(struct jm_sender *sender)
{
    struct jm_batch *batch = &sender->batch;
    struct jm_receipts receipts;
    struct jm_error err = {0};

    /* This is the last chance to give a job in doubt its receipt; but it must not be a dead end. */
    if (jm_batch_count(batch, JM_DOUBTFUL)) {
        if (reopen(sender, &(struct jm_list){0}, &err) == 0)
            look_up(sender);
        else
            jm_say_error(&err);
    }
    /* The id file may be what stands in the way. */
    json_object_del(batch->head, "id_file");
    bool filed = jm_receipts_open(&receipts, batch, sender->campaign->output, &err) == 0 &&
                 jm_receipts_print(&receipts, true, &err) == 0 &&
                 jm_sender_finish(sender, &err) == 0;
    jm_receipts_release(&receipts);
    if (!filed)
        return jm_say_error(&err);
    jm_say("abandoned the batch %s", jm_batch_name(batch));
    if (jm_batch_count(batch, JM_DOUBTFUL)) {
        jm_say("unknown whether sent: %s", jm_sender_name_jobs(sender, JM_DOUBTFUL));
        say_where_to_look(batch);
    }
    if (jm_batch_count(batch, JM_UNSENT))
        jm_say("not sent: %s", jm_sender_name_jobs(sender, JM_UNSENT));
    return JM_OK;
}

static enum jm_status recover(const char *path, const struct jm_recovery_options *options,
                              struct jm_campaign *campaign)
{
    struct jm_sender sender = {
        .campaign = campaign, .resumes = true, .is_checked = true, .presence = -1, .guard = -1};
    enum jm_status status = JM_OK;
    struct jm_error err = {0};
    int opened = jm_journal_open(&sender.batch, path, true, &err);

    if (opened > 0) {
        sender.ends.batch = jm_batch_name(&sender.batch);
        jm_ends_read(&sender.ends, &sender.batch);
        status = options->how == JM_ABANDON ? abandon(&sender) : resume(&sender, options);
    }
    if (opened < 0)
        status = jm_say_error(&err);
    if (opened < 0 && sender.batch.path)
        jm_say("what it sent cannot be told; look at the target, then remove that file");
    jm_sender_release(&sender);
    return status;
}

/* What is left to do, of all batches or of the one that was named. */
struct unfinished {
    struct jm_list paths;   /* of journals with jobs to send */
    struct jm_list retried; /* the names of batches whose retries are not over */
    struct jm_list roots;   /* the names of both, each once; a retry counts as its first batch */
};

static int find_unfinished(const char *name, struct unfinished *found, struct jm_arena *arena,
                           struct jm_error *err)
{
    struct jm_list paths = {0}, retried = {0};

    jm_retries_list(&retried, arena);
    for (size_t i = 0; i < retried.count; i++)
        if (!name || strcmp(retried.items[i], name) == 0)
            jm_list_add(&found->retried, arena, retried.items[i]);
    found->roots = jm_list_copy(&found->retried, arena);
    if (jm_journal_unfinished(&paths, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < paths.count; i++) {
        const char *own = jm_journal_name_in(paths.items[i], arena),
                   *root = jm_journal_root(own, arena);
        if (!root) /* it is damaged, which is said when it has its turn */
            root = own;
        if (name && strcmp(name, root) != 0 && strcmp(name, own) != 0)
            continue;
        jm_list_add(&found->paths, arena, paths.items[i]);
        jm_list_add_once(&found->roots, arena, root);
    }
    return 0;
}

/* So that the user can tell the batches apart. */
static void say_batch(const char *name)
{
    struct jm_error ignored = {0};
    struct jm_batch batch;
    struct jm_job job;

    if (jm_journal_open_named(&batch, name, &ignored) > 0 &&
        jm_batch_job(&batch, 0, JM_AS_SENT, &job, &batch.arena, &ignored) == 0)
        jm_say("  --abandon=%s: %s%s, from %s to %s", name, jm_job_label(&job),
               batch.count > 1 ? " and others" : "", jm_json_get_text(batch.head, "cwd"),
               jm_json_get_text(batch.head, "target"));
    else
        jm_say("  --abandon=%s", name);
    jm_batch_release(&batch);
    jm_error_clear(&ignored);
}

/* Say why there is nothing to do, or why the user must first name a batch. */
static enum jm_status check_choice(const struct unfinished *found,
                                   const struct jm_recovery_options *options,
                                   struct jm_arena *arena)
{
    if (!found->roots.count && options->batch) {
        jm_say("no unfinished batch is called %s", options->batch);
        return JM_NO;
    }
    if (!found->roots.count)
        jm_say("no batch is unfinished");
    if (found->roots.count > 1 && options->how == JM_ABANDON) {
        jm_say("several batches are unfinished; name the one to drop:");
        for (size_t i = 0; i < found->roots.count; i++)
            say_batch(found->roots.items[i]);
        return JM_USAGE;
    }
    if (found->paths.count > 1 && options->assignments.count) {
        jm_say("several batches are unfinished; name the one that the settings are for, as in "
               "--resume=%s",
               jm_journal_name_in(found->paths.items[found->paths.count - 1], arena));
        return JM_USAGE;
    }
    return JM_OK;
}

enum jm_status jm_recover(const struct jm_recovery_options *options)
{
    struct jm_arena arena = {0};
    struct unfinished found = {0};
    struct jm_error err = {0};
    struct jm_selection_request request = {.config = options->config};
    struct jm_campaign campaign;

    jm_campaign_start(&campaign, &request, &options->output, false);
    enum jm_status status = find_unfinished(options->batch, &found, &arena, &err) < 0
                                ? jm_say_error(&err)
                                : check_choice(&found, options, &arena);
    if (status != JM_OK)
        found = (struct unfinished){0};
    for (size_t i = 0; i < found.paths.count && !jm_interrupted(); i++)
        status = jm_worse(status, recover(found.paths.items[i], options, &campaign));
    for (size_t i = 0; i < found.retried.count && !jm_interrupted(); i++)
        status = jm_worse(status, jm_campaign_take_over(&campaign, found.retried.items[i],
                                                        options->how == JM_ABANDON));
    jm_arena_release(&arena);
    return jm_campaign_finish(&campaign, status);
}

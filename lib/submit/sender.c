#include "submit/sender.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/out.h"
#include "base/tree.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/progress.h"
#include "submit/receipts.h"
#include "submit/status.h"
#include "target/jobdir.h"

enum { MOST_NAMED = 3 };

int jm_sender_admit(struct jm_sender *sender, struct jm_job *job, size_t index,
                    struct jm_arena *arena, struct jm_error *err)
{
    struct jm_target *target = &sender->target;
    struct jm_arena *lasting = &sender->batch.arena;

    sender->key.n = 0;
    if ((target->type->has_directories &&
         jm_jobdir_admit(target, job, sender->ships, arena, err) < 0) ||
        target->type->admit(target, job, arena, &sender->key, err) < 0)
        return -1;
    void **slot = jm_map_slot(&sender->groups, lasting, jm_buf_str(&sender->key));
    struct jm_group *group = *slot;
    if (!group) {
        *slot = group = jm_arena_array(lasting, 1, sizeof *group);
        *(sender->last ? &sender->last->next : &sender->first) = group;
        sender->last = group;
    }
    group->jobs = jm_arena_grow(lasting, group->jobs, group->count, sizeof *group->jobs);
    group->jobs[group->count++] = index;
    return 0;
}

static const char *new_mark(struct jm_arena *arena)
{
    static const char letters[] = "0123456789abcdefghjkmnpqrstvwxyz";
    char *mark = jm_arena_strdup(arena, JM_BLANK_MARK), *random = strchr(mark, 'x');
    size_t length = strlen(random);

    if (getentropy(random, length) < 0)
        abort();
    for (size_t i = 0; i < length; i++)
        random[i] = letters[(unsigned char)random[i] % (sizeof letters - 1)];
    return mark;
}

int jm_sender_load(struct jm_sender *sender, struct jm_send *send, const char *mark,
                   const size_t *jobs, size_t count, struct jm_error *err)
{
    const struct jm_batch *batch = &sender->batch;
    struct jm_arena *arena = &sender->arena;

    jm_arena_reset(arena);
    mark = mark ? mark : new_mark(arena);
    *send = (struct jm_send){
        .mark = mark,
        .tasks = jm_arena_array(arena, count, sizeof *send->tasks),
        .count = count,
        .dir = jm_batch_send_dir(batch, mark, arena),
        .arena = arena,
    };
    for (size_t i = 0; i < count; i++) {
        send->tasks[i].dir = jm_batch_task_dir(batch, mark, i, count, arena);
        if (jm_batch_job(batch, jobs[i], &send->tasks[i].job, arena, err) < 0)
            return -1;
    }
    return 0;
}

int jm_sender_each(struct jm_sender *sender, jm_send_fn *each, void *context, struct jm_error *err)
{
    for (const struct jm_group *group = sender->first; group; group = group->next) {
        size_t most = group->count > 1 ? sender->target.type->most_jobs(&sender->target) : 1;
        for (size_t at = 0; at < group->count && !jm_interrupted(); at += most)
            if (each(sender, group->jobs + at, JM_MIN(most, group->count - at), context, err) < 0)
                return -1;
    }
    return 0;
}

static bool is_all_unsent(const struct jm_send *send)
{
    for (size_t i = 0; i < send->count; i++)
        if (send->tasks[i].fate != JM_UNSENT)
            return false;
    return true;
}

/* Journal SEND's outcome, after a hook that returned RESULT. The hook's failure matters more. */
static int settle(struct jm_sender *sender, const struct jm_send *send, int result,
                  struct jm_error *err)
{
    bool sync = !sender->target.type->await; /* a job that runs here can always be found again */
    struct jm_error second = {0};

    if (jm_journal_add(&sender->batch, jm_outcome_record(send), sync, result < 0 ? &second : err) <
        0) {
        jm_error_clear(&second);
        return -1;
    }
    /* With no directory, even a request that a scheduler took late could not run the jobs twice. */
    if (send->dir && is_all_unsent(send))
        jm_tree_remove(send->dir);
    return result;
}

/* Ask TARGET about SEND, but do not believe in jobs that the journal has from another send. */
static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    int result = target->type->find(target, send, err);
    const char *id = send->tasks->id;

    if (result < 0 || !target->type->finds_by_name || send->tasks->fate != JM_SENT ||
        !jm_journal_holds(target->settings, id, send->arena))
        return result;
    for (size_t i = 0; i < send->count; i++) {
        send->tasks[i].fate = JM_DOUBTFUL;
        send->tasks[i].id = NULL;
    }
    return jm_fail(err, JM_IO,
                   "the jobs of this group and these names, from %s on, are another batch's", id);
}

int jm_sender_find(struct jm_sender *sender, const struct jm_intent *intent, struct jm_error *err)
{
    const struct jm_entry *entries = sender->batch.entries;
    struct jm_send send;
    bool in_doubt = false;

    for (size_t i = 0; i < intent->count; i++)
        in_doubt |= entries[intent->jobs[i]].intent == intent &&
                    entries[intent->jobs[i]].fate == JM_DOUBTFUL;
    if (!in_doubt)
        return 0;
    if (jm_sender_load(sender, &send, intent->mark, intent->jobs, intent->count, err) < 0)
        return -1;
    for (size_t i = 0; i < intent->count; i++) {
        const struct jm_entry *entry = &entries[intent->jobs[i]];
        send.tasks[i].fate = entry->intent == intent ? entry->fate : JM_UNSENT;
        send.tasks[i].id = entry->id;
    }
    send.time = intent->time;
    send.note = intent->note ? json_loads(intent->note, JSON_DECODE_ANY, NULL) : NULL;
    send.lock = sender->batch.fd;
    int result = settle(sender, &send, find(&sender->target, &send, err), err);
    json_decref(send.note);
    return result;
}

/* All that comes before the send. Return 1 once its intent is safe, or 0 after an interrupt. */
static int announce(struct jm_sender *sender, struct jm_send *send, const size_t *jobs,
                    struct jm_error *err)
{
    struct jm_target *target = &sender->target;

    if (target->type->prepare && target->type->prepare(target, send, err) < 0)
        return -1;
    if (!jm_interrupted() && send->dir && jm_jobdir_make(target, send, err) < 0)
        return -1;
    if (jm_interrupted())
        return 0;
    send->time = time(NULL);
    if (jm_journal_add(&sender->batch, jm_intent_record(send, jobs), true, err) < 0)
        return -1;
    send->lock = sender->batch.fd;
    for (size_t i = 0; i < send->count; i++)
        send->tasks[i].fate = JM_DOUBTFUL;
    return 1;
}

struct run {
    struct jm_receipts receipts;
    size_t sent;
};

static int send_one(struct jm_sender *sender, const size_t *jobs, size_t count, void *context,
                    struct jm_error *err)
{
    struct jm_target *target = &sender->target;
    struct run *run = context;
    struct jm_send send;

    jm_progress(run->sent, sender->batch.count, target->type->await ? "started" : "sent");
    if (jm_sender_load(sender, &send, NULL, jobs, count, err) < 0)
        return -1;
    int result = announce(sender, &send, jobs, err);
    if (result > 0)
        result = settle(sender, &send, target->type->send(target, &send, err), err);
    else if (send.dir)
        jm_tree_remove(send.dir);
    json_decref(send.note);
    run->sent += count;
    return result < 0 ? -1 : jm_receipts_print(&run->receipts, false, err);
}

const char *jm_sender_name_jobs(struct jm_sender *sender, enum jm_fate fate)
{
    const struct jm_batch *batch = &sender->batch;
    size_t count = jm_batch_count(batch, fate);
    struct jm_error ignored = {0};
    struct jm_list names = {0};
    struct jm_job job;

    for (size_t i = 0; i < batch->count && names.count < MOST_NAMED; i++)
        if (batch->entries[i].fate == fate &&
            jm_batch_job(batch, i, &job, &sender->arena, &ignored) == 0)
            jm_list_add(&names, &sender->arena, jm_job_label(&job));
    jm_error_clear(&ignored);
    return jm_arena_printf(&sender->arena, "%zu job%s (%s%s)", count, jm_plural(count),
                           jm_list_join(&names, &sender->arena, ", "),
                           count > names.count ? ", ..." : "");
}

/* File the batch, or say where it stands. TOLD: every receipt so far has reached the user. */
static enum jm_status conclude(struct jm_sender *sender, bool told)
{
    struct jm_batch *batch = &sender->batch;
    size_t sent = jm_batch_count(batch, JM_SENT), unsent = jm_batch_count(batch, JM_UNSENT);
    size_t doubtful = batch->count - sent - unsent;
    const char *name = jm_json_get_text(batch->head, "name");
    struct jm_error err = {0};

    if (sent == batch->count && told)
        return jm_journal_finish(batch, &err) < 0 ? jm_say_error(&err) : JM_OK;
    if (unsent == batch->count && !sender->resumes) {
        if (batch->path)
            unlink(batch->path);
        jm_say("no job was sent");
        return JM_NO;
    }
    if (sent)
        jm_say("sent: %s", jm_sender_name_jobs(sender, JM_SENT));
    if (doubtful)
        jm_say("unknown whether sent: %s", jm_sender_name_jobs(sender, JM_DOUBTFUL));
    if (unsent)
        jm_say("not sent: %s", jm_sender_name_jobs(sender, JM_UNSENT));
    if (doubtful && sender->resumes)
        jm_say("try --resume later; or --resend=%s, which may run them twice; or --abandon=%s",
               name, name);
    else
        jm_say("go on with 'jm-submit --resume', or drop the rest with --abandon=%s", name);
    return doubtful ? JM_IO : JM_NO;
}

/* Wait for the jobs that were sent, and print how they ended. */
static enum jm_status report(struct jm_sender *sender, bool prints)
{
    struct jm_target *target = &sender->target;
    size_t sent = jm_batch_count(&sender->batch, JM_SENT);
    struct jm_roster roster = {0};
    struct jm_error err = {0};
    struct jm_status_options options = {
        .output = prints ? &sender->output : NULL,
        .wait = true,
        .power = json_number_value(json_object_get(sender->batch.head, "power")),
    };

    if (target->type->await) {
        jm_progress(sent - 1, sent, "ended");
        for (size_t running; (running = target->type->await(target));)
            jm_progress(sent - running, sent, "ended");
        jm_progress_clear();
    }
    enum jm_status status = jm_roster_add_batch(&roster, &sender->batch, target, NULL, &err) < 0
                                ? jm_say_error(&err)
                                : jm_status(&roster, &options);
    if (prints && sender->output.terminal && sender->output.format == JM_FORMAT_AUTO &&
        !sender->output.columns && roster.count && roster.jobs->dir)
        jm_say(roster.count > 1 ? "the first job's files are in %s; jm-output ID fetches any"
                                : "the job's files are in %s",
               jm_short_path(roster.jobs->dir));
    jm_roster_release(&roster);
    return status;
}

enum jm_status jm_sender_run(struct jm_sender *sender)
{
    const struct jm_output *output = &sender->output;
    bool dirac = output->format == JM_FORMAT_DIRAC;
    bool waits = sender->waits || sender->target.type->await;
    /* A table of the results names the jobs too, so there it takes the place of the receipts. */
    bool has_receipts = !waits || dirac || (jm_output_is_records(output) && !output->columns);
    struct run run = {.sent = jm_batch_count(&sender->batch, JM_SENT)};
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    signal(SIGPIPE, SIG_IGN);
    jm_interrupt_defer();
    bool told =
        jm_receipts_open(&run.receipts, &sender->batch, has_receipts ? output : NULL, &err) == 0;
    if (told)
        jm_sender_each(sender, send_one, &run, &err);
    struct jm_error late = {0};
    told = told && jm_receipts_print(&run.receipts, true, &late) == 0;
    jm_receipts_release(&run.receipts);
    if (err.message && late.message && strcmp(err.message, late.message) == 0)
        jm_error_clear(&late);
    if (err.message)
        status = jm_say_error(&err);
    if (late.message)
        status = jm_worse(status, jm_say_error(&late));
    status = jm_worse(status, conclude(sender, told && status != JM_IO));
    if (jm_batch_count(&sender->batch, JM_SENT) &&
        (sender->target.type->await || (waits && status == JM_OK && !jm_interrupted())))
        status = jm_worse(status, report(sender, !dirac || sender->waits));
    return status;
}

void jm_sender_release(struct jm_sender *sender)
{
    jm_target_close(&sender->target);
    jm_batch_release(&sender->batch);
    jm_buf_release(&sender->key);
    jm_arena_release(&sender->arena);
}

#include "submit/sender.h"

#include <time.h>
#include <unistd.h>

#include "base/out.h"
#include "base/process.h"
#include "submit/journal.h"
#include "submit/status.h"
#include "target/jobdir.h"
#include "target/script.h"

/* The jobs of one script share a number, which keeps them apart from all others. A script that
 * comes twice gets two. */
static size_t script_number(struct jm_sender *sender, const struct jm_job *job)
{
    int64_t index = jm_task_index(job);
    bool follows = sender->last_script && strcmp(sender->last_script, job->script) == 0 &&
                   (index > sender->last_index || !jm_has_wrapper(&sender->target, job));

    if (!follows) {
        sender->last_script = jm_arena_strdup(&sender->batch.arena, job->script);
        sender->scripts++;
    }
    sender->last_index = index;
    return sender->scripts;
}

int jm_sender_admit(struct jm_sender *sender, struct jm_job *job, size_t index,
                    struct jm_arena *arena, struct jm_error *err)
{
    struct jm_target *target = &sender->target;
    struct jm_arena *lasting = &sender->batch.arena;

    sender->key.n = 0;
    if ((target->type->has_directories && !sender->is_checked &&
         jm_jobdir_admit(target, job, sender->ships, arena, err) < 0) ||
        target->type->admit(target, job, arena, &sender->key, err) < 0)
        return -1;
    if (!sender->is_checked && target->type->takes_any_job)
        jm_target_warn_unless_fits(target, job, arena);
    if (job->scheduler)
        jm_buf_printf(&sender->key, "\n%zu", script_number(sender, job));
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

int jm_sender_load(struct jm_sender *sender, struct jm_send *send, const char *mark,
                   const size_t *jobs, size_t count, struct jm_error *err)
{
    const struct jm_batch *batch = &sender->batch;
    struct jm_arena *arena = &sender->arena;

    jm_arena_reset(arena);
    mark = mark ? mark : jm_batch_next_mark(batch, arena);
    *send = (struct jm_send){
        .mark = mark,
        .tasks = jm_arena_array(arena, count, sizeof *send->tasks),
        .count = count,
        .dir = jm_batch_send_dir(batch, mark, arena),
        .arena = arena,
    };
    for (size_t i = 0; i < count; i++) {
        send->tasks[i].dir = jm_batch_task_dir(batch, mark, i, count, arena);
        if (jm_batch_job(batch, jobs[i], JM_AS_SENT, &send->tasks[i].job, arena, err) < 0)
            return -1;
    }
    return 0;
}

int jm_sender_each(struct jm_sender *sender, jm_send_fn *each, void *context, struct jm_error *err)
{
    for (const struct jm_group *group = sender->first; group; group = group->next) {
        size_t most = group->count > 1 ? sender->target.type->most_jobs(&sender->target) : 1;
        for (size_t at = 0; at < group->count && !jm_interrupted();) {
            size_t count = JM_MIN(most, group->count - at);
            if (sender->most_jobs)
                count = JM_MIN(count, sender->most_jobs);
            int result = each(sender, group->jobs + at, count, context, err);
            if (result < 0)
                return -1;
            if (result != JM_TRY_AGAIN)
                at += count;
        }
    }
    return 0;
}

static bool is_all_unsent(const struct jm_send *send)
{
    for (size_t i = 0; i < send->count; i++)
        if (send->tasks[i].state != JM_UNSENT)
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

/* Whether jm-kill has withdrawn any of the COUNT JOBS by now. */
static bool any_withdrawn(struct jm_sender *sender, const size_t *jobs, size_t count)
{
    bool any = false;

    jm_ends_read(&sender->ends, &sender->batch);
    for (size_t i = 0; i < count; i++)
        any |= sender->batch.entries[jobs[i]].withdrawn;
    return any;
}

/* jm-kill withdraws jobs and then reads the journal; this follows the journalling of their ids. So
 * a job that was on its way meanwhile is killed by one of the two. */
static void kill_withdrawn(struct jm_sender *sender, const size_t *jobs, size_t count)
{
    const struct jm_entry *entries = sender->batch.entries;
    struct jm_selection selection = {0};
    struct jm_error err = {0};

    if (!any_withdrawn(sender, jobs, count))
        return;
    for (size_t i = 0; i < count; i++)
        if (entries[jobs[i]].withdrawn && entries[jobs[i]].state == JM_SENT &&
            jm_selection_add_sent(&selection, &sender->batch, jobs[i], &sender->target, &err) < 0)
            jm_say_error(&err);
    jm_kill_quietly(&selection);
    for (size_t i = 0; i < selection.count; i++)
        if (selection.jobs[i].fault)
            jm_say("job %s was not killed with its group: %s", selection.jobs[i].id,
                   selection.jobs[i].fault);
    jm_selection_release(&selection);
}

/* Ask TARGET about SEND, but do not believe in jobs that the journal has from another send. */
static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    int result = target->type->find(target, send, err);
    const char *id = send->tasks->id;

    if (result < 0 || !target->type->finds_by_name || send->tasks->state != JM_SENT ||
        !jm_journal_holds(target->settings, id, send->arena))
        return result;
    for (size_t i = 0; i < send->count; i++) {
        send->tasks[i].state = JM_DOUBTFUL;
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
                    entries[intent->jobs[i]].state == JM_DOUBTFUL;
    if (!in_doubt)
        return 0;
    if (jm_sender_load(sender, &send, intent->mark, intent->jobs, intent->count, err) < 0)
        return -1;
    for (size_t i = 0; i < intent->count; i++) {
        const struct jm_entry *entry = &entries[intent->jobs[i]];
        send.tasks[i].state = entry->intent == intent ? entry->state : JM_UNSENT;
        send.tasks[i].id = entry->id;
    }
    send.time = intent->time;
    send.note = intent->note ? json_loads(intent->note, JSON_DECODE_ANY, NULL) : NULL;
    send.lock = sender->batch.fd;
    int result = settle(sender, &send, find(&sender->target, &send, err), err);
    json_decref(send.note);
    kill_withdrawn(sender, intent->jobs, intent->count);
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
        send->tasks[i].state = JM_DOUBTFUL;
    return 1;
}

/* Make SEND, whose intent is safe, unless something has come up while it waited for its turn. */
static int deliver(struct jm_sender *sender, struct jm_send *send, const size_t *jobs,
                   struct jm_error *err)
{
    struct jm_target *target = &sender->target;

    if (target->type->await_turn)
        target->type->await_turn(target, send);
    if (jm_interrupted() || any_withdrawn(sender, jobs, send->count)) {
        jm_send_unsent(send);
        return settle(sender, send, JM_TRY_AGAIN, err);
    }
    int result = target->type->send(target, send, err);
    if (result < 0 && send->too_large && send->count > 1) {
        jm_target_note(target, "%s refused %zu jobs at once, so they go in smaller arrays",
                       target->name, send->count);
        jm_error_clear(err);
        sender->most_jobs = (send->count + 1) / 2;
        result = JM_TRY_AGAIN;
    }
    result = settle(sender, send, result, err);
    kill_withdrawn(sender, jobs, send->count);
    return result;
}

int jm_sender_send(struct jm_sender *sender, const size_t *jobs, size_t count, struct jm_error *err)
{
    size_t *wanted = jm_alloc(count, sizeof *wanted), kept = 0;
    struct jm_send send;

    for (size_t i = 0; i < count; i++)
        if (!sender->batch.entries[jobs[i]].withdrawn)
            wanted[kept++] = jobs[i];
    int result = kept ? jm_sender_load(sender, &send, NULL, wanted, kept, err) : 0;
    if (kept && result == 0) {
        result = announce(sender, &send, wanted, err);
        if (result > 0)
            result = deliver(sender, &send, wanted, err);
        else if (send.dir)
            jm_tree_remove(send.dir);
        json_decref(send.note);
    }
    free(wanted);
    return result;
}

void jm_sender_release(struct jm_sender *sender)
{
    if (sender->guard >= 0)
        close(sender->guard);
    jm_target_close(&sender->target);
    jm_ends_release(&sender->ends);
    jm_batch_release(&sender->batch);
    jm_buf_release(&sender->key);
    jm_arena_release(&sender->arena);
}

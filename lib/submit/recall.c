/* What the journal knows of jobs that were sent. */
#include "base/out.h"
#include "cluster/scheduler.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/picker.h"

static struct jm_target *target_of_batch(struct jm_picker *picker, const struct jm_batch *batch)
{
    return jm_picker_target(picker, jm_json_get_text(batch->head, "target"),
                            json_object_get(batch->head, "settings"));
}

static bool went_to(const struct jm_batch *batch, const char *target)
{
    return !target || strcmp(jm_json_get_text(batch->head, "target"), target) == 0 ||
           strcmp(jm_json_get_text(json_object_get(batch->head, "settings"), "type"), target) == 0;
}

typedef bool batch_fn(struct jm_picker *picker, const struct jm_batch *batch, void *context);

/* Call EACH for the journal's batches until it returns false. A damaged one is passed over. */
static void each_batch(struct jm_picker *picker, int days, bool newest_first, batch_fn *each,
                       void *context)
{
    struct jm_list paths = {0};
    struct jm_batch batch;
    bool more = true;

    if (jm_journal_recent(days, &paths, picker->arena, &picker->err) < 0)
        jm_picker_fault(picker);
    for (size_t i = 0; more && i < paths.count; i++) {
        const char *path = paths.items[newest_first ? paths.count - 1 - i : i];
        int opened = jm_journal_open(&batch, path, false, &picker->err);
        if (opened < 0)
            jm_say_error(&picker->err);
        else if (opened)
            more = each(picker, &batch, context);
        jm_batch_release(&batch);
    }
}

static bool add_batch(struct jm_picker *picker, const struct jm_batch *batch, void *groups)
{
    struct jm_roster *roster = picker->roster;
    size_t before = roster->count;

    if (!went_to(batch, picker->choice->target))
        return true;
    if (!groups && jm_batch_count(batch, JM_SENT) < batch->count &&
        strstr(batch->path, "/unfinished-"))
        jm_say("note: not all of a batch for %s has gone; see --resume in jm-submit(1)",
               jm_json_get_text(batch->head, "target"));
    if (jm_roster_add_batch(roster, batch, NULL, groups, &picker->err) < 0)
        jm_picker_fault(picker);
    for (size_t i = before; i < roster->count; i++)
        roster->jobs[i].target = target_of_batch(picker, batch);
    return true;
}

void jm_recall_jobs(struct jm_picker *picker, int days, const struct jm_list *groups)
{
    each_batch(picker, days, false, add_batch, (void *)groups);
}

struct search {
    struct jm_map wanted;
    size_t left;
};

static void recall(struct jm_picker *picker, struct jm_wanted *wanted, const struct jm_batch *batch,
                   size_t index, struct search *search)
{
    const char *name = jm_json_get_text(batch->head, "target");
    struct jm_tracked *job = &picker->roster->jobs[wanted->job];
    struct jm_job sent;

    if (wanted->settled || !went_to(batch, wanted->target))
        return;
    wanted->settled = wanted->target || (picker->usual && went_to(batch, picker->usual));
    search->left -= wanted->settled;
    if (job->target && !wanted->settled) {
        if (strcmp(job->target->name, name) != 0)
            wanted->rival = jm_arena_strdup(picker->arena, name);
        return;
    }
    if (strcmp(job->id, batch->entries[index].id) != 0)
        *job = (struct jm_tracked){job->id};
    else if (jm_batch_track(batch, index, job, &sent, picker->arena, &picker->err) < 0)
        jm_picker_fault(picker);
    job->standing = jm_standing_of(JM_UNKNOWN);
    job->target = target_of_batch(picker, batch);
    wanted->rival = NULL;
}

static bool search_batch(struct jm_picker *picker, const struct jm_batch *batch, void *context)
{
    struct search *search = context;

    for (size_t i = 0; i < batch->count; i++) {
        struct jm_str id = jm_str_of(batch->entries[i].id);
        /* An array's own number is found by its tasks. */
        struct jm_str names[] = {id, jm_leading_number(id)};
        for (size_t n = 0; id.n && n < 1U + (names[1].n < id.n); n++)
            for (struct jm_wanted *wanted = jm_map_get(&search->wanted, names[n]); wanted;
                 wanted = wanted->same_id)
                recall(picker, wanted, batch, i, search);
    }
    return search->left > 0;
}

void jm_recall_wanted(struct jm_picker *picker)
{
    struct jm_wanted *all = picker->wanted;
    struct search search = {.left = picker->wanted_count};
    size_t said = 0;

    for (size_t i = 0; i < picker->wanted_count; i++) {
        void **slot = jm_map_slot(&search.wanted, picker->arena,
                                  jm_str_of(picker->roster->jobs[all[i].job].id));
        all[i].same_id = *slot;
        *slot = &all[i];
    }
    if (search.left)
        each_batch(picker, JM_JOURNAL_DAYS, true, search_batch, &search);
    for (size_t i = 0; i < picker->wanted_count; i++) {
        const struct jm_wanted *wanted = &all[i];
        struct jm_tracked *job = &picker->roster->jobs[wanted->job];
        const char *name = wanted->target ? wanted->target : picker->usual;
        if (!job->target && name)
            job->target = jm_picker_target(picker, name, NULL);
        if (job->target && !wanted->rival)
            continue;
        if (said++ < JM_MAX_MESSAGES && job->target)
            jm_say("both %s and %s have a job %s; choose with -T", job->target->name, wanted->rival,
                   job->id);
        else if (said <= JM_MAX_MESSAGES && !jm_is_digit(*job->id))
            jm_say("'%s' is no job id; jm-status --recent lists ids, and -f reads a file of them",
                   job->id);
        else if (said <= JM_MAX_MESSAGES)
            jm_say("the journal has no job %s; name its target with -T", job->id);
        job->target = NULL;
        picker->status = jm_worse(picker->status, JM_USAGE);
    }
}

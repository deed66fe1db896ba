/* Following a job to its latest attempt. A batch that sends jobs again names the attempts before in
 * its journal, and before it is made, the ends of the earlier batch get a pointer to it. */
#include "base/out.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/selector.h"

/* An attempt that will never go leaves the one before it the latest. */
static bool counts(const struct jm_batch *batch, const struct jm_entry *entry)
{
    return entry->state != JM_UNSENT || (batch->is_unfinished && !entry->withdrawn);
}

static int note_attempt(struct jm_selector *selector, const struct jm_batch *batch, size_t index)
{
    struct jm_tracked *later = jm_arena_array(selector->arena, 1, sizeof *later);
    const struct jm_entry *entry = &batch->entries[index];

    later->batch = jm_arena_strdup(selector->arena, jm_batch_name(batch));
    if (entry->state != JM_SENT
            ? jm_batch_attempt(batch, index, &later->attempt, selector->arena, &selector->err) < 0
            : jm_batch_track(batch, index, later, selector->arena, &selector->err) < 0)
        return -1;
    later->status = jm_job_unknown;
    if (later->id)
        later->target =
            jm_selector_target(selector, later->target_name, entry->intent->settings, NULL);
    if (later->attempt.of_id)
        *jm_map_slot(&selector->later, selector->arena,
                     jm_job_key(later->attempt.of_mark, later->attempt.of_id, selector->arena)) =
            later;
    return 0;
}

static void read_batch(struct jm_selector *selector, const char *name)
{
    void **seen = jm_map_slot(&selector->later_batches, selector->arena, jm_str_of(name));
    struct jm_batch batch;

    if (*seen)
        return;
    *seen = selector;
    int result = jm_journal_open_named(&batch, name, &selector->err);
    if (result > 0 && !batch.is_unfinished)
        *jm_map_slot(&selector->later_batches, selector->arena, jm_str_of(name)) = &selector->later;
    for (size_t i = 0; result > 0 && i < batch.count; i++)
        if (counts(&batch, &batch.entries[i]) && note_attempt(selector, &batch, i) < 0)
            result = -1;
    if (result < 0)
        jm_selector_fault(selector);
    jm_batch_release(&batch);
}

const struct jm_tracked *jm_later_attempt(struct jm_selector *selector,
                                          const struct jm_tracked *job)
{
    if (!job->batch || !job->mark)
        return NULL;
    const struct jm_list *batches = &jm_selection_ends(selector->selection, job->batch)->later;

    for (size_t i = 0; i < batches->count; i++)
        read_batch(selector, batches->items[i]);
    return batches->count
               ? jm_map_get(&selector->later, jm_job_key(job->mark, job->id, selector->arena))
               : NULL;
}

void jm_forget_attempts(struct jm_selector *selector)
{
    for (struct jm_ends *ends = selector->selection->ends; ends; ends = ends->next) {
        jm_ends_read(ends, NULL);
        for (size_t i = 0; i < ends->later.count; i++) {
            void **seen = jm_map_slot(&selector->later_batches, selector->arena,
                                      jm_str_of(ends->later.items[i]));
            if (*seen == selector) /* a finished batch cannot have changed */
                *seen = NULL;
        }
    }
}

void jm_take_latest(struct jm_selector *selector, size_t first)
{
    struct jm_selection *selection = selector->selection;
    struct jm_arena arena = {0};
    struct jm_map seen = {0};
    size_t kept = first;

    for (size_t i = first; i < selection->count; i++) {
        const struct jm_tracked *job = &selection->jobs[i], *later;
        while ((later = jm_later_attempt(selector, job)) && later->id)
            job = later;
        void **slot =
            job->mark ? jm_map_slot(&seen, &arena, jm_job_key(job->mark, job->id, &arena)) : NULL;
        if (slot && *slot)
            continue;
        if (slot)
            *slot = selector;
        selection->jobs[kept] = *job;
        if (!jm_selector_is_open(selector, selection->jobs[kept].target))
            selection->jobs[kept].fault = JM_SAID;
        kept++;
    }
    selection->count = kept;
    jm_arena_release(&arena);
}

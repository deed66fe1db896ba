/* Following a job to its latest attempt. A batch that sends jobs again names the attempts before in
 * its journal, and before it is made, the ends of the earlier batch get a pointer to it. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/out.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/selector.h"

/* What the selector notes of a batch that it has read. An unfinished one may still change. */
static const char READ_UNFINISHED[] = "unfinished", READ_FINISHED[] = "finished";

struct later {
    struct jm_tracked job; /* first, so that a pointer to it leads here */
    size_t place;          /* in its batch */
};

int jm_lock_attempts(struct jm_arena *arena, struct jm_error *err)
{
    const char *state = jm_state_directory(arena, err);

    if (!state)
        return -1;
    const char *path = jm_arena_printf(arena, "%s/again", state);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        return fd;
    jm_fail_errno(err, "cannot lock '%s'", path);
    if (fd >= 0)
        close(fd);
    return -1;
}

bool jm_deserves_retry(const struct jm_tracked *job)
{
    enum jm_cause cause = job->status.cause;

    return job->attempt.retries > 0 && job->status.state == JM_FAILED &&
           (cause == JM_CAUSE_MEMORY || cause == JM_CAUSE_TIME || cause == JM_CAUSE_NODE);
}

/* An attempt that will never go leaves the one before it the latest. */
static bool counts(const struct jm_batch *batch, const struct jm_entry *entry)
{
    return entry->state != JM_UNSENT || (batch->is_unfinished && !entry->withdrawn);
}

static int note_attempt(struct jm_selector *selector, const struct jm_batch *batch, size_t index)
{
    struct later *noted = jm_arena_array(selector->arena, 1, sizeof *noted);
    struct jm_tracked *later = &noted->job;
    const struct jm_entry *entry = &batch->entries[index];

    noted->place = index;
    later->batch = jm_arena_strdup(selector->arena, jm_batch_name(batch));
    int result =
        entry->state == JM_SENT
            ? jm_batch_track(batch, index, later, selector->arena, &selector->err)
            : jm_batch_attempt(batch, index, &later->attempt, selector->arena, &selector->err);
    if (result < 0)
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
    int result = jm_journal_open_named(&batch, name, &selector->err);
    *seen = (void *)(result > 0 && !batch.is_unfinished ? READ_FINISHED : READ_UNFINISHED);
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

size_t jm_place_of_later(const struct jm_tracked *later)
{
    return ((const struct later *)later)->place;
}

void jm_forget_attempts(struct jm_selector *selector)
{
    for (struct jm_ends *ends = selector->selection->ends; ends; ends = ends->next) {
        jm_ends_read(ends, NULL);
        for (size_t i = 0; i < ends->later.count; i++) {
            void **seen = jm_map_slot(&selector->later_batches, selector->arena,
                                      jm_str_of(ends->later.items[i]));
            if (*seen == READ_UNFINISHED)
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

/* The attempts that were replaced are only a side question, so their target may be out of reach. */
static int look_quietly(struct jm_target *target, struct jm_query *query, void *selection,
                        struct jm_error *err)
{
    jm_look_briefly(selection, target, query, err);
    jm_error_clear(err);
    return 0;
}

void jm_take_latest_and_alive(struct jm_selector *selector, size_t first)
{
    struct jm_selection *selection = selector->selection;
    struct jm_selection replaced = {0};

    for (size_t i = first; i < selection->count; i++) {
        const struct jm_tracked *later = jm_later_attempt(selector, &selection->jobs[i]);
        if (later && later->id)
            jm_selection_add(&replaced, selection->jobs[i]);
    }
    jm_take_latest(selector, first);
    jm_selection_ask(&replaced, NULL, look_quietly, selection);
    for (size_t i = 0; i < replaced.count; i++)
        if (jm_is_active(replaced.jobs[i].status.state))
            jm_selection_add(selection, replaced.jobs[i]);
    jm_selection_release(&replaced);
}

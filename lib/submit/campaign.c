#include "submit/campaign.h"

#include <unistd.h>

#include "base/out.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/receipts.h"
#include "submit/status.h"
#include "systems/targets.h"

void jm_campaign_start(struct jm_campaign *campaign, const struct jm_selection_request *request,
                       const struct jm_output *output, bool waits)
{
    *campaign = (struct jm_campaign){.selection.measures = true, .output = output, .waits = waits};
    jm_selector_start(&campaign->selector, &campaign->selection, request);
}

enum jm_status jm_campaign_add_batch(struct jm_campaign *campaign, const struct jm_batch *batch)
{
    struct jm_selector *selector = &campaign->selector;
    const char *name = jm_json_get_text(batch->head, "target");
    struct jm_error err = {0};

    campaign->ran_here |= jm_target_type_of(batch->settings)->await != NULL;
    campaign->power = json_number_value(json_object_get(batch->head, "power"));
    for (size_t i = 0; i < batch->count && !err.status; i++) {
        const struct jm_entry *entry = &batch->entries[i];
        if (entry->state == JM_SENT)
            jm_selection_add_sent(&campaign->selection, batch, i,
                                  jm_selector_target(selector, name, entry->intent->settings, NULL),
                                  &err);
    }
    return err.status ? jm_say_error(&err) : JM_OK;
}

/* Return 1, or 0 if another jm-submit is at it. */
static int lock_root(struct jm_campaign *campaign, const char *name, struct jm_error *err)
{
    struct jm_arena *arena = &campaign->selection.arena;
    int lock = jm_retries_begin(name, err);

    if (lock < 0)
        return err->status ? -1 : 0;
    campaign->locks = jm_arena_grow(arena, campaign->locks, campaign->roots.count, sizeof lock);
    campaign->locks[campaign->roots.count] = lock;
    jm_list_add(&campaign->roots, arena, jm_arena_strdup(arena, name));
    return 1;
}

int jm_campaign_add_root(struct jm_campaign *campaign, const char *name, struct jm_error *err)
{
    return lock_root(campaign, name, err) < 0 ? -1 : 0;
}

enum jm_status jm_campaign_take_over(struct jm_campaign *campaign, const char *name, bool abandon)
{
    struct jm_batch batch = {.fd = -1};
    enum jm_status status = JM_OK;
    struct jm_error err = {0};
    int result = lock_root(campaign, name, &err);

    if (result == 0) {
        jm_say("another jm-submit is still retrying the jobs of the batch %s", name);
        status = abandon ? JM_NO : JM_OK;
    } else if (result > 0 && abandon) {
        close(campaign->locks[--campaign->roots.count]);
        jm_retries_end(name, false);
        jm_say("the jobs of the batch %s will not be retried", name);
    } else if (result > 0 && (result = jm_journal_open_named(&batch, name, &err)) > 0) {
        campaign->waits = true;
        status = jm_campaign_add_batch(campaign, &batch);
    }
    jm_batch_release(&batch);
    return result < 0 ? jm_say_error(&err) : status;
}

/* The retries of a throttled array wait for all others, or they would run beside those. */
static bool is_due_at_once(const struct jm_tracked *job)
{
    return jm_deserves_retry(job) && !job->attempt.is_throttled;
}

/* Return whether any job was due for a retry. Each gets one chance of that. */
static bool retry(struct jm_campaign *campaign, enum jm_status *status)
{
    struct jm_selection *selection = &campaign->selection;
    bool any = false, all_ended = true;

    for (size_t i = 0; i < selection->count; i++)
        all_ended &= !jm_is_awaited(&selection->jobs[i]);

    for (struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        job->is_wanted = !job->fault && !jm_is_awaited(job) &&
                         (all_ended ? jm_deserves_retry(job) : is_due_at_once(job));
        any |= job->is_wanted;
        if (job->is_wanted)
            job->attempt.retries = 0;
    }
    if (any)
        *status = jm_worse(*status, jm_send_again(campaign, &campaign->selector, NULL, NULL));
    return any;
}

static enum jm_status follow(struct jm_campaign *campaign)
{
    enum jm_status status = JM_OK;

    do {
        jm_forget_attempts(&campaign->selector);
        jm_take_latest(&campaign->selector, 0);
        status = jm_worse(status, jm_await_ends(&campaign->selection,
                                                campaign->roots.count ? is_due_at_once : NULL));
    } while (campaign->roots.count && !jm_interrupted() && retry(campaign, &status));
    return jm_worse(status, campaign->selector.status);
}

static enum jm_status report(struct jm_campaign *campaign)
{
    const struct jm_output *output = campaign->output;
    const struct jm_selection *selection = &campaign->selection;
    bool prints = output->format != JM_FORMAT_DIRAC || campaign->waits;
    struct jm_status_options options = {prints ? output : NULL, .wait = true,
                                        .power = campaign->power};
    enum jm_status status = jm_status_print(&campaign->selection, &options);

    if (prints && output->terminal && output->format == JM_FORMAT_AUTO && !output->columns &&
        selection->count && selection->jobs->dir && !selection->jobs->directory)
        jm_say(selection->count > 1 ? "the first job's files are in %s; jm-output ID fetches any"
                                    : "the job's files are in %s",
               jm_short_path(selection->jobs->dir));
    return status;
}

/* Whether JOB may yet need a retry: it is held, or its scheduler cannot be asked from here. */
static bool may_need_retry(const struct jm_tracked *job)
{
    bool is_held = job->status.state == JM_HELD && !job->status.is_blocked;

    return job->attempt.retries > 0 && (job->fault || is_held);
}

/* The roots of the jobs that may yet need a retry. */
static struct jm_list open_roots(struct jm_campaign *campaign)
{
    struct jm_selection *selection = &campaign->selection;
    struct jm_list batches = {0}, roots = {0};

    for (size_t i = 0; i < selection->count; i++)
        if (may_need_retry(&selection->jobs[i]))
            jm_list_add_once(&batches, &selection->arena, selection->jobs[i].batch);
    for (size_t i = 0; i < batches.count; i++) {
        const char *root = jm_journal_root(batches.items[i], &selection->arena);
        if (root)
            jm_list_add(&roots, &selection->arena, root);
    }
    return roots;
}

/* The retries are over unless a signal or a failed server cut them short, or a job may need one. */
static void end_retries(struct jm_campaign *campaign, bool is_over)
{
    const struct jm_selection *selection = &campaign->selection;
    struct jm_list open = open_roots(campaign);
    bool all_ended = true;

    for (size_t i = 0; i < selection->count; i++)
        all_ended &= jm_has_ended(selection->jobs[i].status.state);
    for (size_t i = 0; i < campaign->roots.count; i++) {
        const char *root = campaign->roots.items[i];
        if ((is_over && !jm_list_has(&open, root)) || !jm_journal_has(root))
            jm_retries_end(root, all_ended);
        else
            jm_say("go on retrying with 'jm-submit --resume', or stop that with --abandon=%s",
                   root);
        close(campaign->locks[i]);
    }
}

enum jm_status jm_campaign_finish(struct jm_campaign *campaign, enum jm_status status)
{
    bool follows =
        campaign->selection.count && (campaign->ran_here || (status == JM_OK && !jm_interrupted()));
    bool is_whole = status == JM_OK;

    if (follows) {
        status = jm_worse(status, follow(campaign));
        status = jm_worse(status, report(campaign));
    }
    end_retries(campaign, is_whole && status != JM_IO && !jm_interrupted());
    jm_selection_release(&campaign->selection);
    return status;
}

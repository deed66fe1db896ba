/* One run over a batch, first or resumed: its sends, their receipts, and the word on how it stands.
 */
#include <signal.h>
#include <unistd.h>

#include "base/out.h"
#include "base/process.h"
#include "base/term.h"
#include "submit/campaign.h"
#include "submit/journal.h"
#include "submit/receipts.h"
#include "submit/sender.h"

enum { MOST_NAMED = 3 };

struct run {
    struct jm_receipts receipts;
    size_t sent;
};

/* The journal comes first, so that it knows of all else that is made. */
static int begin(struct jm_sender *sender, struct jm_error *err)
{
    struct jm_batch *batch = &sender->batch;

    if (jm_journal_create(batch, &sender->presence, err) < 0)
        return -1;
    if (sender->guard >= 0)
        close(sender->guard);
    sender->guard = -1;
    sender->ends.batch = jm_batch_name(batch);
    if (sender->target.type->has_directories &&
        jm_keep_environment(batch, &sender->target, err) < 0)
        return -1;
    return jm_keep_snapshot(batch, &sender->target, err);
}

static int send_one(struct jm_sender *sender, const size_t *jobs, size_t count, void *context,
                    struct jm_error *err)
{
    struct run *run = context;

    jm_progress(run->sent, sender->batch.count, sender->target.type->await ? "started" : "sent");
    int result = jm_sender_send(sender, jobs, count, err);
    if (result != 0)
        return result;
    run->sent += count;
    return jm_receipts_print(&run->receipts, false, err);
}

int jm_sender_finish(struct jm_sender *sender, struct jm_error *err)
{
    jm_drop_kept(&sender->batch);
    return jm_journal_finish(&sender->batch, err);
}

const char *jm_sender_name_jobs(struct jm_sender *sender, enum jm_send_state state)
{
    const struct jm_batch *batch = &sender->batch;
    size_t count = jm_batch_count(batch, state);
    struct jm_error ignored = {0};
    struct jm_list names = {0};
    struct jm_job job;

    for (size_t i = 0; i < batch->count && names.count < MOST_NAMED; i++)
        if (jm_entry_state(&batch->entries[i]) == state &&
            jm_batch_job(batch, i, JM_AS_SENT, &job, &sender->arena, &ignored) == 0)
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
    size_t doubtful = jm_batch_count(batch, JM_DOUBTFUL),
           withdrawn = jm_batch_count(batch, JM_WITHDRAWN);
    const char *name = jm_batch_name(batch);
    struct jm_error err = {0};

    if (withdrawn)
        jm_say("killed before they were sent: %s", jm_sender_name_jobs(sender, JM_WITHDRAWN));
    if (!unsent && !doubtful && told) {
        if (jm_sender_finish(sender, &err) < 0)
            return jm_say_error(&err);
        return withdrawn && !sender->resumes ? JM_NO : JM_OK;
    }
    if (!sent && !doubtful && !sender->resumes) {
        if (batch->path) {
            jm_drop_kept(batch);
            unlink(batch->path);
        }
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

/* Hand the jobs that were sent to the campaign. Those that run here must have ended first. */
static enum jm_status hand_over(struct jm_sender *sender)
{
    struct jm_target *target = &sender->target;
    size_t sent = jm_batch_count(&sender->batch, JM_SENT);

    if (target->type->await) {
        jm_progress(sent - 1, sent, "ended");
        for (size_t running; (running = target->type->await(target));)
            jm_progress(sent - running, sent, "ended");
        jm_progress_clear();
    }
    return jm_campaign_add_batch(sender->campaign, &sender->batch);
}

enum jm_status jm_sender_run(struct jm_sender *sender)
{
    const struct jm_output *output = sender->campaign->output;
    bool dirac = output->format == JM_FORMAT_DIRAC;
    bool waits = sender->campaign->waits || sender->target.type->await;
    /* A table of the results names the jobs too, so there it takes the place of the receipts. */
    bool has_receipts = !waits || dirac || (jm_output_is_records(output) && !output->columns);
    struct run run = {.sent = jm_batch_count(&sender->batch, JM_SENT)};
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    signal(SIGPIPE, SIG_IGN);
    jm_interrupt_defer();
    bool told =
        jm_receipts_open(&run.receipts, &sender->batch, has_receipts ? output : NULL, &err) == 0;
    if (told && (sender->resumes || begin(sender, &err) == 0))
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
    if (sender->presence >= 0)
        close(sender->presence);
    if (waits && jm_batch_count(&sender->batch, JM_SENT))
        status = jm_worse(status, hand_over(sender));
    return status;
}

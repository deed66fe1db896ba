/* Sending jobs again, for --again and --retry. The jobs of one earlier batch make one new batch. */
#include <fcntl.h>
#include <unistd.h>

#include "base/out.h"
#include "record/read.h"
#include "submit/campaign.h"
#include "submit/intake.h"
#include "submit/journal.h"
#include "submit/raise.h"
#include "submit/status.h"
#include "systems/system.h"

struct round {
    struct jm_campaign *campaign;
    struct jm_selector *selector;
    const struct jm_submission *given; /* NULL for a retry */
    const struct jm_list *assignments;
    struct jm_selection held; /* earlier attempts that stay in their queue, and are now replaced */
    size_t messages;
    const char *other_batch; /* the last unfinished one that was found to hold a next attempt */
    bool other_is_attended;
    enum jm_status status;
};

static void say_why_not(struct round *round, const struct jm_tracked *job, const char *why)
{
    if (round->messages++ < JM_MAX_MESSAGES)
        jm_say("job %s is not sent again: %s", job->id, why);
}

static void pass_over(struct round *round, const struct jm_tracked *job, const char *why)
{
    say_why_not(round, job, why);
    round->status = jm_worse(round->status, JM_NO);
}

/* Whether another jm-submit is sending the batch NAME, or has just finished that. */
static bool is_being_sent(const char *name)
{
    struct jm_error ignored = {0};
    struct jm_batch batch;
    bool is_attended =
        jm_journal_open_named(&batch, name, &ignored) > 0 && jm_journal_is_attended(&batch);

    jm_batch_release(&batch);
    if (!is_attended) { /* its sender files it before it leaves */
        is_attended = jm_journal_open_named(&batch, name, &ignored) > 0 && !batch.is_unfinished;
        jm_batch_release(&batch);
    }
    jm_error_clear(&ignored);
    return is_attended;
}

/* The next attempt at JOB is in the unfinished batch NAME, and has no id yet. */
static void leave_to_other(struct round *round, const struct jm_tracked *job, const char *name,
                           struct jm_arena *arena)
{
    if (!round->other_batch || strcmp(round->other_batch, name) != 0)
        round->other_is_attended = is_being_sent(name);
    round->other_batch = name;
    if (round->other_is_attended && round->campaign->waits) /* it cannot tell how the job ends */
        pass_over(round, job, "another jm-submit is doing that now");
    else if (round->other_is_attended)
        say_why_not(round, job, "another jm-submit is doing that now");
    else
        pass_over(round, job,
                  jm_arena_printf(
                      arena,
                      "its next attempt is in the unfinished batch %s; run 'jm-submit --resume'",
                      name));
}

/* Fill SUBMISSION as that of BATCH was, but for what the user has now given. Its settings are a new
 * reference. */
static int recall_submission(const struct round *round, const struct jm_batch *batch,
                             struct jm_submission *submission, struct jm_error *err)
{
    static const char *some_command[] = {"", NULL};
    const json_t *head = batch->head;
    struct jm_job_source *source = &submission->source;

    if (round->given)
        *submission = *round->given;
    else
        *submission = (struct jm_submission){.id_file = jm_json_get_text(head, "id_file")};
    if (!submission->workdir)
        submission->workdir = jm_json_get_text(head, "workdir");
    if (json_is_true(json_object_get(head, "exec")))
        source->command = (struct jm_list){some_command, 1};
    source->literal |= json_is_true(json_object_get(head, "literal"));
    /* To name the same target again does not drop the settings that the jobs had there. */
    if (submission->target &&
        !jm_str_is(jm_str_of(jm_json_get_text(head, "target")), submission->target)) {
        json_incref(submission->settings);
        return 0;
    }
    submission->target = jm_json_get_text(head, "target");
    submission->settings = json_deep_copy(batch->settings);
    json_unpack(batch->head, "{s:[ii]}", "dirac", &source->version.major, &source->version.memory);
    if (source->overrides.power <= 0)
        source->overrides.power = json_number_value(json_object_get(head, "power"));
    for (size_t i = 0; round->assignments && i < round->assignments->count; i++)
        if (jm_settings_assign(submission->settings, round->assignments->items[i], err) < 0)
            return -1;
    return 0;
}

/* Whether the user's OVERRIDES themselves set what FAILED ran out of. */
static bool is_overridden(const struct jm_patch *patch, const struct jm_tracked *failed)
{
    if (failed->status.cause == JM_CAUSE_MEMORY)
        return patch->replaced & JM_FIELD_BIT(memory_bytes);
    return patch->replaced & (JM_FIELD_BIT(wall_time_s) | JM_FIELD_BIT(cpu_work));
}

/* OPTIONS tell what the attempt NUMBER gets more of; they are NULL if it asks for the same. */
static void announce(struct round *round, const struct jm_tracked *failed, int64_t number,
                     const char *options, struct jm_arena *arena)
{
    const char *reason = jm_reason_of(failed, arena);

    if ((!options && round->given) || round->messages++ >= JM_MAX_MESSAGES)
        return;
    if (!reason)
        reason = "it failed";
    if (options)
        jm_say("job %s: %s; attempt %" PRId64 " gets %s", failed->id, reason, number, options);
    else
        jm_say("job %s: %s; attempt %" PRId64 " follows", failed->id, reason, number);
}

static int take_again(struct round *round, struct jm_intake *intake, const struct jm_patch *patch,
                      const struct jm_batch *batch, size_t place, struct jm_tracked *failed,
                      struct jm_arena *arena, struct jm_error *err)
{
    struct jm_suggestion raised = {JM_UNSET, JM_UNSET, JM_UNSET};
    struct jm_attempt attempt;
    struct jm_job asked, sent;

    if (jm_batch_job(batch, place, JM_AS_ASKED, &asked, arena, err) < 0 ||
        jm_batch_job(batch, place, JM_AS_SENT, &sent, arena, err) < 0 ||
        jm_batch_attempt(batch, place, &attempt, arena, err) < 0)
        return -1;
    memcpy(failed->attempt.steps, attempt.steps, sizeof attempt.steps); /* a receipt has none */
    jm_patch_apply(patch, &asked, arena);
    if (!is_overridden(patch, failed) &&
        jm_raise_limit(&intake->sender.target, &asked, failed, &raised, arena, err) < 0)
        return -1;
    attempt.number = JM_MAX(attempt.number, 1) + 1;
    attempt.of_id = failed->id;
    attempt.of_mark = failed->mark;
    attempt.retries = round->given ? round->given->retries : attempt.retries - 1;
    jm_job_ask_for(&asked, raised, arena);
    jm_job_ask_for(&sent, raised, arena);
    jm_job_apply_power(&sent, intake->power);
    int result = round->given ? jm_intake_take(intake, &asked, attempt, arena, err)
                              : jm_intake_take_checked(intake, &sent, &asked, &attempt, arena, err);
    if (result == 0)
        announce(round, failed, attempt.number, jm_suggestion_options(raised, arena), arena);
    return result;
}

/* Take the JOBS, at PLACES of BATCH, that still have no later attempt. */
static int take_all(struct round *round, struct jm_intake *intake, struct jm_batch *batch,
                    const struct jm_query *jobs, const size_t *places, struct jm_error *err)
{
    const struct jm_job_source *source = &intake->submission->source;
    struct jm_arena arena = {0};
    struct jm_patch patch;

    if (jm_patch_prepare(&patch, &source->overrides, intake->sender.target.version, jobs->arena,
                         err) < 0 ||
        (intake->sender.guard = jm_lock_attempts(jobs->arena, err)) < 0)
        return -1;
    jm_forget_attempts(round->selector);
    if (!round->given)
        jm_mark_withdrawn(batch);
    for (size_t i = 0; i < jobs->count && !err->status; i++, jm_arena_reset(&arena)) {
        struct jm_tracked *job = jobs->jobs[i];
        const struct jm_tracked *later = jm_later_attempt(round->selector, job);
        if (later && !later->id)
            leave_to_other(round, job, later->batch, &arena);
        if (later)
            continue;
        if (!round->given && batch->entries[places[i]].withdrawn) {
            say_why_not(round, job, "jm-kill has stopped its retries");
            continue;
        }
        if (take_again(round, intake, &patch, batch, places[i], job, &arena, err) == 0) {
            if (job->status.stays_queued)
                jm_selection_add(&round->held, *job);
        } else if (err->status == JM_NO) {
            pass_over(round, job, err->message);
            jm_error_clear(err);
        }
    }
    jm_arena_release(&arena);
    return err->status ? -1 : 0;
}

static void send_batch(struct jm_batch *batch, struct jm_query *jobs, const size_t *places,
                       void *context)
{
    struct round *round = context;
    struct jm_submission submission = {0};
    struct jm_intake intake = {&submission, .sender = {.batch.fd = -1, .guard = -1}};
    struct jm_error err = {0};

    for (size_t i = 0; !batch && i < jobs->count; i++)
        pass_over(round, jobs->jobs[i], JM_NOT_IN_JOURNAL);
    if (!batch || jm_interrupted())
        return;
    const char *cwd = jm_json_get_text(batch->head, "cwd");
    intake.earlier = jm_selection_ends(round->selector->selection, jobs->jobs[0]->batch);
    intake.root = round->given ? NULL : jm_batch_root(batch->head);
    if (chdir(cwd) < 0)
        jm_fail_errno(&err, "cannot return to '%s', where the jobs were submitted", cwd);
    else if (recall_submission(round, batch, &submission, &err) == 0 &&
             jm_intake_open(&intake, round->campaign, &err) == 0) {
        if (intake.root)
            intake.sender.target.snapshot = jm_json_get_text(batch->head, "snapshot");
        if (take_all(round, &intake, batch, jobs, places, &err) == 0 && intake.sender.batch.count)
            round->status = jm_worse(round->status, jm_intake_send(&intake));
    }
    if (err.status)
        round->status = jm_worse(round->status, jm_say_error(&err));
    jm_intake_release(&intake);
    json_decref(submission.settings);
}

/* A job that was held for its memory must not be released once another has taken its place. Its
 * failure stays as it was written down. */
static void remove_replaced(struct round *round)
{
    struct jm_selection *held = &round->held;

    jm_forget_attempts(round->selector);
    for (struct jm_tracked *job = held->jobs; job < held->jobs + held->count; job++) {
        const struct jm_tracked *later = jm_later_attempt(round->selector, job);
        job->is_wanted = later && later->id;
    }
    round->status =
        jm_worse(round->status, jm_selection_ask(held, jm_is_wanted, jm_ask_kill, NULL));
    jm_selection_release(held);
}

enum jm_status jm_send_again(struct jm_campaign *campaign, struct jm_selector *selector,
                             const struct jm_submission *submission,
                             const struct jm_list *assignments)
{
    struct round round = {campaign, selector, submission, assignments};
    struct jm_selection wanted = {0}; /* apart, since the campaign's jobs move as more are added */
    int here = open(".", O_PATH | O_CLOEXEC);

    for (size_t i = 0; i < selector->selection->count; i++) {
        struct jm_tracked job = selector->selection->jobs[i];
        job.is_fresh = true;
        if (job.is_wanted)
            jm_selection_add(&wanted, job);
    }
    jm_selection_entries(&wanted, send_batch, &round);
    remove_replaced(&round);
    if (round.messages > JM_MAX_MESSAGES)
        jm_say("and so on for %zu more jobs", round.messages - JM_MAX_MESSAGES);
    if (here >= 0 && fchdir(here) < 0)
        jm_say("note: cannot return to the current directory");
    if (here >= 0)
        close(here);
    jm_selection_release(&wanted);
    return round.status;
}

/* Mark the jobs that have failed, and those that were cancelled if STATES name those. Return how
 * many there are. */
static size_t choose_failed(struct jm_selection *selection, unsigned states, enum jm_status *status)
{
    size_t failed = 0, unknown = 0, cancelled = 0;

    for (struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        bool is_cancelled = job->status.state == JM_CANCELLED;
        job->is_wanted = !job->fault && (job->status.state == JM_FAILED ||
                                         (is_cancelled && states & 1U << JM_CANCELLED));
        cancelled += is_cancelled && !job->is_wanted;
        failed += job->is_wanted;
        if (job->fault || job->status.state != JM_UNKNOWN)
            continue;
        if (unknown++ < JM_MAX_MESSAGES)
            jm_say("job %s is not sent again, as it may not have failed: %s", job->id,
                   jm_why_unknown(job, &selection->arena));
        *status = jm_worse(*status, JM_NO);
    }
    if (cancelled && !failed)
        jm_say("%zu cancelled job%s would go with --state cancelled", cancelled,
               jm_plural(cancelled));
    return failed;
}

enum jm_status jm_submit_again(const struct jm_submission *submission,
                               const struct jm_selection_request *request,
                               const struct jm_list *assignments)
{
    struct jm_selection_request plain = {.config = request->config};
    struct jm_selection selection = {.measures = true};
    struct jm_selector selector;
    struct jm_campaign campaign;
    struct jm_submission given = *submission;

    if (given.workdir && *given.workdir) /* the jobs go from where they first went */
        given.workdir = jm_absolute_path(given.workdir, &selection.arena);
    jm_selector_start(&selector, &selection, request);
    if (submission->target && !request->groups.count) /* it decides between jobs that share an id */
        selector.usual = submission->target;
    enum jm_status status = jm_selector_run(&selector), sent = JM_OK;
    jm_take_latest(&selector, 0);
    status = jm_worse(status, jm_ask_status(&selection, NULL));
    jm_narrow(&selection, request);
    jm_campaign_start(&campaign, &plain, &submission->output,
                      submission->wait || submission->retries);
    if (choose_failed(&selection, request->states, &status))
        sent = jm_send_again(&campaign, &selector, &given, assignments);
    else if (status == JM_OK)
        jm_say("no job has failed, so none is sent again");
    jm_selection_release(&selection);
    /* A job that was passed over does not keep the others from being followed. */
    return jm_worse(jm_worse(status, sent),
                    jm_campaign_finish(&campaign, sent == JM_NO ? JM_OK : sent));
}

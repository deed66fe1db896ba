#include "submit/selection.h"

#include "base/out.h"
#include "base/process.h"
#include "base/term.h"
#include "submit/journal.h"
#include "target/jobdir.h"

enum {
    FIRST_POLL_MS = 500, /* each later wait is a quarter longer, or twice as long after a failure */
    SLOWEST_POLL_MS = 30000,
    USUAL_SIGNALS = 32,
    MOST_FIRST_FAILURES = 5, /* of a target that has never answered: 7.5 s */
    MOST_FAILURES = 10,      /* of one that has: two minutes or more, enough for a restart */
};

static const struct jm_job_status *recorded_end(struct jm_selection *selection,
                                                const struct jm_tracked *job)
{
    if (!job->batch || !job->mark)
        return NULL;
    return jm_ends_find(jm_selection_ends(selection, job->batch), job->mark, job->id);
}

static bool same_text(const char *a, const char *b)
{
    return jm_str_same(jm_str_of(a), jm_str_of(b));
}

/* For the jobs that the scheduler does not know. */
static void recall_ends(struct jm_selection *selection, struct jm_target *target,
                        const struct jm_query *query)
{
    struct jm_query traced = {jm_alloc(query->count, sizeof(struct jm_tracked *)), 0, query->arena};

    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (job->status.state != JM_UNKNOWN)
            continue;
        const struct jm_job_status *recorded = recorded_end(selection, job);
        const char *run = recorded ? jm_jobdir_run(job->dir, query->arena) : NULL;
        bool is_current = recorded && (!run || !recorded->run || same_text(run, recorded->run));
        if (is_current && jm_has_ended(recorded->state)) {
            job->status = *recorded;
        } else if (job->dir) {
            if (!is_current) /* else the trace is of the run before it came to life again */
                jm_jobdir_read_end(job->dir, &job->status, query->arena);
            traced.jobs[traced.count++] = job;
        }
    }
    if (target->type->read_logs)
        target->type->read_logs(&traced);
    free(traced.jobs);
}

/* Fill in what an earlier look at the same end knew. Return whether END tells anything new. */
static bool merge(struct jm_job_status *end, const struct jm_job_status *recorded)
{
    if (!recorded || recorded->state != end->state)
        return true;
    bool is_new = end->cause && end->cause != recorded->cause;
    if (!end->cause)
        end->cause = recorded->cause;
    for (const struct jm_job_status_field *field = jm_job_status_amounts; field->key; field++) {
        int64_t *amount = jm_job_status_amount(end, field);
        if (*amount == JM_UNSET)
            *amount = *jm_job_status_amount(recorded, field);
        is_new |= *amount != *jm_job_status_amount(recorded, field);
    }
    return is_new || (end->run && !same_text(end->run, recorded->run));
}

static enum jm_cause cause_by_exit_code(int64_t exit_code)
{
    if (exit_code > 128 && exit_code < 128 + USUAL_SIGNALS)
        return JM_CAUSE_SIGNAL;
    return exit_code > 0 ? JM_CAUSE_EXIT : JM_CAUSE_OTHER;
}

/* A scheduler's accounting may keep only seven bits of an exit status; jm may know all eight. */
static void restore_exit_code(struct jm_tracked *job, const struct jm_job_status *recorded,
                              struct jm_arena *arena)
{
    struct jm_job_status traced;

    if (job->status.exit_code < 0 || job->status.exit_code >= 128)
        return;
    if (!recorded && jm_jobdir_read_end(job->dir, &traced, arena))
        recorded = &traced;
    if (recorded && recorded->exit_code == job->status.exit_code + 128 &&
        cause_by_exit_code(recorded->exit_code) == JM_CAUSE_EXIT)
        job->status.exit_code = recorded->exit_code;
}

/* Return whether anything was added to the ends of JOB's batch. */
static bool record_end(struct jm_selection *selection, struct jm_tracked *job,
                       struct jm_arena *arena)
{
    const struct jm_job_status *recorded = recorded_end(selection, job);
    struct jm_job_status *status = &job->status, revival = jm_job_status_of(status->state);

    if (status->is_deleted && recorded && jm_has_ended(recorded->state))
        *status = *recorded;
    if (status->state == JM_FAILED)
        restore_exit_code(job, recorded, arena);
    if (jm_has_ended(status->state)) {
        if (status->state == JM_FAILED && !status->cause &&
            !(recorded && recorded->state == JM_FAILED && recorded->exit_code == status->exit_code))
            status->cause = cause_by_exit_code(status->exit_code);
        if (!merge(status, recorded) || !job->batch || !job->mark)
            return false;
        if (job->dir)
            status->run = jm_jobdir_run(job->dir, arena);
    } else if (status->state != JM_UNKNOWN && recorded && jm_has_ended(recorded->state)) {
        revival.run = recorded->run;
        status = &revival;
    } else {
        return false;
    }
    jm_ends_add(jm_selection_ends(selection, job->batch), job->mark, job->id, status);
    return true;
}

void jm_record_ends(struct jm_selection *selection, const struct jm_query *query)
{
    bool *is_new = jm_alloc(query->count, sizeof *is_new);
    struct jm_error err = {0};

    for (size_t i = 0; i < query->count; i++)
        is_new[i] = record_end(selection, query->jobs[i], query->arena);
    for (size_t i = 0; i < query->count; i++) {
        const struct jm_tracked *job = query->jobs[i];
        struct jm_ends *ends = is_new[i] ? jm_selection_ends(selection, job->batch) : NULL;
        if (!ends || !ends->unsaved.n)
            continue;
        if (jm_ends_save(ends, &err) == 0)
            jm_drop_snapshot_after(job, ends);
        else
            jm_target_note(job->target, "how the jobs ended is not kept: %s", err.message);
        jm_error_clear(&err);
    }
    free(is_new);
}

static int ask_target(struct jm_target *target, struct jm_query *query, void *context,
                      struct jm_error *err)
{
    struct jm_selection *selection = context;

    for (size_t i = 0; i < query->count; i++)
        query->jobs[i]->status = jm_job_status_of(JM_UNKNOWN);
    if (jm_target_locate(target, err) < 0 || target->type->status(target, query, err) < 0)
        return -1;
    for (struct jm_ends *ends = selection->ends; ends; ends = ends->next)
        jm_ends_read(ends, NULL);
    recall_ends(selection, target, query);
    jm_record_ends(selection, query);
    for (size_t i = 0; i < query->count; i++)
        if (query->jobs[i]->id_is_reused)
            jm_target_note(target,
                           "the id %s has since gone to another job, which is not the one meant",
                           query->jobs[i]->id);
    return 0;
}

enum jm_status jm_ask_status(struct jm_selection *selection, jm_pick_fn *pick)
{
    return jm_selection_ask(selection, pick, ask_target, selection);
}

static bool is_under_way(const struct jm_tracked *job)
{
    return job->status.state == JM_PENDING || job->status.state == JM_RUNNING;
}

struct waiting {
    struct jm_selection *selection;
    struct jm_map targets; /* a struct patience for each */
    bool failed;           /* in this round */
};

struct patience {
    int failures;
    bool has_answered;
};

static struct patience *patience_for(struct waiting *waiting, const struct jm_target *target)
{
    struct jm_arena *arena = &waiting->selection->arena;
    uintptr_t address = (uintptr_t)target;
    void **slot =
        jm_map_slot(&waiting->targets, arena, (struct jm_str){(char *)&address, sizeof address});

    if (!*slot)
        *slot = jm_arena_array(arena, 1, sizeof(struct patience));
    return *slot;
}

/* After a failure of the scheduler the jobs count as pending, and so are asked about again. */
static int poll_target(struct jm_target *target, struct jm_query *query, void *context,
                       struct jm_error *err)
{
    struct waiting *waiting = context;
    struct patience *patience = patience_for(waiting, target);
    struct jm_arena scratch = {0};
    int result = ask_target(target, &(struct jm_query){query->jobs, query->count, &scratch},
                            waiting->selection, err);

    patience->has_answered |= result == 0;
    patience->failures = result < 0 ? patience->failures + 1 : 0;
    bool tries_again =
        result < 0 && err->status == JM_IO &&
        patience->failures < (patience->has_answered ? MOST_FAILURES : MOST_FIRST_FAILURES);
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (result < 0)
            job->status = jm_job_status_of(tries_again ? JM_PENDING : JM_UNKNOWN);
        /* Text is kept only if it is final, so that a wait of days does not grow. */
        if (is_under_way(job))
            job->status = jm_job_status_of(job->status.state);
        jm_job_status_keep(&job->status, query->arena);
    }
    jm_arena_release(&scratch);
    if (!tries_again)
        return result;
    waiting->failed = true;
    jm_progress_clear();
    jm_say("%s; trying again", err->message);
    jm_error_clear(err);
    return 0;
}

/* Return how many jobs are still under way. */
static size_t show_progress(const struct jm_selection *selection)
{
    char what[sizeof "ended, 18446744073709551615 running"];
    size_t left = 0, running = 0;

    for (size_t i = 0; i < selection->count; i++) {
        left += !selection->jobs[i].fault && is_under_way(&selection->jobs[i]);
        running += selection->jobs[i].status.state == JM_RUNNING;
    }
    snprintf(what, sizeof what, "ended, %zu running", running);
    if (left)
        jm_progress(selection->count - left, selection->count, what);
    return left;
}

enum jm_status jm_await_ends(struct jm_selection *selection)
{
    struct waiting waiting = {selection};
    enum jm_status status = jm_selection_ask(selection, NULL, poll_target, &waiting);

    for (int64_t step = FIRST_POLL_MS; show_progress(selection) && jm_pause(step);) {
        waiting.failed = false;
        status = jm_worse(status, jm_selection_ask(selection, is_under_way, poll_target, &waiting));
        step = JM_MIN(waiting.failed ? step * 2 : step + step / 4, SLOWEST_POLL_MS);
    }
    jm_progress_clear();
    return status;
}

#include "submit/selection.h"

#include "base/out.h"
#include "submit/journal.h"
#include "target/jobdir.h"

enum { USUAL_SIGNALS = 32 };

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

/* Ask about the jobs of QUERY whose status is not fresh. */
static int ask_stale(struct jm_target *target, const struct jm_query *query, struct jm_error *err)
{
    struct jm_query stale = {jm_alloc(query->count, sizeof(struct jm_tracked *)), 0, query->arena};
    int result = jm_target_locate(target, err);

    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (!job->is_fresh) {
            job->status = jm_job_unknown;
            stale.jobs[stale.count++] = job;
        }
        job->is_fresh = false;
    }
    if (result == 0 && stale.count)
        result = target->type->status(target, &stale, err);
    for (size_t i = 0; i < query->count; i++)
        query->jobs[i]->is_listed = query->jobs[i]->status.state != JM_UNKNOWN;
    free(stale.jobs);
    return result;
}

static bool has_recorded_use(struct jm_selection *selection, const struct jm_tracked *job)
{
    const struct jm_job_status *recorded = recorded_end(selection, job), *status = &job->status;

    return recorded && recorded->state == status->state && recorded->cpu_s != JM_UNSET &&
           (status->elapsed_s == JM_UNSET || status->elapsed_s == recorded->elapsed_s);
}

/* What a job used is asked only until it has been written down. */
static void measure(struct jm_selection *selection, struct jm_target *target,
                    const struct jm_query *query, bool also_running)
{
    struct jm_query due = {jm_alloc(query->count, sizeof(struct jm_tracked *)), 0, query->arena};

    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        bool is_due = (also_running && job->status.state == JM_RUNNING) ||
                      (jm_has_ended(job->status.state) && !has_recorded_use(selection, job));
        job->awaits_figures = false;
        if (job->is_listed && is_due)
            due.jobs[due.count++] = job;
    }
    if (due.count)
        target->type->measure(target, &due);
    free(due.jobs);
}

static void fill(int64_t *amount, int64_t known)
{
    if (*amount == JM_UNSET && known)
        *amount = known;
}

/* Let the scheduler and the receipt make up for what the other does not tell. */
static void complete(struct jm_tracked *job, struct jm_arena *arena)
{
    struct jm_job_status *status = &job->status;

    if (!job->name && status->name.n)
        job->name = jm_arena_copy(arena, status->name);
    if (status->state == JM_UNKNOWN)
        return;
    fill(&status->cpus, job->asked.cpus);
    fill(&status->memory_bytes, job->asked.memory_bytes);
    fill(&status->wall_time_s, job->asked.wall_time_s);
    fill(&status->work_limit, job->asked.cpu_work);
    fill(&status->submit_time, job->submit_time);
}

static int look(struct jm_selection *selection, struct jm_target *target, struct jm_query *query,
                bool measures_running, struct jm_error *err)
{
    if (ask_stale(target, query, err) < 0)
        return -1;
    for (struct jm_ends *ends = selection->ends; ends; ends = ends->next)
        jm_ends_read(ends, NULL);
    recall_ends(selection, target, query);
    for (size_t i = 0; i < query->count; i++)
        complete(query->jobs[i], &selection->arena);
    if (selection->measures && target->type->measure)
        measure(selection, target, query, measures_running);
    jm_record_ends(selection, query);
    for (size_t i = 0; i < query->count; i++)
        if (query->jobs[i]->id_is_reused)
            jm_target_note(target,
                           "the id %s has since gone to another job, which is not the one meant",
                           query->jobs[i]->id);
    return 0;
}

static int ask_target(struct jm_target *target, struct jm_query *query, void *selection,
                      struct jm_error *err)
{
    return look(selection, target, query, true, err);
}

static int ask_details(struct jm_target *target, struct jm_query *query, void *context,
                       struct jm_error *err)
{
    (void)context, (void)err;
    if (target->type->tell_details)
        target->type->tell_details(query);
    for (size_t i = 0; i < query->count; i++)
        complete(query->jobs[i], query->arena);
    return 0;
}

void jm_ask_details(struct jm_selection *selection, jm_pick_fn *pick)
{
    jm_selection_ask(selection, pick, ask_details, NULL);
}

int jm_look_briefly(struct jm_selection *selection, struct jm_target *target,
                    struct jm_query *query, struct jm_error *err)
{
    return look(selection, target, query, false, err);
}

enum jm_status jm_ask_status(struct jm_selection *selection, jm_pick_fn *pick)
{
    return jm_selection_ask(selection, pick, ask_target, selection);
}

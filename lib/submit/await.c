/* Waiting for jobs to end. */
#include "base/out.h"
#include "base/process.h"
#include "base/term.h"
#include "submit/summary.h"

enum {
    FIRST_POLL_MS = 500, /* each later wait is a quarter longer, or twice as long after a failure */
    SLOWEST_POLL_MS = 30000,
    FIGURES_POLL_MS = 1000, /* the accounting has them some seconds after the end */
    MOST_LOOKS_FOR_FIGURES = 10,
    MOST_FIRST_FAILURES = 5, /* of a target that has never answered: 7.5 s */
    MOST_FAILURES = 10,      /* of one that has: two minutes or more, enough for a restart */
};

static bool is_under_way(const struct jm_tracked *job)
{
    return job->status.state == JM_PENDING || job->status.state == JM_RUNNING;
}

bool jm_is_awaited(const struct jm_tracked *job)
{
    return !job->fault &&
           (!job->looks || (job->awaits_figures && job->looks < MOST_LOOKS_FOR_FIGURES));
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
    int result = jm_look_briefly(waiting->selection, target,
                                 &(struct jm_query){query->jobs, query->count, &scratch}, err);

    patience->has_answered |= result == 0;
    patience->failures = result < 0 ? patience->failures + 1 : 0;
    bool tries_again =
        result < 0 && err->status == JM_IO &&
        patience->failures < (patience->has_answered ? MOST_FAILURES : MOST_FIRST_FAILURES);
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        if (result < 0)
            job->status = jm_job_status_of(tries_again ? JM_PENDING : JM_UNKNOWN);
        job->looks = is_under_way(job) ? 0 : job->looks + 1;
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

/* Return whether the wait goes on; in *IS_NEAR_END, whether only figures are still to come. */
static bool show_progress(const struct jm_selection *selection, jm_pick_fn *enough,
                          bool *is_near_end)
{
    struct jm_state_counts counts = {0};
    struct jm_buf words = {0};
    size_t awaited = 0, left = 0;

    for (const struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        if (enough && !job->fault && !jm_is_awaited(job) && enough(job))
            return false;
        awaited += jm_is_awaited(job);
        left += !job->fault && is_under_way(job);
        counts.of[job->status.state]++;
    }
    jm_buf_puts(&words, "ended; ");
    jm_state_counts_write(&words, &counts, false);
    if (awaited)
        jm_progress(selection->count - left, selection->count, jm_buf_cstr(&words));
    jm_buf_release(&words);
    *is_near_end = !left;
    return awaited;
}

enum jm_status jm_await_ends(struct jm_selection *selection, jm_pick_fn *enough)
{
    struct waiting waiting = {selection};
    enum jm_status status = jm_selection_ask(selection, jm_is_awaited, poll_target, &waiting);
    bool is_near_end;

    for (int64_t step = FIRST_POLL_MS; show_progress(selection, enough, &is_near_end) &&
                                       jm_pause(is_near_end ? FIGURES_POLL_MS : step);) {
        waiting.failed = false;
        status =
            jm_worse(status, jm_selection_ask(selection, jm_is_awaited, poll_target, &waiting));
        step = JM_MIN(waiting.failed ? step * 2 : step + step / 4, SLOWEST_POLL_MS);
    }
    jm_progress_clear();
    return status;
}

#include "submit/roster.h"

#include "base/out.h"
#include "submit/progress.h"

const char JM_SAID[] = "its target did not answer";

struct jm_tracked *jm_roster_add(struct jm_roster *roster, struct jm_tracked job)
{
    job.standing = jm_standing_of(JM_UNKNOWN);
    roster->jobs = jm_grow(roster->jobs, roster->count, &roster->room, sizeof job);
    roster->jobs[roster->count] = job;
    return &roster->jobs[roster->count++];
}

int jm_roster_add_batch(struct jm_roster *roster, const struct jm_batch *batch,
                        struct jm_target *target, const struct jm_list *groups,
                        struct jm_error *err)
{
    struct jm_arena scratch = {0}, *arena = &roster->arena;
    struct jm_tracked sent;
    struct jm_job job;
    int result = 0;

    for (size_t i = 0; result == 0 && i < batch->count; i++, jm_arena_reset(&scratch)) {
        if (batch->entries[i].fate != JM_SENT ||
            (result = jm_batch_track(batch, i, &sent, &job, &scratch, err)) < 0 ||
            (groups && !(job.job_group && jm_list_has_nocase(groups, job.job_group))))
            continue;
        jm_roster_add(roster,
                      (struct jm_tracked){jm_arena_strdup(arena, sent.id),
                                          jm_arena_strdup(arena, sent.name),
                                          jm_arena_strdup(arena, sent.dir),
                                          jm_list_copy(&sent.output_sandbox, arena), target});
    }
    jm_arena_release(&scratch);
    return result;
}

enum jm_status jm_roster_ask(struct jm_roster *roster, jm_pick_fn *pick, jm_ask_fn *ask,
                             void *context)
{
    struct jm_query query = {jm_alloc(roster->count + 1, sizeof(struct jm_tracked *)), 0,
                             &roster->arena};
    bool *asked = jm_alloc(roster->count + 1, sizeof *asked);
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    for (size_t first = 0; first < roster->count; first++, query.count = 0) {
        struct jm_target *target = roster->jobs[first].target;
        for (size_t i = asked[first] ? roster->count : first; i < roster->count; i++) {
            struct jm_tracked *job = &roster->jobs[i];
            asked[i] |= job->target == target;
            if (job->target == target && !job->fault && (!pick || pick(job)))
                query.jobs[query.count++] = job;
        }
        if (!query.count || ask(target, &query, context, &err) == 0)
            continue;
        jm_progress_clear();
        status = jm_worse(status, jm_say_error(&err));
        for (size_t i = 0; i < query.count; i++)
            query.jobs[i]->fault = JM_SAID;
    }
    free(query.jobs);
    free(asked);
    return status;
}

void jm_roster_release(struct jm_roster *roster)
{
    for (struct jm_opened *opened = roster->opened; opened; opened = opened->next)
        jm_target_close(&opened->target);
    free(roster->jobs);
    jm_arena_release(&roster->arena);
}

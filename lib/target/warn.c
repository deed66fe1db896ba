/* Some systems take any job, and let it wait for ever if nothing can run it. */
#include "base/out.h"
#include "match/result.h"
#include "target/target.h"

enum { MOST_WARNINGS = 5, MOST_KEPT = 10000 };

static void warn(const struct jm_job *job, const struct jm_match_result *result)
{
    const struct jm_advice *advice = result->advice;
    const char *changes = advice->to_job ? jm_advice_lines(advice, " ") : NULL;

    jm_say("warning: %s fits no %s now, so it will wait. What stops it: %s", jm_job_label(job),
           result->pool->type->noun, jm_result_reason(result));
    if (changes)
        jm_say("it would fit %s with: %s", advice->resource, changes);
}

static void match_and_warn(struct jm_target *target, struct jm_pool *pool, const struct jm_job *job,
                           struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    struct jm_match_result result;

    if (jm_result_of(&result, pool, job, arena, &ignored) == 0 && result.verdict == JM_NOWHERE) {
        jm_result_explain(&result, job);
        warn(job, &result);
        target->misfits++;
    }
    jm_error_clear(&ignored);
}

void jm_target_warn_unless_fits(struct jm_target *target, const struct jm_job *job,
                                struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    struct jm_buf key = {0};

    if (target->misfits >= MOST_WARNINGS)
        return;
    struct jm_pool *pool = target->type->pool(target, &ignored);
    jm_error_clear(&ignored);
    if (!pool) {
        target->misfits = MOST_WARNINGS; /* so that the server is not asked again */
        return;
    }
    /* Jobs that ask for the same get one warning. */
    pool->type->key(pool, job, arena, &key);
    if (!jm_map_get(&target->matched, jm_buf_str(&key))) {
        match_and_warn(target, pool, job, arena);
        if (target->matched.count < MOST_KEPT)
            *jm_map_slot(&target->matched, &target->arena, jm_buf_str(&key)) = target;
    }
    jm_buf_release(&key);
}

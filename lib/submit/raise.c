#include "submit/raise.h"

#include "base/units.h"
#include "job/overrides.h"
#include "match/result.h"

void jm_job_ask_for(struct jm_job *job, struct jm_suggestion suggestion, struct jm_arena *arena)
{
    if (suggestion.memory_bytes != JM_UNSET) {
        /* A ceiling that the job has stays, if it is the higher. */
        if (job->memory_limit_bytes != JM_UNSET)
            job->memory_limit_bytes = JM_MAX(job->memory_limit_bytes, suggestion.memory_bytes);
        jm_job_set_memory(job, suggestion.memory_bytes, arena);
    }
    if (suggestion.wall_time_s != JM_UNSET || suggestion.work != JM_UNSET) {
        job->wall_time_s = suggestion.wall_time_s;
        job->cpu_work = suggestion.work;
        jm_job_note_override(job, "time", arena);
    }
}

/* One amount of a suggestion that is being tried against a pool. */
struct trial {
    struct jm_pool *pool;
    const struct jm_job *job;
    struct jm_suggestion *suggestion;
    int64_t *amount;
    struct jm_arena *arena;
};

static bool fits_with(const struct trial *trial, int64_t amount)
{
    struct jm_job job = *trial->job;
    struct jm_match_result result;
    struct jm_error ignored = {0};

    *trial->amount = amount;
    jm_job_ask_for(&job, *trial->suggestion, trial->arena);
    bool fits = jm_result_of(&result, trial->pool, &job, trial->arena, &ignored) == 0 &&
                result.verdict == JM_FITS;
    jm_error_clear(&ignored);
    return fits;
}

/* Lower the trial's amount to the most, in whole UNITs, with which the job fits. Return whether
 * that is more than it HAD. A pool that would not even take what it had is not trusted. */
static bool cap(const struct trial *trial, int64_t had, int64_t unit)
{
    int64_t wanted = *trial->amount, low = had / unit, high = jm_ceil_div(wanted, unit);

    if (had <= 0 || fits_with(trial, wanted) || !fits_with(trial, had)) {
        *trial->amount = wanted;
        return true;
    }
    while (low + 1 < high) {
        int64_t middle = low + (high - low) / 2;
        if (fits_with(trial, middle * unit))
            low = middle;
        else
            high = middle;
    }
    *trial->amount = low * unit;
    return *trial->amount > had;
}

static int cap_memory(struct trial *trial, const struct jm_job_status *failed, struct jm_error *err)
{
    trial->amount = &trial->suggestion->memory_bytes;
    if (cap(trial, failed->memory_bytes, JM_MIB))
        return 0;
    return jm_fail(err, JM_NO, "it ran out of memory at %s, and its %s has no more",
                   jm_size_label(failed->memory_bytes).text, trial->pool->type->noun);
}

static int cap_time(struct trial *trial, const struct jm_job_status *failed, struct jm_error *err)
{
    bool is_work = trial->pool->type->work_name && trial->suggestion->work != JM_UNSET;

    trial->amount = is_work ? &trial->suggestion->work : &trial->suggestion->wall_time_s;
    if (is_work ? cap(trial, failed->work_limit, 1) : cap(trial, failed->wall_time_s, 60))
        return 0;
    return jm_fail(err, JM_NO, "it ran out of time, and its %s gives no more",
                   trial->pool->type->noun);
}

static int64_t next_step(const struct jm_attempt *attempt, const struct jm_job_status *status)
{
    for (size_t i = 0; i < JM_LENGTH(attempt->steps); i++)
        if (attempt->steps[i] > JM_MAX(status->memory_bytes, jm_most_used(status)))
            return attempt->steps[i];
    return JM_UNSET;
}

int jm_raise_limit(struct jm_target *target, const struct jm_job *job,
                   const struct jm_tracked *failed, struct jm_suggestion *raised,
                   struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_job_status *status = &failed->status;
    bool lacked_memory = status->cause == JM_CAUSE_MEMORY;
    struct jm_error ignored = {0};

    *raised = jm_suggest_after(status);
    if (!lacked_memory && status->cause != JM_CAUSE_TIME)
        return 0;
    if (lacked_memory && next_step(&failed->attempt, status) != JM_UNSET)
        raised->memory_bytes = next_step(&failed->attempt, status);
    if (!jm_suggestion_options(*raised, arena))
        return jm_fail(err, JM_NO, "nothing tells how much %s it had; give %s",
                       lacked_memory ? "memory" : "time", lacked_memory ? "--mem" : "--time");
    struct trial trial = {target->type->pool ? target->type->pool(target, &ignored) : NULL, job,
                          raised, .arena = arena};

    jm_error_clear(&ignored);
    if (!trial.pool)
        return 0;
    return lacked_memory ? cap_memory(&trial, status, err) : cap_time(&trial, status, err);
}

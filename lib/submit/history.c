#include "submit/history.h"

#include "base/out.h"
#include "submit/journal.h"
#include "submit/raise.h"
#include "submit/selector.h"
#include "systems/targets.h"

/* What the jobs with one stem get. */
struct sizes {
    struct jm_suggestion suggestion;
    int64_t steps[JM_MOST_STEPS];
    int64_t jobs; /* on which those rest */
    bool is_said;
};

/* Every attempt of the last month that the journal has for the target; then those that only a batch
 * system has, since they were not sent by jm. */
static void find_earlier(struct jm_histories *histories)
{
    const struct jm_submission *submission = histories->submission;
    struct jm_selection_request request = {.since_s = (int64_t)JM_JOURNAL_DAYS * JM_DAY_S,
                                           .target = submission->target,
                                           .config = submission->config};
    struct jm_selection *earlier = &histories->earlier;
    struct jm_selector selector;
    struct jm_map known = {0};

    earlier->measures = true;
    jm_selector_start(&selector, earlier, &request);
    jm_recall_jobs(&selector, JM_JOURNAL_DAYS, NULL);
    struct jm_target *target =
        jm_selector_target(&selector, submission->target, submission->settings, NULL);
    const char *place = jm_selector_is_open(&selector, target) ? jm_target_place(target) : NULL;
    if (!place)
        place = jm_selector_place(&selector, submission->target);
    size_t kept = 0;
    for (size_t i = 0; i < earlier->count; i++) {
        const struct jm_tracked *job = &earlier->jobs[i];
        const char *there =
            jm_selector_is_open(&selector, job->target) ? jm_target_place(job->target) : "";
        if (there && place && strcmp(there, place) != 0)
            continue;
        *jm_map_slot(&known, &earlier->arena, jm_str_of(job->id)) = earlier;
        earlier->jobs[kept++] = *job;
    }
    earlier->count = kept;
    if (target->type && target->type->list_own && target->type->has_directories)
        jm_name_own_jobs(&selector);
    for (size_t i = 0; i < selector.named_count; i++) {
        struct jm_tracked job = selector.named[i].job;
        job.name = job.status.name.p;
        if (!jm_map_get(&known, jm_str_of(job.id)))
            jm_selection_add(earlier, job);
    }
    free(selector.named);
    histories->is_read = true;
}

/* Whether the job that ended with STATUS tells anything of what OVERRIDES leave to the history. */
static bool is_measured(const struct jm_job_status *status, const struct jm_overrides *overrides)
{
    bool tells_memory = jm_most_used(status) > 0 || status->cause == JM_CAUSE_MEMORY;
    bool tells_time = status->elapsed_s > 0 || status->work > 0 || status->cause == JM_CAUSE_TIME ||
                      (status->state == JM_DONE && status->elapsed_s == 0);

    return (overrides->sizes_memory && tells_memory) || (overrides->sizes_time && tells_time);
}

static struct sizes *sizes_for(struct jm_histories *histories, struct jm_str stem)
{
    struct jm_selection *earlier = &histories->earlier;
    struct sizes *sizes = jm_map_get(&histories->by_stem, stem);
    struct jm_history history = {0};

    if (sizes)
        return sizes;
    if (!histories->is_read)
        find_earlier(histories);
    for (struct jm_tracked *job = earlier->jobs; job < earlier->jobs + earlier->count; job++)
        job->is_wanted = job->name && jm_str_same(jm_name_stem(jm_str_of(job->name)), stem);
    jm_ask_status(earlier, jm_is_wanted);
    sizes = jm_arena_array(&earlier->arena, 1, sizeof *sizes);
    *jm_map_slot(&histories->by_stem, &earlier->arena, stem) = sizes;
    for (const struct jm_tracked *job = earlier->jobs; job < earlier->jobs + earlier->count;
         job++) {
        if (!job->is_wanted || job->fault)
            continue;
        jm_history_add(&history, &job->status, &earlier->arena);
        sizes->jobs += jm_has_ended(job->status.state) &&
                       is_measured(&job->status, &histories->submission->source.overrides);
    }
    sizes->suggestion = jm_suggest(&history);
    jm_suggest_steps(&history, sizes->steps);
    return sizes;
}

/* Give ATTEMPT as many of the largest steps as it has tries, so that its last covers every job. */
static void set_steps(struct jm_attempt *attempt, const struct sizes *sizes)
{
    size_t count = 0;

    while (count < JM_MOST_STEPS && sizes->steps[count])
        count++;
    size_t first = count - JM_MIN(count, (size_t)attempt->retries + 1);
    memcpy(attempt->steps, sizes->steps + first, (count - first) * sizeof *sizes->steps);
}

/* Those of the SIZES that SUBMISSION leaves to the history, for a first ATTEMPT. */
static struct jm_suggestion amounts_for(const struct jm_submission *submission,
                                        const struct sizes *sizes, struct jm_attempt *attempt)
{
    const struct jm_overrides *overrides = &submission->source.overrides;
    bool knows_power = overrides->power > 0 || json_object_get(submission->settings, "power");
    struct jm_suggestion wanted = {JM_UNSET, JM_UNSET, JM_UNSET};

    if (overrides->sizes_time)
        wanted = sizes->suggestion;
    if (!jm_takes_wall_time(jm_target_type_of(submission->settings), knows_power))
        wanted.wall_time_s = JM_UNSET;
    wanted.memory_bytes = overrides->sizes_memory ? sizes->suggestion.memory_bytes : JM_UNSET;
    if (wanted.memory_bytes != JM_UNSET && attempt->retries) {
        set_steps(attempt, sizes);
        wanted.memory_bytes = attempt->steps[0];
    }
    return wanted;
}

int jm_histories_size(struct jm_histories *histories, struct jm_job *job,
                      struct jm_attempt *attempt, struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_overrides *overrides = &histories->submission->source.overrides;

    if (!overrides->sizes_memory && !overrides->sizes_time)
        return 0;
    struct jm_str stem = jm_name_stem(jm_str_of(jm_job_label(job)));
    /* On another system, the tasks of an array were given names with their index. */
    if (job->array && !jm_str_is(jm_str_of(job->scheduler),
                                 jm_target_type_of(histories->submission->settings)->name))
        stem = jm_str_of(jm_job_label(job));
    struct sizes *sizes = sizes_for(histories, stem);
    struct jm_suggestion wanted = amounts_for(histories->submission, sizes, attempt);
    bool lacks_memory = overrides->sizes_memory && wanted.memory_bytes == JM_UNSET;
    bool lacks_time =
        overrides->sizes_time && wanted.wall_time_s == JM_UNSET && wanted.work == JM_UNSET;
    bool has_memory = jm_job_largest_memory(job) != JM_UNSET ||
                      job->memory_per_node_bytes != JM_UNSET ||
                      job->memory_per_cpu_bytes != JM_UNSET;
    if ((lacks_memory && !has_memory) ||
        (lacks_time && job->wall_time_s == JM_UNSET && job->cpu_work == JM_UNSET))
        return jm_fail(err, JM_NO,
                       "no earlier job called '%.*s' was measured on %s, and this one has no "
                       "request of its own; give %s the first time",
                       JM_STR_ARG(stem), histories->submission->target,
                       lacks_memory && !has_memory ? "--mem SIZE" : "--time DURATION");
    const char *options =
        sizes->is_said ? NULL : jm_suggestion_options(wanted, &histories->earlier.arena);
    if (options)
        jm_say("%.*s: %s, from %" PRId64 " earlier job%s", JM_STR_ARG(stem), options, sizes->jobs,
               jm_plural((size_t)sizes->jobs));
    if (!sizes->is_said && (lacks_memory || lacks_time))
        jm_say("%.*s: no earlier job was measured, so it keeps its own request for %s",
               JM_STR_ARG(stem), lacks_memory ? "memory" : "time");
    sizes->is_said = true;
    if (wanted.memory_bytes != JM_UNSET)
        job->memory_limit_bytes = JM_UNSET;
    jm_job_ask_for(job, wanted, arena);
    return 0;
}

void jm_histories_release(struct jm_histories *histories)
{
    jm_selection_release(&histories->earlier);
}

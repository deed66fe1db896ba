/* What the journal knows of jobs that were sent. */
#include <time.h>

#include "base/out.h"
#include "base/term.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/selector.h"
#include "systems/targets.h"

static const char *target_name_of(const struct jm_batch *batch)
{
    return jm_json_get_text(batch->head, "target");
}

static bool went_to(const struct jm_batch *batch, const char *target)
{
    return !target || strcmp(target_name_of(batch), target) == 0 ||
           strcmp(jm_json_get_text(batch->settings, "type"), target) == 0;
}

/* Whether two places, either of which may not be known, can be the same. */
static bool may_be_same(const char *place, const char *other)
{
    return !place || !other || strcmp(place, other) == 0;
}

/* The place that the target which -T chose, or else --option, names for jobs of BATCH; or NULL. */
static const char *chosen_place(struct jm_selector *selector, const struct jm_batch *batch)
{
    const char *name = selector->request->target;

    if (!name && !selector->request->assignments.count)
        return NULL;
    const struct jm_opened *opened = (struct jm_opened *)jm_selector_target(
        selector, name ? name : jm_json_get_text(batch->settings, "type"), NULL, NULL);
    /* A grid lists a group itself, and so only the jobs of the installation that it leads to now.
     */
    if (name && !opened->failed && opened->target.type->list_group &&
        selector->request->groups.count)
        return jm_selector_place(selector, name);
    return opened->place_is_set ? jm_settings_place(opened->target.settings) : NULL;
}

typedef bool batch_fn(struct jm_selector *selector, struct jm_batch *batch, void *context);

/* Call EACH for the batches at PATHS until it returns false. A damaged one is passed over. */
static void each_batch(struct jm_selector *selector, const struct jm_list *paths, bool newest_first,
                       batch_fn *each, void *context)
{
    struct jm_batch batch;
    bool more = true;

    for (size_t i = 0; more && i < paths->count; i++) {
        const char *path = paths->items[newest_first ? paths->count - 1 - i : i];
        int opened = jm_journal_open(&batch, path, false, &selector->err);
        if (opened < 0)
            jm_say_error(&selector->err);
        else if (opened)
            more = each(selector, &batch, context);
        jm_batch_release(&batch);
    }
}

static struct jm_list recent_paths(struct jm_selector *selector, int days)
{
    struct jm_list paths = {0};

    if (jm_journal_recent(days, &paths, selector->arena, &selector->err) < 0)
        jm_selector_fault(selector);
    return paths;
}

static bool is_in_groups(struct jm_selector *selector, const struct jm_batch *batch, size_t index,
                         const struct jm_list *groups)
{
    struct jm_arena arena = {0};
    struct jm_job job;
    bool read = jm_batch_job(batch, index, JM_AS_SENT, &job, &arena, &selector->err) == 0;
    bool is_in = read && jm_request_names(selector->request, jm_job_label(&job)) && job.job_group &&
                 jm_list_has_nocase(groups, job.job_group);

    if (!read)
        jm_selector_fault(selector);
    jm_arena_release(&arena);
    return is_in;
}

static bool add_batch(struct jm_selector *selector, struct jm_batch *batch, void *groups)
{
    if (!went_to(batch, selector->request->target))
        return true;
    const char *place = chosen_place(selector, batch);
    if (!groups && batch->is_unfinished && jm_batch_count(batch, JM_SENT) < batch->count)
        jm_say("note: not all of a batch for %s has gone; see --resume in jm-submit(1)",
               target_name_of(batch));
    for (size_t i = 0; i < batch->count; i++) {
        const struct jm_entry *entry = &batch->entries[i];
        if (entry->state != JM_SENT ||
            !may_be_same(place, jm_settings_place(entry->intent->settings)) ||
            (groups && !is_in_groups(selector, batch, i, groups)))
            continue;
        struct jm_target *target =
            jm_selector_target(selector, target_name_of(batch), entry->intent->settings, NULL);
        if (jm_selection_add_sent(selector->selection, batch, i, target, &selector->err) < 0)
            jm_selector_fault(selector);
    }
    return true;
}

void jm_recall_jobs(struct jm_selector *selector, int days, const struct jm_list *groups)
{
    struct jm_list paths = recent_paths(selector, days);

    each_batch(selector, &paths, false, add_batch, (void *)groups);
}

/* The places in BATCH of the jobs in GROUPS that have no id yet; *COUNT tells how many. */
static size_t *unsent_of(struct jm_selector *selector, struct jm_batch *batch,
                         const struct jm_list *groups, size_t *count)
{
    size_t *jobs = NULL;

    *count = 0;
    if (selector->request->since_s &&
        jm_json_get_int(batch->head, "time") < time(NULL) - selector->request->since_s)
        return NULL;
    if (!batch->is_unfinished || !went_to(batch, selector->request->target) ||
        !may_be_same(chosen_place(selector, batch), jm_settings_place(batch->settings)))
        return NULL;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->entries[i].state == JM_SENT || !is_in_groups(selector, batch, i, groups))
            continue;
        jobs = jm_arena_grow(&batch->arena, jobs, *count, sizeof *jobs);
        jobs[(*count)++] = i;
    }
    return jobs;
}

static void each_unfinished(struct jm_selector *selector, batch_fn *each, void *context)
{
    struct jm_list paths = {0};

    if (jm_journal_unfinished(&paths, selector->arena, &selector->err) < 0)
        jm_selector_fault(selector);
    each_batch(selector, &paths, false, each, context);
}

static bool count_unsent(struct jm_selector *selector, struct jm_batch *batch, void *context)
{
    struct jm_unsent *unsent = context;
    size_t count, *jobs = unsent_of(selector, batch, &selector->request->groups, &count);
    size_t *total = jm_journal_is_attended(batch) ? &unsent->coming : &unsent->stranded;

    jm_mark_withdrawn(batch);
    for (size_t i = 0; i < count; i++)
        *total += jm_entry_state(&batch->entries[jobs[i]]) != JM_WITHDRAWN;
    return true;
}

static void note_retries(struct jm_selector *selector, const char *name, struct jm_unsent *unsent)
{
    struct jm_error ignored = {0};
    struct jm_batch batch;
    bool has_any = false;

    if (jm_journal_open_named(&batch, name, &ignored) > 0 &&
        went_to(&batch, selector->request->target))
        for (size_t i = 0; i < batch.count && !has_any; i++)
            has_any = is_in_groups(selector, &batch, i, &selector->request->groups);
    if (has_any && jm_retries_are_attended(name))
        unsent->is_retried = true;
    else if (has_any)
        unsent->awaits_retry = true;
    jm_batch_release(&batch);
    jm_error_clear(&ignored);
}

struct jm_unsent jm_unsent_in_groups(struct jm_selector *selector)
{
    struct jm_unsent unsent = {0};
    struct jm_list retried = {0};

    each_unfinished(selector, count_unsent, &unsent);
    jm_retries_list(&retried, selector->arena);
    for (size_t i = 0; i < retried.count; i++)
        note_retries(selector, retried.items[i], &unsent);
    return unsent;
}

struct withdrawal {
    const struct jm_list *groups;
    size_t count;
};

static bool withdraw_from(struct jm_selector *selector, struct jm_batch *batch, void *context)
{
    struct withdrawal *withdrawal = context;
    struct jm_ends ends = {jm_batch_name(batch)};
    size_t count, *jobs = unsent_of(selector, batch, withdrawal->groups, &count), doubtful = 0;

    for (size_t i = 0; i < count; i++)
        doubtful += batch->entries[jobs[i]].state == JM_DOUBTFUL;
    if (count && !selector->request->dry_run)
        jm_ends_withdraw(&ends, jobs, count);
    if (jm_ends_save(&ends, &selector->err) < 0) {
        jm_selector_fault(selector);
        count = doubtful = 0;
    }
    if (doubtful && !jm_journal_is_attended(batch)) {
        jm_fail(
            &selector->err, JM_NO,
            "%zu job%s of the group may have been sent; 'jm-submit --resume' finds and kills them",
            doubtful, jm_plural(doubtful));
        jm_selector_fault(selector);
        count -= doubtful;
    }
    withdrawal->count += count;
    jm_ends_release(&ends);
    return true;
}

size_t jm_withdraw_groups(struct jm_selector *selector, const struct jm_list *groups)
{
    struct withdrawal withdrawal = {groups};

    each_unfinished(selector, withdraw_from, &withdrawal);
    if (withdrawal.count)
        jm_say("%s %zu job%s that jm-submit had not sent yet",
               selector->request->dry_run ? "would stop" : "stopped", withdrawal.count,
               jm_plural(withdrawal.count));
    return withdrawal.count;
}

struct search {
    struct jm_map named; /* by id */
    size_t left, batch_number;
};

/* Whether all that NAMED says of its job fits the one that went with INTENT of BATCH. */
static bool fits(struct jm_selector *selector, const struct jm_named *named,
                 const struct jm_batch *batch, const struct jm_intent *intent)
{
    const char *place = jm_settings_place(intent->settings);
    const struct jm_target *target = named->job.target;

    if (named->job.mark || named->shown_mark)
        return strcmp(named->job.mark ? named->job.mark : named->shown_mark, intent->mark) == 0;
    if (!went_to(batch, named->job.target_name))
        return false;
    if (target)
        return target->type == jm_target_type_of(intent->settings) &&
               may_be_same(jm_target_place(target), place);
    return may_be_same(named->place ? named->place : chosen_place(selector, batch), place);
}

/* The candidate of NAMED to which a job of INTENT in BATCH belongs; NULL if there is a newer one.
 */
static struct jm_candidate *candidate_for(struct jm_selector *selector, struct jm_named *named,
                                          const struct jm_batch *batch,
                                          const struct jm_intent *intent, struct search *search)
{
    const char *name = target_name_of(batch), *place = jm_settings_place(intent->settings);
    const struct jm_target *target = jm_selector_target(selector, name, intent->settings, NULL);
    struct jm_candidate **end = &named->candidates;

    for (; *end; end = &(*end)->next)
        if ((*end)->jobs->target == target)
            return (*end)->batch_number == search->batch_number ? *end : NULL;
    if (named->is_settled)
        return NULL;
    struct jm_candidate *candidate = *end = jm_arena_array(selector->arena, 1, sizeof *candidate);
    candidate->batch_number = search->batch_number;
    candidate->is_usual = selector->usual && went_to(batch, selector->usual);
    candidate->is_here =
        !named->is_bare || !place || ((struct jm_opened *)target)->failed ||
        may_be_same(
            jm_selector_place(selector, named->job.target_name ? named->job.target_name : name),
            place);
    named->is_settled =
        candidate->is_here && (named->job.target_name || named->job.mark || candidate->is_usual);
    search->left -= named->is_settled;
    return candidate;
}

static void recall(struct jm_selector *selector, struct jm_named *named,
                   const struct jm_batch *batch, size_t index, struct search *search)
{
    const struct jm_intent *intent = batch->entries[index].intent;
    struct jm_tracked job;

    if (!fits(selector, named, batch, intent))
        return;
    if (jm_batch_track(batch, index, &job, selector->arena, &selector->err) < 0) {
        jm_selector_fault(selector);
        return;
    }
    struct jm_candidate *candidate = candidate_for(selector, named, batch, intent, search);
    if (!candidate)
        return;
    job.target = jm_selector_target(selector, target_name_of(batch), intent->settings, NULL);
    if (strcmp(job.id, named->job.id) != 0)
        job.array_id = named->job.id;
    else if (candidate->count) /* one batch has the id twice; the later job counts */
        candidate->count = 0;
    candidate->jobs = jm_arena_grow(selector->arena, candidate->jobs, candidate->count, sizeof job);
    candidate->jobs[candidate->count++] = job;
}

static void recall_all(struct jm_selector *selector, struct jm_str id, const struct jm_batch *batch,
                       size_t index, struct search *search)
{
    for (struct jm_named *named = jm_map_get(&search->named, id); named; named = named->same_id)
        recall(selector, named, batch, index, search);
}

static bool search_batch(struct jm_selector *selector, struct jm_batch *batch, void *context)
{
    struct search *search = context;

    search->batch_number++;
    for (size_t i = 0; i < batch->count; i++) {
        struct jm_str id = jm_str_of(batch->entries[i].id);
        if (id.n)
            recall_all(selector, id, batch, i, search);
        if (jm_leading_number(id).n < id.n) /* an array's own number is found by its tasks */
            recall_all(selector, jm_leading_number(id), batch, i, search);
    }
    return search->left > 0;
}

void jm_recall_named(struct jm_selector *selector)
{
    struct search search = {0};

    for (size_t i = 0; i < selector->named_count; i++) {
        struct jm_named *named = &selector->named[i];
        if (named->is_settled)
            continue;
        void **slot = jm_map_slot(&search.named, selector->arena, jm_str_of(named->job.id));
        named->same_id = *slot;
        *slot = named;
        search.left++;
    }
    if (search.left) {
        struct jm_list paths = recent_paths(selector, JM_JOURNAL_DAYS);
        each_batch(selector, &paths, true, search_batch, &search);
    }
}

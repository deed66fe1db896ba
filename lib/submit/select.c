#include "base/out.h"
#include "base/process.h"
#include "base/term.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/selector.h"

enum { SENDER_POLL_MS = 2000 };

void jm_selector_fault(struct jm_selector *selector)
{
    selector->status = jm_worse(selector->status, jm_say_error(&selector->err));
}

/* The same for one of many jobs. */
static void refuse(struct jm_selector *selector)
{
    if (selector->refusals++ < JM_MAX_MESSAGES)
        jm_say("%s", selector->err.message);
    selector->status = jm_worse(selector->status, selector->err.status);
    jm_error_clear(&selector->err);
}

struct jm_named *jm_selector_name(struct jm_selector *selector, const char *id)
{
    selector->named = jm_grow(selector->named, selector->named_count, &selector->named_room,
                              sizeof *selector->named);
    struct jm_named *named = &selector->named[selector->named_count++];
    *named = (struct jm_named){{.id = id, .target_name = selector->request->target}};
    return named;
}

bool jm_selector_is_open(struct jm_selector *selector, struct jm_target *target)
{
    struct jm_opened *opened = (struct jm_opened *)target;

    if (opened->err.message)
        selector->status = jm_worse(selector->status, jm_say_error(&opened->err));
    return !opened->failed;
}

/* Set *CHOSEN to the candidate that NAMED means, or NULL; fail if that is not clear. */
static int choose(const struct jm_selector *selector, const struct jm_named *named,
                  const struct jm_candidate **chosen, struct jm_error *err)
{
    const struct jm_candidate *best = NULL, *rival = NULL;
    bool any_usual = false;

    for (const struct jm_candidate *each = named->candidates; each; each = each->next)
        any_usual |= each->is_usual && !named->job.target_name;
    for (const struct jm_candidate *each = named->candidates; each; each = each->next) {
        if (any_usual && !each->is_usual)
            continue;
        if (best && !named->job.target_name && !any_usual &&
            strcmp(each->jobs->target_name, best->jobs->target_name) != 0)
            return jm_fail(err, JM_USAGE, "both %s and %s have a job %s; choose with -T",
                           best->jobs->target_name, each->jobs->target_name, named->job.id);
        if (!best || (each->is_here && !best->is_here))
            best = each;
        else
            rival = each;
    }
    *chosen = best;
    /* The user may mean the job that has this id here, of which the journal knows nothing. */
    if (!best || best->is_here || (!rival && !selector->request->kills))
        return 0;
    const struct jm_target *target = best->jobs->target;
    return jm_fail(
        err, JM_NO,
        "the journal's job %s is on %s, which is not where you are; pipe its receipt in, "
        "or name the place that you mean with --option %s=NAME",
        named->job.id, jm_target_place(target), target->type->place_key);
}

static void add_named(struct jm_selector *selector, struct jm_named *named)
{
    const char *name = named->job.target_name ? named->job.target_name : selector->unnamed;
    const struct jm_candidate *chosen = NULL;

    if (choose(selector, named, &chosen, &selector->err) < 0) {
        refuse(selector);
    } else if (chosen) {
        struct jm_target *target = chosen->jobs->target;
        if (!chosen->is_here)
            jm_target_note(target, "job %s is taken to be the one that jm sent to %s",
                           named->job.id, jm_target_place(target));
        for (size_t i = 0; i < chosen->count; i++) {
            struct jm_tracked job = chosen->jobs[i];
            job.status = named->job.status;
            job.is_fresh = named->job.is_fresh;
            jm_selection_add(selector->selection, job);
        }
    } else if (!name && selector->request->sends_again) {
        jm_fail(&selector->err, JM_NO, "job %s is not sent again: " JM_NOT_IN_JOURNAL,
                named->job.id);
        refuse(selector);
    } else if (name) {
        named->job.target_name = name;
        if (!named->job.target)
            named->job.target = jm_selector_target(selector, name, NULL, named->place);
        jm_selection_add(selector->selection, named->job);
    } else {
        jm_fail(&selector->err, JM_USAGE, "the journal has no job %s; name its target with -T",
                named->job.id);
        refuse(selector);
    }
}

/* Take out the jobs from FIRST on whose id their target cannot have. */
static void drop_unfit_ids(struct jm_selector *selector, size_t first)
{
    struct jm_selection *selection = selector->selection;
    size_t kept = first;

    for (size_t i = first; i < selection->count; i++) {
        struct jm_tracked *job = &selection->jobs[i];
        bool is_zero = job->id[0] == '0'; /* to LSF, that is every job */
        if (!jm_selector_is_open(selector, job->target))
            job->fault = JM_SAID;
        if (job->fault || (!is_zero && job->target->type->is_id(job->id))) {
            selection->jobs[kept++] = *job;
            continue;
        }
        jm_fail(&selector->err, JM_NO,
                "'%s' is not the id of a job on %s; give ids as jm-submit printed them", job->id,
                job->target_name);
        refuse(selector);
    }
    selection->count = kept;
}

void jm_selector_resolve(struct jm_selector *selector)
{
    size_t first = selector->selection->count;

    jm_recall_named(selector);
    for (size_t i = 0; i < selector->named_count; i++)
        add_named(selector, &selector->named[i]);
    selector->named_count = 0;
    drop_unfit_ids(selector, first);
}

static void name_groups(struct jm_selector *selector, const char *name, struct jm_target *target)
{
    const struct jm_list *groups = &selector->request->groups;
    struct jm_list ids = {0};

    if (jm_target_locate(target, &selector->err) < 0) {
        jm_selector_fault(selector);
        return;
    }
    for (size_t i = 0; i < groups->count; i++)
        if (target->type->list_group(target, groups->items[i], &ids, selector->arena,
                                     &selector->err) < 0)
            jm_selector_fault(selector);
    for (size_t i = 0; i < ids.count; i++) {
        struct jm_named *named = jm_selector_name(selector, ids.items[i]);
        named->job.target_name = name;
        named->job.target = target;
    }
    jm_selector_resolve(selector);
}

/* A group that is only partly sent must not pass for a whole one. */
static void check_groups_are_sent(struct jm_selector *selector)
{
    struct jm_unsent unsent = jm_unsent_in_groups(selector);

    if (unsent.is_retried && selector->request->if_sending == JM_WAIT_IF_SENDING)
        jm_say("waiting for the jm-submit --retry that has jobs of the group");
    while ((unsent.coming || unsent.is_retried) &&
           selector->request->if_sending == JM_WAIT_IF_SENDING && jm_pause(SENDER_POLL_MS))
        unsent = jm_unsent_in_groups(selector);
    if (unsent.coming)
        jm_say("the group has %zu more job%s, which jm-submit is still sending", unsent.coming,
               jm_plural(unsent.coming));
    if (unsent.stranded)
        jm_say("the group has %zu more job%s in an unfinished batch; run 'jm-submit --resume'",
               unsent.stranded, jm_plural(unsent.stranded));
    if (unsent.is_retried)
        jm_say("note: jm-submit --retry is still at work on the group");
    if (unsent.awaits_retry)
        jm_say(
            "note: the group's retries were interrupted; 'jm-submit --resume' goes on with them");
    if (unsent.stranded || (unsent.coming && selector->request->if_sending != JM_NOTE_IF_SENDING))
        selector->status = jm_worse(selector->status, JM_NO);
}

/* Return how many jobs were withdrawn. That comes first, so that a job which is being sent just
 * now is either listed here or stopped by its sender. */
static size_t add_groups(struct jm_selector *selector)
{
    const struct jm_selection_request *request = selector->request;
    const char *name = request->target ? request->target : selector->usual;
    struct jm_target *target = name ? jm_selector_target(selector, name, NULL, NULL) : NULL;
    size_t withdrawn = 0;

    if (target && !jm_selector_is_open(selector, target))
        return 0;
    /* A job that has not gone yet counts as pending. */
    if (request->kills && (!request->states || request->states & 1U << JM_PENDING))
        withdrawn = jm_withdraw_groups(selector, &request->groups);
    else if (!request->kills)
        check_groups_are_sent(selector);
    if (target && target->type->list_group)
        name_groups(selector, name, target);
    else
        jm_recall_jobs(selector, JM_JOURNAL_DAYS, &request->groups);
    return withdrawn;
}

/* A place that merely does not answer is no fault of the input. */
static int check_place(struct jm_target *target, struct jm_query *query, void *context,
                       struct jm_error *err)
{
    (void)query, (void)context;
    if (jm_target_locate(target, err) < 0 && err->status == JM_NO)
        return -1;
    jm_error_clear(err);
    return 0;
}

/* Someone who kills a job by its id may not know that a retry has taken its place. */
static void note_later_attempt(struct jm_selector *selector)
{
    const struct jm_selection *selection = selector->selection;
    struct jm_map chosen = {0};

    for (const struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++)
        *jm_map_slot(&chosen, selector->arena, jm_str_of(job->id)) = selector;
    for (const struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        const struct jm_tracked *later = jm_later_attempt(selector, job);
        if (later && later->id && !jm_map_get(&chosen, jm_str_of(later->id))) {
            jm_say("note: job %s was submitted again as %s, which is not among those to kill; -g "
                   "takes all attempts",
                   job->id, later->id);
            return;
        }
    }
}

static void add_input(struct jm_selector *selector)
{
    const struct jm_selection_request *request = selector->request;

    for (size_t i = 0; i < request->ids.count; i++)
        if (strcmp(request->ids.items[i], "-") == 0)
            jm_read_id_file(selector, "-");
        else
            jm_read_ids(selector, request->ids.items[i]);
    for (size_t i = 0; i < request->id_files.count; i++)
        jm_read_id_file(selector, request->id_files.items[i]);
    if (!request->ids.count && !request->id_files.count && !request->groups.count &&
        !request->recent && !request->mine)
        jm_read_id_file(selector, "-");
    jm_selector_resolve(selector);
    if (request->kills && selector->status == JM_OK)
        selector->status = jm_selection_ask(selector->selection, NULL, check_place, NULL);
    if (request->kills && selector->selection->count)
        note_later_attempt(selector);
}

/* Whether any of the jobs from FIRST on had its first attempt on the target NAME. */
static bool any_began_on(const struct jm_selection *selection, size_t first, const char *name)
{
    for (size_t i = first; i < selection->count; i++)
        if (!selection->jobs[i].attempt.of_id && strcmp(selection->jobs[i].target_name, name) == 0)
            return true;
    return false;
}

/* With --again, -T moves jobs. But if part of a group began there, the user has work of one name on
 * several targets, and means only this one's. */
static void take_latest_to_send(struct jm_selector *selector, size_t first)
{
    struct jm_selection *selection = selector->selection;
    const char *name = selector->request->goes_to;
    bool stays = selector->request->groups.count && any_began_on(selection, first, name);
    size_t kept = first;

    jm_take_latest(selector, first);
    for (size_t i = first; i < selection->count; i++)
        if (!stays || strcmp(selection->jobs[i].target_name, name) == 0)
            selection->jobs[kept++] = selection->jobs[i];
    if (kept < selection->count)
        jm_say("note: jobs on other targets than %s are left out; to move them, give their ids",
               name);
    selection->count = kept;
}

/* Add the jobs of the groups, of the journal or of the user. Return how many were withdrawn. */
static size_t add_listed(struct jm_selector *selector)
{
    const struct jm_selection_request *request = selector->request;
    size_t first = selector->selection->count, withdrawn = 0;

    if (request->groups.count) {
        withdrawn = add_groups(selector);
    } else if (request->mine) {
        jm_name_own_jobs(selector);
        jm_selector_resolve(selector);
    } else if (request->recent) {
        jm_recall_jobs(selector, jm_days_of(request), NULL);
    }

    drop_unfit_ids(selector, first);
    /* A kill takes every attempt, since an earlier one may have been started again. */
    if (request->kills || (request->mine && !request->groups.count))
        return withdrawn;
    if (request->only_reads)
        jm_take_latest_and_alive(selector, first);
    else if (request->goes_to)
        take_latest_to_send(selector, first);
    else
        jm_take_latest(selector, first);
    return withdrawn;
}

static enum jm_status say_none(const struct jm_selection_request *request)
{
    if (request->groups.count) {
        jm_say(request->names.count ? "no job in that group has such a name"
                                    : "no job is in that group");
        return JM_NO;
    }
    if (request->mine)
        jm_say("you have no such job on %s", jm_request_target(request));
    else
        jm_say(request->recent ? "the journal has no recent job" : "the input names no job");
    return request->recent || request->mine ? JM_OK : JM_NO;
}

/* The statuses that this needs also serve the caller's first look. */
static enum jm_status narrow(struct jm_selector *selector)
{
    const struct jm_selection_request *request = selector->request;
    struct jm_selection *selection = selector->selection;
    enum jm_status status = jm_ask_status(selection, NULL);

    for (size_t i = 0; request->kills && request->states && i < selection->count; i++) {
        if (selection->jobs[i].status.is_mixed) {
            jm_say("the tasks of the array %s are in different states, so no job was killed; to "
                   "choose among them, give --mine and --name in place of its id",
                   selection->jobs[i].id);
            selection->count = 0;
            return JM_NO;
        }
    }
    if (request->kills)
        jm_stop_retries(selector);
    jm_narrow(selection, request);
    for (size_t i = 0; i < selection->count; i++)
        selection->jobs[i].is_fresh = selection->jobs[i].is_listed;
    if (!selection->count && status == JM_OK)
        jm_say("no job matches that choice");
    return status;
}

void jm_selector_start(struct jm_selector *selector, struct jm_selection *selection,
                       const struct jm_selection_request *request)
{
    *selector = (struct jm_selector){selection, request, &selection->arena,
                                     jm_json_get_text(request->config, "target"),
                                     jm_request_target(request)};
}

enum jm_status jm_selector_run(struct jm_selector *selector)
{
    const struct jm_selection_request *request = selector->request;
    struct jm_selection *selection = selector->selection;
    bool narrows = request->states || request->names.count || request->since_s ||
                   (request->kills && (request->mine || request->recent));
    size_t withdrawn = 0;

    add_input(selector);
    if (request->kills && selector->status != JM_OK) {
        selection->count = 0;
        jm_say("no job was killed");
    } else {
        withdrawn = add_listed(selector);
    }
    free(selector->named);
    if (!selection->count && !withdrawn && selector->status == JM_OK)
        return say_none(request);
    enum jm_status status = JM_OK;
    if (narrows && selection->count && !request->narrows_later)
        status = narrow(selector);
    else if (request->kills && selection->count)
        jm_stop_retries(selector);
    return jm_worse(selector->status, status);
}

enum jm_status jm_select(struct jm_selection *selection, const struct jm_selection_request *request)
{
    struct jm_selector selector;

    jm_selector_start(&selector, selection, request);
    return jm_selector_run(&selector);
}

/* --mine, and narrowing a choice of jobs. */
#include <fnmatch.h>
#include <time.h>

#include "base/out.h"
#include "base/process.h"
#include "record/read.h"
#include "submit/journal.h"
#include "submit/selector.h"
#include "systems/targets.h"
#include "target/answers.h"

enum { USUAL_HISTORY_S = 7 * JM_DAY_S };

const char *jm_request_target(const struct jm_selection_request *request)
{
    const char *name =
        request->target ? request->target : jm_json_get_text(request->config, "target");

    return name || !request->only_reads ? name : jm_installed_target();
}

/* How far back the request reaches. */
static int64_t seconds_of(const struct jm_selection_request *request)
{
    return request->since_s ? request->since_s : USUAL_HISTORY_S;
}

/* From when on the request is about jobs that have ended; JM_UNSET if it is about none. */
static int64_t history_start(const struct jm_selection_request *request)
{
    const unsigned ends = 1U << JM_DONE | 1U << JM_FAILED | 1U << JM_CANCELLED;

    if (request->kills || (request->states && !(request->states & ends)))
        return JM_UNSET;
    return JM_MAX(time(NULL) - seconds_of(request), 1);
}

/* The journal's job with that id is meant only if the row shows its mark, or if ids never repeat.
 */
static void name_row(struct jm_selector *selector, struct jm_target *target, const char *id,
                     const struct jm_row *row)
{
    struct jm_named *named = jm_selector_name(selector, jm_arena_strdup(selector->arena, id));

    named->job.target_name = target->name;
    named->job.target = target;
    named->job.status = row->status;
    named->job.is_fresh = true;
    named->shown_mark = jm_mark_in(row->comment, row->dir, selector->arena);
    named->is_settled = !named->shown_mark && target->type->has_directories;
}

static int by_number(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void jm_name_own_jobs(struct jm_selector *selector)
{
    const struct jm_selection_request *request = selector->request;
    const char *name = jm_request_target(request);
    struct jm_target *target = name ? jm_selector_target(selector, name, NULL, NULL) : NULL;
    struct jm_answers answers = {0};

    if (!target) {
        jm_fail(&selector->err, JM_USAGE, "--mine needs a target; name it with -T");
    } else if (!jm_selector_is_open(selector, target)) {
        return;
    } else if (!target->type->list_own) {
        struct jm_selection_request there = *request;
        there.target = name;
        selector->request = &there;
        jm_recall_jobs(selector, jm_days_of(request), NULL);
        selector->request = request;
    } else if (jm_target_locate(target, &selector->err) == 0) {
        target->type->list_own(target, history_start(request), &answers, selector->arena,
                               &selector->err);
    }
    if (answers.ids.count)
        qsort(answers.ids.items, answers.ids.count, sizeof *answers.ids.items, by_number);
    for (size_t i = 0; !selector->err.status && i < answers.ids.count; i++)
        name_row(selector, target, answers.ids.items[i],
                 jm_answers_row(&answers, answers.ids.items[i]));
    if (selector->err.status)
        jm_selector_fault(selector);
    jm_arena_release(&answers.arena);
}

int jm_days_of(const struct jm_selection_request *request)
{
    return (int)JM_MIN(jm_ceil_div(seconds_of(request), JM_DAY_S), JM_JOURNAL_DAYS);
}

bool jm_request_names(const struct jm_selection_request *request, const char *name)
{
    for (size_t i = 0; name && i < request->names.count; i++)
        if (strcmp(request->names.items[i], name) == 0 ||
            fnmatch(request->names.items[i], name, 0) == 0)
            return true;
    return !request->names.count;
}

static bool is_nameless(const struct jm_tracked *job)
{
    return !job->name && job->status.state != JM_UNKNOWN;
}

bool jm_request_takes(const struct jm_selection_request *request, const struct jm_tracked *job)
{
    const struct jm_job_status *status = &job->status;
    int64_t submitted = status->submit_time > 0 ? status->submit_time : job->submit_time;
    unsigned states = 1U << status->state | (status->is_stalled ? 1U << JM_STALLED : 0);

    if (request->kills && (request->mine || request->recent) && !jm_is_alive(job))
        return false;
    return (!request->states || request->states & states) && jm_request_names(request, job->name) &&
           (!request->since_s || submitted >= time(NULL) - request->since_s);
}

void jm_narrow(struct jm_selection *selection, const struct jm_selection_request *request)
{
    enum { MOST_NAMED_UNASKED = 100 }; /* a grid takes a call for each */
    size_t kept = 0;

    if (request->names.count || request->since_s ||
        (request->mine && selection->count <= MOST_NAMED_UNASKED))
        jm_ask_details(selection, is_nameless);
    for (size_t i = 0; i < selection->count; i++)
        if (jm_request_takes(request, &selection->jobs[i]))
            selection->jobs[kept++] = selection->jobs[i];
    /* What is left of an array must not pass for all of it. */
    for (size_t i = 0; kept < selection->count && i < kept; i++)
        selection->jobs[i].array_id = NULL;
    selection->count = kept;
}

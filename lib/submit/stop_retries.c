/* A job that has failed cannot be killed, but --retry would still send it again, now or after a
 * --resume. So jm-kill marks it as withdrawn in its batch, and again.c passes over such jobs. */
#include <unistd.h>

#include "base/out.h"
#include "base/term.h"
#include "submit/journal.h"
#include "submit/selector.h"

struct stop {
    struct jm_selector *selector;
    struct jm_list roots; /* the batches whose jobs are being retried */
    size_t count;         /* of the jobs that were due for a retry */
};

/* A retry that is due has not gone yet, and so also counts as pending. */
static bool is_chosen(const struct jm_selection_request *request, const struct jm_tracked *job)
{
    struct jm_tracked retry = *job;

    retry.status.state = JM_PENDING;
    return jm_request_takes(request, job) ||
           (jm_deserves_retry(job) && jm_request_takes(request, &retry));
}

static void withdraw(struct jm_selector *selector, const char *batch, size_t place)
{
    if (!selector->request->dry_run)
        jm_ends_withdraw(jm_selection_ends(selector->selection, batch), &place, 1);
}

static void stop_in_batch(struct jm_batch *batch, struct jm_query *jobs, const size_t *places,
                          void *context)
{
    struct stop *stop = context;
    struct jm_selector *selector = stop->selector;

    if (!batch || !jm_list_has(&stop->roots, jm_batch_root(batch->head)))
        return;
    jm_mark_withdrawn(batch);
    for (size_t i = 0; i < jobs->count; i++) {
        struct jm_tracked *job = jobs->jobs[i];
        if (jm_batch_attempt(batch, places[i], &job->attempt, jobs->arena, &selector->err) < 0) {
            jm_selector_fault(selector);
            continue;
        }
        const struct jm_tracked *later = jm_later_attempt(selector, job);
        if (!job->attempt.retries || (later && later->id) || batch->entries[places[i]].withdrawn ||
            !is_chosen(selector->request, job))
            continue;
        withdraw(selector, job->batch, places[i]);
        if (later)
            withdraw(selector, later->batch, jm_place_of_later(later));
        stop->count += jm_deserves_retry(job);
    }
}

void jm_stop_retries(struct jm_selector *selector)
{
    struct jm_selection *selection = selector->selection;
    struct stop stop = {selector};

    jm_retries_list(&stop.roots, selector->arena);
    if (!stop.roots.count)
        return;
    selection->measures = true; /* that may be all that tells why a job failed */
    selector->status = jm_worse(selector->status, jm_ask_status(selection, NULL));
    selection->measures = false;
    int lock = jm_lock_attempts(selector->arena, &selector->err);
    if (lock < 0) {
        jm_selector_fault(selector);
        return;
    }
    jm_forget_attempts(selector);
    for (size_t i = 0; i < selection->count; i++)
        selection->jobs[i].is_wanted = !selection->jobs[i].fault;
    jm_selection_entries(selection, stop_in_batch, &stop);
    for (struct jm_ends *ends = selection->ends; ends; ends = ends->next)
        if (jm_ends_save(ends, &selector->err) < 0) {
            jm_selector_fault(selector);
            stop.count = 0;
        }
    close(lock);
    if (stop.count)
        jm_say("%s the retries of %zu failed job%s",
               selector->request->dry_run ? "would stop" : "stopped", stop.count,
               jm_plural(stop.count));
}

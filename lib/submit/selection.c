#include "submit/selection.h"

#include "base/out.h"
#include "base/term.h"
#include "submit/journal.h"

const char JM_SAID[] = "its target could not be asked";

void jm_selection_add(struct jm_selection *selection, struct jm_tracked job)
{
    if (!job.is_fresh)
        job.status = jm_job_unknown;
    selection->jobs = jm_grow(selection->jobs, selection->count, &selection->room, sizeof job);
    selection->jobs[selection->count++] = job;
}

int jm_selection_add_sent(struct jm_selection *selection, const struct jm_batch *batch,
                          size_t index, struct jm_target *target, struct jm_error *err)
{
    struct jm_tracked job;

    if (jm_batch_track(batch, index, &job, &selection->arena, err) < 0)
        return -1;
    job.target = target;
    jm_selection_add(selection, job);
    return 0;
}

struct jm_ends *jm_selection_ends(struct jm_selection *selection, const char *name)
{
    void **slot = jm_map_slot(&selection->ends_by_batch, &selection->arena, jm_str_of(name));

    if (!*slot) {
        struct jm_ends *ends = *slot = jm_arena_alloc(&selection->arena, sizeof *ends);
        *ends = (struct jm_ends){name, .next = selection->ends};
        selection->ends = ends;
        jm_ends_read(ends, NULL);
    }
    return *slot;
}

enum jm_status jm_selection_ask(struct jm_selection *selection, jm_pick_fn *pick, jm_ask_fn *ask,
                                void *context)
{
    struct jm_query query = {jm_alloc(selection->count + 1, sizeof(struct jm_tracked *)), 0,
                             &selection->arena};
    bool *asked = jm_alloc(selection->count + 1, sizeof *asked);
    enum jm_status status = JM_OK;
    struct jm_error err = {0};

    for (size_t first = 0; first < selection->count; first++, query.count = 0) {
        struct jm_target *target = selection->jobs[first].target;
        for (size_t i = asked[first] ? selection->count : first; i < selection->count; i++) {
            struct jm_tracked *job = &selection->jobs[i];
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

struct jm_str jm_job_key(const char *mark, const char *id, struct jm_arena *arena)
{
    return jm_str_of(jm_arena_printf(arena, "%s %s", mark ? mark : "", id));
}

/* Sort JOBS, all of the batch NAME, into those that its journal holds and the others. */
static void find_entries(const char *name, struct jm_query *jobs, jm_entries_fn *each,
                         void *context)
{
    struct jm_batch batch = {.fd = -1};
    struct jm_error err = {0};
    struct jm_map entries = {0};
    size_t *places = jm_alloc(jobs->count, sizeof *places), found = 0;
    int opened = *name ? jm_journal_open_named(&batch, name, &err) : 0;

    if (opened < 0)
        jm_say_error(&err);
    for (struct jm_entry *entry = batch.entries; opened > 0 && entry < batch.entries + batch.count;
         entry++)
        if (entry->state == JM_SENT)
            *jm_map_slot(&entries, &batch.arena,
                         jm_job_key(entry->intent->mark, entry->id, &batch.arena)) = entry;
    for (size_t i = 0; i < jobs->count; i++) {
        struct jm_tracked *job = jobs->jobs[i];
        const struct jm_entry *entry =
            jm_map_get(&entries, jm_job_key(job->mark, job->id, &batch.arena));
        if (!entry)
            continue;
        jobs->jobs[i] = jobs->jobs[found];
        jobs->jobs[found] = job;
        places[found++] = (size_t)(entry - batch.entries);
    }
    if (found)
        each(&batch, &(struct jm_query){jobs->jobs, found, jobs->arena}, places, context);
    if (found < jobs->count)
        each(NULL, &(struct jm_query){jobs->jobs + found, jobs->count - found, jobs->arena}, NULL,
             context);
    jm_batch_release(&batch);
    free(places);
}

void jm_selection_entries(struct jm_selection *selection, jm_entries_fn *each, void *context)
{
    struct jm_arena arena = {0};
    struct jm_map batches = {0};
    struct jm_list names = {0};

    for (struct jm_tracked *job = selection->jobs; job < selection->jobs + selection->count;
         job++) {
        if (!job->is_wanted)
            continue;
        const char *name = job->batch ? job->batch : "";
        void **slot = jm_map_slot(&batches, &arena, jm_str_of(name));
        if (!*slot) {
            *slot = jm_arena_array(&arena, 1, sizeof(struct jm_query));
            jm_list_add(&names, &arena, name);
        }
        struct jm_query *query = *slot;
        query->arena = &selection->arena;
        query->jobs = jm_arena_grow(&arena, query->jobs, query->count, sizeof(struct jm_tracked *));
        query->jobs[query->count++] = job;
    }
    for (size_t i = 0; i < names.count; i++)
        find_entries(names.items[i], jm_map_get(&batches, jm_str_of(names.items[i])), each,
                     context);
    jm_arena_release(&arena);
}

/* Let ARRAY also stand for TASK. */
static void fold_task(struct jm_tracked *array, const struct jm_tracked *task)
{
    if (jm_tells_more(task->status.state, array->status.state) || task->status.stays_queued)
        array->status = task->status;
    if (!array->fault)
        array->fault = task->fault;
    array->was_alive |= task->was_alive;
    array->name = array->dir = NULL;
}

void jm_selection_fold_arrays(struct jm_selection *selection)
{
    struct jm_tracked *last = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < selection->count; i++) {
        const struct jm_tracked *job = &selection->jobs[i];
        if (last && job->array_id && job->array_id == last->array_id) {
            fold_task(last, job);
            continue;
        }
        last = &selection->jobs[kept++];
        *last = *job;
        if (last->array_id)
            last->id = last->array_id;
    }
    selection->count = kept;
}

void jm_selection_release(struct jm_selection *selection)
{
    for (struct jm_opened *opened = selection->opened; opened; opened = opened->next) {
        jm_target_close(&opened->target);
        jm_error_clear(&opened->err);
    }
    for (struct jm_ends *ends = selection->ends; ends; ends = ends->next)
        jm_ends_release(ends);
    free(selection->jobs);
    jm_arena_release(&selection->arena);
}

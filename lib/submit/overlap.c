/* Keeping a user from sending again what an unfinished batch has sent, or may yet send. */
#include "base/digest.h"
#include "job/job.h"
#include "submit/ends.h"
#include "submit/journal.h"

/* A word for the work that JOB does. Its request and its group do not count: someone whose batch
 * was refused halfway will try again with less memory, or on other sites. */
static struct jm_word work_of(const struct jm_job *job, struct jm_buf *text)
{
    struct jm_job work;

    jm_job_init(&work);
    work.name = job->name;
    work.executable = job->executable;
    work.arguments = job->arguments;
    work.environment = job->environment;
    work.input_sandbox = job->input_sandbox;
    work.input_data = job->input_data;
    work.extra = job->extra;
    text->n = 0;
    jm_job_write_record(text, &work);
    return jm_word_for(jm_buf_cstr(text));
}

/* With an OWNER, map the work of each job of BATCH to it in WORK. Without, look for them there,
 * and give the first owner that is found. A journal of version 1 has its jobs only as they were
 * sent, so both forms count. */
static const char *compare(const struct jm_batch *batch, const char *owner, struct jm_map *work,
                           struct jm_arena *arena, struct jm_error *err)
{
    struct jm_arena scratch = {0};
    struct jm_buf text = {0};
    const char *found = NULL;
    struct jm_job job;

    for (size_t i = 0; !found && !err->status && i < batch->count; i++, jm_arena_reset(&scratch)) {
        if (!batch->is_unfinished &&
            batch->entries[i].withdrawn) /* jm-kill has stopped its retries */
            continue;
        for (enum jm_job_form form = JM_AS_ASKED; !found && form <= JM_AS_SENT; form++) {
            if (jm_batch_job(batch, i, form, &job, &scratch, err) < 0)
                break;
            struct jm_word word = work_of(&job, &text);
            if (owner)
                *jm_map_slot(work, arena, jm_str_of(word.text)) = (void *)owner;
            else
                found = jm_map_get(work, jm_str_of(word.text));
        }
    }
    jm_buf_release(&text);
    jm_arena_release(&scratch);
    return found;
}

/* Add to WORK the jobs of OTHER, if it was sent from where BATCH is, and nobody is at work on it.
 */
static void add_work(const struct jm_batch *batch, struct jm_batch *other, struct jm_map *work,
                     struct jm_arena *arena)
{
    const char *name = jm_arena_strdup(arena, jm_batch_name(other));
    struct jm_error ignored = {0};

    if (json_equal(json_object_get(other->head, "cwd"), json_object_get(batch->head, "cwd")) &&
        !jm_journal_is_attended(other) && !jm_retries_are_attended(name)) {
        jm_mark_withdrawn(other);
        compare(other, name, work, arena, &ignored);
    }
    jm_error_clear(&ignored);
}

int jm_journal_check_new(const struct jm_batch *batch, struct jm_error *err)
{
    struct jm_error ignored = {0}; /* --resume names a batch that cannot be read */
    struct jm_arena arena = {0};
    struct jm_list paths = {0}, retried = {0};
    struct jm_map work = {0};
    struct jm_batch other;

    jm_journal_unfinished(&paths, &arena, err);
    for (size_t i = 0; i < paths.count; i++) {
        if (jm_journal_open(&other, paths.items[i], false, &ignored) > 0 && other.is_unfinished)
            add_work(batch, &other, &work, &arena);
        jm_batch_release(&other);
    }
    /* --resume would send the failed jobs of these again. */
    jm_retries_list(&retried, &arena);
    for (size_t i = 0; i < retried.count; i++) {
        if (jm_journal_open_named(&other, retried.items[i], &ignored) > 0)
            add_work(batch, &other, &work, &arena);
        jm_batch_release(&other);
    }
    jm_error_clear(&ignored);
    const char *name = work.count ? compare(batch, NULL, &work, &arena, err) : NULL;
    if (name)
        jm_fail(err, JM_NO,
                "the unfinished batch %s has these jobs, so none was sent again; finish it with "
                "'jm-submit --resume', which takes --option, or drop it with --abandon=%s",
                name, name);
    jm_arena_release(&arena);
    return err->status ? -1 : 0;
}

/* How the jobs of one batch ended, kept beside its journal so that it outlasts the scheduler's
 * memory. Any command may add to this file, also while the batch is being sent. */
#ifndef JM_SUBMIT_ENDS_H
#define JM_SUBMIT_ENDS_H

#include "submit/batch.h"

/* Start with {.batch = NAME}. */
struct jm_ends {
    const char *batch;
    struct jm_map by_job;
    struct jm_list later;  /* the batches that may hold later attempts at its jobs */
    bool must_sync;        /* what is unsaved must outlast a crash of the machine */
    off_t read;            /* how much of the file */
    struct jm_buf unsaved; /* records */
    struct jm_arena arena;
    struct jm_ends *next; /* for the owner's use */
};

/* Read what has been added to the file. The jobs that were withdrawn are marked in BATCH, unless
 * that is NULL. A line that a crash has damaged is passed over. */
void jm_ends_read(struct jm_ends *ends, struct jm_batch *batch);

/* Only mark those jobs in BATCH. */
void jm_mark_withdrawn(struct jm_batch *batch);

/* What was last written of the job ID of the send MARK, or NULL. A state that is no end means that
 * the job came to life again, after the run that it names. */
const struct jm_job_status *jm_ends_find(struct jm_ends *ends, const char *mark, const char *id);

/* Have STATUS written down for that job, or that the COUNT JOBS (rising) must not be sent. */
void jm_ends_add(struct jm_ends *ends, const char *mark, const char *id,
                 const struct jm_job_status *status);
void jm_ends_withdraw(struct jm_ends *ends, const size_t *jobs, size_t count);

/* The same, that the batch LATER is about to send some of the jobs again. */
void jm_ends_point_to(struct jm_ends *ends, const char *later);

/* Write what was added. */
int jm_ends_save(struct jm_ends *ends, struct jm_error *err);

void jm_ends_release(struct jm_ends *ends);

#endif

/* What a batch keeps beside its journal, so that jobs which go later get what the first ones did:
 * the environment, and the snapshot of the input files. */
#ifndef JM_SUBMIT_KEPT_H
#define JM_SUBMIT_KEPT_H

#include "submit/ends.h"

/* Keep TARGET's environment until BATCH is finished. */
int jm_keep_environment(struct jm_batch *batch, const struct jm_target *target,
                        struct jm_error *err);

/* That environment, in BATCH's arena; NULL if none was kept. */
const char *const *jm_kept_environment(struct jm_batch *batch);

/* The path for the snapshot of the batch that HEAD describes, in ARENA. */
const char *jm_snapshot_for(const json_t *head, struct jm_arena *arena, struct jm_error *err);

/* Give TARGET the snapshot of BATCH, and take that first unless it exists. */
int jm_keep_snapshot(struct jm_batch *batch, struct jm_target *target, struct jm_error *err);

/* Remove what was kept for BATCH, and all else that was made for jobs which will now never go. */
void jm_drop_kept(struct jm_batch *batch);

/* JOB has ended. Remove its batch's snapshot if, by ENDS, it was the last to need it. */
void jm_drop_snapshot_after(const struct jm_tracked *job, struct jm_ends *ends);

/* Remove the directory of a send that a crash kept from being journalled. */
void jm_drop_unannounced(struct jm_batch *batch);

#endif

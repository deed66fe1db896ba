/* The journal's files, one for each batch. An unfinished batch is "unfinished-NAME.jsonl". A
 * finished one moves to the folder of that day, and goes with it after a month. */
#ifndef JM_SUBMIT_JOURNAL_H
#define JM_SUBMIT_JOURNAL_H

#include "submit/batch.h"
#include "submit/ends.h"

/* Give BATCH a nameless file for its jobs' records. */
int jm_journal_spool(struct jm_batch *batch, struct jm_error *err);

/* Fail with JM_NO if a job of the new BATCH is also in an unfinished one that was submitted from
 * the same directory, and is not attended. */
int jm_journal_check_new(const struct jm_batch *batch, struct jm_error *err);

/* Move the new BATCH from its spool to a journal, locked. *PRESENCE becomes a descriptor, or -1;
 * until it is closed, the batch counts as attended. Unlike the lock, no other process inherits
 * that. */
int jm_journal_create(struct jm_batch *batch, int *presence, struct jm_error *err);

/* Whether the jm-submit that began BATCH is still at it. A process that attends a batch must not
 * ask, since that would end its own presence. */
bool jm_journal_is_attended(const struct jm_batch *batch);

/* Add RECORD (stolen) to the journal, wait for the disk if SYNC, and apply it to BATCH. If writing
 * fails, the file stays as it was, and RECORD is applied all the same unless it is an intent. */
int jm_journal_add(struct jm_batch *batch, json_t *record, bool sync, struct jm_error *err);

/* File BATCH as finished, and remove what has grown old. */
int jm_journal_finish(struct jm_batch *batch, struct jm_error *err);

/* Add to PATHS the unfinished batches, oldest first. */
int jm_journal_unfinished(struct jm_list *paths, struct jm_arena *arena, struct jm_error *err);

/* Add to PATHS the finished batches of the last DAYS days, oldest first, then the unfinished. */
int jm_journal_recent(int days, struct jm_list *paths, struct jm_arena *arena,
                      struct jm_error *err);
enum { JM_JOURNAL_DAYS = 31 };

/* The path of the finished batch NAME, or NULL; the name of the unfinished one at PATH; and the
 * file for the ends of NAME's jobs. All are in ARENA. */
const char *jm_journal_finished(const char *name, struct jm_arena *arena);
const char *jm_journal_name_in(const char *path, struct jm_arena *arena);
const char *jm_journal_ends_path(const char *name, struct jm_arena *arena, struct jm_error *err);

bool jm_journal_has(const char *name);

/* The jm_batch_root() of the batch NAME, in ARENA; NULL if that batch cannot be read. */
const char *jm_journal_root(const char *name, struct jm_arena *arena);

/* Read the batch NAME, finished or not, as jm_journal_open() does without a lock. */
int jm_journal_open_named(struct jm_batch *batch, const char *name, struct jm_error *err);

/* Whether any batch that went to the server of SETTINGS (borrowed) has a job with that ID. */
bool jm_journal_holds(const json_t *settings, const char *id, struct jm_arena *arena);

/* Read the batch at PATH; with LOCK, first wait a while for whoever is sending it. Return 1, or 0
 * if it is no longer there; without LOCK, one that was finished meanwhile is followed. If it is
 * there but damaged, BATCH has its path. */
int jm_journal_open(struct jm_batch *batch, const char *path, bool lock, struct jm_error *err);

/* What a batch keeps beside its journal, so that jobs which go later get what the first ones did:
 * the environment, and the snapshot of the input files. */

/* Keep TARGET's environment until BATCH is finished. */
int jm_keep_environment(struct jm_batch *batch, const struct jm_target *target,
                        struct jm_error *err);

/* That environment of the batch NAME, in ARENA; NULL if none was kept. */
const char *const *jm_kept_environment(const char *name, struct jm_arena *arena);

/* The path for the snapshot of the batch that HEAD describes, in ARENA. */
const char *jm_snapshot_for(const json_t *head, struct jm_arena *arena, struct jm_error *err);

/* Give TARGET the snapshot of BATCH, and take that first unless it exists. */
int jm_keep_snapshot(struct jm_batch *batch, struct jm_target *target, struct jm_error *err);

/* Remove what was kept for BATCH, and all else that was made for jobs which will now never go. */
void jm_drop_kept(struct jm_batch *batch);

/* JOB has ended. Remove its batch's snapshot if, by ENDS, it was the last to need it. */
void jm_drop_snapshot_after(const struct jm_tracked *job, struct jm_ends *ends);

/* While the jobs of the batch NAME are being retried, a file says so, and both are kept for the
 * later attempts. Return that file, locked; or -1, with ERR unset if another process has it. */
int jm_retries_begin(const char *name, struct jm_error *err);

/* Whether another process holds that lock. This one must not: asking would give it up. */
bool jm_retries_are_attended(const char *name);

/* Remove it, and what was kept for them; the snapshot only if ALL_ENDED. */
void jm_retries_end(const char *name, bool all_ended);

/* Add to NAMES the batches that have such a file. */
void jm_retries_list(struct jm_list *names, struct jm_arena *arena);

/* Remove the directory of a send that a crash kept from being journalled. */
void jm_drop_unannounced(struct jm_batch *batch);

#endif

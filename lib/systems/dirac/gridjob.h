/* What the targets dirac and diracx share: the checks of a job, and the rules of searching for a
 * send whose reply was lost. */
#ifndef JM_SYSTEMS_DIRAC_GRIDJOB_H
#define JM_SYSTEMS_DIRAC_GRIDJOB_H

#include "systems/dirac/grid.h"
#include "systems/dirac/sandbox.h"
#include "target/target.h"

/* Check JOB against GRID's limits and its files against the disk, and have its standard output and
 * error returned if it names nothing. A GRID with no name stands in for a server that did not
 * answer a dry run, so its limits only give a note. */
int jm_gridjob_admit(struct jm_target *target, struct jm_grid *grid, struct jm_job *job,
                     struct jm_arena *arena, struct jm_error *err);

/* Set FILES to JOB's local sandbox files, sorted so that the same ones make the same archive.
 * Return their place in UPLOADS: NULL until they are checked, then "" or the upload's name. */
const char **jm_gridjob_upload(struct jm_target *target, struct jm_map *uploads,
                               const struct jm_job *job, struct jm_list *files,
                               struct jm_arena *arena);

/* Fail with JM_NO unless those files can be packed, and fit STORE. */
int jm_gridjob_check_upload(struct jm_target *target, struct jm_map *uploads, struct jm_store store,
                            const struct jm_job *job, struct jm_arena *arena, struct jm_error *err);

/* Record OWNER in TARGET's settings. If they already name another, fail with JM_IO and the ADVICE:
 * another user would not find the batch's jobs, and would send them again. */
int jm_gridjob_keep_owner(struct jm_target *target, const char *owner, const char *advice,
                          struct jm_error *err);

/* After ERR, a failure to get the server's limits: for a dry run, say so and return the shipped
 * ones. Else NULL. */
struct jm_grid *jm_gridjob_shipped_limits(struct jm_target *target, struct jm_error *err);

/* The job group that JOB has on the server: its own, else the mark of its SEND. */
static inline const char *jm_gridjob_group(const struct jm_send *send, const struct jm_job *job)
{
    return job->job_group ? job->job_group : send->mark;
}

/* Whether the server changes the name or group TEXT, which may be NULL, on the way to its table. */
bool jm_gridjob_is_altered(const char *text);

/* Pause a moment if the server may still be working on a send, as it may be up to UNTIL (in Unix
 * seconds). Return whether it did. */
bool jm_gridjob_await_server(struct jm_target *target, int64_t until);

/* Settle the doubtful tasks of SEND, which a search did not find, as unsent; or fail if their
 * absence proves nothing. */
int jm_gridjob_absent(struct jm_send *send, struct jm_error *err);

/* The queues of GRID, where the sites in BANNED take no jobs. It fails if GRID is NULL, or is the
 * shipped one. */
struct jm_pool *jm_gridjob_pool(struct jm_grid *grid, struct jm_list banned, struct jm_error *err);

/* If the job ID has stalled by its STATUS, say what that means; once for TARGET. */
void jm_gridjob_note_stalled(struct jm_target *target, const char *id,
                             const struct jm_job_status *status);

/* DIRAC's ids are numbers. */
bool jm_gridjob_is_id(const char *id);

#endif

/* A snapshot: a copy of a batch's input files, taken before any job is sent. Every job gets these
 * files, whatever becomes of the originals. Each sandbox item has a folder of its own there. */
#ifndef JM_TARGET_SNAPSHOT_H
#define JM_TARGET_SNAPSHOT_H

#include "base/tree.h"
#include "job/job.h"

/* Where the sandbox item PATH is kept in SNAPSHOT, in ARENA. It keeps its base name. */
const char *jm_snapshot_path(const char *snapshot, const char *path, struct jm_arena *arena);

/* Copy to SNAPSHOT those of JOB's input files that it lacks. */
int jm_snapshot_add(const char *snapshot, const struct jm_job *job, enum jm_links links,
                    struct jm_arena *arena, struct jm_error *err);

/* The items of JOB's input sandbox that are on this machine, not on the grid. */
struct jm_list jm_local_inputs(const struct jm_job *job, struct jm_arena *arena);

#endif

/* The jobs that wait in Slurm, with their requests, for jm-status --why on both targets. */
#ifndef JM_SYSTEMS_SLURM_WAITING_H
#define JM_SYSTEMS_SLURM_WAITING_H

#include "target/target.h"

/* Start with {.arena = ARENA}. */
struct jm_slurm_waiting {
    struct jm_map by_id;   /* each job under its id, its tasks' ids and its number */
    struct jm_list needed; /* the numbers of the jobs on which they depend */
    struct jm_arena *arena;
};

/* Add the job that has these FIELDS (listing.h). The first to have an id keeps it. */
void jm_slurm_waiting_add(struct jm_slurm_waiting *waiting, const struct jm_str *fields);

bool jm_slurm_waiting_has(const struct jm_slurm_waiting *waiting, const char *id);

/* Fill in JOBS, as the hook read_waiting does. A job of QUERY that depends on one which can never
 * start becomes blocked itself. */
void jm_slurm_waiting_give(const struct jm_slurm_waiting *waiting, struct jm_target *target,
                           struct jm_query *query, struct jm_job *jobs);

#endif

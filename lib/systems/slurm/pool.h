/* A pool of Slurm's partitions. A job is judged as jm-submit would send it. */
#ifndef JM_SYSTEMS_SLURM_POOL_H
#define JM_SYSTEMS_SLURM_POOL_H

#include <jansson.h>

#include "base/input.h"
#include "match/pool.h"

/* The partitions that IN describes; NULL after a fault of IN, which leaves ERR alone. SETTINGS
 * (borrowed while the pool lasts; may be NULL) are a target's, for its "power" and "platforms". */
struct jm_pool *jm_pool_of_partitions(struct jm_input *in, const json_t *settings,
                                      const struct jm_resource_filter *selection,
                                      struct jm_error *err);

/* Those of the running Slurm, as the command SCONTROL shows them. If it is absent or does not
 * answer, fail with JM_IO in silence. */
struct jm_pool *jm_pool_of_live_slurm(const json_t *settings,
                                      const struct jm_resource_filter *selection,
                                      struct jm_command scontrol, struct jm_error *err);

/* The same for a caller that has the text of scontrol show CONFIG already. */
struct jm_pool *jm_pool_of_configured_slurm(const char *config, const json_t *settings,
                                            const struct jm_resource_filter *selection,
                                            struct jm_command scontrol, struct jm_error *err);

/* The jobs that wait were listed while the partitions were as in BEFORE, which POOL borrows. */
void jm_pool_changed_from(struct jm_pool *pool, const struct jm_pool *before);

/* From now on, judge each job only by where it would be sent: to the comma-separated PARTITIONS, or
 * with NULL to its own or the default. */
void jm_pool_send_to(struct jm_pool *pool, const char *partitions);

/* Fail with JM_NO, saying why and what would help, if JOB would never start in one of the
 * comma-separated PARTITIONS of POOL or, with NULL, in the default one. ARENA is for scratch. */
int jm_pool_check_start(struct jm_pool *pool, const char *partitions, const struct jm_job *job,
                        struct jm_arena *arena, struct jm_error *err);

#endif

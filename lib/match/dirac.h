/* Pools of DIRAC's queues and pilots. */
#ifndef JM_MATCH_DIRAC_H
#define JM_MATCH_DIRAC_H

#include <jansson.h>

#include "match/pool.h"

/* The queues of GRID. A grid that has none fails with JM_NO; unknown names with JM_USAGE. */
struct jm_pool *jm_pool_of_queues(struct jm_grid *grid,
                                  const struct jm_circumstances *circumstances,
                                  const struct jm_resource_filter *selection, struct jm_error *err);

/* The PILOTS (borrowed) that jm_pilots_read() found in ORIGIN. */
struct jm_pool *jm_pool_of_pilots(struct jm_grid *grid, json_t *pilots, const char *origin,
                                  const struct jm_circumstances *circumstances,
                                  const struct jm_resource_filter *selection, struct jm_error *err);

/* DESCRIPTION is borrowed. */
struct jm_offer jm_dirac_offer(const struct jm_description *description, struct jm_arena *arena);

/* As in struct jm_pool_type. */
void jm_dirac_adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                         const struct jm_offer *offer, unsigned failures, struct jm_advice *advice);
struct jm_offer jm_dirac_adjust_queue(struct jm_pool *pool, const struct jm_need *need,
                                      const struct jm_offer *offer, unsigned failures,
                                      struct jm_advice *advice);

/* Make the changes of ADVICE to QUEUE's configuration, describe it then in CHANGED, and undo them.
 */
void jm_dirac_try_advice(struct jm_pool *pool, const struct jm_queue *queue,
                         const struct jm_advice *advice, struct jm_queue *changed);

/* Add to ADVICE that the list NAME in SECTION should also have ITEMS. */
void jm_dirac_extend_option(struct jm_advice *advice, struct jm_cfg *section, const char *name,
                            const char *items);

#endif

/* The inside of a pool of partitions. pool.c makes it, and advice.c reasons about it. */
#ifndef JM_SYSTEMS_SLURM_OFFER_H
#define JM_SYSTEMS_SLURM_OFFER_H

#include "match/result.h"
#include "systems/slurm/cluster.h"
#include "systems/slurm/pool.h"

/* The native part of such a pool. That of a resource is its struct jm_partition. */
struct jm_slurm_pool {
    struct jm_cluster cluster;
    struct jm_applicant applicant;
    const json_t *settings; /* borrowed */
};

/* The native part of an offer: nodes of one partition that are alike to a job. */
struct jm_node_class {
    struct jm_node_shape shape;
    struct jm_list constraints; /* those of the settings' platforms that they meet */
    bool is_out;
};

/* What a job that wants a node of its own needs, among the tags and for the default memory. */
#define JM_WHOLE_NODE "WholeNode"

static inline const struct jm_slurm_pool *jm_slurm_pool_of(const struct jm_pool *pool)
{
    return pool->native;
}

struct jm_offer jm_slurm_offer(const struct jm_slurm_pool *pool,
                               const struct jm_partition *partition,
                               const struct jm_node_class *class, struct jm_arena *arena);

/* The hooks of a jm_pool_type that have these names. */
void jm_slurm_adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                         const struct jm_offer *offer, unsigned failures, struct jm_advice *advice);
struct jm_offer jm_slurm_adjust_partition(struct jm_pool *pool, const struct jm_need *need,
                                          const struct jm_offer *offer, unsigned failures,
                                          struct jm_advice *advice);
void jm_slurm_explain_blocker(const struct jm_match_result *result,
                              const struct jm_blocker *blocker, struct jm_buf *text);
void jm_slurm_warn(struct jm_match_result *result);

#endif

/* The inside of a pool of partitions. pool.c makes it, and advice.c reasons about it. */
#ifndef JM_SYSTEMS_SLURM_OFFER_H
#define JM_SYSTEMS_SLURM_OFFER_H

#include "base/units.h"
#include "match/result.h"
#include "systems/slurm/cluster.h"
#include "systems/slurm/pool.h"

/* The native part of such a pool. That of a resource is its struct jm_partition. */
struct jm_slurm_pool {
    struct jm_cluster cluster;
    struct jm_applicant applicant;
    const json_t *settings; /* borrowed */
    bool is_narrowed;       /* the user has chosen some partitions */
    bool sends;             /* jobs are judged only by the partition that they would go to */
    const char *queue;      /* that partition, for all of them; or NULL */
    const struct jm_cluster *before; /* as it was when the jobs were listed; or NULL */
};

/* How far a partition's nodes go towards a job. */
struct jm_placement {
    int64_t with_features, suitable; /* nodes */
    int64_t listed;                  /* of the suitable, those that the job lists */
    int64_t gpus;                    /* on all the suitable */
    int64_t tasks;                   /* on as many of the suitable as the job may have */
    int64_t most_nodes;              /* that the partition gives it */
    bool fits;
};

/* The native part of an offer: nodes of one partition that are alike to a job. */
struct jm_node_class {
    struct jm_node_shape shape;
    struct jm_list constraints; /* those of the settings' platforms that they meet */
    bool is_out;
    const struct jm_partition *partition;
    const struct jm_slurm_pool *pool;
};

/* The native part of a need: the shape of the whole job. */
struct jm_slurm_need {
    int64_t least_nodes, most_nodes;
    int64_t tasks, cpus_per_task;
    int64_t tasks_per_node; /* the most; JM_SLURM_UNLIMITED if the job does not say */
    int64_t node_bytes, cpu_bytes, node_gpus; /* 0 where it asks for none */
    int64_t totals[JM_QOS_LIMITS];
    bool asks_no_memory;
    bool is_per_gpu; /* its memory is asked for each GPU, which no partition limits */
    bool is_per_cpu; /* Slurm multiplies cpu_bytes by the CPUs that the job gets */
    bool is_exclusive, uses_one_thread;
    bool spreads_freely;   /* nothing says how many of its tasks share a node */
    bool may_follow_limit; /* its time may be just the earlier MaxTime, and then changes with it */
    const char *blocked;   /* why Slurm itself will not start it, or NULL */
    const char *constraint;
    const char *gpu_type;           /* the one that it names, or NULL */
    struct jm_map listed, excluded; /* the nodes of --nodelist and --exclude */
    struct jm_applicant applicant;
    bool is_own_applicant; /* the job names an account, a QOS or an owner */
    struct jm_arena *arena;

    /* The last placement, since each partition has several offers. */
    const struct jm_partition *placed_in;
    struct jm_placement placement;
};

/* What a job that wants a node of its own needs, among the tags and for the default memory. */
#define JM_WHOLE_NODE "WholeNode"

static inline struct jm_list jm_whole_node_if(bool wanted)
{
    static const char *names[] = {JM_WHOLE_NODE, NULL};

    return wanted ? (struct jm_list){names, 1} : (struct jm_list){0};
}

static inline const struct jm_slurm_pool *jm_slurm_pool_of(const struct jm_pool *pool)
{
    return pool->native;
}

/* RealMemory is 1 unless it is set. */
static inline bool jm_has_no_real_memory(const struct jm_offer *offer)
{
    return ((const struct jm_node_class *)offer->native)->shape.memory_bytes == JM_MIB;
}

/* PARTITION must last as long as the offer. */
struct jm_offer jm_slurm_offer(const struct jm_slurm_pool *pool,
                               const struct jm_partition *partition,
                               const struct jm_node_class *class, struct jm_arena *arena);

/* placement.c: the checks that are about a whole job, not about one node. */
extern const struct jm_own_rules jm_slurm_rules;
struct jm_placement jm_slurm_place(const struct jm_node_class *class, const struct jm_need *need);

/* Whether a job that fits CLASS, which is in service, has enough nodes without those that are not.
 */
bool jm_slurm_fits_in_service(const struct jm_node_class *class, const struct jm_need *need);

/* The memory that JOB holds if it gets the whole of a node of SHAPE in PARTITION, and has a figure
 * for each CPU; else 0. */
int64_t jm_slurm_whole_node_bytes(const struct jm_partition *partition,
                                  const struct jm_node_shape *shape,
                                  const struct jm_slurm_need *job);

/* The first limit of a QOS that NEED passes at CLASS, and that QOS; NULL if there is none. */
const struct jm_qos *jm_slurm_qos_excess(const struct jm_node_class *class,
                                         const struct jm_need *need, enum jm_qos_limit *limit);

/* The hooks of a jm_pool_type that have these names. */
int jm_slurm_need_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                     struct jm_need *need, struct jm_error *err);
void jm_slurm_need_key(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                       struct jm_buf *key);
void jm_slurm_adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                         const struct jm_offer *offer, unsigned failures, struct jm_advice *advice);
struct jm_offer jm_slurm_adjust_partition(struct jm_pool *pool, const struct jm_need *need,
                                          const struct jm_offer *offer, unsigned failures,
                                          struct jm_advice *advice);
void jm_slurm_explain_blocker(const struct jm_match_result *result,
                              const struct jm_blocker *blocker, struct jm_buf *text);
void jm_slurm_warn(struct jm_match_result *result);

/* Add to TEXT what OFFER allows, where the figures of CHECK do not tell all. */
void jm_slurm_explain_limit(const struct jm_offer *offer, const struct jm_need *need,
                            enum jm_criterion check, struct jm_buf *text);

#endif

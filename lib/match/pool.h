/* The resources that jobs are matched against: a grid's queues, pilots, or Slurm's partitions. */
#ifndef JM_MATCH_POOL_H
#define JM_MATCH_POOL_H

#include "dirac/queue.h"
#include "match/index.h"

struct jm_resource {
    const char *name;
    const char *short_name; /* the end of that, after SITE/CE/ for a queue */
    const char *site;       /* NULL for a partition */
    const void *family;     /* queues of one CE have the same; else NULL */
    void *native;           /* the struct jm_queue or jm_partition */
    const char *caveat;     /* a warning for jobs that fit, to follow its name; or NULL */
    bool chosen;
    struct jm_offer *offers; /* a job fits if one takes it: a partition has one a shape of node */
    size_t offer_count;
};

struct jm_advice;
struct jm_pool;

/* What differs between the systems. */
struct jm_pool_type {
    const char *noun;
    unsigned checks;

    /* Add to KEY all of JOB that its result depends on. */
    void (*key)(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                struct jm_buf *key);
    /* Fail, with JM_NO, if the question cannot be put. */
    int (*need_of)(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                   struct jm_need *need, struct jm_error *err);

    /* Change JOB, a shallow copy, so that it should pass the FAILURES at OFFER. Those are among
     * job_checks. Each change is added to ADVICE. */
    unsigned job_checks;
    void (*adjust_job)(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                       const struct jm_offer *offer, unsigned failures, struct jm_advice *advice);
    /* The same for the resource's settings. Return what it would then offer. */
    unsigned resource_checks;
    struct jm_offer (*adjust_resource)(struct jm_pool *pool, const struct jm_need *need,
                                       const struct jm_offer *offer, unsigned failures,
                                       struct jm_advice *advice);
};

struct jm_pool {
    const struct jm_pool_type *type;
    const char *origin; /* the file, or "live" */
    struct jm_resource *resources;
    size_t count;
    struct jm_index index;  /* of all their offers, in order */
    struct jm_index pilots; /* for queues: what the pilots of each will offer; else empty */

    struct jm_grid *grid; /* borrowed; NULL for Slurm */
    struct jm_circumstances circumstances;
    const struct jm_queue *untagged[2]; /* in version 8, one with too much memory to be tagged, and
                                         one with too many cores */
    struct jm_map features;             /* of all Slurm's nodes */
    const void *settings;               /* of the Slurm target, as borrowed JSON */
    struct jm_arena arena;
};

/* Which resources are meant; empty lists mean all. */
struct jm_resource_filter {
    struct jm_list sites, patterns;
    bool keep_others;   /* as resources that are not chosen */
    bool may_be_absent; /* a name that means nothing is no error */
};

/* For the makers of pools: start one, add resources, and finish it. That fails with JM_USAGE if
 * SELECTION names what is not there, and then frees POOL. */
struct jm_pool *jm_pool_new(const struct jm_pool_type *type, const char *origin);
void jm_pool_add(struct jm_pool *pool, struct jm_resource resource);
struct jm_pool *jm_pool_finish(struct jm_pool *pool, const struct jm_resource_filter *selection,
                               struct jm_error *err);

void jm_pool_free(struct jm_pool *pool); /* accepts NULL */

static inline struct jm_resource *jm_pool_owner(const struct jm_pool *pool,
                                                const struct jm_offer *offer)
{
    return &pool->resources[offer->resource];
}

#endif

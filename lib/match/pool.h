/* The resources that jobs are matched against: queues, pilots or partitions. */
#ifndef JM_MATCH_POOL_H
#define JM_MATCH_POOL_H

#include "base/buf.h"
#include "match/index.h"

struct jm_resource {
    const char *name;
    const char *short_name; /* the end of that, after SITE/CE/ for a queue */
    const char *site;       /* NULL for a partition */
    const void *family;     /* queues of one CE have the same; else NULL */
    void *native;           /* the system's own form of it */

    bool chosen;
    struct jm_offer *offers; /* one for each kind of node; a job fits if any takes it */
    size_t offer_count;
};

struct jm_advice;
struct jm_blocker;
struct jm_match_result;
struct jm_pool;

/* What differs between the systems. */
struct jm_pool_type {
    const char *noun;
    unsigned checks;
    const char *work_name;      /* if time is counted as work, the name for that; else NULL */
    const char *memory_setting; /* if a resource may lack a figure for memory, its name */
    const char *id_separator;   /* between the ids of several jobs in a command */

    /* Add to KEY all of JOB that its result depends on. */
    void (*key)(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                struct jm_buf *key);
    /* Fail, with JM_NO, if the job cannot be checked against this pool. */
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

    /* The rest are optional. Add to TEXT, the sentence for BLOCKER, what only this system knows. */
    void (*explain_blocker)(const struct jm_match_result *result, const struct jm_blocker *blocker,
                            struct jm_buf *text);

    /* Add to RESULT's warnings. */
    void (*warn)(struct jm_match_result *result);

    /* For resources that have a family. Add to TAGS those that RESOURCE might require, to
     * keep small jobs away; the best first. */
    void (*list_size_tags)(const struct jm_resource *resource, struct jm_list *tags,
                           struct jm_arena *arena);

    /* Add to ADVICE the changes that make it require TAG. Return whether they do. */
    bool (*require_tag)(struct jm_pool *pool, const struct jm_resource *resource, const char *tag,
                        struct jm_advice *advice);
};

struct jm_pool {
    const struct jm_pool_type *type;
    const char *origin;      /* the file, or "live" */
    const char *system;      /* its name and version, for people */
    const char *version_key; /* with which records give the version */
    int64_t version;         /* JM_UNSET if they give none */
    struct jm_resource *resources;
    size_t count;
    const char *unchecked;  /* a warning for every job, if a query about the pool failed; or NULL */
    struct jm_index index;  /* of all their offers, in order */
    struct jm_index pilots; /* for queues: what the pilots of each will offer; else empty */

    void *native; /* the system's own */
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

/* The smallest changes, to a job or to a resource, that make the job fit. */

struct jm_change {
    const char *name;  /* of the attribute, the option of jm, or the setting */
    const char *value; /* as it is written there; NULL to remove it */
    const char *line;  /* the change, ready to be copied */
    const char *where; /* NULL in the job; else the section or partition */
    void *section;     /* the system's own form of that */
};

struct jm_advice {
    struct jm_arena *arena;
    bool to_job;
    const char *resource;         /* where the job then fits */
    const struct jm_offer *offer; /* the one that a job missed there; NULL for a load's remedy */
    const char *how;              /* for a job: what follows the resource's name in the sentence */
    const char *command; /* for a waiting job, the command that takes the changes; or NULL */
    const char *remark;  /* a sentence to add, or to say in place of changes; or NULL */
    struct jm_change *changes;
    size_t count;
    struct jm_advice *next;
};

/* Advice, the best first and never none, for a JOB that fits nowhere and has FAILURES at each of
 * POOL's offers. Each piece that has changes has been checked by matching again. */
struct jm_advice *jm_advise(struct jm_pool *pool, const struct jm_job *job,
                            const struct jm_need *need, const unsigned *failures,
                            struct jm_arena *arena);

/* Add CHANGE, in place of an earlier one to the same thing. */
void jm_advice_add(struct jm_advice *advice, struct jm_change change);

/* Stands for the job's id in a command, so that equal jobs can share their advice. */
#define JM_ID_HERE "<ID>"

/* Follows a command that is shown once for many jobs. */
#define JM_ONE_COMMAND_SHOWN "That is for the first job. With --json, each job has its own command."

/* ID as a command takes it. The waiting tasks of an array, 7_[3-900], go by its number. */
static inline struct jm_str jm_id_in_command(const char *id)
{
    struct jm_str number = jm_leading_number(jm_str_of(id));

    return id[number.n] == '_' && id[number.n + 1] == '[' ? number : jm_str_of(id);
}

/* The lines of the changes of ADVICE, with JOINT between them; NULL if it has none. */
const char *jm_advice_lines(const struct jm_advice *advice, const char *joint);

/* Add a piece of advice to BUF, as indented text for people. LEAD starts its first sentence. */
void jm_advice_write(struct jm_buf *buf, const struct jm_advice *advice, const char *lead,
                     bool color);

/* Add ADVICE and all that follows it to the record in BUF. */
void jm_advice_write_key(struct jm_buf *buf, const struct jm_advice *advice);

#endif

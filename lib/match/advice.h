/* The smallest changes, to a job or to a resource, that make the job fit. */
#ifndef JM_MATCH_ADVICE_H
#define JM_MATCH_ADVICE_H

#include "match/pool.h"

struct jm_change {
    const char *name;       /* of the JDL attribute, the option of jm, or the setting */
    const char *value;      /* as it is written there; NULL to remove it */
    const char *line;       /* the change, ready to be copied */
    const char *where;      /* NULL in the job; else the section or partition */
    struct jm_cfg *section; /* for a queue */
};

struct jm_advice {
    struct jm_arena *arena;
    bool to_job;
    const char *resource;         /* where the job then fits */
    const struct jm_offer *offer; /* the one that a job missed there; NULL for a load's remedy */
    const char *remark;           /* a sentence to add, or to say in place of changes; or NULL */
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

/* Add a piece of advice to BUF, as indented text for people. LEAD starts its first sentence. */
void jm_advice_write(struct jm_buf *buf, const struct jm_advice *advice, const char *lead,
                     bool color);

/* Add ADVICE and all that follows it to the record in BUF. */
void jm_advice_write_key(struct jm_buf *buf, const struct jm_advice *advice);

#endif

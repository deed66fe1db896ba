/* What becomes of one job in a pool: where it fits or, if nowhere, what stops it and what helps. */
#ifndef JM_MATCH_RESULT_H
#define JM_MATCH_RESULT_H

#include "match/advice.h"

enum jm_verdict { JM_FITS, JM_NOWHERE, JM_REFUSED, JM_VERDICTS };

/* "fits", "nowhere", "refused" */
extern const char *const jm_verdict_names[JM_VERDICTS];

struct jm_blocker {
    enum jm_criterion check;
    size_t stops;                /* resources */
    bool decisive;               /* it stops one that the job misses least, or that is advised */
    const struct jm_offer *best; /* of those that it stops */
    const char *offered;         /* the best amount, or the names, in words */
    const char *text;            /* a sentence */
};

struct jm_match_result {
    struct jm_pool *pool;
    struct jm_arena *arena;
    enum jm_verdict verdict;
    struct jm_need need;
    jm_bits *fits;            /* offers; NULL if it is refused */
    struct jm_list resources; /* their names */

    /* Filled in by jm_result_weigh(). */
    unsigned *failures; /* of each offer */
    size_t *nearest;    /* each resource's offer with the fewest */

    /* Filled in by jm_result_explain(). */
    struct jm_blocker blockers[JM_CHECKS]; /* the widest first */
    size_t blocker_count;
    struct jm_advice *advice;
    struct jm_list warnings;
};

/* The verdict and the resources, in ARENA. Fail with JM_NO if the question cannot be put. */
int jm_result_of(struct jm_match_result *result, struct jm_pool *pool, const struct jm_job *job,
                 struct jm_arena *arena, struct jm_error *err);

/* Make every check of every offer, unless that was done. The job must not be refused. */
void jm_result_weigh(struct jm_match_result *result);

/* Add the warnings and, if JOB fits nowhere, the blockers and advice. */
void jm_result_explain(struct jm_match_result *result, const struct jm_job *job);

/* The parts of that; the blockers need the advice. */
void jm_result_find_blockers(struct jm_match_result *result);
void jm_result_find_warnings(struct jm_match_result *result);

#endif

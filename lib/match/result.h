/* What becomes of one job in a pool: where it fits or, if nowhere, what stops it and what helps. */
#ifndef JM_MATCH_RESULT_H
#define JM_MATCH_RESULT_H

#include "match/pool.h"

enum jm_verdict { JM_FITS, JM_NOWHERE, JM_NOT_QUEUED, JM_VERDICTS };

/* "fits", "nowhere", "refused" */
extern const char *const jm_verdict_names[JM_VERDICTS];

struct jm_blocker {
    enum jm_criterion check;
    size_t stops;                /* resources */
    bool decisive;               /* it stops one that the job misses least, or that is advised */
    bool is_only;                /* a resource would take the job if it were in service */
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
    size_t considered; /* the resources that they are about: all, or those that the job names */
    struct jm_advice *advice;
    struct jm_list warnings;
    bool is_stranded; /* it fits, but a warning says that it may wait for ever */
};

/* The verdict and the resources, in ARENA. Fail with JM_NO as need_of does. */
int jm_result_of(struct jm_match_result *result, struct jm_pool *pool, const struct jm_job *job,
                 struct jm_arena *arena, struct jm_error *err);

/* Make every check of every offer, unless that was done. The job must not be refused. */
void jm_result_weigh(struct jm_match_result *result);

/* Add the warnings. */
void jm_result_warn(struct jm_match_result *result);

/* Add those and, if JOB fits nowhere, the blockers and advice. */
void jm_result_explain(struct jm_match_result *result, const struct jm_job *job);

/* For jm_result_explain(): fill in the blockers. The advice must be there already. */
void jm_result_find_blockers(struct jm_match_result *result);

/* Needs and offers in the user's terms. All text lives in ARENA. */

enum { JM_NAMES_SHOWN = 4 }; /* in a sentence; the rest are counted */

/* "16 GiB", "4 cores", "EL8 or EL9". A need is worded to stand beside OFFER, which may be NULL. */
const char *jm_words_of_need(const struct jm_pool *pool, const struct jm_offer *offer,
                             const struct jm_need *need, enum jm_criterion check,
                             struct jm_arena *arena);
const char *jm_words_of_offer(const struct jm_pool *pool, const struct jm_offer *offer,
                              const struct jm_need *need, enum jm_criterion check,
                              struct jm_arena *arena);

/* "memory (needs 16 GiB; it has 7.8 GiB)" */
const char *jm_words_of_failure(const struct jm_pool *pool, const struct jm_offer *offer,
                                const struct jm_need *need, enum jm_criterion check,
                                struct jm_arena *arena);

/* The time that WORK takes at OFFER ("2.6 h"); NULL if its power is not known. */
const char *jm_words_of_work(const struct jm_offer *offer, int64_t work, struct jm_arena *arena);

/* The tags of NEED that OFFER lacks. */
struct jm_list jm_tags_lacking(const struct jm_offer *offer, const struct jm_need *need,
                               struct jm_arena *arena);

/* A result as a record, and as text for people. Neither names the job, so equal jobs share them. */

/* Add the keys of a match record, from "verdict" on. With EXPLAIN, every check is among them. */
void jm_result_write_keys(struct jm_buf *buf, struct jm_match_result *result, bool explain);

/* Add what follows the job's name and a colon. With EXPLAIN, it has the table of checks. */
void jm_result_write_text(struct jm_buf *buf, struct jm_match_result *result, bool explain,
                          bool color);

/* Add only the blockers, the advice and the warnings. */
void jm_result_write_causes(struct jm_buf *buf, const struct jm_match_result *result, bool color);

/* Add that table. */
void jm_result_write_table(struct jm_buf *buf, struct jm_match_result *result, bool color);

/* Add a paragraph for each of the WARNINGS. */
void jm_warnings_write(struct jm_buf *buf, const struct jm_list *warnings, bool color);

/* Why the job does not fit, in one line; NULL if it fits. */
const char *jm_result_reason(const struct jm_match_result *result);

/* Add "SYSTEM, grid.cfg: 5 queues" as a line. */
void jm_pool_write_heading(struct jm_buf *buf, const struct jm_pool *pool, bool color);

/* Add "9 jobs: 6 fit, 2 nowhere, 1 refused" as a line. */
void jm_verdicts_write(struct jm_buf *buf, const int64_t counts[JM_VERDICTS]);

#endif

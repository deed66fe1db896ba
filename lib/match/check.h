/* What a job needs, what a resource offers, and the checks between them, for DIRAC and Slurm. */
#ifndef JM_MATCH_CHECK_H
#define JM_MATCH_CHECK_H

#include "dirac/description.h"

enum jm_criterion {
    /* Amounts. */
    JM_CHECK_MEMORY,
    JM_CHECK_CORES,
    JM_CHECK_GPUS,
    JM_CHECK_TIME,
    JM_CHECK_DEFAULT_MEMORY, /* in cores: Slurm gives memory for each to a job that asks for none */
    /* Names. */
    JM_CHECK_PLATFORM,
    JM_CHECK_TAGS,
    JM_CHECK_REQUIRED_TAGS,
    JM_CHECK_JOB_TYPE,
    JM_CHECK_RUNNING_LIMIT,
    JM_CHECK_SITE,
    JM_CHECK_BANNED_SITES,
    JM_CHECK_CE,
    /* Whether the resource is open to this user at all. */
    JM_CHECK_VO,
    JM_CHECK_GROUP,
    JM_CHECK_OWNER,
    JM_CHECK_SETUP,
    JM_CHECK_JOB_ID,
    JM_CHECK_STATE,
    JM_CHECKS,
};

/* A set of checks is a mask. */
#define JM_CHECK_BIT(name) (1U << JM_CHECK_##name)
#define JM_ALL_CHECKS ((1U << JM_CHECKS) - 1)
#define JM_AMOUNT_CHECKS (JM_CHECK_BIT(PLATFORM) - 1)
#define JM_ACCESS_CHECKS (JM_ALL_CHECKS & ~(JM_CHECK_BIT(VO) - 1))
#define JM_EACH_CHECK(check, mask)                                                \
    for (unsigned check##_left = (mask), (check) = 0;                             \
         check##_left && ((check) = (unsigned)__builtin_ctz(check##_left), true); \
         check##_left &= check##_left - 1)

enum jm_criterion_kind {
    JM_ENOUGH, /* the offer has the amount or, if DIRAC turns that into tags, each of those */
    JM_ONE_OF, /* the offer has one of the names, or takes any */
    JM_ALL_OF, /* the offer has each of the names */
    JM_OTHER,  /* a rule of its own */
};

struct jm_criterion_info {
    const char *name;
    enum jm_criterion_kind kind;
    const char *needs, *offered; /* before each side in a sentence; NULL leaves the offer out */
};

extern const struct jm_criterion_info jm_criteria[JM_CHECKS];

/* One side of a check. A need with neither names nor an amount asks for nothing. */
struct jm_terms {
    struct jm_list names;
    int64_t amount; /* bytes, cores, GPUs; work for DIRAC and seconds for Slurm */
};

/* An amount on offer that has no bound, or none that is known. */
#define JM_UNBOUNDED INT64_MAX

struct jm_need {
    const char *refusal; /* why the job is never queued; the rest then means nothing */
    struct jm_terms of[JM_CHECKS];
    struct jm_list notes;         /* what the user should know, wherever it fits */
    struct jm_requirements dirac; /* zeroed for Slurm */
    bool shares_jobs;             /* its group has the property JobSharing */
};

struct jm_offer {
    struct jm_terms of[JM_CHECKS];
    unsigned takes_any;                 /* the checks that every need passes */
    const struct jm_description *dirac; /* NULL for Slurm */
    const char *fault;                  /* Slurm's reason to start no job */
    size_t resource;                    /* its place in the pool */
};

/* The predicate. */
bool jm_offer_passes(const struct jm_offer *offer, const struct jm_need *need,
                     enum jm_criterion check);

/* The checks that NEED fails at OFFER. */
unsigned jm_offer_failures(const struct jm_offer *offer, const struct jm_need *need);

/* Whether DIRAC gives the job to OFFER with no further check. That is a defect, which shows when a
 * pilot names an owner and several groups. */
bool jm_offer_skips_checks(const struct jm_offer *offer, const struct jm_need *need);

/* Why OFFER takes no such job at all, or NULL. */
const char *jm_offer_fault(const struct jm_offer *offer, const struct jm_need *need);

/* Whether A has more than B of the amount that CHECK is about. */
static inline bool jm_offer_exceeds(const struct jm_offer *a, const struct jm_offer *b,
                                    enum jm_criterion check)
{
    return a->of[check].amount > b->of[check].amount;
}

static inline bool jm_need_asks(const struct jm_need *need, enum jm_criterion check)
{
    return need->of[check].names.count || need->of[check].amount;
}

#endif

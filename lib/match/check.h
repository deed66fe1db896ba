/* What a job needs, what a resource offers, and the checks between them. */
#ifndef JM_MATCH_CHECK_H
#define JM_MATCH_CHECK_H

#include "base/map.h"
#include "job/job.h"

enum jm_criterion {
    /* Amounts. */
    JM_CHECK_MEMORY,
    JM_CHECK_CORES,
    JM_CHECK_GPUS,
    JM_CHECK_TIME,
    JM_CHECK_DEFAULT_MEMORY, /* in cores: a job that asks for no memory gets some for each */
    /* Names. */
    JM_CHECK_PLATFORM,
    JM_CHECK_TAGS,
    JM_CHECK_REQUIRED_TAGS,
    JM_CHECK_JOB_TYPE,
    JM_CHECK_RUNNING_LIMIT,
    JM_CHECK_SITE,
    JM_CHECK_BANNED_SITES,
    JM_CHECK_CE,
    JM_CHECK_QUEUE, /* the partition that the job names */
    JM_CHECK_FEATURES,
    JM_CHECK_NODES,
    JM_CHECK_QOS,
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
#define JM_CLUSTER_CHECKS \
    (JM_CHECK_BIT(QUEUE) | JM_CHECK_BIT(FEATURES) | JM_CHECK_BIT(NODES) | JM_CHECK_BIT(QOS))
#define JM_ACCESS_CHECKS (JM_ALL_CHECKS & ~(JM_CHECK_BIT(VO) - 1))
#define JM_EACH_CHECK(check, mask)                                                \
    for (unsigned check##_left = (mask), (check) = 0;                             \
         check##_left && ((check) = (unsigned)__builtin_ctz(check##_left), true); \
         check##_left &= check##_left - 1)

enum jm_criterion_kind {
    JM_ENOUGH, /* the offer has the amount or, if the job asks for it by tags, each of those */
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
    int64_t amount; /* bytes, cores, GPUs; for time, seconds or work */
};

/* An amount on offer that has no bound, or none that is known. */
#define JM_UNBOUNDED INT64_MAX

struct jm_need {
    const char *refusal; /* why the job is never queued; the rest then means nothing */
    struct jm_terms of[JM_CHECKS];
    struct jm_list notes; /* what the user should know, wherever it fits */
    const void *native;   /* the system's own form of it */
};

struct jm_offer;

/* The rules that a system has beyond comparing names and amounts. Each but fault may be NULL if no
 * check needs it. */
struct jm_own_rules {
    /* Whether OFFER has TAG, which it need not list. */
    bool (*has_tag)(const struct jm_offer *offer, const char *tag);
    /* For the checks of the owner, the running limit, features, nodes and the QOS. */
    bool (*passes)(const struct jm_offer *offer, const struct jm_need *need,
                   enum jm_criterion check);
    /* Why OFFER takes no such job at all, or NULL. */
    const char *(*fault)(const struct jm_offer *offer, const struct jm_need *need);
    /* Whether OFFER, which checks the owner, gets the job whatever the other checks say. */
    bool (*skips_checks)(const struct jm_offer *offer, const struct jm_need *need);
};

struct jm_offer {
    struct jm_terms of[JM_CHECKS];
    unsigned takes_any;               /* the checks that every need passes */
    bool ignores_case;                /* in names */
    double power;                     /* the work of one second there; 0 if it is not known */
    const char *fault;                /* why it starts no job at all, or NULL */
    const struct jm_own_rules *rules; /* may be NULL */
    const void *native;               /* for those rules */
    size_t resource;                  /* its place in the pool */
};

/* Whether NEED passes one CHECK at OFFER. */
bool jm_offer_passes(const struct jm_offer *offer, const struct jm_need *need,
                     enum jm_criterion check);

/* Whether OFFER has TAG, which a job needs for CHECK. */
bool jm_offer_has_tag(const struct jm_offer *offer, enum jm_criterion check, const char *tag);

/* The checks that NEED fails at OFFER. */
unsigned jm_offer_failures(const struct jm_offer *offer, const struct jm_need *need);

/* How many of the names in PART are in WHOLE, as OFFER compares them. */
size_t jm_offer_shared(const struct jm_offer *offer, const struct jm_list *part,
                       const struct jm_list *whole);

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

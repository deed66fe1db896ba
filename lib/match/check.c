#include "match/check.h"

const struct jm_criterion_info jm_criteria[JM_CHECKS] = {
    [JM_CHECK_MEMORY] = {"memory", JM_ENOUGH, "needs ", "largest"},
    [JM_CHECK_CORES] = {"cores", JM_ENOUGH, "needs ", "largest"},
    [JM_CHECK_GPUS] = {"gpus", JM_ENOUGH, "needs ", "largest"},
    [JM_CHECK_TIME] = {"time", JM_ENOUGH, "needs ", "longest"},
    [JM_CHECK_DEFAULT_MEMORY] = {"default_memory", JM_ENOUGH,
                                 "sets no memory, and the default memory is over the limit for "},
    [JM_CHECK_PLATFORM] = {"platform", JM_ONE_OF, "runs on ", "on offer: "},
    [JM_CHECK_TAGS] = {"tags", JM_ALL_OF, "needs ", "on offer: "},
    [JM_CHECK_REQUIRED_TAGS] = {"required_tags", JM_OTHER, "its tags: ", "required: "},
    [JM_CHECK_JOB_TYPE] = {"job_type", JM_ONE_OF, "its type is ", "taken: "},
    [JM_CHECK_RUNNING_LIMIT] = {"running_limit", JM_OTHER, "its type is ", "limited to 0 jobs: "},
    [JM_CHECK_SITE] = {"site", JM_ONE_OF, "runs only at "},
    [JM_CHECK_BANNED_SITES] = {"banned_sites", JM_OTHER, "bans "},
    [JM_CHECK_CE] = {"ce", JM_ONE_OF, "runs only on "},
    [JM_CHECK_QUEUE] = {"partition", JM_ONE_OF, "is sent to "},
    [JM_CHECK_FEATURES] = {"features", JM_OTHER, "needs "},
    [JM_CHECK_NODES] = {"nodes", JM_OTHER, "needs "},
    [JM_CHECK_QOS] = {"qos", JM_OTHER, "its QOS is "},
    [JM_CHECK_VO] = {"vo", JM_ONE_OF, "its VO is ", "served: "},
    [JM_CHECK_GROUP] = {"group", JM_ONE_OF, "its group is ", "served: "},
    [JM_CHECK_OWNER] = {"owner", JM_OTHER, "its owner is ", "served: "},
    [JM_CHECK_SETUP] = {"setup", JM_ONE_OF, "its setup is ", "served: "},
    [JM_CHECK_JOB_ID] = {"job_id", JM_ONE_OF, "its id is ", "taken: "},
    [JM_CHECK_STATE] = {"state", JM_OTHER, ""},
};

size_t jm_offer_shared(const struct jm_offer *offer, const struct jm_list *part,
                       const struct jm_list *whole)
{
    size_t count = 0;

    for (size_t i = 0; i < part->count; i++)
        count += (offer->ignores_case ? jm_list_has_nocase : jm_list_has)(whole, part->items[i]);
    return count;
}

bool jm_offer_has_tag(const struct jm_offer *offer, enum jm_criterion check, const char *tag)
{
    if (offer->rules && offer->rules->has_tag)
        return offer->rules->has_tag(offer, tag);
    return jm_list_has(&offer->of[check].names, tag);
}

static bool has_tags(const struct jm_offer *offer, enum jm_criterion check,
                     const struct jm_list *tags)
{
    for (size_t i = 0; i < tags->count; i++)
        if (!jm_offer_has_tag(offer, check, tags->items[i]))
            return false;
    return true;
}

const char *jm_offer_fault(const struct jm_offer *offer, const struct jm_need *need)
{
    return offer->rules ? offer->rules->fault(offer, need) : offer->fault;
}

bool jm_offer_passes(const struct jm_offer *offer, const struct jm_need *need,
                     enum jm_criterion check)
{
    const struct jm_list *needed = &need->of[check].names, *offered = &offer->of[check].names;

    if (offer->takes_any >> check & 1)
        return true;
    switch (check) {
    case JM_CHECK_REQUIRED_TAGS:
        return jm_offer_shared(offer, offered, needed) == offered->count;
    case JM_CHECK_BANNED_SITES:
        return jm_offer_shared(offer, offered, needed) < offered->count;
    case JM_CHECK_RUNNING_LIMIT:
    case JM_CHECK_OWNER:
    case JM_CHECK_FEATURES:
    case JM_CHECK_NODES:
    case JM_CHECK_QOS:
        return offer->rules->passes(offer, need, check);
    case JM_CHECK_STATE:
        return !jm_offer_fault(offer, need);
    default:
        if (jm_criteria[check].kind == JM_ONE_OF)
            return !needed->count || jm_offer_shared(offer, needed, offered);
        return needed->count ? has_tags(offer, check, needed)
                             : need->of[check].amount <= offer->of[check].amount;
    }
}

unsigned jm_offer_failures(const struct jm_offer *offer, const struct jm_need *need)
{
    unsigned failures = 0;

    JM_EACH_CHECK (check, ~offer->takes_any & JM_ALL_CHECKS)
        failures |= (unsigned)!jm_offer_passes(offer, need, check) << check;
    bool may_skip = failures && offer->rules && offer->rules->skips_checks;
    return may_skip && offer->rules->skips_checks(offer, need) ? 0 : failures;
}

#include "match/result.h"

#include "base/term.h"
#include "base/units.h"

/* Whether a size that is NEEDED and a smaller one that is OFFERED round to the same label. Both are
 * then given in MiB, so that the reader sees which is larger. */
static bool look_alike(int64_t needed, int64_t offered)
{
    if (needed <= offered || needed - offered > needed / 8) /* too far apart for one decimal */
        return false;
    return strcmp(jm_size_label(needed).text, jm_size_label(offered).text) == 0;
}

static const char *mib_words(int64_t mib, struct jm_arena *arena)
{
    return JM_JOIN(arena, jm_int_label(mib).text, " MiB");
}

static const char *amount_words(const struct jm_pool *pool, enum jm_criterion check, int64_t amount,
                                struct jm_arena *arena)
{
    if (check != JM_CHECK_TIME)
        return JM_JOIN(arena, jm_int_label(amount).text, check == JM_CHECK_GPUS ? " GPU" : " core",
                       jm_plural((size_t)amount));
    if (pool->type->work_name)
        return JM_JOIN(arena, pool->type->work_name, " ", jm_int_label(amount).text);
    return jm_arena_strdup(arena, jm_duration_option(amount).text);
}

const char *jm_words_of_need(const struct jm_pool *pool, const struct jm_offer *offer,
                             const struct jm_need *need, enum jm_criterion check,
                             struct jm_arena *arena)
{
    const struct jm_terms *terms = &need->of[check];

    if (check == JM_CHECK_STATE)
        return "in service";
    if (check == JM_CHECK_MEMORY && offer && look_alike(terms->amount, offer->of[check].amount))
        return mib_words(jm_ceil_div(terms->amount, JM_MIB), arena);
    if (check == JM_CHECK_MEMORY && terms->amount)
        return jm_arena_strdup(arena, jm_size_label(terms->amount).text);
    if (terms->amount)
        return amount_words(pool, check, terms->amount, arena);
    if (!terms->names.count)
        return jm_criteria[check].kind == JM_ONE_OF ? "any" : "none";
    if (terms->names.count == 2 && jm_criteria[check].kind == JM_ONE_OF)
        return jm_list_join(&terms->names, arena, " or ");
    return jm_list_brief(&terms->names, arena, JM_NAMES_SHOWN);
}

const char *jm_words_of_work(const struct jm_offer *offer, int64_t work, struct jm_arena *arena)
{
    double power = offer->power;

    return power > 0 ? jm_arena_strdup(arena, jm_duration_label(jm_seconds_of(work, power)).text)
                     : NULL;
}

const char *jm_words_of_offer(const struct jm_pool *pool, const struct jm_offer *offer,
                              const struct jm_need *need, enum jm_criterion check,
                              struct jm_arena *arena)
{
    const struct jm_terms *terms = &offer->of[check];

    if (check == JM_CHECK_STATE)
        return jm_offer_fault(offer, need) ? jm_offer_fault(offer, need) : "in service";
    if (jm_criteria[check].kind != JM_ENOUGH && terms->names.count)
        return jm_list_brief(&terms->names, arena, JM_NAMES_SHOWN);
    if (jm_criteria[check].kind == JM_ONE_OF && offer->takes_any >> check & 1)
        return "any";
    if (jm_criteria[check].kind != JM_ENOUGH)
        return "none";
    if (terms->amount == JM_UNBOUNDED)
        return "no limit";
    if (check != JM_CHECK_MEMORY)
        return amount_words(pool, check, terms->amount, arena);
    if (!terms->amount)
        return "none";
    if (look_alike(need->of[check].amount, terms->amount))
        return mib_words(terms->amount / JM_MIB, arena);
    return jm_arena_strdup(arena, jm_size_label(terms->amount).text);
}

const char *jm_words_of_failure(const struct jm_pool *pool, const struct jm_offer *offer,
                                const struct jm_need *need, enum jm_criterion check,
                                struct jm_arena *arena)
{
    const struct jm_criterion_info *info = &jm_criteria[check];
    const char *needed = jm_words_of_need(pool, offer, need, check, arena);
    const char *offered = jm_words_of_offer(pool, offer, need, check, arena);

    if (check == JM_CHECK_STATE)
        return JM_JOIN(arena, info->name, " (", offered, ")");
    if (!info->offered)
        return JM_JOIN(arena, info->name, " (", info->needs, needed, ")");
    return JM_JOIN(arena, info->name, " (", info->needs, needed, "; ",
                   info->kind == JM_ENOUGH ? "on offer: " : info->offered, offered, ")");
}

struct jm_list jm_tags_lacking(const struct jm_offer *offer, const struct jm_need *need,
                               struct jm_arena *arena)
{
    const struct jm_list *tags = &need->of[JM_CHECK_TAGS].names;
    struct jm_list lacking = {0};

    for (size_t i = 0; i < tags->count; i++)
        if (!jm_offer_has_tag(offer, JM_CHECK_TAGS, tags->items[i]))
            jm_list_add(&lacking, arena, tags->items[i]);
    return lacking;
}

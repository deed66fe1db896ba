/* The checks that stop a job which fits nowhere, each as a sentence. */
#include "match/result.h"

/* What one check does to all resources. */
struct tally {
    size_t stops, open_stops;
    int fewest;                       /* misses, among those that it stops */
    const struct jm_offer *nearest;   /* the best of those that have so few */
    const struct jm_offer *best_open; /* the best that is open to the user */
};

/* How far a resource with FAILURES is from taking the job. One that is closed to it is far. */
static int misses(unsigned failures)
{
    return __builtin_popcount(failures) + (failures & JM_ACCESS_CHECKS ? JM_CHECKS : 0);
}

/* The first few names of the resources that CHECK stops, and that miss by no more than MOST. */
static const char *names_on_offer(const struct jm_match_result *result, enum jm_criterion check,
                                  int most)
{
    struct jm_list names = {0};

    for (size_t r = 0; r < result->pool->count && names.count <= JM_NAMES_SHOWN; r++) {
        const struct jm_list *own = &result->pool->index.offers[result->nearest[r]].of[check].names;
        unsigned failures = result->failures[result->nearest[r]];
        for (size_t i = 0; failures >> check & 1 && i < own->count && misses(failures) <= most; i++)
            if (names.count <= JM_NAMES_SHOWN && !jm_list_has_nocase(&names, own->items[i]))
                jm_list_add(&names, result->arena, own->items[i]);
    }
    if (names.count > JM_NAMES_SHOWN)
        names.items[JM_NAMES_SHOWN] = "...";
    return names.count ? jm_list_join(&names, result->arena, ", ") : "none";
}

static void add_amounts(struct jm_buf *text, const struct jm_pool_type *type,
                        const struct jm_blocker *blocker, bool stops_all)
{
    const char *which = stops_all ? jm_criteria[blocker->check].offered : "nearest";
    bool is_unset = blocker->check == JM_CHECK_MEMORY && type->memory_setting &&
                    !blocker->best->of[JM_CHECK_MEMORY].amount;

    if (is_unset && stops_all)
        jm_buf_printf(text, "; no %s has a %s", type->noun, type->memory_setting);
    else if (is_unset)
        jm_buf_printf(text, "; the %s %s has no %s", which, type->noun, type->memory_setting);
    else
        jm_buf_printf(text, "; the %s %s has %s", which, type->noun, blocker->offered);
}

static struct jm_blocker describe(const struct jm_match_result *result, enum jm_criterion check,
                                  const struct tally *tally, bool stops_all)
{
    const struct jm_criterion_info *info = &jm_criteria[check];
    struct jm_blocker blocker = {.check = check, .stops = tally->stops};
    struct jm_buf text = {0};

    blocker.best = stops_all ? tally->best_open : tally->nearest;
    if (info->kind == JM_ENOUGH || check == JM_CHECK_STATE)
        blocker.offered =
            jm_words_of_offer(result->pool, blocker.best, &result->need, check, result->arena);
    else
        blocker.offered = names_on_offer(result, check, stops_all ? JM_CHECKS : tally->fewest);
    blocker.is_only = check == JM_CHECK_STATE && tally->fewest == misses(JM_CHECK_BIT(STATE));
    if (check == JM_CHECK_STATE)
        jm_buf_printf(&text, blocker.is_only ? "it would fit %s, but %s" : "%s takes no job, as %s",
                      jm_pool_owner(result->pool, blocker.best)->name, blocker.offered);
    else
        jm_buf_printf(&text, "%s%s", info->needs,
                      jm_words_of_need(result->pool, &result->need, check, result->arena));
    if (info->offered && info->kind == JM_ENOUGH && jm_need_asks(&result->need, JM_CHECK_QUEUE))
        jm_buf_printf(&text, "; %s %s has %s", result->pool->type->noun,
                      jm_pool_owner(result->pool, blocker.best)->name, blocker.offered);
    else if (info->offered && info->kind == JM_ENOUGH)
        add_amounts(&text, result->pool->type, &blocker, stops_all);
    else if (info->offered)
        jm_buf_printf(&text, "; %s%s", info->offered, blocker.offered);
    if (result->pool->type->explain_blocker)
        result->pool->type->explain_blocker(result, &blocker, &text);
    blocker.text = jm_arena_copy(result->arena, jm_buf_str(&text));
    jm_buf_release(&text);
    return blocker;
}

static int widest_first(const void *a, const void *b)
{
    const struct jm_blocker *first = a, *second = b;

    if (first->is_only != second->is_only)
        return first->is_only ? -1 : 1;
    if (first->decisive != second->decisive)
        return first->decisive ? -1 : 1;
    if (first->stops != second->stops)
        return first->stops > second->stops ? -1 : 1;
    return (int)first->check - (int)second->check;
}

/* Count the resource at PLACE, whose nearest offer fails CHECK and has MISSED so much in all. */
static void count(const struct jm_match_result *result, struct tally *tally, size_t place,
                  enum jm_criterion check, int missed)
{
    const struct jm_resource *resource = &result->pool->resources[place];
    const struct jm_offer *offers = result->pool->index.offers,
                          *offer = &offers[result->nearest[place]];

    if (!tally->stops++ || missed < tally->fewest ||
        (missed == tally->fewest && jm_offer_exceeds(offer, tally->nearest, check))) {
        tally->nearest = offer;
        tally->fewest = missed;
    }
    for (const struct jm_offer *other = resource->offers;
         other < resource->offers + resource->offer_count; other++) {
        if (!(result->failures[other - offers] >> check & 1))
            return; /* only the checks together stop it */
        if (jm_offer_exceeds(other, offer, check))
            offer = other;
    }
    if (missed <= JM_CHECKS &&
        (!tally->open_stops++ || jm_offer_exceeds(offer, tally->best_open, check)))
        tally->best_open = offer;
}

/* The first offer that the advice aims at and that fails CHECK, or NULL. A report must give the
 * cause of each change that it proposes. */
static const struct jm_offer *advised_despite(const struct jm_match_result *result,
                                              enum jm_criterion check)
{
    for (const struct jm_advice *advice = result->advice; advice; advice = advice->next)
        if ((result->failures[advice->offer - result->pool->index.offers] &
             (1U << check | JM_CHECK_BIT(QUEUE))) == 1U << check)
            return advice->offer;
    return NULL;
}

/* A job that names its partition is not stopped by what the others lack. */
static bool is_named(const struct jm_match_result *result, size_t resource)
{
    return !(result->failures[result->nearest[resource]] & JM_CHECK_BIT(QUEUE));
}

void jm_result_find_blockers(struct jm_match_result *result)
{
    struct tally tallies[JM_CHECKS] = {0};
    int fewest = misses(JM_ALL_CHECKS);
    size_t open = 0, named = 0;

    for (size_t r = 0; r < result->pool->count; r++)
        named += is_named(result, r);
    result->considered = named ? named : result->pool->count;
    for (size_t r = 0; r < result->pool->count; r++) {
        unsigned failures = result->failures[result->nearest[r]];
        int missed = misses(failures);
        if (named && !is_named(result, r))
            continue;
        JM_EACH_CHECK (check, failures)
            count(result, &tallies[check], r, check, missed);
        open += missed <= JM_CHECKS;
        fewest = JM_MIN(fewest, missed);
    }
    JM_EACH_CHECK (check, JM_ALL_CHECKS) {
        struct tally *tally = &tallies[check];
        if (!tally->stops)
            continue;
        const struct jm_offer *advised = advised_despite(result, check);
        tally->nearest = advised ? advised : tally->nearest;
        struct jm_blocker *blocker = &result->blockers[result->blocker_count++];
        *blocker = describe(result, check, tally, open && tally->open_stops == open);
        blocker->decisive = blocker->is_only || advised || tally->fewest == fewest;
    }
    qsort(result->blockers, result->blocker_count, sizeof *result->blockers, widest_first);
}

/* The checks that stop a job which fits nowhere, each as a sentence. */
#include "match/result.h"

#include <assert.h>

/* How far each resource is from taking the job. These are plain arrays, since a grid has many
 * queues and each check passes over them all. */
struct shortfalls {
    unsigned *failures; /* of its nearest offer; none if the job does not name the resource */
    int *misses;        /* the same as a distance; see misses() */
    int fewest;         /* the least of those */
    unsigned stop_open; /* the checks that stop every offer which is open to the user */
};

/* What one check does to all resources. */
struct tally {
    size_t stops;
    int fewest;                  /* misses, among those that it stops */
    const struct jm_offer *best; /* of those that have so few */
};

/* How far a resource with FAILURES is from taking the job: their number. One that the user may not
 * use at all is further than any other. */
static int misses(unsigned failures)
{
    return jm_count_bits(failures) + (failures & JM_ACCESS_CHECKS ? JM_CHECKS : 0);
}

/* The first few names of the resources that CHECK stops, and that miss by no more than MOST. */
static const char *names_on_offer(const struct jm_match_result *result, enum jm_criterion check,
                                  int most)
{
    struct jm_list names = {0};

    for (size_t r = 0; r < result->pool->count && names.count <= JM_NAMES_SHOWN; r++) {
        unsigned failures = result->failures[result->nearest[r]];
        if (misses(failures) > most || !(failures >> check & 1))
            continue;
        const struct jm_list *own = &result->pool->index.offers[result->nearest[r]].of[check].names;
        for (size_t i = 0; i < own->count; i++)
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
    struct jm_blocker blocker = {.check = check, .stops = tally->stops, .best = tally->best};
    struct jm_buf text = {0};

    if (info->kind == JM_ENOUGH || check == JM_CHECK_STATE)
        blocker.offered =
            jm_words_of_offer(result->pool, blocker.best, &result->need, check, result->arena);
    else
        blocker.offered = names_on_offer(result, check, stops_all ? JM_CHECKS : tally->fewest);
    blocker.is_only = check == JM_CHECK_STATE && tally->fewest == misses(JM_CHECK_BIT(STATE));
    if (check == JM_CHECK_STATE)
        jm_buf_printf(&text,
                      blocker.is_only ? "it would fit %s, but %s" : "%s takes no job, because %s",
                      jm_pool_owner(result->pool, blocker.best)->name, blocker.offered);
    else
        jm_buf_printf(
            &text, "%s%s", info->needs,
            jm_words_of_need(result->pool, blocker.best, &result->need, check, result->arena));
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

static struct tally tally_of(const struct jm_match_result *result, const struct shortfalls *all,
                             enum jm_criterion check)
{
    struct tally tally = {.fewest = misses(JM_ALL_CHECKS)};

    for (size_t r = 0; r < result->pool->count; r++) {
        unsigned is_stopped = all->failures[r] >> check & 1;
        tally.stops += is_stopped;
        /* With & in place of &&, this is one branch, which the CPU predicts well. */
        if (!(is_stopped & (all->misses[r] <= tally.fewest)))
            continue;
        const struct jm_offer *offer = &result->pool->index.offers[result->nearest[r]];
        if (!tally.best || all->misses[r] < tally.fewest ||
            jm_offer_exceeds(offer, tally.best, check))
            tally.best = offer;
        tally.fewest = all->misses[r];
    }
    return tally;
}

/* The offer that has the most for CHECK, of the resources that are open to the user. */
static const struct jm_offer *best_open(const struct jm_match_result *result,
                                        const struct shortfalls *all, enum jm_criterion check)
{
    const struct jm_offer *best = NULL;

    for (size_t r = 0; r < result->pool->count; r++) {
        const struct jm_resource *resource = &result->pool->resources[r];
        const struct jm_offer *nearest = &result->pool->index.offers[result->nearest[r]];
        if (!all->failures[r] || all->failures[r] & JM_ACCESS_CHECKS)
            continue;
        if (!best || jm_offer_exceeds(nearest, best, check))
            best = nearest;
        for (size_t i = 0; i < resource->offer_count; i++)
            if (jm_offer_exceeds(&resource->offers[i], best, check))
                best = &resource->offers[i];
    }
    return best;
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

static struct shortfalls shortfalls_of(struct jm_match_result *result)
{
    const struct jm_pool *pool = result->pool;
    struct shortfalls all = {jm_arena_alloc(result->arena, pool->count * sizeof *all.failures),
                             jm_arena_alloc(result->arena, pool->count * sizeof *all.misses),
                             misses(JM_ALL_CHECKS), JM_ALL_CHECKS};
    size_t named = 0;

    for (size_t r = 0; r < pool->count; r++)
        named += is_named(result, r);
    result->considered = named ? named : pool->count;
    for (size_t r = 0, first = 0; r < pool->count; first += pool->resources[r++].offer_count) {
        unsigned failures = result->failures[result->nearest[r]];
        all.misses[r] = misses(failures);
        all.failures[r] = 0;
        if (named && !is_named(result, r))
            continue;
        all.failures[r] = failures;
        all.fewest = JM_MIN(all.fewest, all.misses[r]);
        if (failures & JM_ACCESS_CHECKS)
            continue;
        for (size_t i = 0; i < pool->resources[r].offer_count; i++)
            all.stop_open &= result->failures[first + i];
    }
    if (all.fewest > JM_CHECKS) /* none is open */
        all.stop_open = 0;
    return all;
}

void jm_result_find_blockers(struct jm_match_result *result)
{
    struct shortfalls all = shortfalls_of(result);
    unsigned failed = 0;

    for (size_t r = 0; r < result->pool->count; r++)
        failed |= all.failures[r];
    JM_EACH_CHECK (check, failed) {
        struct tally tally = tally_of(result, &all, check);
        const struct jm_offer *advised = advised_despite(result, check);
        bool stops_all = all.stop_open >> check & 1;
        const struct jm_offer *better = stops_all ? best_open(result, &all, check) : advised;
        if (better)
            tally.best = better;
        assert(tally.best); /* some resource fails this check */
        struct jm_blocker *blocker = &result->blockers[result->blocker_count++];
        *blocker = describe(result, check, &tally, stops_all);
        blocker->decisive = blocker->is_only || advised || tally.fewest == all.fewest;
    }
    qsort(result->blockers, result->blocker_count, sizeof *result->blockers, widest_first);
}

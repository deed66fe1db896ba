/* The checks that stop a job which fits nowhere, each as a sentence. */
#include "base/term.h"
#include "match/result.h"
#include "match/words.h"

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

static void add_time(struct jm_buf *text, const struct jm_match_result *result,
                     const struct jm_offer *best)
{
    const struct jm_requirements *asked = &result->need.dirac;
    int64_t work = best->of[JM_CHECK_TIME].amount;
    const char *needed = jm_words_of_work(best, asked->cpu_time, result->arena);
    const char *offered = jm_words_of_work(best, work, result->arena);

    if (needed)
        jm_buf_printf(text, ". At its power of %.3g, that is %s against %s%s", best->dirac->power,
                      needed, strcmp(needed, offered) == 0 ? "just under " : "", offered);
    if (asked->work <= work)
        jm_buf_printf(
            text, ". The job's own %" PRId64 " would fit, but DIRAC rounds it up to a CPU segment",
            asked->work);
}

static void add_amounts(struct jm_buf *text, const struct jm_match_result *result,
                        const struct jm_blocker *blocker, bool stops_all)
{
    const struct jm_terms *needed = &result->need.of[blocker->check];
    int64_t offered = blocker->best->of[blocker->check].amount;
    const char *noun = result->pool->type->noun;
    bool memory = blocker->check == JM_CHECK_MEMORY, dirac = blocker->best->dirac;

    if (memory && dirac && !offered && stops_all)
        jm_buf_printf(text, "; no %s has a MaxRAM", noun);
    else
        jm_buf_printf(text, "; the %s %s has %s",
                      stops_all ? jm_criteria[blocker->check].offered : "nearest", noun,
                      memory && dirac && !offered ? "no MaxRAM" : blocker->offered);
    if (blocker->check == JM_CHECK_TIME && dirac)
        add_time(text, result, blocker->best);
    if (needed->names.count && needed->amount <= offered)
        jm_buf_printf(text, ", but DIRAC matches only from 2 to %d %s, in jobs and %ss alike",
                      JM_MOST_TAGGED, memory ? "GB" : "cores", noun);
}

/* DIRAC takes a job with a CE or tag that the grid has never heard of, and lets it wait. */
static void add_slips(struct jm_buf *text, const struct jm_list *names, const struct jm_list *known)
{
    for (size_t i = 0; i < JM_MIN(names->count, JM_NAMES_SHOWN); i++) {
        const char *name = names->items[i];
        const char *meant = jm_list_has_nocase(known, name) ? NULL : jm_list_nearest(known, name);
        if (meant) {
            jm_buf_printf(text, ". The grid has no '%s'; did you mean '%s'?", name, meant);
            return;
        }
    }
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
    if (check == JM_CHECK_STATE)
        jm_buf_printf(&text, "%s takes no job, as %s",
                      jm_pool_owner(result->pool, blocker.best)->name, blocker.offered);
    else
        jm_buf_printf(&text, "%s%s", info->needs,
                      jm_words_of_need(result->pool, &result->need, check, result->arena));
    if (info->offered && info->kind == JM_ENOUGH)
        add_amounts(&text, result, &blocker, stops_all);
    else if (info->offered)
        jm_buf_printf(&text, "; %s%s", info->offered, blocker.offered);
    if (check == JM_CHECK_CE || check == JM_CHECK_TAGS)
        add_slips(&text, &result->need.of[check].names,
                  check == JM_CHECK_CE ? &result->pool->grid->ces : &result->pool->grid->tags);
    blocker.text = jm_arena_copy(result->arena, jm_buf_str(&text));
    jm_buf_release(&text);
    return blocker;
}

static int widest_first(const void *a, const void *b)
{
    const struct jm_blocker *first = a, *second = b;

    if (first->decisive != second->decisive)
        return first->decisive ? -1 : 1;
    if (first->stops != second->stops)
        return first->stops > second->stops ? -1 : 1;
    return (int)first->check - (int)second->check;
}

static void count(struct tally *tally, const struct jm_offer *offer, enum jm_criterion check,
                  int missed)
{
    if (!tally->stops++ || missed < tally->fewest ||
        (missed == tally->fewest && jm_offer_exceeds(offer, tally->nearest, check))) {
        tally->nearest = offer;
        tally->fewest = missed;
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
        if (result->failures[advice->offer - result->pool->index.offers] >> check & 1)
            return advice->offer;
    return NULL;
}

void jm_result_find_blockers(struct jm_match_result *result)
{
    struct tally tallies[JM_CHECKS] = {0};
    int fewest = misses(JM_ALL_CHECKS);
    size_t open = 0;

    for (size_t r = 0; r < result->pool->count; r++) {
        unsigned failures = result->failures[result->nearest[r]];
        int missed = misses(failures);
        JM_EACH_CHECK (check, failures)
            count(&tallies[check], &result->pool->index.offers[result->nearest[r]], check, missed);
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
        blocker->decisive = advised || tally->fewest == fewest;
    }
    qsort(result->blockers, result->blocker_count, sizeof *result->blockers, widest_first);
}

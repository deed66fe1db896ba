/* The checks that stop a job which fits nowhere, each as a sentence. */
#include "base/term.h"
#include "match/fate.h"
#include "match/words.h"

/* What one check does to all resources. Those that are closed to the user anyway count last. */
struct tally {
    size_t stops, open_stops;
    const struct jm_offer *best;
    bool best_is_open;
};

/* Up to one more than is shown of the names that the stopped resources have. */
static const char *names_on_offer(const struct jm_fate *fate, enum jm_check check)
{
    struct jm_list names = {0};

    for (size_t r = 0; r < fate->pool->count && names.count <= JM_NAMES_SHOWN; r++) {
        const struct jm_list *own = &fate->pool->index.offers[fate->nearest[r]].of[check].names;
        for (size_t i = 0; fate->failures[fate->nearest[r]] >> check & 1 && i < own->count; i++)
            if (names.count <= JM_NAMES_SHOWN && !jm_list_has_nocase(&names, own->items[i]))
                jm_list_add(&names, fate->arena, own->items[i]);
    }
    if (names.count > JM_NAMES_SHOWN)
        names.items[JM_NAMES_SHOWN] = "...";
    return names.count ? jm_list_join(&names, fate->arena, ", ") : "none";
}

static void add_time(struct jm_buf *text, const struct jm_fate *fate, const struct jm_offer *best)
{
    const struct jm_requirements *asked = &fate->need.dirac;
    const char *needed = jm_words_of_work(best, asked->cpu_time, fate->arena);
    int64_t offered = best->of[JM_CHECK_TIME].amount;

    if (needed)
        jm_buf_printf(text, ". At its power of %.3g, that is %s against %s", best->dirac->power,
                      needed, jm_words_of_work(best, offered, fate->arena));
    if (asked->work <= offered)
        jm_buf_printf(
            text, ". The job's own %" PRId64 " would fit, but DIRAC rounds it up to a CPU segment",
            asked->work);
}

static void add_amounts(struct jm_buf *text, const struct jm_fate *fate,
                        const struct jm_blocker *blocker, bool stops_all)
{
    const struct jm_terms *needed = &fate->need.of[blocker->check];
    const struct jm_offer *best = blocker->best;
    const char *noun = fate->pool->type->noun;
    bool memory = blocker->check == JM_CHECK_MEMORY;

    if (memory && best->dirac && !best->of[JM_CHECK_MEMORY].amount)
        jm_buf_printf(text, "; %s%s has a MaxRAM", stops_all ? "no " : "none of them",
                      stops_all ? noun : "");
    else
        jm_buf_printf(text, "; the %s %s has %s", jm_checks[blocker->check].offered,
                      stops_all ? noun : "of them", blocker->offered);
    if (blocker->check == JM_CHECK_TIME && best->dirac)
        add_time(text, fate, best);
    if (needed->names.count && needed->amount <= best->of[blocker->check].amount)
        jm_buf_printf(text, ", but DIRAC matches only 2 to %d %s, on both sides", JM_MOST_TAGGED,
                      memory ? "GB" : "cores");
}

static void describe(struct jm_fate *fate, struct jm_blocker *blocker, bool stops_all)
{
    const struct jm_check_info *info = &jm_checks[blocker->check];
    const char *needed = jm_words_of_need(fate->pool, &fate->need, blocker->check, fate->arena);
    struct jm_buf text = {0};

    if (info->kind == JM_ENOUGH || blocker->check == JM_CHECK_STATE)
        blocker->offered =
            jm_words_of_offer(fate->pool, blocker->best, &fate->need, blocker->check, fate->arena);
    else
        blocker->offered = names_on_offer(fate, blocker->check);
    if (blocker->check == JM_CHECK_STATE)
        jm_buf_printf(&text, "%s takes no job, as %s",
                      jm_pool_owner(fate->pool, blocker->best)->name, blocker->offered);
    else if (info->kind != JM_ENOUGH)
        jm_buf_printf(&text, "%s%s; %s%s", info->needs, needed, info->offered, blocker->offered);
    else
        jm_buf_printf(&text, "%s%s", info->needs, needed);
    if (info->kind == JM_ENOUGH)
        add_amounts(&text, fate, blocker, stops_all);
    blocker->text = jm_arena_copy(fate->arena, jm_buf_str(&text));
    jm_buf_release(&text);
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

static void count(struct tally *tally, const struct jm_offer *offer, enum jm_check check, bool open)
{
    tally->stops++;
    tally->open_stops += open;
    if (!tally->best || open > tally->best_is_open ||
        (open == tally->best_is_open && jm_offer_exceeds(offer, tally->best, check))) {
        tally->best = offer;
        tally->best_is_open = open;
    }
}

void jm_fate_find_blockers(struct jm_fate *fate)
{
    struct tally tallies[JM_CHECKS] = {0};
    unsigned decisive = 0;
    int fewest = 2 * JM_CHECKS + 1;
    size_t open_count = 0;

    for (size_t r = 0; r < fate->pool->count; r++) {
        unsigned failures = fate->failures[fate->nearest[r]];
        bool open = !(failures & JM_ACCESS_CHECKS);
        int misses = open ? 0 : JM_CHECKS;
        JM_EACH_CHECK (check, failures) {
            count(&tallies[check], &fate->pool->index.offers[fate->nearest[r]], check, open);
            misses++;
        }
        open_count += open;
        if (misses <= fewest)
            decisive = failures | (misses == fewest ? decisive : 0);
        fewest = JM_MIN(fewest, misses);
    }
    JM_EACH_CHECK (check, JM_ALL_CHECKS) {
        const struct tally *tally = &tallies[check];
        if (!tally->stops)
            continue;
        struct jm_blocker *blocker = &fate->blockers[fate->blocker_count++];
        *blocker = (struct jm_blocker){check, tally->stops, decisive >> check & 1, tally->best};
        describe(fate, blocker,
                 open_count ? tally->open_stops == open_count : tally->stops == fate->pool->count);
    }
    qsort(fate->blockers, fate->blocker_count, sizeof *fate->blockers, widest_first);
}

/* Where a verdict is not the whole story. A queue and its pilots describe themselves differently,
 * so a job may draw pilots that cannot take it, or be taken by one that came for other work. */
#include "base/term.h"
#include "match/dirac.h"
#include "match/fate.h"
#include "match/words.h"

static JM_PRINTF(2, 3) void warn(struct jm_fate *fate, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    jm_list_add(&fate->warnings, fate->arena, jm_arena_vprintf(fate->arena, format, args));
    va_end(args);
}

/* "A", or "A and 3 more queues", for the SET of queues, whose FIRST is returned; NULL if empty. */
static const char *name_queues(const struct jm_fate *fate, const jm_bits *set, size_t *first)
{
    const struct jm_index *index = &fate->pool->index;
    size_t count = 0;

    for (size_t w = 0; w < index->words; w++)
        count += (size_t)__builtin_popcountll(set[w]);
    *first = jm_bits_next(index, set, 0);
    if (count <= 1)
        return count ? fate->pool->resources[*first].name : NULL;
    return jm_arena_printf(fate->arena, "%s and %zu more queue%s",
                           fate->pool->resources[*first].name, count - 1, jm_plural(count - 1));
}

static void warn_of_idle_pilots(struct jm_fate *fate, jm_bits *taken)
{
    struct jm_pool *pool = fate->pool;
    struct jm_list reasons = {0};
    bool any_takes = false;
    size_t first;

    for (size_t w = 0; w < pool->index.words; w++) {
        any_takes |= (taken[w] & fate->fits[w]) != 0;
        taken[w] = fate->fits[w] & ~taken[w];
    }
    const char *queues = name_queues(fate, taken, &first);
    if (!queues)
        return;
    const struct jm_offer *pilot = &pool->pilots.offers[first];
    const struct jm_queue *queue = pool->resources[first].native;
    unsigned failures = jm_offer_failures(pilot, &fate->need);
    JM_EACH_CHECK (check, failures)
        jm_list_add(&reasons, fate->arena,
                    jm_words_of_failure(pool, pilot, &fate->need, check, fate->arena));
    bool runner = queue->in_process && failures & (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(CORES));
    warn(fate, "%sthe pilots that it draws to %s cannot be given it%s, because of %s%s",
         any_takes ? "" : "it may wait for ever: ", queues,
         queues == queue->name ? "" : "; at the first",
         jm_list_join(&reasons, fate->arena, " and "),
         runner ? ". An InProcess pilot offers one core and no memory: the queue needs "
                  "LocalCEType = Pool"
                : "");
}

static void warn_of_passing_pilots(struct jm_fate *fate, const jm_bits *taken)
{
    size_t first;
    const char *queues = name_queues(fate, taken, &first);

    if (queues)
        warn(fate,
             "no pilot is sent for it, but one sent to %s for other work may still take it%s. So "
             "of two equal jobs one may run while the other waits",
             queues,
             fate->failures[first] & JM_CHECK_BIT(MEMORY) ? ", with no memory set aside" : "");
}

/* Version 8's SiteDirector first asks once, with the largest figures of all its queues. */
static void warn_of_giants(struct jm_fate *fate)
{
    JM_EACH_CHECK (check, JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(CORES)) {
        const struct jm_queue *giant = fate->pool->giants[check];
        if (!giant)
            continue;
        struct jm_offer offer = jm_dirac_offer(&giant->promise, fate->arena);
        if (jm_offer_passes(&offer, &fate->need, JM_CHECK_VO) &&
            !jm_offer_passes(&offer, &fate->need, check))
            warn(fate,
                 "while no job of another kind waits, no pilot is sent at all, since %s has over "
                 "%d %s",
                 giant->name, JM_MOST_TAGGED, check == JM_CHECK_MEMORY ? "GB" : "cores");
    }
}

void jm_fate_find_warnings(struct jm_fate *fate)
{
    struct jm_pool *pool = fate->pool;

    fate->warnings = fate->need.notes;
    if (pool->pilots.count) {
        jm_bits *taken = jm_index_fits(&pool->pilots, &fate->need, fate->arena);
        if (fate->verdict == JM_FITS)
            warn_of_idle_pilots(fate, taken);
        else
            warn_of_passing_pilots(fate, taken);
    }
    if (fate->verdict == JM_FITS)
        warn_of_giants(fate);
    for (size_t i = 0; !pool->grid && i < pool->count; i++)
        if (pool->resources[i].caveat && jm_list_has(&fate->resources, pool->resources[i].name))
            warn(fate, "%s %s", pool->resources[i].name, pool->resources[i].caveat);
}

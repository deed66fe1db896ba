/* Warnings about pilots. A queue and its pilots describe themselves differently, so a job may draw
 * pilots that cannot take it, or be taken by one that came for other work. */
#include "base/term.h"
#include "base/units.h"
#include "match/result.h"
#include "systems/dirac/pool.h"

static JM_PRINTF(2, 3) void warn(struct jm_match_result *result, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    jm_list_add(&result->warnings, result->arena, jm_arena_vprintf(result->arena, format, args));
    va_end(args);
}

/* "A", or "A and 3 more queues", for a SET of queues; NULL if it is empty. *FIRST is A. */
static const char *name_queues(const struct jm_match_result *result, const jm_bits *set,
                               size_t *first)
{
    const struct jm_index *index = &result->pool->index;
    size_t count = 0;

    for (size_t w = 0; w < index->words; w++)
        count += (size_t)jm_count_bits(set[w]);
    *first = jm_bits_next(index, set, 0);
    if (count <= 1)
        return count ? result->pool->resources[*first].name : NULL;
    return JM_JOIN(result->arena, result->pool->resources[*first].name, " and ",
                   jm_int_label((int64_t)count - 1).text, " more queue", jm_plural(count - 1));
}

static void warn_of_idle_pilots(struct jm_match_result *result, jm_bits *taken)
{
    struct jm_pool *pool = result->pool;
    struct jm_list reasons = {0};
    bool any_takes = false;
    size_t first;

    for (size_t w = 0; w < pool->index.words; w++) {
        any_takes |= (taken[w] & result->fits[w]) != 0;
        taken[w] = result->fits[w] & ~taken[w];
    }
    const char *queues = name_queues(result, taken, &first);
    if (!queues)
        return;
    const struct jm_offer *pilot = &pool->pilots.offers[first];
    const struct jm_queue *queue = pool->resources[first].native;
    unsigned failures = jm_offer_failures(pilot, &result->need);
    JM_EACH_CHECK (check, failures)
        jm_list_add(&reasons, result->arena,
                    jm_words_of_failure(pool, pilot, &result->need, check, result->arena));
    result->is_stranded |= !any_takes;
    const char *risk = any_takes ? "" : "it may wait for ever: ";
    const char *which = queues == queue->name ? "" : "; at the first";
    const char *remedy = "";
    if (queue->in_process && failures & (JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(CORES)))
        remedy = ". An InProcess pilot offers one core and no memory: the queue needs "
                 "LocalCEType = Pool";
    jm_list_add(&result->warnings, result->arena,
                JM_JOIN(result->arena, risk, "the pilots that it draws to ", queues,
                        " cannot be given it", which, ", because of ",
                        jm_list_join(&reasons, result->arena, " and "), remedy));
}

static void warn_of_passing_pilots(struct jm_match_result *result, const jm_bits *taken)
{
    size_t first;
    const char *queues = name_queues(result, taken, &first);

    if (queues)
        warn(result,
             "no pilot is sent for it, but one sent to %s for other work may still take it%s. So "
             "of two equal jobs one may run while the other waits",
             queues,
             result->failures[first] & JM_CHECK_BIT(MEMORY) ? ", with no memory set aside" : "");
}

/* Version 8's SiteDirector first asks once, with the largest figures of all its queues. */
static void warn_of_untagged_queues(struct jm_match_result *result)
{
    JM_EACH_CHECK (check, JM_CHECK_BIT(MEMORY) | JM_CHECK_BIT(CORES)) {
        const struct jm_queue *untagged =
            ((struct jm_dirac_pool *)result->pool->native)->untagged[check];
        if (!untagged)
            continue;
        struct jm_offer offer = jm_dirac_offer(&untagged->advertised, result->arena);
        if (jm_offer_passes(&offer, &result->need, JM_CHECK_VO) &&
            !jm_offer_passes(&offer, &result->need, check)) {
            result->is_stranded = true;
            warn(result,
                 "if only jobs like this one wait, DIRAC sends no pilot at all, because %s has "
                 "over %d %s",
                 untagged->name, JM_MOST_TAGGED, check == JM_CHECK_MEMORY ? "GB" : "cores");
        }
    }
}

void jm_dirac_warn(struct jm_match_result *result)
{
    jm_bits *taken = jm_index_fits(&result->pool->pilots, &result->need, result->arena);

    if (result->verdict == JM_FITS) {
        warn_of_idle_pilots(result, taken);
        warn_of_untagged_queues(result);
    } else {
        warn_of_passing_pilots(result, taken);
    }
}

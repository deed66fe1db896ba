/* The search for the smallest changes that make a job fit. */
#include "match/pool.h"

#include <math.h>

#include "match/result.h"

enum { MOST_JOB_ADVICE = 2, MOST_ATTEMPTS = 40 };

/* For a queued job, another partition is better advice than a smaller request, which may kill it.
 */
#define COST_OF_A_MOVE 0.2

struct search {
    struct jm_pool *pool;
    const struct jm_job *job;
    const struct jm_need *need;
    const unsigned *failures;
    struct jm_arena *arena;
    double *distances; /* of each offer */
    bool *tried;
    struct jm_advice **last;
};

void jm_advice_add(struct jm_advice *advice, struct jm_change change)
{
    size_t i = 0;

    while (i < advice->count && (strcmp(advice->changes[i].name, change.name) != 0 ||
                                 advice->changes[i].section != change.section))
        i++;
    if (i == advice->count)
        advice->changes =
            jm_arena_grow(advice->arena, advice->changes, advice->count++, sizeof change);
    advice->changes[i] = change;
}

/* The distance from a job to an offer is the sum of the costs of the changes that it needs.
 * Allowing one more site or queue costs least. Another platform, or dropping a tag, costs more, and
 * using a queue that is reserved for other jobs costs most. */
static double cost_of_names(enum jm_criterion check)
{
    if (check == JM_CHECK_SITE || check == JM_CHECK_BANNED_SITES || check == JM_CHECK_CE ||
        check == JM_CHECK_QUEUE)
        return 0.75;
    return (JM_ACCESS_CHECKS | JM_CHECK_BIT(REQUIRED_TAGS)) >> check & 1 ? 2 : 1.25;
}

/* Lowering an amount costs 0.25, plus the share of it that the job gives up. Mark in IDLE the
 * queues whose pilots would still have too little. */
static void weigh_amount(struct search *s, enum jm_criterion check, bool *idle)
{
    const int64_t *offered = jm_index_amounts(&s->pool->index, check), *of_pilot = offered;
    int64_t needed = JM_MAX(s->need->of[check].amount, 1);

    if (s->pool->pilots.count && check != JM_CHECK_TIME)
        of_pilot = jm_index_amounts(&s->pool->pilots, check);
    for (size_t i = 0, count = s->pool->index.count; i < count; i++) {
        bool fails = s->failures[i] >> check & 1;
        int64_t has = JM_MIN(offered[i], needed);
        s->distances[i] += fails * (1.25 - (double)has / (double)needed);
        idle[i] |= fails & (of_pilot[i] < has);
    }
}

static void weigh_names(struct search *s, enum jm_criterion check)
{
    double cost = check == JM_CHECK_QUEUE && s->job->id ? COST_OF_A_MOVE : cost_of_names(check);

    for (size_t i = 0, count = s->pool->index.count; i < count; i++)
        s->distances[i] += cost * (s->failures[i] >> check & 1);
}

/* A queue costs 1 more if the changed job would still not match its pilots. */
static void find_distances(struct search *s)
{
    struct jm_index *pilots = &s->pool->pilots;
    size_t count = s->pool->index.count;
    bool *idle = jm_arena_array(s->arena, count, sizeof *idle);
    unsigned failed = 0;

    s->distances = jm_arena_array(s->arena, count, sizeof *s->distances);
    for (size_t i = 0; i < count; i++)
        failed |= s->failures[i];
    JM_EACH_CHECK (check, failed & JM_AMOUNT_CHECKS)
        weigh_amount(s, check, idle);
    JM_EACH_CHECK (check, failed & ~JM_AMOUNT_CHECKS)
        weigh_names(s, check);
    const unsigned *of_pilot =
        pilots->count ? jm_index_failures(pilots, s->need, s->arena) : s->failures;
    for (size_t i = 0; i < count; i++)
        s->distances[i] += idle[i] | ((of_pilot[i] & ~s->failures[i]) != 0);
}

/* The nearest offer that was not tried and fails only among CHECKS; NULL if there is none. */
static const struct jm_offer *take_nearest(struct search *s, unsigned checks)
{
    size_t count = s->pool->index.count, best = count;
    double least = INFINITY;

    for (size_t i = 0; i < count; i++)
        if (s->distances[i] < least && !s->tried[i] && !(s->failures[i] & ~checks)) {
            least = s->distances[i];
            best = i;
        }
    if (best == count)
        return NULL;
    s->tried[best] = true;
    return &s->pool->index.offers[best];
}

static unsigned failures_at(const struct search *s, const struct jm_offer *offer)
{
    return s->failures[offer - s->pool->index.offers];
}

static struct jm_advice *start(const struct search *s, const struct jm_offer *offer, bool to_job)
{
    struct jm_advice *advice = jm_arena_alloc(s->arena, sizeof *advice);

    *advice = (struct jm_advice){s->arena, to_job, jm_pool_owner(s->pool, offer)->name, offer};
    return advice;
}

static bool keep(struct search *s, struct jm_advice *advice)
{
    *s->last = advice;
    s->last = &advice->next;
    return true;
}

static bool try_job(struct search *s, const struct jm_offer *offer)
{
    struct jm_pool *pool = s->pool;
    struct jm_advice *advice = start(s, offer, true);
    struct jm_job job = *s->job;
    struct jm_error err = {0};
    struct jm_need need;

    pool->type->adjust_job(pool, &job, s->need, offer, failures_at(s, offer), advice);
    bool fits = pool->type->need_of(pool, &job, s->arena, &need, &err) == 0 && !need.refusal &&
                !jm_offer_failures(offer, &need);
    jm_error_clear(&err);
    if (fits && pool->pilots.count &&
        jm_offer_failures(&pool->pilots.offers[offer->resource], &need))
        advice->remark = "Pilots are then sent, but the job does not match them.";
    return fits && keep(s, advice);
}

static bool try_resource(struct search *s, const struct jm_offer *offer)
{
    struct jm_advice *advice = start(s, offer, false);
    struct jm_offer adjusted =
        s->pool->type->adjust_resource(s->pool, s->need, offer, failures_at(s, offer), advice);

    return !jm_offer_failures(&adjusted, s->need) && keep(s, advice);
}

/* Keep up to MOST pieces of advice that TRY confirms. An offer is skipped if it needs all the
 * changes of an earlier piece, since it would teach nothing new. */
static void search_among(struct search *s, unsigned checks, size_t most,
                         bool (*try)(struct search *, const struct jm_offer *))
{
    const struct jm_offer *offer;

    memset(s->tried, 0, s->pool->index.count * sizeof *s->tried);
    for (int attempt = 0; most && attempt < MOST_ATTEMPTS && (offer = take_nearest(s, checks));
         attempt++) {
        if (!try(s, offer))
            continue;
        unsigned changed = failures_at(s, offer);
        most--;
        for (size_t i = 0, count = s->pool->index.count; most && i < count; i++)
            s->tried[i] |= (s->failures[i] & changed) == changed;
    }
}

/* What is left to say when neither the job nor a setting can help. */
static void describe_nearest(struct search *s)
{
    struct jm_list lacks = {0};

    memset(s->tried, 0, s->pool->index.count * sizeof *s->tried);
    const struct jm_offer *offer = take_nearest(s, JM_ALL_CHECKS);
    struct jm_advice *advice = start(s, offer, false);
    JM_EACH_CHECK (check, failures_at(s, offer))
        jm_list_add(&lacks, s->arena,
                    jm_words_of_failure(s->pool, offer, s->need, check, s->arena));
    advice->remark = jm_arena_printf(
        s->arena,
        "No change to the job helps. The nearest %s is %s; ask its administrator about %s.",
        s->pool->type->noun, advice->resource, jm_list_join(&lacks, s->arena, " and "));
    keep(s, advice);
}

struct jm_advice *jm_advise(struct jm_pool *pool, const struct jm_job *job,
                            const struct jm_need *need, const unsigned *failures,
                            struct jm_arena *arena)
{
    struct jm_advice *first = NULL;
    struct search s = {pool, job, need, failures, arena, .last = &first};

    s.tried = jm_arena_alloc(arena, pool->index.count * sizeof *s.tried);
    find_distances(&s);
    search_among(&s, pool->type->job_checks, MOST_JOB_ADVICE, try_job);
    if (pool->type->adjust_resource)
        search_among(&s, pool->type->resource_checks, 1, try_resource);
    if (!first)
        describe_nearest(&s);
    return first;
}

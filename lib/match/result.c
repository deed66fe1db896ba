#include "match/result.h"

const char *const jm_verdict_names[JM_VERDICTS] = {"fits", "nowhere", "refused"};

int jm_result_of(struct jm_match_result *result, struct jm_pool *pool, const struct jm_job *job,
                 struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_resource *last = NULL;

    *result = (struct jm_match_result){pool, arena, JM_NOT_QUEUED};
    if (pool->type->need_of(pool, job, arena, &result->need, err) < 0)
        return -1;
    if (result->need.refusal)
        return 0;
    result->fits = jm_index_fits(&pool->index, &result->need, arena);
    JM_EACH_BIT (i, &pool->index, result->fits) {
        const struct jm_resource *resource = jm_pool_owner(pool, &pool->index.offers[i]);
        if (resource != last)
            jm_list_add(&result->resources, arena, resource->name);
        last = resource;
    }
    result->verdict = last ? JM_FITS : JM_NOWHERE;
    return 0;
}

/* Whether offer A fails fewer checks than B or, failing the same ones, has more for the first. */
static bool is_nearer(const struct jm_offer *offers, const unsigned *failures, size_t a, size_t b)
{
    if (failures[a] != failures[b])
        return jm_count_bits(failures[a]) < jm_count_bits(failures[b]);
    return failures[a] &&
           jm_offer_exceeds(&offers[a], &offers[b], (enum jm_criterion)__builtin_ctz(failures[a]));
}

void jm_result_weigh(struct jm_match_result *result)
{
    struct jm_index *index = &result->pool->index;

    if (result->failures)
        return;
    const unsigned *failures = result->failures =
        jm_index_failures(index, &result->need, result->arena);
    result->nearest = jm_arena_alloc(result->arena, result->pool->count * sizeof *result->nearest);
    for (size_t r = 0, first = 0; r < result->pool->count; r++) {
        size_t end = first + result->pool->resources[r].offer_count, best = first;
        for (size_t i = first + 1; i < end; i++)
            if (is_nearer(index->offers, failures, i, best))
                best = i;
        result->nearest[r] = best;
        first = end;
    }
}

void jm_result_warn(struct jm_match_result *result)
{
    if (result->verdict == JM_NOT_QUEUED)
        return;
    if (result->verdict == JM_NOWHERE)
        jm_result_weigh(result);
    result->warnings = result->need.notes;
    if (result->pool->unchecked)
        jm_list_add(&result->warnings, result->arena, result->pool->unchecked);
    if (result->pool->type->warn)
        result->pool->type->warn(result);
}

void jm_result_explain(struct jm_match_result *result, const struct jm_job *job)
{
    if (result->verdict == JM_NOWHERE) {
        jm_result_weigh(result);
        result->advice =
            jm_advise(result->pool, job, &result->need, result->failures, result->arena);
        jm_result_find_blockers(result);
    }
    jm_result_warn(result);
}

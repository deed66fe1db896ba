#include "match/fate.h"

const char *const jm_verdict_names[JM_VERDICTS] = {"fits", "nowhere", "refused"};

int jm_fate_of(struct jm_fate *fate, struct jm_pool *pool, const struct jm_job *job,
               struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_resource *last = NULL;

    *fate = (struct jm_fate){pool, arena, JM_REFUSED};
    if (pool->type->need_of(pool, job, arena, &fate->need, err) < 0)
        return -1;
    if (fate->need.refusal)
        return 0;
    fate->fits = jm_index_fits(&pool->index, &fate->need, arena);
    JM_EACH_BIT (i, &pool->index, fate->fits) {
        const struct jm_resource *resource = jm_pool_owner(pool, &pool->index.offers[i]);
        if (resource != last)
            jm_list_add(&fate->resources, arena, resource->name);
        last = resource;
    }
    fate->verdict = last ? JM_FITS : JM_NOWHERE;
    return 0;
}

void jm_fate_weigh(struct jm_fate *fate)
{
    struct jm_index *index = &fate->pool->index;

    if (fate->failures)
        return;
    const unsigned *failures = fate->failures = jm_index_failures(index, &fate->need, fate->arena);
    fate->nearest = jm_arena_alloc(fate->arena, fate->pool->count * sizeof *fate->nearest);
    for (size_t r = 0, first = 0; r < fate->pool->count; r++) {
        size_t end = first + fate->pool->resources[r].offer_count, best = first;
        for (size_t i = first + 1; i < end; i++)
            if (__builtin_popcount(failures[i]) < __builtin_popcount(failures[best]) ||
                (failures[i] == failures[best] && failures[i] &&
                 jm_offer_exceeds(&index->offers[i], &index->offers[best],
                                  (enum jm_check)__builtin_ctz(failures[i]))))
                best = i;
        fate->nearest[r] = best;
        first = end;
    }
}

void jm_fate_explain(struct jm_fate *fate, const struct jm_job *job)
{
    if (fate->verdict == JM_REFUSED)
        return;
    if (fate->verdict == JM_NOWHERE) {
        jm_fate_weigh(fate);
        fate->advice = jm_advise(fate->pool, job, &fate->need, fate->failures, fate->arena);
        jm_fate_find_blockers(fate);
    }
    jm_fate_find_warnings(fate);
}

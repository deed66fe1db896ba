#include "match/oversized.h"

/* Whether the set FITS has a queue of LOAD's CE that is smaller. */
static bool has_smaller(const struct jm_load *loads, const struct jm_load *load,
                        const jm_bits *fits)
{
    for (size_t i = load->first; i < load->end; i++)
        if (jm_bits_has(fits, i) && loads[i].memory <= load->memory &&
            loads[i].cores <= load->cores &&
            (loads[i].memory < load->memory || loads[i].cores < load->cores))
            return true;
    return false;
}

static void list_remedies(struct jm_load *load, struct jm_pool *pool, size_t place)
{
    struct jm_list tags = {0};

    pool->type->list_size_tags(&pool->resources[place], &tags, &pool->arena);
    for (size_t i = 0; i < JM_MIN(tags.count, JM_MOST_REMEDIES); i++)
        load->remedies[load->remedy_count++].tag = tags.items[i];
}

struct jm_load *jm_loads_of(struct jm_pool *pool)
{
    struct jm_load *loads = jm_arena_array(&pool->arena, pool->count, sizeof *loads);
    const struct jm_resource *all = pool->resources;

    for (size_t i = 0, first = 0, end = 0; i < pool->count && all[i].family; i++) {
        first = i == end ? i : first;
        while (end < pool->count && all[end].family == all[i].family)
            end++;
        loads[i] = (struct jm_load){.memory = all[i].offers->of[JM_CHECK_MEMORY].amount,
                                    .cores = all[i].offers->of[JM_CHECK_CORES].amount,
                                    .first = first,
                                    .end = end};
    }
    for (size_t i = 0; i < pool->count; i++)
        if (has_smaller(loads, &loads[i], pool->index.all))
            list_remedies(&loads[i], pool, i);
        else
            loads[i].end = loads[i].first;
    return loads;
}

void jm_loads_add(struct jm_load *loads, const struct jm_pool *pool, const jm_bits *fits,
                  const struct jm_list *tags, int64_t jobs)
{
    const struct jm_load *last = NULL;

    JM_EACH_BIT (i, &pool->index, fits) {
        struct jm_load *load = &loads[pool->index.offers[i].resource];

        if (load == last)
            continue;
        last = load;
        bool oversized = has_smaller(loads, load, fits);
        load->jobs += jobs;
        load->oversized += oversized ? jobs : 0;
        /* The job passes every other check here, so with a remedy only this one could fail. */
        for (struct jm_remedy *r = load->remedies; r < load->remedies + load->remedy_count; r++)
            if (jm_list_has_nocase(tags, r->tag))
                r->still_oversized += oversized ? jobs : 0;
            else
                r->shut_out += oversized ? 0 : jobs;
    }
}

static int64_t harm(const struct jm_remedy *remedy)
{
    return remedy->still_oversized + remedy->shut_out;
}

static const char *effect(const struct jm_load *load, const struct jm_remedy *remedy,
                          struct jm_arena *arena)
{
    size_t needy = (size_t)(load->jobs - load->oversized), out = (size_t)remedy->shut_out;
    const char *gain =
        jm_arena_printf(arena, "Oversized jobs then fall from %" PRId64 " to %" PRId64,
                        load->oversized, remedy->still_oversized);

    if (out)
        return jm_arena_printf(
            arena,
            "%s, but %zu of the %zu that need this queue must first add \"%s\" to "
            "their Tags.",
            gain, out, needy, remedy->tag);
    if (!needy)
        return jm_arena_printf(arena, "%s. None of these jobs needs this queue.", gain);
    return jm_arena_printf(arena, "%s, and every job that needs this queue (%zu) keeps it.", gain,
                           needy);
}

struct jm_advice *jm_load_advice(const struct jm_load *loads, struct jm_pool *pool, size_t place,
                                 struct jm_arena *arena)
{
    const struct jm_load *load = &loads[place];
    const struct jm_resource *queue = &pool->resources[place];
    const struct jm_remedy *best = NULL;

    for (const struct jm_remedy *r = load->remedies; r < load->remedies + load->remedy_count; r++)
        if (r->still_oversized < load->oversized && (!best || harm(r) < harm(best)))
            best = r;
    if (!best)
        return NULL;
    struct jm_advice *advice = jm_arena_alloc(arena, sizeof *advice);
    *advice = (struct jm_advice){arena, false, queue->name, .remark = effect(load, best, arena)};
    return pool->type->require_tag(pool, queue, best->tag, advice) ? advice : NULL;
}

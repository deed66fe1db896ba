#include "match/oversized.h"

#include "base/term.h"
#include "match/dirac.h"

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

/* Tags that DIRAC gives to large jobs by itself come first. The last is one that users must add. */
static void list_remedies(struct jm_load *load, const struct jm_description *queue,
                          struct jm_arena *arena)
{
    int64_t gb = jm_description_gb(queue), cores = jm_description_cores(queue);
    int64_t size = queue->max_ram / JM_MB_IN_GB_TAG;
    const char *const tags[JM_MOST_REMEDIES] = {
        cores > 1 ? "MultiProcessor" : NULL,
        cores > 1 ? jm_arena_printf(arena, "%" PRId64 "Processors", cores) : NULL,
        gb ? jm_arena_printf(arena, "%" PRId64 "GB", gb) : NULL,
        size > 0 ? jm_arena_printf(arena, "Memory%" PRId64 "G", size) : "Large",
    };

    for (size_t i = 0; i < JM_MOST_REMEDIES; i++)
        if (tags[i] && !jm_list_has_nocase(&queue->required_tags, tags[i]))
            load->remedies[load->remedy_count++].tag = tags[i];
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
            list_remedies(&loads[i], all[i].offers->dirac, &pool->arena);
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
    const struct jm_queue *queue = pool->resources[place].native;
    const struct jm_remedy *best = NULL;
    struct jm_queue changed;

    for (const struct jm_remedy *r = load->remedies; r < load->remedies + load->remedy_count; r++)
        if (r->still_oversized < load->oversized && (!best || harm(r) < harm(best)))
            best = r;
    if (!best)
        return NULL;
    struct jm_advice *advice = jm_arena_alloc(arena, sizeof *advice);
    *advice = (struct jm_advice){arena, false, queue->name, .remark = effect(load, best, arena)};
    /* A pilot with no Tag drops its RequiredTag, and would take the small jobs all the same. */
    if (!jm_list_has(&queue->pilot.tags, best->tag))
        jm_dirac_extend_option(advice, queue->section, "Tag", best->tag);
    jm_dirac_extend_option(advice, queue->section, "RequiredTag", best->tag);
    jm_dirac_try_advice(pool, queue, advice, &changed);
    return !changed.advertised.fault && jm_list_has(&changed.advertised.required_tags, best->tag)
               ? advice
               : NULL;
}

/* All queues of a grid, and how one queue can take the pilots from others. */
#include "systems/dirac/queue.h"

static void spread_director_faults(struct jm_queues queues, struct jm_arena *arena)
{
    const struct jm_director_fault *director_faults = NULL;

    for (size_t i = queues.count; i--;) {
        const struct jm_queue *queue = &queues.items[i];
        if (!queue->stops_all)
            continue;
        struct jm_director_fault *fault = jm_arena_alloc(arena, sizeof *fault);
        *fault =
            (struct jm_director_fault){queue->advertised.vos,
                                       jm_arena_printf(arena, "the SiteDirector stops at %s, as %s",
                                                       queue->name, queue->advertised.fault),
                                       director_faults};
        director_faults = fault;
    }
    for (size_t i = 0; director_faults && i < queues.count; i++)
        queues.items[i].advertised.director_faults = queues.items[i].pilot.director_faults =
            director_faults;
}

/* The SiteDirector knows a queue by its CE and its name, so a later one takes an earlier one's
 * place for the VOs that it serves. */
static void hide_repeats(struct jm_queues queues, struct jm_arena *arena)
{
    struct jm_map later = {0};

    for (size_t i = queues.count; i--;) {
        struct jm_queue *queue = &queues.items[i];
        void **slot =
            jm_map_slot(&later, arena, jm_str_of(queue->name + strlen(queue->site->name)));

        queue->repeat = *slot;
        *slot = queue;
        for (const struct jm_queue *repeat = queue->repeat; repeat; repeat = repeat->repeat) {
            struct jm_director_fault *fault = jm_arena_alloc(arena, sizeof *fault);
            *fault = (struct jm_director_fault){
                repeat->advertised.vos,
                jm_arena_printf(arena, "%s, later in the configuration, replaces it", repeat->name),
                queue->advertised.director_faults};
            queue->advertised.director_faults = queue->pilot.director_faults = fault;
            if (!fault->vos.count)
                break;
        }
    }
}

/* Count the queues, and fill in their places if there is room for them. */
static void find_queues(struct jm_grid *grid, struct jm_queues *queues)
{
    queues->count = 0;
    JM_EACH_SECTION (kind, jm_cfg_at(grid->root, "Resources/Sites"))
        JM_EACH_SECTION (site, kind)
            JM_EACH_SECTION (ce, jm_cfg_section(site, "CEs"))
                JM_EACH_SECTION (section, jm_cfg_section(ce, "Queues")) {
                    if (queues->items)
                        queues->items[queues->count] =
                            (struct jm_queue){.site = site, .ce = ce, .section = section};
                    queues->count++;
                }
}

struct jm_queues jm_queues_of(struct jm_grid *grid, const struct jm_circumstances *circumstances)
{
    struct jm_queues queues = {0};

    find_queues(grid, &queues);
    queues.items = jm_arena_alloc(&grid->arena, queues.count * sizeof *queues.items);
    find_queues(grid, &queues);
    for (struct jm_queue *queue = queues.items; queue < queues.items + queues.count; queue++) {
        queue->name = jm_arena_printf(&grid->arena, "%s/%s/%s", queue->site->name, queue->ce->name,
                                      queue->section->name);
        jm_queue_describe(queue, grid, circumstances, &grid->arena);
    }
    spread_director_faults(queues, &grid->arena);
    hide_repeats(queues, &grid->arena);
    return queues;
}

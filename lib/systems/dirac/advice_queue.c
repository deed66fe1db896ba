/* Changes to a queue's options that draw pilots for one job. */
#include "base/units.h"
#include "match/pool.h"
#include "match/result.h"
#include "systems/dirac/pool.h"

struct adjustment {
    const struct jm_grid *grid;
    const struct jm_queue *queue;
    const struct jm_offer *offer;
    const struct jm_need *need;
    const struct jm_requirements *asked;
    struct jm_advice *advice;
    struct jm_arena *arena;
};

static void set_option(struct jm_advice *advice, struct jm_cfg *section, const char *name,
                       const char *value)
{
    const char *line = value ? jm_arena_printf(advice->arena, "%s = %s", name, value)
                             : jm_arena_printf(advice->arena, "remove %s", name);

    jm_advice_add(advice, (struct jm_change){name, value, line, jm_cfg_path(section, advice->arena),
                                             section});
}

/* Add to ADVICE that the list NAME in SECTION should also have ITEMS. */
static void extend_option(struct jm_advice *advice, struct jm_cfg *section, const char *name,
                          const char *items)
{
    const char *old = jm_cfg_get(section, name);

    set_option(advice, section, name,
               old && *old ? jm_arena_printf(advice->arena, "%s, %s", old, items) : items);
}

static void set_number(struct adjustment *a, const char *name, int64_t number)
{
    set_option(a->advice, a->queue->section, name, jm_arena_printf(a->arena, "%" PRId64, number));
}

static void adjust_memory(struct adjustment *a)
{
    const struct jm_terms *needed = &a->need->of[JM_CHECK_MEMORY];
    int64_t most = needed->names.count ? JM_MOST_TAGGED * JM_MB_IN_GB_TAG : INT64_MAX;

    set_number(a, "MaxRAM", JM_MIN(needed->amount / JM_MIB, most));
}

static void adjust_cores(struct adjustment *a)
{
    set_number(a, "NumberOfProcessors", a->need->of[JM_CHECK_CORES].amount);
}

static void adjust_time(struct adjustment *a)
{
    int64_t work = a->need->of[JM_CHECK_TIME].amount + a->queue->advertised.margin, low = 0,
            high = JM_MOST_QUEUE_MINUTES;
    double si00;

    if (!jm_cfg_get(a->queue->section, "maxCPUTime") ||
        !jm_str_double(jm_str_of(jm_cfg_get(a->queue->section, "SI00")), &si00)) {
        set_number(a, "CPUTime", work);
        return;
    }
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (jm_queue_work((double)middle, si00) < work)
            low = middle + 1;
        else
            high = middle;
    }
    set_number(a, "maxCPUTime", low);
}

static void adjust_platform(struct adjustment *a)
{
    set_option(a->advice, a->queue->section, "Platform", a->asked->platforms.items[0]);
}

static void adjust_job_type(struct adjustment *a)
{
    set_option(a->advice, a->queue->section, "JobType", a->asked->job_types.items[0]);
}

static void adjust_tags(struct adjustment *a)
{
    struct jm_list lacking = jm_tags_lacking(a->offer, a->need, a->arena);
    int64_t bytes = jm_tags_memory(a->grid, &lacking);

    /* The label alone would draw the job to a queue that is too small. */
    if (bytes > JM_MAX(a->offer->of[JM_CHECK_MEMORY].amount, a->need->of[JM_CHECK_MEMORY].amount))
        set_number(a, "MaxRAM", bytes / JM_MIB);

    extend_option(a->advice, a->queue->section, "Tag", jm_list_join(&lacking, a->arena, ", "));
}

static void adjust_required_tags(struct adjustment *a)
{
    struct jm_list kept = {0};

    jm_list_split(&kept, a->arena, jm_str_of(jm_cfg_get(a->queue->section, "RequiredTag")));
    for (size_t i = kept.count; i--;)
        if (!jm_list_has_nocase(&a->asked->tags, kept.items[i]))
            jm_list_remove(&kept, i);
    set_option(a->advice, a->queue->section, "RequiredTag",
               kept.count ? jm_list_join(&kept, a->arena, ", ") : NULL);
}

static void adjust_vo(struct adjustment *a)
{
    struct jm_cfg *const levels[] = {a->queue->section, a->queue->ce, a->queue->site};

    for (size_t level = 0; level < JM_LENGTH(levels); level++) {
        struct jm_list vos = {0};
        jm_list_split(&vos, a->arena, jm_str_of(jm_cfg_get(levels[level], "VO")));
        if (vos.count && !jm_list_has_nocase(&vos, a->asked->vo))
            extend_option(a->advice, levels[level], "VO", a->asked->vo);
        if (vos.count && !jm_grid_is_8(a->grid))
            return;
    }
}

/* Make the changes of ADVICE to QUEUE's configuration, describe it then in CHANGED, and undo them.
 */
static void try_advice(struct jm_dirac_pool *pool, const struct jm_queue *queue,
                       const struct jm_advice *advice, struct jm_queue *changed)
{
    const char **old = jm_arena_array(advice->arena, advice->count + 1, sizeof *old);
    const struct jm_change *changes = advice->changes;

    for (size_t i = 0; i < advice->count; i++)
        old[i] =
            jm_cfg_set(changes[i].section, &pool->grid->arena, changes[i].name, changes[i].value);
    *changed = *queue;
    jm_queue_describe(changed, pool->grid, &pool->circumstances, advice->arena);
    for (size_t i = 0; i < advice->count; i++)
        jm_cfg_set(changes[i].section, &pool->grid->arena, changes[i].name, old[i]);
}

struct jm_offer jm_dirac_adjust_queue(struct jm_pool *pool, const struct jm_need *need,
                                      const struct jm_offer *offer, unsigned failures,
                                      struct jm_advice *advice)
{
    static void (*const adjusters[JM_CHECKS])(struct adjustment *) = {
        [JM_CHECK_MEMORY] = adjust_memory,     [JM_CHECK_CORES] = adjust_cores,
        [JM_CHECK_TIME] = adjust_time,         [JM_CHECK_PLATFORM] = adjust_platform,
        [JM_CHECK_TAGS] = adjust_tags,         [JM_CHECK_REQUIRED_TAGS] = adjust_required_tags,
        [JM_CHECK_JOB_TYPE] = adjust_job_type,
    };
    struct adjustment a = {
        jm_pool_grid(pool), jm_pool_owner(pool, offer)->native, offer, need, need->native, advice,
        advice->arena};
    struct jm_queue *changed = jm_arena_alloc(a.arena, sizeof *changed);

    JM_EACH_CHECK (check, failures & ~JM_CHECK_BIT(VO))
        adjusters[check](&a);
    if (a.queue->in_process &&
        (jm_need_asks(need, JM_CHECK_MEMORY) || need->of[JM_CHECK_CORES].amount > 1))
        set_option(advice, a.queue->section, "LocalCEType", "Pool");
    if (failures & JM_CHECK_BIT(VO)) /* last, since it may change other sections */
        adjust_vo(&a);
    try_advice(pool->native, a.queue, advice, changed);
    return jm_dirac_offer(&changed->advertised, a.arena);
}

/* Tags that DIRAC gives to large jobs by itself come first. The last is one that users must add. */
void jm_dirac_list_size_tags(const struct jm_resource *resource, struct jm_list *tags,
                             struct jm_arena *arena)
{
    const struct jm_description *queue = resource->offers->native;
    int64_t gb = jm_description_gb(queue), cores = jm_description_cores(queue);
    int64_t size = queue->max_ram / JM_MB_IN_GB_TAG;
    const char *const candidates[] = {
        cores > 1 ? "MultiProcessor" : NULL,
        cores > 1 ? jm_arena_printf(arena, "%" PRId64 "Processors", cores) : NULL,
        gb ? jm_arena_printf(arena, "%" PRId64 "GB", gb) : NULL,
        size > 0 ? jm_arena_printf(arena, "Memory%" PRId64 "G", size) : "Large",
    };

    for (size_t i = 0; i < JM_LENGTH(candidates); i++)
        if (candidates[i] && !jm_list_has_nocase(&queue->required_tags, candidates[i]))
            jm_list_add(tags, arena, candidates[i]);
}

bool jm_dirac_require_tag(struct jm_pool *pool, const struct jm_resource *resource, const char *tag,
                          struct jm_advice *advice)
{
    const struct jm_queue *queue = resource->native;
    struct jm_queue changed;

    /* A pilot with no Tag drops its RequiredTag, and would take the small jobs all the same. */
    if (!jm_list_has(&queue->pilot.tags, tag))
        extend_option(advice, queue->section, "Tag", tag);
    extend_option(advice, queue->section, "RequiredTag", tag);
    try_advice(pool->native, queue, advice, &changed);
    return !changed.advertised.fault && jm_list_has(&changed.advertised.required_tags, tag);
}

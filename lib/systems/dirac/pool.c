#include "systems/dirac/pool.h"

#include "base/units.h"
#include "jdl/job.h"
#include "jdl/value.h"
#include "job/request.h"
#include "record/read.h"

#define DIRAC_CHECKS \
    (JM_ALL_CHECKS & ~(JM_CHECK_BIT(GPUS) | JM_CHECK_BIT(DEFAULT_MEMORY) | JM_CLUSTER_CHECKS))
#define JOB_CHECKS (DIRAC_CHECKS & (~JM_ACCESS_CHECKS | JM_CHECK_BIT(GROUP)))
#define QUEUE_CHECKS (DIRAC_CHECKS & ((JM_CHECK_BIT(RUNNING_LIMIT) - 1) | JM_CHECK_BIT(VO)))

static int64_t memory_on_offer(const struct jm_description *description)
{
    if (description->max_ram == JM_UNSET) /* version 9 then has nothing to compare with */
        return description->version.memory == 8 ? 0 : JM_UNBOUNDED;
    return jm_request_bytes(JM_MAX(description->max_ram, 0), JM_MIB);
}

static bool has_tag(const struct jm_offer *offer, const char *tag)
{
    return jm_description_has_tag(offer->native, tag);
}

static bool passes(const struct jm_offer *offer, const struct jm_need *need,
                   enum jm_criterion check)
{
    const struct jm_requirements *asked = need->native;

    if (check == JM_CHECK_RUNNING_LIMIT)
        return !jm_description_is_closed(offer->native, asked);
    return (asked->shares_jobs && offer->of[JM_CHECK_GROUP].names.count) || !asked->owner ||
           jm_list_has_nocase(&offer->of[JM_CHECK_OWNER].names, asked->owner);
}

static const char *fault_of(const struct jm_offer *offer, const struct jm_need *need)
{
    return jm_description_fault(offer->native, need->native);
}

/* This is a defect of DIRAC's, which shows when a pilot names an owner and several groups. */
static bool skips_checks(const struct jm_offer *offer, const struct jm_need *need)
{
    struct jm_list groups = offer->of[JM_CHECK_GROUP].names;

    if (offer->takes_any & JM_CHECK_BIT(OWNER) || groups.count < 2 ||
        !jm_need_asks(need, JM_CHECK_OWNER))
        return false;
    groups.count--; /* the last is checked in full */
    return jm_offer_shared(offer, &need->of[JM_CHECK_GROUP].names, &groups) &&
           jm_offer_passes(offer, need, JM_CHECK_OWNER) && !jm_offer_fault(offer, need);
}

static const struct jm_own_rules own_rules = {has_tag, passes, fault_of, skips_checks};

struct jm_offer jm_dirac_offer(const struct jm_description *description, struct jm_arena *arena)
{
    struct jm_offer offer = {.ignores_case = true, /* as its database does */
                             .power = description->power,
                             .rules = &own_rules,
                             .native = description,
                             .takes_any = ~DIRAC_CHECKS,
                             .of = {
                                 [JM_CHECK_MEMORY].amount = memory_on_offer(description),
                                 [JM_CHECK_CORES].amount = JM_MAX(description->processors, 1),
                                 [JM_CHECK_TIME].amount = JM_MAX(description->cpu_time, 0),
                                 [JM_CHECK_PLATFORM].names = description->platforms,
                                 [JM_CHECK_TAGS].names = description->tags,
                                 [JM_CHECK_REQUIRED_TAGS].names = description->required_tags,
                                 [JM_CHECK_JOB_TYPE].names = description->job_types,
                                 [JM_CHECK_SITE].names = description->sites,
                                 [JM_CHECK_BANNED_SITES].names = description->sites,
                                 [JM_CHECK_CE].names = description->ces,
                                 [JM_CHECK_VO].names = description->vos,
                                 [JM_CHECK_GROUP].names = description->groups,
                                 [JM_CHECK_OWNER].names = description->owners,
                                 [JM_CHECK_SETUP].names = description->setups,
                                 [JM_CHECK_JOB_ID].names = description->job_ids,
                             }};

    for (const struct jm_list *closed = description->closed;
         closed < description->closed + JM_LIMITED_OTHER; closed++)
        for (size_t i = 0; i < closed->count; i++)
            jm_list_add(&offer.of[JM_CHECK_RUNNING_LIMIT].names, arena, closed->items[i]);
    JM_EACH_CHECK (check, ~JM_AMOUNT_CHECKS & JM_ALL_CHECKS & ~JM_CHECK_BIT(TAGS))
        offer.takes_any |= (unsigned)!offer.of[check].names.count << check;
    if (jm_description_may_be_faulty(description))
        offer.takes_any &= ~JM_CHECK_BIT(STATE);
    return offer;
}

/* Put TAG with the check that the user knows it by. */
static void sort_tag(const struct jm_grid *grid, struct jm_need *need, const char *tag,
                     struct jm_arena *arena)
{
    int64_t cores = jm_tag_count(tag, "Processors"), gb;
    struct jm_terms *terms = &need->of[JM_CHECK_TAGS];

    if (cores > 0 || (jm_lower(*tag) == 'm' && strcasecmp(tag, "MultiProcessor") == 0)) {
        terms = &need->of[JM_CHECK_CORES];
        terms->amount = JM_MAX(terms->amount, cores > 0 ? cores : 2);
    } else if (grid->version.memory == 8 && (gb = jm_tag_count(tag, "GB")) != JM_UNSET) {
        terms = &need->of[JM_CHECK_MEMORY];
        terms->amount = JM_MAX(terms->amount, jm_request_bytes(JM_MAX(gb, 0), JM_GIB));
    }
    jm_list_add(&terms->names, arena, tag);
}

int64_t jm_tags_memory(const struct jm_grid *grid, const struct jm_list *tags)
{
    int64_t most = 0;

    for (size_t i = 0; i < tags->count; i++) {
        int64_t bytes = jm_tag_memory(tags->items[i]);

        if (bytes > most && bytes <= JM_LARGEST_GB_TAG * JM_GIB &&
            !strcasestr(tags->items[i], "GPU") && !jm_list_has_nocase(&grid->tags, tags->items[i]))
            most = bytes;
    }
    return most;
}

static struct jm_list one(const char *name, struct jm_arena *arena)
{
    struct jm_list list = {0};

    if (name)
        jm_list_add(&list, arena, name);
    return list;
}

static const char *job_id(const struct jm_pool *pool, const struct jm_job *job)
{
    bool asked = pool->index.checks & JM_CHECK_BIT(JOB_ID);
    const struct jm_pair *id = asked ? jm_pairs_find(&job->extra, "JobID") : NULL;

    return id && id->values.count ? id->values.items[0] : "none yet";
}

static void add_notes(const struct jm_job *job, struct jm_need *need, struct jm_arena *arena)
{
    const struct jm_requirements *asked = need->native;

    if (asked->max_ram && !asked->min_ram)
        jm_list_add(&need->notes, arena,
                    "DIRAC 9 neither matches nor enforces MaxRAM, so this job gets no memory set "
                    "aside; state its need as MinRAM");
    if (job->input_data.count)
        jm_list_add(&need->notes, arena,
                    "DIRAC runs it only at sites that hold its InputData; jm cannot check which "
                    "sites those are");
}

static int need_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                   struct jm_need *need, struct jm_error *err)
{
    struct jm_requirements *asked = jm_arena_alloc(arena, sizeof *asked);
    struct jm_grid *grid = jm_pool_grid(pool);
    struct jm_terms *of = need->of;

    *need = (struct jm_need){.native = asked};
    if (jm_requirements_of(grid, job, arena, asked, err) < 0)
        return -1;
    if ((need->refusal = asked->refusal))
        return 0;
    of[JM_CHECK_MEMORY].amount = asked->min_ram * JM_MIB;
    of[JM_CHECK_TIME].amount = asked->cpu_time;
    for (size_t i = 0; i < asked->tags.count; i++)
        sort_tag(grid, need, asked->tags.items[i], arena);
    of[JM_CHECK_PLATFORM].names = asked->platforms;
    of[JM_CHECK_REQUIRED_TAGS].names = asked->tags;
    of[JM_CHECK_JOB_TYPE].names = of[JM_CHECK_RUNNING_LIMIT].names = asked->job_types;
    of[JM_CHECK_SITE].names = asked->sites;
    of[JM_CHECK_BANNED_SITES].names = asked->banned_sites;
    of[JM_CHECK_CE].names = asked->ces;
    of[JM_CHECK_VO].names = one(asked->vo, arena);
    of[JM_CHECK_GROUP].names = asked->group ? one(asked->group, arena) : asked->limits->user_groups;
    of[JM_CHECK_OWNER].names = one(asked->owner, arena);
    of[JM_CHECK_SETUP].names = one(grid->setup, arena);
    if (pool->index.checks & JM_CHECK_BIT(JOB_ID))
        of[JM_CHECK_JOB_ID].names = one(job_id(pool, job), arena);

    add_notes(job, need, arena);
    return 0;
}

static void key_of(struct jm_pool *pool, const struct jm_job *job, struct jm_arena *arena,
                   struct jm_buf *key)
{
    jm_requirements_key(jm_pool_grid(pool), job, arena, key);
    jm_buf_putc(key, (char)((job->input_data.count > 0) | jm_job_is_copied(job) << 1));
    if (pool->index.checks & JM_CHECK_BIT(JOB_ID))
        jm_buf_puts(key, job_id(pool, job));
}

#define DIRAC_POOL                                                                         \
    .work_name = "CPUTime", .memory_setting = "MaxRAM", .key = key_of, .need_of = need_of, \
    .job_checks = JOB_CHECKS, .adjust_job = jm_dirac_adjust_job,                           \
    .explain_blocker = jm_dirac_explain_blocker

static const struct jm_pool_type queue_type = {
    .noun = "queue",
    .checks = DIRAC_CHECKS & ~(JM_CHECK_BIT(SETUP) | JM_CHECK_BIT(JOB_ID)),
    DIRAC_POOL,
    .resource_checks = QUEUE_CHECKS,
    .adjust_resource = jm_dirac_adjust_queue,
    .warn = jm_dirac_warn,
    .list_size_tags = jm_dirac_list_size_tags,
    .require_tag = jm_dirac_require_tag,
};

static const struct jm_pool_type pilot_type = {"pilot", DIRAC_CHECKS, DIRAC_POOL};

static struct jm_pool *start(const struct jm_pool_type *type, const char *origin,
                             struct jm_grid *grid, const struct jm_circumstances *circumstances)
{
    struct jm_pool *pool = jm_pool_new(type, origin);

    struct jm_dirac_pool *native = pool->native = jm_arena_alloc(&pool->arena, sizeof *native);
    struct jm_version version = grid->version;

    *native = (struct jm_dirac_pool){grid, *circumstances};
    pool->system = "DIRAC 9 (assumed)";
    if (version.major) {
        pool->system = jm_arena_printf(&pool->arena, "DIRAC %d%s", version.major,
                                       version.memory != version.major ? " (memory as in 8)" : "");
        pool->version_key = "dirac";
        pool->version = version.major;
    }
    return pool;
}

static void add(struct jm_pool *pool, struct jm_resource resource,
                const struct jm_description *description)
{
    resource.offers = jm_arena_alloc(&pool->arena, sizeof *resource.offers);
    resource.offers[resource.offer_count++] = jm_dirac_offer(description, &pool->arena);
    jm_pool_add(pool, resource);
}

static void find_untagged_queues(struct jm_dirac_pool *pool, struct jm_queues queues)
{
    for (const struct jm_queue *queue = queues.items; queue < queues.items + queues.count;
         queue++) {
        if (!queue->advertised.fault &&
            queue->advertised.max_ram / JM_MB_IN_GB_TAG > JM_MOST_TAGGED)
            pool->untagged[JM_CHECK_MEMORY] = queue;
        if (!queue->advertised.fault && queue->advertised.processors > JM_MOST_TAGGED)
            pool->untagged[JM_CHECK_CORES] = queue;
    }
}

struct jm_pool *jm_pool_of_queues(struct jm_grid *grid,
                                  const struct jm_circumstances *circumstances,
                                  const struct jm_resource_filter *selection, struct jm_error *err)
{
    struct jm_queues queues = jm_queues_of(grid, circumstances);

    if (!queues.count) {
        jm_fail(err, JM_NO,
                "%s has no queues under /Resources/Sites; with a valid proxy, "
                "'dirac-configuration-dump-local-cache -f grid.cfg' writes a full grid file",
                grid->name);
        return NULL;
    }
    struct jm_pool *pool = start(&queue_type, grid->name, grid, circumstances);
    for (struct jm_queue *queue = queues.items; queue < queues.items + queues.count; queue++)
        add(pool,
            (struct jm_resource){queue->name, queue->section->name, queue->site->name, queue->ce,
                                 queue},
            &queue->advertised);
    if (jm_grid_is_8(grid))
        find_untagged_queues(pool->native, queues);
    if (!(pool = jm_pool_finish(pool, selection, err)))
        return NULL;
    struct jm_offer *pilots = jm_arena_alloc(&pool->arena, pool->count * sizeof *pilots);
    for (size_t i = 0; i < pool->count; i++) {
        const struct jm_queue *queue = pool->resources[i].native;
        pilots[i] = jm_dirac_offer(&queue->pilot, &pool->arena);
        pilots[i].resource = i;
    }
    jm_index_init(&pool->pilots, pilots, pool->count);
    return pool;
}

struct jm_pool *jm_pool_of_pilots(struct jm_grid *grid, json_t *pilots, const char *origin,
                                  const struct jm_circumstances *circumstances,
                                  const struct jm_resource_filter *selection, struct jm_error *err)
{
    struct jm_pool *pool = start(&pilot_type, origin, grid, circumstances);
    struct jm_arena *arena = &pool->arena;
    json_t *pilot;
    size_t index;

    json_array_foreach (pilots, index, pilot) {
        struct jm_description *description = jm_arena_alloc(arena, sizeof *description);
        jm_pilot_describe(description, pilot, grid, &circumstances->banned, arena);
        add(pool,
            (struct jm_resource){
                .name = jm_arena_strdup(arena, jm_json_get_text(pilot, "PilotReference")),
                .site = description->sites.count ? description->sites.items[0] : NULL},
            description);
    }
    return jm_pool_finish(pool, selection, err);
}

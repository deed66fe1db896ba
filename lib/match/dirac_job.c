/* Changes to a JDL that let it run on one queue or pilot. */
#include "base/units.h"
#include "jdl/copied.h"
#include "match/advice.h"
#include "match/dirac.h"

struct bending {
    struct jm_grid *grid;
    struct jm_job *job;
    const struct jm_requirements *asked;
    const struct jm_need *need;
    const struct jm_description *offer;
    struct jm_advice *advice;
    struct jm_arena *arena;
};

/* VALUE is JDL, or NULL. */
static void write_attribute(struct bending *b, const char *name, const char *value)
{
    const char *line = value ? jm_arena_printf(b->arena, "%s = %s;", name, value)
                             : jm_arena_printf(b->arena, "remove %s", name);

    jm_pairs_remove(&b->job->extra, name);
    jm_advice_add(b->advice, (struct jm_change){name, value, line});
}

static void write_number(struct bending *b, const char *name, int64_t number)
{
    write_attribute(b, name,
                    number == JM_UNSET ? NULL : jm_arena_printf(b->arena, "%" PRId64, number));
}

static void write_list(struct bending *b, const char *name, const struct jm_list *list)
{
    const char *items = jm_list_join(list, b->arena, "\", \"");

    if (list->count)
        items = jm_arena_printf(b->arena, list->count == 1 ? "\"%s\"" : "{\"%s\"}", items);
    write_attribute(b, name, list->count ? items : NULL);
}

static void bend_memory(struct bending *b)
{
    struct jm_job *job = b->job;

    if (b->grid->version.memory != 8) {
        int64_t mb = JM_MAX(b->offer->max_ram, 0);
        job->memory_bytes = mb || b->asked->max_ram ? mb * JM_MIB : JM_UNSET;
        write_number(b, "MinRAM", job->memory_bytes == JM_UNSET ? JM_UNSET : mb);
    } else if (jm_job_largest_memory(job) != JM_UNSET || jm_pairs_find(&job->extra, "MaxRAM")) {
        int64_t gb = JM_MAX(b->need->of[JM_CHECK_MEMORY].amount / JM_GIB, 2);
        gb = JM_MIN(gb, jm_description_gb(b->offer));
        job->memory_bytes = gb ? gb * JM_GIB : JM_UNSET;
        job->memory_limit_bytes = JM_UNSET;
        write_number(b, "MaxRAM", gb ? gb : JM_UNSET);
    }
}

static void bend_cores(struct bending *b)
{
    struct jm_job *job = b->job;
    int64_t cores = JM_MAX(jm_description_cores(b->offer), 1);

    if (cores == 1 && job->whole_node) { /* which implies several cores */
        job->whole_node = false;
        write_attribute(b, "WholeNode", NULL);
    }
    if (job->cpus == JM_UNSET && !jm_pairs_find(&job->extra, "MinNumberOfProcessors"))
        return; /* it is a tag that asks */
    if (job->max_cpus != JM_UNSET && job->cpus != JM_UNSET && cores > 1) {
        write_number(b, "MinNumberOfProcessors", job->cpus = JM_MIN(job->cpus, cores));
        return;
    }
    job->max_cpus = JM_UNSET;
    job->cpus = JM_MIN(job->cpus == JM_UNSET ? cores : job->cpus, cores);
    write_number(b, "NumberOfProcessors", job->cpus); /* it hides a minimum and a maximum */
}

static void bend_time(struct bending *b)
{
    const struct jm_rules *rules = b->asked->rules;

    for (size_t i = rules->segment_count; i--;)
        if (rules->segments[i] <= b->offer->cpu_time - b->offer->margin) {
            b->job->wall_time_s = JM_UNSET;
            write_number(b, "CPUTime",
                         b->job->cpu_work = JM_MIN(rules->segments[i], rules->cpu_time.most));
            return;
        }
}

static void bend_platform(struct bending *b)
{
    b->job->platforms = (struct jm_list){0};
    for (size_t i = 0; i < b->offer->platforms.count && !b->job->platforms.count; i++) {
        const char *platform = b->offer->platforms.items[i];
        const struct jm_list *hosts = jm_grid_hosts(b->grid, platform);
        if (!b->grid->name || (hosts && jm_list_has(hosts, platform)))
            jm_list_add(&b->job->platforms, b->arena, platform);
    }
    write_list(b, "Platform", &b->job->platforms);
}

/* Tags that the user wrote stand for memory and cores too. */
static void bend_tags(struct bending *b)
{
    const struct jm_list *required = &b->offer->required_tags;
    struct jm_list *tags = &b->job->tags, old = *tags;

    if (b->job->whole_node && !jm_description_has_tag(b->offer, "WholeNode")) {
        b->job->whole_node = false;
        write_attribute(b, "WholeNode", NULL);
    }
    *tags = (struct jm_list){0};
    for (size_t i = 0; i < old.count; i++)
        if (jm_description_has_tag(b->offer, old.items[i]))
            jm_list_add(tags, b->arena, old.items[i]);
    bool changed = tags->count != old.count;
    struct jm_requirements now = {0};
    struct jm_error err = {0};
    jm_requirements_of(b->grid, b->job, b->arena, &now, &err);
    jm_error_clear(&err);
    for (size_t i = 0; i < required->count; i++)
        if (!jm_list_has_nocase(&now.tags, required->items[i]) &&
            !jm_list_has_nocase(tags, required->items[i])) {
            jm_list_add(tags, b->arena, required->items[i]);
            changed = true;
        }
    if (changed)
        write_list(b, "Tags", tags);
}

/* Another type that it takes; else none, which every resource takes. */
static void bend_job_type(struct bending *b)
{
    struct jm_list type = {0};

    for (size_t i = 0; i < b->offer->job_types.count && !type.count && !b->offer->is_limited; i++)
        if (jm_list_has(&b->asked->rules->job_types, b->offer->job_types.items[i]))
            jm_list_add(&type, b->arena, b->offer->job_types.items[i]);
    b->job->job_type = type.count ? type.items[0] : NULL;
    write_list(b, "JobType", &type);
}

static void allow(struct bending *b, const char *name, struct jm_list *list,
                  const struct jm_list *asked, const struct jm_list *offered)
{
    *list = jm_list_copy(asked, b->arena);
    jm_list_add(list, b->arena, offered->items[0]);
    write_list(b, name, list);
}

static void bend_site(struct bending *b)
{
    allow(b, "Site", &b->job->sites, &b->asked->sites, &b->offer->sites);
}

static void bend_ce(struct bending *b)
{
    allow(b, "GridCE", &b->job->ces, &b->asked->ces, &b->offer->ces);
}

static void bend_banned_sites(struct bending *b)
{
    struct jm_list *banned = &b->job->banned_sites;

    *banned = jm_list_copy(&b->asked->banned_sites, b->arena);
    for (size_t i = banned->count; i--;)
        if (strcasecmp(banned->items[i], b->offer->sites.items[0]) == 0)
            jm_list_remove(banned, i);
    jm_pairs_remove(&b->job->extra, "BannedSite");
    write_list(b, "BannedSites", banned);
}

/* The group is that of the proxy, whatever the JDL says. */
static void bend_group(struct bending *b)
{
    const struct jm_list *groups = &b->asked->rules->user_groups;

    for (size_t i = 0; i < groups->count; i++)
        if (jm_list_has_nocase(&b->offer->groups, groups->items[i])) {
            const char *group = b->job->group = groups->items[i];
            jm_advice_add(
                b->advice,
                (struct jm_change){
                    "OwnerGroup", group,
                    jm_arena_printf(b->arena, "submit it after dirac-proxy-init -g %s", group)});
            return;
        }
}

void jm_dirac_bend_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                       const struct jm_offer *offer, unsigned failures, struct jm_advice *advice)
{
    static void (*const benders[JM_CHECKS])(struct bending *) = {
        [JM_CHECK_MEMORY] = bend_memory,
        [JM_CHECK_CORES] = bend_cores,
        [JM_CHECK_TIME] = bend_time,
        [JM_CHECK_PLATFORM] = bend_platform,
        [JM_CHECK_JOB_TYPE] = bend_job_type,
        [JM_CHECK_RUNNING_LIMIT] = bend_job_type,
        [JM_CHECK_SITE] = bend_site,
        [JM_CHECK_BANNED_SITES] = bend_banned_sites,
        [JM_CHECK_CE] = bend_ce,
        [JM_CHECK_GROUP] = bend_group,
    };
    struct bending b = {pool->grid, job, &need->dirac, need, offer->dirac, advice, advice->arena};
    size_t extra_size = job->extra.count * sizeof *job->extra.items;

    if (extra_size)
        job->extra.items =
            memcpy(jm_arena_alloc(b.arena, extra_size), job->extra.items, extra_size);
    job->tags = jm_list_copy(&job->tags, b.arena);
    jm_job_drop_generated_tags(job, JM_CORE_TAGS | JM_MEMORY_TAGS);
    JM_EACH_CHECK (check, failures)
        if (benders[check])
            benders[check](&b);
    bend_tags(&b); /* last, since the others change the tags that DIRAC makes */
}

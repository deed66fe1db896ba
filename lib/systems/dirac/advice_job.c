/* Changes to a JDL that let it run on one queue or pilot. */
#include "base/units.h"
#include "jdl/job.h"
#include "match/pool.h"
#include "systems/dirac/pool.h"

struct adjustment {
    struct jm_grid *grid;
    struct jm_job *job;
    const struct jm_requirements *asked;
    const struct jm_need *need;
    const struct jm_description *offer;
    struct jm_advice *advice;
    struct jm_arena *arena;
};

static void add_change(struct adjustment *a, const char *name, const char *value)
{
    const char *line = value ? jm_arena_printf(a->arena, "%s = %s;", name, value)
                             : jm_arena_printf(a->arena, "remove %s", name);

    jm_pairs_remove(&a->job->extra, name);
    jm_advice_add(a->advice, (struct jm_change){name, value, line});
}

/* VALUE is JDL, or NULL. It goes under the name that the file has; any second name must go. */
static void write_attribute(struct adjustment *a, const char *name, const char *value)
{
    const struct jm_pair *spelt = jm_pairs_find(&a->job->spellings, name);

    jm_pairs_remove(&a->job->extra, name);
    if (!spelt)
        add_change(a, name, value);
    for (size_t i = 0; spelt && i < spelt->values.count; i++)
        add_change(a, spelt->values.items[i], i ? NULL : value);
}

static void write_number(struct adjustment *a, const char *name, int64_t number)
{
    write_attribute(a, name,
                    number == JM_UNSET ? NULL : jm_arena_printf(a->arena, "%" PRId64, number));
}

static void write_list(struct adjustment *a, const char *name, const struct jm_list *list)
{
    const char *items = jm_list_join(list, a->arena, "\", \"");

    if (list->count)
        items = jm_arena_printf(a->arena, list->count == 1 ? "\"%s\"" : "{\"%s\"}", items);
    write_attribute(a, name, list->count ? items : NULL);
}

static void adjust_memory(struct adjustment *a)
{
    struct jm_job *job = a->job;

    if (a->grid->version.memory != 8) {
        int64_t mb = JM_MAX(a->offer->max_ram, 0);
        job->memory_bytes = mb || a->asked->max_ram ? mb * JM_MIB : JM_UNSET;
        write_number(a, "MinRAM", job->memory_bytes == JM_UNSET ? JM_UNSET : mb);
    } else if (jm_job_largest_memory(job) != JM_UNSET || jm_pairs_find(&job->extra, "MaxRAM")) {
        int64_t gb = JM_MAX(a->need->of[JM_CHECK_MEMORY].amount / JM_GIB, 2);
        gb = JM_MIN(gb, jm_description_gb(a->offer));
        job->memory_bytes = gb ? gb * JM_GIB : JM_UNSET;
        job->memory_limit_bytes = JM_UNSET;
        write_number(a, "MaxRAM", gb ? gb : JM_UNSET);
    }
}

static void adjust_cores(struct adjustment *a)
{
    struct jm_job *job = a->job;
    int64_t cores = JM_MAX(jm_description_cores(a->offer), 1);

    if (cores == 1 && job->whole_node) { /* which implies several cores */
        job->whole_node = false;
        write_attribute(a, "WholeNode", NULL);
    }
    if (job->cpus == JM_UNSET && !jm_pairs_find(&job->extra, "MinNumberOfProcessors"))
        return; /* the cores come from a tag, which adjust_tags() changes */
    if (job->max_cpus != JM_UNSET && job->cpus != JM_UNSET && cores > 1) {
        write_number(a, "MinNumberOfProcessors", job->cpus = JM_MIN(job->cpus, cores));
        return;
    }
    job->max_cpus = JM_UNSET;
    job->cpus = JM_MIN(job->cpus == JM_UNSET ? cores : job->cpus, cores);
    write_number(a, "NumberOfProcessors", job->cpus); /* it hides a minimum and a maximum */
}

static void adjust_time(struct adjustment *a)
{
    const struct jm_limits *limits = a->asked->limits;

    for (size_t i = limits->segment_count; i--;)
        if (limits->segments[i] <= a->offer->cpu_time - a->offer->margin) {
            a->job->wall_time_s = JM_UNSET;
            write_number(a, "CPUTime",
                         a->job->cpu_work = JM_MIN(limits->segments[i], limits->cpu_time.most));
            return;
        }
}

static void adjust_platform(struct adjustment *a)
{
    a->job->platforms = (struct jm_list){0};
    for (size_t i = 0; i < a->offer->platforms.count && !a->job->platforms.count; i++) {
        const char *platform = a->offer->platforms.items[i];
        const struct jm_list *hosts = jm_grid_hosts(a->grid, platform);
        if (!a->grid->name || (hosts && jm_list_has(hosts, platform)))
            jm_list_add(&a->job->platforms, a->arena, platform);
    }
    write_list(a, "Platform", &a->job->platforms);
}

/* Tags that the user wrote stand for memory and cores too. */
static void adjust_tags(struct adjustment *a)
{
    const struct jm_list *required = &a->offer->required_tags;
    struct jm_list *tags = &a->job->tags, old = *tags;

    if (a->job->whole_node && !jm_description_has_tag(a->offer, "WholeNode")) {
        a->job->whole_node = false;
        write_attribute(a, "WholeNode", NULL);
    }
    *tags = (struct jm_list){0};
    for (size_t i = 0; i < old.count; i++)
        if (jm_description_has_tag(a->offer, old.items[i]))
            jm_list_add(tags, a->arena, old.items[i]);
    bool changed = tags->count != old.count;
    struct jm_requirements now = {0};
    struct jm_error err = {0};
    jm_requirements_of(a->grid, a->job, a->arena, &now, &err);
    jm_error_clear(&err);
    for (size_t i = 0; i < required->count; i++)
        if (!jm_list_has_nocase(&now.tags, required->items[i]) &&
            !jm_list_has_nocase(tags, required->items[i])) {
            jm_list_add(tags, a->arena, required->items[i]);
            changed = true;
        }
    if (changed)
        write_list(a, "Tags", tags);
}

/* Choose a job type that the resource takes; else remove JobType, which then matches anywhere. */
static void adjust_job_type(struct adjustment *a)
{
    struct jm_list type = {0};

    for (size_t i = 0; i < a->offer->job_types.count && !type.count && !a->offer->is_limited; i++)
        if (jm_list_has(&a->asked->limits->job_types, a->offer->job_types.items[i]))
            jm_list_add(&type, a->arena, a->offer->job_types.items[i]);
    a->job->job_type = type.count ? type.items[0] : NULL;
    write_list(a, "JobType", &type);
}

static void allow(struct adjustment *a, const char *name, struct jm_list *list,
                  const struct jm_list *asked, const struct jm_list *offered)
{
    *list = jm_list_copy(asked, a->arena);
    jm_list_add(list, a->arena, offered->items[0]);
    write_list(a, name, list);
}

static void adjust_site(struct adjustment *a)
{
    allow(a, "Site", &a->job->sites, &a->asked->sites, &a->offer->sites);
}

static void adjust_ce(struct adjustment *a)
{
    allow(a, "GridCE", &a->job->ces, &a->asked->ces, &a->offer->ces);
}

static void adjust_banned_sites(struct adjustment *a)
{
    struct jm_list *banned = &a->job->banned_sites;

    *banned = jm_list_copy(&a->asked->banned_sites, a->arena);
    for (size_t i = banned->count; i--;)
        if (strcasecmp(banned->items[i], a->offer->sites.items[0]) == 0)
            jm_list_remove(banned, i);
    jm_pairs_remove(&a->job->extra, "BannedSite");
    write_list(a, "BannedSites", banned);
}

static bool may_join(const struct adjustment *a, const char *group)
{
    const char *users = jm_cfg_get(jm_grid_group(a->grid, group), "Users");

    return !users || !a->job->owner || jm_commas_hold(users, a->job->owner);
}

/* The group is that of the proxy, whatever the JDL says. */
static void adjust_group(struct adjustment *a)
{
    const struct jm_list *groups = &a->asked->limits->user_groups;

    for (size_t i = 0; i < groups->count; i++)
        if (jm_list_has_nocase(&a->offer->groups, groups->items[i]) &&
            may_join(a, groups->items[i])) {
            const char *group = a->job->group = groups->items[i];
            jm_advice_add(
                a->advice,
                (struct jm_change){
                    "OwnerGroup", group,
                    jm_arena_printf(a->arena, "submit it after dirac-proxy-init -g %s", group)});
            return;
        }
}

/* A tag such as 16GBMemory that no queue lists was meant as a request for memory. Make it one, so
 * that the job is not advised to drop it and run where memory is short. */
static void ask_for_tagged_memory(struct adjustment *a)
{
    int64_t bytes = jm_tags_memory(a->grid, &a->need->of[JM_CHECK_TAGS].names);
    bool is_8 = a->grid->version.memory == 8;
    int64_t unit = is_8 ? JM_GIB : JM_MIB;
    int64_t count = JM_MAX(jm_ceil_div(bytes, unit), is_8 ? JM_LEAST_GB_TAG : 1);

    if (!bytes || jm_job_largest_memory(a->job) != JM_UNSET)
        return;
    a->job->memory_bytes = count * unit;
    write_number(a, is_8 ? "MaxRAM" : "MinRAM", count);
}

void jm_dirac_adjust_job(struct jm_pool *pool, struct jm_job *job, const struct jm_need *need,
                         const struct jm_offer *offer, unsigned failures, struct jm_advice *advice)
{
    static void (*const adjusters[JM_CHECKS])(struct adjustment *) = {
        [JM_CHECK_MEMORY] = adjust_memory,
        [JM_CHECK_CORES] = adjust_cores,
        [JM_CHECK_TIME] = adjust_time,
        [JM_CHECK_PLATFORM] = adjust_platform,
        [JM_CHECK_JOB_TYPE] = adjust_job_type,
        [JM_CHECK_RUNNING_LIMIT] = adjust_job_type,
        [JM_CHECK_SITE] = adjust_site,
        [JM_CHECK_BANNED_SITES] = adjust_banned_sites,
        [JM_CHECK_CE] = adjust_ce,
        [JM_CHECK_GROUP] = adjust_group,
    };
    struct adjustment a = {jm_pool_grid(pool), job,    need->native, need,
                           offer->native,      advice, advice->arena};
    size_t extra_size = job->extra.count * sizeof *job->extra.items;

    if (extra_size)
        job->extra.items =
            memcpy(jm_arena_alloc(a.arena, extra_size), job->extra.items, extra_size);
    job->tags = jm_list_copy(&job->tags, a.arena);
    jm_job_drop_generated_tags(job, JM_CORE_TAGS | JM_MEMORY_TAGS);
    JM_EACH_CHECK (check, failures)
        if (adjusters[check])
            adjusters[check](&a);
    ask_for_tagged_memory(&a);
    adjust_tags(&a); /* last, since the others change the tags that DIRAC makes */
    bool changes_jdl = advice->count && strcmp(advice->changes[0].name, "OwnerGroup") != 0;
    advice->how = changes_jdl ? ", change the JDL" : "";
}

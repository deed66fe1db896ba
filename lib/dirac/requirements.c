#include "dirac/requirements.h"

#include "base/term.h"
#include "dirac/payload.h"
#include "jdl/memory.h"
#include "jdl/value.h"
#include "jdl/write.h"

enum { LONGEST_GROUP = 32 };

/* The attributes that are looked for in a job's extra, when their key is not set. */
#define EXTRA_NAMES                                                                           \
    "CPUTime", "Priority", "MinRAM", "MaxRAM", "NumberOfProcessors", "MinNumberOfProcessors", \
        "MaxNumberOfProcessors", "WholeNode", "JobType", "Site", "BannedSites", "BannedSite", \
        "GridCE", "GridRequiredCEs", "Platform", "Tags", "Tag", "OwnerDN"

struct reading {
    struct jm_grid *grid;
    const struct jm_job *job;
    struct jm_arena *arena;
    struct jm_requirements *out;
    bool is_8;
};

/* The first reason stands. */
static JM_PRINTF(2, 3) void refuse(struct reading *r, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (!r->out->refusal)
        r->out->refusal = jm_arena_vprintf(r->arena, format, args);
    va_end(args);
}

static const struct jm_pair *extra(const struct reading *r, const char *name)
{
    return r->job->extra.count ? jm_pairs_find(&r->job->extra, name) : NULL;
}

struct number {
    const char *name;
    bool given, sound, braced;
    int64_t value; /* 0 unless sound */
};

/* The value of a job's KEY, or else that of the attribute NAME. */
static struct number number_of(const struct reading *r, const char *name, int64_t key)
{
    const struct jm_pair *pair = key == JM_UNSET ? extra(r, name) : NULL;
    int64_t value;

    if (key != JM_UNSET)
        return (struct number){name, true, true, false, key};
    bool sound =
        pair && pair->values.count == 1 && jm_jdl_integer(jm_str_of(pair->values.items[0]), &value);
    return (struct number){name, pair, sound, pair && pair->is_list, sound ? value : 0};
}

/* Refuse what is no integer, and on version 9 what is outside BOUNDS. Return it within them. */
static int64_t bounded(struct reading *r, struct number number, struct jm_bounds bounds)
{
    if (!number.given)
        return 0;
    if (!number.sound || (number.braced && !r->is_8))
        refuse(r, "%s must be one whole number", number.name);
    else if (!r->is_8 && (number.value < bounds.least || number.value > bounds.most))
        refuse(r, "%s is %" PRId64 ", and this grid takes %" PRId64 " to %" PRId64, number.name,
               number.value, bounds.least, bounds.most);
    return JM_MAX(bounds.least, JM_MIN(number.value, bounds.most));
}

/* How DIRAC would lower WORK without a word; NULL if it would not. */
static const char *lowering(const struct jm_grid *grid, const struct jm_limits *limits,
                            int64_t work, struct jm_arena *arena)
{
    int64_t clamped = JM_MIN(work, limits->cpu_time.most);
    int64_t granted = JM_MIN(clamped, jm_limits_segment(limits, clamped));

    if (work <= granted || (work > clamped && !jm_grid_is_8(grid))) /* version 9 says so */
        return NULL;
    return jm_arena_printf(arena,
                           "DIRAC would silently lower CPUTime from %" PRId64 " to %" PRId64
                           ", its %s; ask for no more, or split the job%s",
                           work, granted, granted < clamped ? "last CPU segment" : "MaxCPUTime",
                           grid->name ? "" : " (or give --grid, if yours allows more)");
}

int jm_requirements_check_work(struct jm_job *job, struct jm_arena *arena, void *grid,
                               struct jm_error *err)
{
    const struct jm_limits *limits = jm_grid_limits(grid, jm_submitter_of(grid, job, arena).vo);
    const char *harm = job->literal ? NULL : lowering(grid, limits, job->cpu_work, arena);

    return harm ? jm_fail(err, JM_NO, "%s", harm) : 0;
}

static void read_work(struct reading *r)
{
    const struct jm_limits *limits = r->out->limits;
    struct number asked = number_of(r, "CPUTime", r->job->cpu_work);
    int64_t clamped = bounded(r, asked, limits->cpu_time);

    r->out->work = asked.given ? clamped : limits->default_cpu_time;
    r->out->cpu_time = jm_limits_segment(limits, r->out->work);
    if (!r->out->refusal && !r->job->literal)
        r->out->refusal = lowering(r->grid, limits, asked.value, r->arena);
    bounded(r, number_of(r, "Priority", r->job->priority), limits->priority);
}

static void add_items(struct reading *r, struct jm_list *list, const struct jm_list *items)
{
    for (size_t i = 0; i < items->count; i++)
        jm_list_add(list, r->arena, items->items[i]);
}

static void add_extra(struct reading *r, struct jm_list *list, const char *name)
{
    const struct jm_pair *pair = name ? extra(r, name) : NULL;

    for (size_t i = 0; pair && i < pair->values.count; i++)
        jm_list_split(list, r->arena, jm_str_of(pair->values.items[i]));
}

/* A list of its own with the items of KEY, else of the attribute NAME, else of OLD_NAME. */
static struct jm_list list_of(struct reading *r, const struct jm_list *key, const char *name,
                              const char *old_name)
{
    struct jm_list list = {0};

    add_items(r, &list, key);
    if (!list.count)
        add_extra(r, &list, name);
    if (!list.count)
        add_extra(r, &list, old_name);
    return list;
}

static int by_name(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int order = strcasecmp(first, second);

    return order ? order : strcmp(first, second);
}

/* Sort LIST, merge its repeats, and refuse what the task queue's tables cannot hold. */
static void settle(struct reading *r, struct jm_list *list, const char *name)
{
    size_t kept = 0;

    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_name);
    for (size_t i = 0; i < list->count; i++) {
        struct jm_str item = jm_str_of(list->items[i]);
        const char *last = kept ? list->items[kept - 1] : NULL;
        if (item.n > JM_LONGEST_QUEUE_VALUE && jm_text_width(item) > JM_LONGEST_QUEUE_VALUE)
            refuse(r, "a value of %s is longer than the %d characters that a task queue holds",
                   name, JM_LONGEST_QUEUE_VALUE);
        if (!last || strcasecmp(last, item.p) != 0)
            list->items[kept++] = item.p;
        else if (strcmp(last, item.p) != 0)
            refuse(r, "%s has both '%s' and '%s', which collide in the task queue; keep one", name,
                   last, item.p);
    }
    if (list->count)
        list->items[list->count = kept] = NULL;
}

static void read_sites(struct reading *r)
{
    struct jm_list asked = list_of(r, &r->job->sites, "Site", NULL),
                   *banned = &r->out->banned_sites;
    bool constrained = false;

    *banned = list_of(r, &r->job->banned_sites, "BannedSites", "BannedSite");
    settle(r, banned, "BannedSites");
    for (size_t i = 0; i < asked.count; i++) {
        const char *site = asked.items[i];
        if ((r->is_8 ? strcasecmp : strcmp)(site, "ANY") == 0)
            continue;
        bool is_banned =
            banned->count && bsearch(&site, banned->items, banned->count, sizeof site, by_name);
        if (!(is_banned && r->is_8) && !r->out->refusal && !jm_grid_has_site(r->grid, site))
            refuse(r, "the grid has no site '%s'; %s", site,
                   jm_list_hint(&r->grid->sites, r->arena, site));
        if (!is_banned)
            jm_list_add(&r->out->sites, r->arena, site);
        constrained = true;
    }
    if (constrained && !r->out->sites.count)
        refuse(r, "each of its sites is also in BannedSites; take one out of that list");
    settle(r, &r->out->sites, "Site");
    r->out->ces = list_of(r, &r->job->ces, "GridCE", "GridRequiredCEs");
    settle(r, &r->out->ces, "GridCE");
}

static void read_platforms(struct reading *r)
{
    struct jm_list asked = list_of(r, &r->job->platforms, "Platform", NULL), hosts = {0};

    for (size_t i = 0; i < asked.count; i++) {
        const struct jm_list *known = jm_grid_hosts(r->grid, asked.items[i]);
        if (jm_grid_is_any_platform(r->grid, asked.items[i]))
            return;
        if (known)
            add_items(r, &hosts, known);
    }
    r->out->platforms = r->grid->name ? hosts : asked;
    if (asked.count && !r->out->platforms.count)
        refuse(r, "the grid knows no platform '%s'; %s", asked.items[0],
               jm_list_hint(&r->grid->platforms, r->arena, asked.items[0]));
    settle(r, &r->out->platforms, "Platform");
}

static void read_job_types(struct reading *r)
{
    const struct jm_list *allowed = &r->out->limits->job_types;
    const struct jm_pair *pair = r->job->job_type ? NULL : extra(r, "JobType");
    struct jm_list *types = &r->out->job_types;

    if (pair)
        add_extra(r, types, "JobType");
    jm_list_split(types, r->arena, jm_str_of(r->job->job_type));
    if (!r->is_8 && (pair || r->job->job_type) && (types->count != 1 || (pair && pair->is_list)))
        refuse(r, "DIRAC 9 takes exactly one JobType, with no braces");
    for (size_t i = 0; i < types->count && !r->out->refusal; i++)
        if (!jm_list_has(allowed, types->items[i]))
            refuse(r, "the JobType '%s' is not allowed; %s", types->items[i],
                   jm_list_hint(allowed, r->arena, types->items[i]));
    settle(r, types, "JobType");
}

static void add_counted_tag(struct reading *r, int64_t count, const char *unit)
{
    enum { ROOM = 48 }; /* enough, so that the buffer never grows out of the arena */
    struct jm_buf tag = {.p = jm_arena_alloc(r->arena, ROOM), .room = ROOM};

    jm_buf_int(&tag, count);
    jm_buf_puts(&tag, unit);
    jm_list_add(&r->out->tags, r->arena, jm_buf_cstr(&tag));
}

static void read_processors(struct reading *r)
{
    const struct jm_job *job = r->job;
    bool ranged = job->max_cpus != JM_UNSET, open = job->max_cpus == JM_NO_CPU_BOUND;
    struct number least = number_of(r, "NumberOfProcessors", ranged ? JM_UNSET : job->cpus);
    struct number most = least;
    bool exact = least.given && !(ranged && job->cpus != JM_UNSET);

    if (!exact) {
        least = number_of(r, "MinNumberOfProcessors", job->cpus);
        most = number_of(r, "MaxNumberOfProcessors", open ? JM_UNSET : job->max_cpus);
    }
    if (!r->is_8) {
        bounded(r, least, r->out->limits->processors);
        bounded(r, most, r->out->limits->processors);
        if (most.given && most.value < least.value)
            refuse(r, "MaxNumberOfProcessors is below MinNumberOfProcessors");
    }
    if (least.value > 1)
        add_counted_tag(r, least.value, "Processors");
    if (least.value > 1 ||
        (!exact && least.given && (!most.given || most.value > 1 || most.value == -1)))
        jm_list_add(&r->out->tags, r->arena, "MultiProcessor");
}

static void read_memory(struct reading *r, struct jm_ram ram)
{
    if (r->job->memory_bytes == JM_UNSET && extra(r, "MinRAM"))
        ram.min = JM_UNSET;
    struct number min = number_of(r, "MinRAM", ram.min), max = number_of(r, "MaxRAM", ram.max);

    if (r->grid->version.memory == 8) {
        if (max.value)
            add_counted_tag(r, max.value, "GB");
        return;
    }
    min.braced = max.braced = false;
    r->out->min_ram = bounded(r, min, (struct jm_bounds){0, UINT32_MAX});
    r->out->max_ram = bounded(r, max, (struct jm_bounds){0, UINT32_MAX});
    if (max.value > 0 && min.value > max.value)
        refuse(r, "MinRAM is above MaxRAM; raise MaxRAM or remove it");
}

static void read_tags(struct reading *r)
{
    const struct jm_pair *whole = extra(r, "WholeNode");
    struct jm_list *tags = &r->out->tags;

    if (r->job->whole_node ||
        (whole && whole->values.count == 1 && jm_jdl_is_yes(jm_str_of(whole->values.items[0])))) {
        jm_list_add(tags, r->arena, "WholeNode");
        jm_list_add(tags, r->arena, "MultiProcessor");
    }
    add_items(r, tags, &r->job->tags);
    add_extra(r, tags, "Tags");
    add_extra(r, tags, "Tag");
    settle(r, tags, "Tags");
}

static const char *owner_of(const struct reading *r)
{
    if (!r->is_8)
        return r->job->owner;
    const struct jm_cfg *users = jm_cfg_at(r->grid->root, "Registry/Users");
    const char *dn = jm_cfg_get(jm_cfg_section(users, r->job->owner), "DN");
    const struct jm_pair *copied = extra(r, "OwnerDN");
    return !dn && copied && copied->values.count ? copied->values.items[0] : dn;
}

int jm_requirements_of(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                       struct jm_requirements *requirements, struct jm_error *err)
{
    struct reading r = {grid, job, arena, requirements, jm_grid_is_8(grid)};
    struct jm_submitter who = jm_submitter_of(grid, job, arena);
    struct jm_ram ram;

    if (jm_jdl_check_request(job, err) < 0 || jm_ram_of_job(job, grid->version, &ram, err) < 0)
        return -1;
    if (!who.vo && !who.refusal && grid->vos.count)
        return jm_fail(err, JM_NO, "the job names no VO, and the grid has several: give --vo (%s)",
                       jm_list_brief(&grid->vos, arena, 8));
    *requirements = (struct jm_requirements){
        .limits = jm_grid_limits(grid, who.vo), .vo = who.vo, .group = who.group};
    requirements->owner = owner_of(&r);
    requirements->refusal = who.refusal ? who.refusal : requirements->limits->fault;
    if (!requirements->refusal)
        requirements->refusal = jm_payload_refusal(grid, job, arena);
    if (who.group && strlen(who.group) > LONGEST_GROUP)
        refuse(&r, "a task queue holds %d characters of a group's name", LONGEST_GROUP);
    read_work(&r);
    read_job_types(&r);
    read_sites(&r);
    read_platforms(&r);
    read_processors(&r);
    read_memory(&r, ram);
    read_tags(&r);
    return 0;
}

static void key_text(struct jm_buf *key, const char *text)
{
    jm_buf_putc(key, text ? '=' : '-');
    if (text)
        jm_buf_add(key, (struct jm_str){text, strlen(text) + 1});
}

static void key_list(struct jm_buf *key, const struct jm_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        key_text(key, list->items[i]);
    key_text(key, NULL);
}

void jm_requirements_key(struct jm_grid *grid, const struct jm_job *job, struct jm_arena *arena,
                         struct jm_buf *key)
{
    static const char *const names[] = {EXTRA_NAMES};
    const int64_t amounts[] = {
        job->cpus,     job->max_cpus,    job->memory_bytes, job->memory_limit_bytes,
        job->cpu_work, job->wall_time_s, job->gpus,         job->priority,
    };
    const char *const texts[] = {job->job_type, job->owner, job->group, job->vo,
                                 jm_payload_refusal(grid, job, arena)};
    const struct jm_list *const lists[] = {&job->sites, &job->banned_sites, &job->ces,
                                           &job->platforms, &job->tags};

    jm_buf_add(key, (struct jm_str){(const char *)amounts, sizeof amounts});
    jm_buf_putc(key, (char)(job->whole_node | job->literal << 1));
    for (size_t i = 0; i < JM_LENGTH(texts); i++)
        key_text(key, texts[i]);
    for (size_t i = 0; i < JM_LENGTH(lists); i++)
        key_list(key, lists[i]);
    for (size_t i = 0; job->extra.count && i < JM_LENGTH(names); i++) {
        const struct jm_pair *pair = jm_pairs_find(&job->extra, names[i]);
        jm_buf_putc(key, pair ? (char)('1' + pair->is_list) : '0');
        if (pair)
            key_list(key, &pair->values);
    }
}

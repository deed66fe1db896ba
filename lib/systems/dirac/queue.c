#include "systems/dirac/queue.h"

#include <math.h>

#define CE_TYPES "AREX,Cloud,HTCondorCE,InProcess,Local,Pool,SSH,SSHBatch,Singularity"
#define OLD_CE_TYPES "ARC,ARC6,BOINC,CREAM"

enum { SHIPPED_MARGIN_S = 300 };

/* Where a queue's options come from, the one that wins first. */
enum { QUEUE, CE, CES, TYPE, DEFAULTS, LAYERS };

struct reading {
    struct jm_queue *queue;
    struct jm_grid *grid;
    struct jm_arena *arena;
    const struct jm_cfg *layers[LAYERS];
};

static const struct jm_cfg *option_in(const struct reading *r, int first, int last,
                                      const char *name)
{
    const struct jm_cfg *option = NULL;

    for (int layer = first; layer <= last && !option; layer++) {
        /* In either of the last two layers, an Architecture beats a Platform. */
        if (layer == TYPE && strcmp(name, "Platform") == 0)
            option = option_in(r, TYPE, last, "Architecture");
        if (!option)
            option = jm_cfg_option(r->layers[layer], name);
    }
    return option;
}

static const char *value_in(const struct reading *r, int first, int last, const char *name)
{
    const struct jm_cfg *option = option_in(r, first, last, name);

    return option ? option->value : NULL;
}

static struct reading reading_of(const struct jm_queue *queue, const struct jm_grid *grid)
{
    const struct jm_cfg *computing = jm_cfg_at(grid->root, "Resources/Computing");
    struct reading r = {.layers = {queue->section, queue->ce, queue->ce->parent}};

    r.layers[TYPE] = jm_cfg_section(computing, value_in(&r, CE, CES, "CEType"));
    r.layers[DEFAULTS] = jm_cfg_section(computing, "CEDefaults");
    return r;
}

const struct jm_cfg *jm_queue_option(const struct jm_queue *queue, const struct jm_grid *grid,
                                     const char *name)
{
    struct reading r = reading_of(queue, grid);

    return option_in(&r, QUEUE, DEFAULTS, name);
}

/* Mark the queue as getting no pilots. Only the first reason is kept. */
static JM_PRINTF(3, 4) void drop(struct reading *r, const struct jm_cfg *cause, const char *format,
                                 ...)
{
    va_list args;

    va_start(args, format);
    if (!r->queue->advertised.fault) {
        r->queue->advertised.fault = jm_arena_vprintf(r->arena, format, args);
        r->queue->cause = cause;
    }
    va_end(args);
}

/* Version 9 reads CEDefaults as Python does, so there 4000.0 will do too. */
static int64_t figure_of(const struct reading *r, const struct jm_cfg *option)
{
    double real;

    if (!option)
        return JM_UNSET;
    int64_t value = jm_cfg_integer(option->value, JM_UNSET);
    bool takes_real = option->parent == r->layers[DEFAULTS] && !jm_grid_is_8(r->grid);
    if (value == JM_UNSET && takes_real && jm_str_double(jm_str_of(option->value), &real) &&
        fabs(real) < 1e18)
        return (int64_t)real;
    return value;
}

static int64_t usual_figure(const struct reading *r, const char *name)
{
    return figure_of(r, option_in(r, DEFAULTS, DEFAULTS, name));
}

static int64_t read_integer(struct reading *r, const char *name)
{
    const struct jm_cfg *option = option_in(r, QUEUE, DEFAULTS, name);
    int64_t value = figure_of(r, option);

    if (option && value == JM_UNSET)
        drop(r, option, "its %s '%s' is not a whole number", name, option->value);
    return value;
}

/* These play no part in matching, yet can keep all pilots away. */
static void check_other_figures(struct reading *r)
{
    static const char *const slots[] = {"MaxTotalJobs", "MaxWaitingJobs"};
    const struct jm_cfg *ratio = option_in(r, QUEUE, DEFAULTS, "WaitingToRunningRatio");

    read_integer(r, "NumberOfPayloadProcessors");
    if (!jm_grid_is_8(r->grid))
        read_integer(r, "NumberOfGPUs");
    if (ratio && !jm_str_double(jm_str_of(ratio->value), &(double){0}))
        drop(r, ratio, "its %s '%s' is not a number", ratio->name, ratio->value);
    for (size_t i = 0; i < JM_LENGTH(slots); i++) {
        const struct jm_cfg *option = option_in(r, QUEUE, DEFAULTS, slots[i]);
        int64_t count = figure_of(r, option);
        if (count == JM_UNSET || count > 0)
            continue;
        r->queue->is_drained |= !r->queue->advertised.fault;
        drop(r, option, "it is drained (%s = %s)", slots[i], option->value);
    }
}

static void read_vos(struct reading *r)
{
    const struct jm_cfg *const levels[] = {r->queue->section, r->queue->ce, r->queue->site};
    struct jm_list *vos = &r->queue->advertised.vos;

    for (size_t level = 0; level < JM_LENGTH(levels); level++) {
        struct jm_list outer = {0};
        jm_list_split(&outer, r->arena, jm_str_of(jm_cfg_get(levels[level], "VO")));
        if (!vos->count) {
            *vos = outer;
        } else if (outer.count && jm_grid_is_8(r->grid)) {
            for (size_t i = vos->count; i--;)
                if (!jm_list_has_nocase(&outer, vos->items[i]))
                    jm_list_remove(vos, i);
            if (!vos->count)
                drop(r, NULL,
                     "the VO lists of the site, the CE and the queue have no VO in common");
        }
    }
}

static void stop_all(struct reading *r, const struct jm_cfg *cause, const char *reason)
{
    r->queue->stops_all |= !r->queue->advertised.fault; /* else the agent never gets this far */
    drop(r, cause, "%s", reason);
}

static void check_type(struct reading *r)
{
    const struct jm_cfg *type = option_in(r, CE, CES, "CEType");
    const struct jm_cfg *renamed = option_in(r, QUEUE, CES, "CEQueueName");
    const char *dash = strchr(renamed ? renamed->value : r->queue->section->name, '-');

    if (!type)
        stop_all(r, r->queue->ce, "its CE has no CEType");
    else if (!jm_commas_hold(CE_TYPES, type->value) &&
             !(jm_grid_is_8(r->grid) && jm_commas_hold(OLD_CE_TYPES, type->value)))
        drop(r, type, "DIRAC %d has no CEType '%s'", r->grid->version.major, type->value);
    else if (strcmp(type->value, "AREX") == 0 && !(dash && strchr(dash + 1, '-')))
        drop(r, renamed, "the name of an AREX queue needs two dashes, as in nordugrid-SLURM-long");
}

int64_t jm_queue_work(double minutes, double si00)
{
    /* The order of the products shows in the result: 1440 minutes at 250 are 86399. */
    double work = 60.0 / JM_SI00_IN_DB12 * fmax(0, fmin(minutes, JM_MOST_QUEUE_MINUTES)) * si00;

    return (int64_t)fmax(-1e18, fmin(work, 1e18));
}

static void read_time(struct reading *r)
{
    struct jm_description *advertised = &r->queue->advertised;
    const struct jm_cfg *limit = option_in(r, QUEUE, QUEUE, "maxCPUTime");
    const struct jm_cfg *speed = option_in(r, QUEUE, QUEUE, "SI00");
    double minutes, si00 = 0;
    bool has_speed = jm_str_double(jm_str_of(value_in(r, QUEUE, CES, "SI00")), &si00);

    advertised->power = has_speed && si00 > 0 ? si00 / JM_SI00_IN_DB12 : 0;
    if (!limit || !speed)
        advertised->cpu_time = read_integer(r, "CPUTime");
    else if (!has_speed)
        stop_all(r, speed, "its SI00 is not a number");
    else if (!jm_str_double(jm_str_of(limit->value), &minutes))
        stop_all(r, limit, "its maxCPUTime is not a number");
    else
        advertised->cpu_time = jm_queue_work(minutes, si00);
}

static void read_size(struct reading *r)
{
    struct jm_description *advertised = &r->queue->advertised;
    int64_t usual_ram = usual_figure(r, "MaxRAM");

    advertised->max_ram = read_integer(r, "MaxRAM");
    advertised->processors = read_integer(r, "NumberOfProcessors");
    if (jm_grid_is_8(r->grid))
        return;
    if (!advertised->max_ram && option_in(r, DEFAULTS, DEFAULTS, "MaxRAM") &&
        !option_in(r, QUEUE, CES, "MaxRAM"))
        drop(r, option_in(r, TYPE, DEFAULTS, "MaxRAM"),
             "DIRAC 9 fails on a MaxRAM of 0 that comes from /Resources/Computing");
    if (!advertised->max_ram || advertised->max_ram == JM_UNSET)
        advertised->max_ram = usual_ram == JM_UNSET ? 0 : usual_ram;
    if (!advertised->processors)
        advertised->processors = JM_MAX(usual_figure(r, "NumberOfProcessors"), 1);
}

/* What the queue and its pilots share, of the options in the layers up to LAST. */
static void read_names(struct reading *r, struct jm_description *description, int last)
{
    struct jm_list *const lists[] = {&description->tags, &description->required_tags};
    const char *const names[] = {"Tag", "RequiredTag"};

    jm_list_add(&description->sites, r->arena, r->queue->site->name);
    jm_list_add(&description->ces, r->arena, r->queue->ce->name);
    jm_description_add(description, &description->job_types, value_in(r, QUEUE, last, "JobType"),
                       r->arena);
    jm_description_add(description, &description->groups, value_in(r, QUEUE, last, "OwnerGroup"),
                       r->arena);
    for (size_t i = 0; i < JM_LENGTH(lists); i++) {
        jm_list_split(lists[i], r->arena, jm_str_of(value_in(r, CE, JM_MIN(last, CES), names[i])));
        jm_list_split(lists[i], r->arena, jm_str_of(value_in(r, QUEUE, QUEUE, names[i])));
    }
    if (option_in(r, QUEUE, last, "WholeNode"))
        jm_list_add_once(&description->tags, r->arena, "WholeNode");
}

/* The platform that the CE's OS stands for, or its bare name; NULL if the CE has no OS. */
static const char *platform_of_os(struct reading *r)
{
    const char *os = value_in(r, CE, CES, "OS"), *kind = value_in(r, CE, CES, "architecture");

    if (!os)
        return NULL;
    const char *name = jm_arena_printf(r->arena, "%s_%s", kind ? kind : "x86_64", os);
    const struct jm_list *hosts = jm_grid_hosts(r->grid, name);
    for (size_t i = 0; hosts && i < hosts->count; i++)
        if (!i || strverscmp(hosts->items[i], name) > 0)
            name = hosts->items[i];
    return name;
}

/* With CheckPlatform a queue also offers all that any host of its own platform can run. */
static void widen_platform(struct reading *r, const char *own)
{
    const struct jm_list *hosts = jm_grid_hosts(r->grid, own);

    jm_list_add(&r->queue->advertised.platforms, r->arena, own);
    for (size_t i = 0; hosts && i < hosts->count; i++)
        JM_EACH_OPTION (key, jm_cfg_at(r->grid->root, "Resources/Computing/OSCompatibility"))
            if (jm_list_has(jm_grid_hosts(r->grid, key->name), hosts->items[i]))
                jm_list_add_once(&r->queue->advertised.platforms, r->arena, key->name);
}

static void read_platform(struct reading *r, bool check_platform)
{
    struct jm_queue *queue = r->queue;
    const char *stated = value_in(r, QUEUE, DEFAULTS, "Platform");
    const char *own = stated ? stated : platform_of_os(r);

    if (!check_platform)
        jm_description_add(&queue->advertised, &queue->advertised.platforms, stated, r->arena);
    else if (own && *own)
        widen_platform(r, own);
    if (own && (stated || jm_grid_hosts(r->grid, own)))
        jm_description_add(&queue->pilot, &queue->pilot.platforms, jm_grid_alias(r->grid, own),
                           r->arena);
}

static void describe_advertised(struct reading *r, bool banned)
{
    struct jm_description *advertised = &r->queue->advertised;

    read_vos(r);
    read_time(r);
    check_type(r);
    read_size(r);
    read_names(r, advertised, DEFAULTS);
    if (advertised->cpu_time == JM_UNSET)
        drop(r, NULL, "it has no CPUTime: give the queue itself both maxCPUTime and SI00");
    check_other_figures(r);
    if (jm_grid_is_8(r->grid))
        advertised->groups = r->grid->user_groups;
    jm_description_add(advertised, &advertised->owners,
                       value_in(r, QUEUE, DEFAULTS, jm_grid_owner_key(r->grid)), r->arena);
    if (banned && !jm_grid_is_8(r->grid))
        drop(r, NULL, JM_BANNED);
    if (banned)
        jm_description_ban(advertised, JM_ONLY_NAMED_TESTS);
}

/* The first of the COUNT options that is a number above 0, else OTHERWISE. */
static int64_t first_figure(const char *const *values, size_t count, int64_t otherwise)
{
    for (size_t i = 0; i < count; i++) {
        int64_t figure = jm_cfg_integer(values[i], 0);
        if (figure > 0)
            return figure;
    }
    return otherwise;
}

/* The work that a pilot of version 9 keeps back, to upload the output in. */
static int64_t stop_margin(const struct reading *r)
{
    const struct jm_cfg *wrapper =
        jm_cfg_at(r->grid->root, "Systems/WorkloadManagement/JobWrapper");
    int64_t seconds = jm_cfg_integer(jm_cfg_get(wrapper, "StopMargin"), SHIPPED_MARGIN_S);
    double work = r->queue->advertised.power * (double)(seconds < 0 ? SHIPPED_MARGIN_S : seconds);

    return jm_grid_is_8(r->grid) ? 0 : (int64_t)fmin(work, INT32_MAX);
}

static void describe_pilot(struct reading *r)
{
    struct jm_queue *queue = r->queue;
    struct jm_description *pilot = &queue->pilot;
    bool is_8 = r->grid->version.memory == 8;
    const char *runner = value_in(r, QUEUE, CE, "LocalCEType");
    const char *const ram[] = {
        value_in(r, QUEUE, QUEUE, "MaxRAM"),       value_in(r, CE, CE, "MaxRAM"),
        value_in(r, DEFAULTS, DEFAULTS, "MaxRAM"), value_in(r, QUEUE, CE, "MemoryLimitMB"),
        jm_cfg_get(queue->site, "MemoryLimitMB"),
    };
    const char *const cores[] = {value_in(r, DEFAULTS, DEFAULTS, "NumberOfProcessors"),
                                 value_in(r, QUEUE, CE, "NumberOfProcessors"),
                                 jm_cfg_get(queue->site, "NumberOfProcessors")};

    read_names(r, pilot, CE);
    bool whole = jm_list_has(&pilot->tags, "WholeNode");
    if (!pilot->tags.count)
        pilot->required_tags.count = 0;
    /* Version 8 reads only the first two, and else takes the machine's memory. */
    if (is_8)
        pilot->max_ram = first_figure(ram, 2, JM_OF_THE_MACHINE);
    else
        pilot->max_ram = first_figure(ram, JM_LENGTH(ram), whole ? JM_OF_THE_MACHINE : 0);
    pilot->processors = first_figure(cores, JM_LENGTH(cores), whole ? JM_OF_THE_MACHINE : 1);
    queue->in_process = !is_8 && (!runner || strcmp(runner, "InProcess") == 0);
    if (queue->in_process) {
        pilot->max_ram = 0;
        pilot->processors = 1;
    }
    pilot->vos = queue->advertised.vos;
    queue->advertised.margin = stop_margin(r);
    pilot->cpu_time =
        JM_MAX(queue->advertised.cpu_time, queue->advertised.margin) - queue->advertised.margin;
    pilot->power = queue->advertised.power;
}

void jm_queue_describe(struct jm_queue *queue, struct jm_grid *grid,
                       const struct jm_circumstances *circumstances, struct jm_arena *arena)
{
    struct reading r = reading_of(queue, grid);
    const struct jm_director_fault *director_faults = queue->advertised.director_faults;
    bool banned = jm_list_has(&circumstances->banned, queue->site->name);

    r.queue = queue;
    r.grid = grid;
    r.arena = arena;
    jm_description_init(&queue->advertised, grid);
    jm_description_init(&queue->pilot, grid);
    queue->cause = NULL;
    queue->stops_all = queue->is_drained = false;
    describe_advertised(&r, banned);
    describe_pilot(&r);
    read_platform(&r, circumstances->check_platform);
    jm_description_finish(&queue->advertised, grid, NULL, arena);
    jm_description_finish(&queue->pilot, grid, grid->vo, arena);
    if (banned)
        jm_description_ban(&queue->pilot, JM_ONLY_TESTS);
    if (queue->advertised.fault) /* then there are no pilots */
        queue->pilot.fault = queue->advertised.fault;
    queue->advertised.director_faults = queue->pilot.director_faults = director_faults;
}

#include "systems/dirac/pool.h"

#include "base/term.h"
#include "base/units.h"
#include "jdl/value.h"

enum level { SITE = 1, CE = 2, QUEUE = 4, COMPUTING = 8 };
enum { SMALLEST_MB = 256, MOST_MB_FOR_A_CORE = 1 << 20, HOUR_S = 3600 };
enum { FASTEST_CORE = 100 }; /* as a DB12 score, and with room to spare */

/* Limits that are common in hours, and odd in minutes. */
#define USUAL_HOURS "12,24,36,48,72,96,168"

/* The options that steer matching, and where DIRAC reads each. The CEs section counts as a CE. */
static const struct option {
    const char *name;
    unsigned levels;
    const char *mistaken; /* names that people write for it */
} options[] = {
    {"MaxRAM", COMPUTING | CE | QUEUE, "RAM,MinRAM,Memory,MaxMemory,MaxMem"},
    {"NumberOfProcessors", COMPUTING | SITE | CE | QUEUE, "NumberOfCores,Cores,Processors,CPUs"},
    {"WholeNode", COMPUTING | CE | QUEUE},
    {"Tag", CE | QUEUE},
    {"RequiredTag", CE | QUEUE},
    {"Platform", COMPUTING | CE | QUEUE},
    {"JobType", COMPUTING | CE | QUEUE},
    {"OwnerGroup", COMPUTING | CE | QUEUE},
    {"CPUTime", COMPUTING | CE | QUEUE},
    {"maxCPUTime", QUEUE},
    {"SI00", CE | QUEUE}, /* the information system also writes it on CEs */
    {"VO", SITE | CE | QUEUE},
    {"OS", CE},
    {"architecture", CE},
    {"CEType", CE},
    {"LocalCEType", COMPUTING | CE | QUEUE},
    {"MemoryLimitMB", COMPUTING | SITE | CE | QUEUE},
};

/* jm-match(1) describes these. */
static const struct jm_rule ignored_option[] = {{"ignored-option", JM_ERROR}},
                            no_jobs[] = {{"no-jobs", JM_ERROR}},
                            missed_segment[] = {{"missed-segment", JM_WARNING}},
                            no_max_ram[] = {{"no-max-ram", JM_WARNING}},
                            max_ram_unit[] = {{"max-ram-unit", JM_ERROR}},
                            too_large[] = {{"too-large", JM_ERROR}},
                            time_unit[] = {{"time-unit", JM_WARNING}},
                            repeated_queue[] = {{"repeated-queue", JM_WARNING}},
                            unlisted_platform[] = {{"unlisted-platform", JM_ERROR}},
                            pilot_differs[] = {{"pilot-differs", JM_WARNING}};

/* The finding, or NULL if NODE already has one of that RULE. */
static JM_PRINTF(4, 5) struct jm_finding *flag(struct jm_audit *audit, const struct jm_rule *rule,
                                               const struct jm_cfg *node, const char *format, ...)
{
    struct jm_arena *arena = &audit->grid->arena;
    const void *const key[] = {rule, node};
    void **seen = jm_map_slot(&audit->seen, arena, (struct jm_str){(const char *)key, sizeof key});
    va_list args;

    if (*seen)
        return NULL;
    *seen = audit;
    va_start(args, format);
    struct jm_finding *finding = jm_vflag(&audit->found, rule, (struct jm_str){0}, format, args);
    va_end(args);
    finding->field = jm_cfg_path(node, arena);
    finding->line = strcmp(audit->grid->name, "live") == 0 ? 0 : node->line;
    return finding;
}

/* The option that NAME is, or is a slip for; else NULL. */
static const struct option *meant_by(const char *name)
{
    const char *names[JM_LENGTH(options)];

    for (size_t i = 0; i < JM_LENGTH(options); i++) {
        if (strcmp(names[i] = options[i].name, name) == 0 ||
            jm_commas_hold(options[i].mistaken, name))
            return &options[i];
    }
    const char *nearest = jm_list_nearest(&(struct jm_list){names, JM_LENGTH(names)}, name);
    return nearest ? meant_by(nearest) : NULL;
}

static const char *platform_for(struct jm_grid *grid, const char *os)
{
    const struct jm_list *hosts =
        jm_grid_hosts(grid, jm_arena_printf(&grid->arena, "x86_64_%s", os));

    return hosts ? hosts->items[0] : "(a key of OSCompatibility)";
}

static void audit_options(struct jm_audit *audit, const struct jm_cfg *section, enum level level)
{
    const char *inner = level == SITE ? "CEs" : "Queues";

    JM_EACH_OPTION (option, section) {
        const struct option *meant = meant_by(option->name);
        if (!meant ||
            (level == COMPUTING && !(meant->levels & CE && strcmp(meant->name, option->name) == 0)))
            continue; /* those sections have names of their own, such as Architecture */
        const char *home = meant->levels & QUEUE ? "the queue" : "the CE";

        if (meant->levels & QUEUE && meant->levels & CE)
            home = "the CE or the queue";
        if (level == QUEUE && strcmp(meant->name, "OS") == 0)
            flag(audit, ignored_option, option, "DIRAC ignores %s on a queue; write Platform = %s",
                 option->name, platform_for(audit->grid, option->value));
        else if (!(meant->levels & level))
            flag(audit, ignored_option, option, "DIRAC ignores %s here; set %s on %s", option->name,
                 meant->name, home);
        else if (strcmp(meant->name, option->name) != 0)
            flag(audit, ignored_option, option, "DIRAC ignores %s; write %s", option->name,
                 meant->name);
        else if (strcmp(option->name, "WholeNode") == 0 && !jm_jdl_is_yes(jm_str_of(option->value)))
            flag(audit, ignored_option, option,
                 "DIRAC ignores the value of WholeNode, and reads any value as yes; remove it");
    }
    JM_EACH_SECTION (child, section)
        if (strcasecmp(child->name, inner) == 0 && strcmp(child->name, inner) != 0)
            flag(audit, ignored_option, child, "DIRAC ignores the section %s; write %s",
                 child->name, inner);
}

void jm_audit_sites(struct jm_audit *audit)
{
    JM_EACH_SECTION (kind, jm_cfg_at(audit->grid->root, "Resources/Sites"))
        JM_EACH_SECTION (site, kind) {
            audit_options(audit, site, SITE);
            JM_EACH_SECTION (ce, jm_cfg_section(site, "CEs"))
                audit_options(audit, ce, CE);
        }
}

static bool serves_a_vo(const struct jm_grid *grid, const struct jm_list *vos)
{
    for (size_t i = 0; i < vos->count; i++)
        if (jm_list_has_nocase(&grid->vos, vos->items[i]))
            return true;
    return !vos->count || !grid->vos.count;
}

/* Flag what keeps all jobs from QUEUE. Return whether it can take any. */
static bool audit_takes_jobs(struct jm_audit *audit, const struct jm_queue *queue)
{
    const struct jm_description *advertised = &queue->advertised;
    const struct jm_limits *limits = jm_grid_limits(audit->grid, NULL);
    const struct jm_cfg *place = queue->cause ? queue->cause : queue->section;
    const char *name = queue->section->name;
    bool is_short = advertised->cpu_time < limits->segments[0];
    bool is_used = serves_a_vo(audit->grid, &advertised->vos);
    struct jm_finding *unused = NULL;

    if (queue->repeat)
        flag(audit, repeated_queue, queue->section,
             "%s is also listed as %s, which takes its place for the VOs that both serve", name,
             queue->repeat->name);
    if (advertised->fault) {
        struct jm_finding *finding =
            flag(audit, no_jobs, place, "%s takes no job, as %s%s", name, advertised->fault,
                 queue->stops_all ? "; that also stops the pilots of every other queue" : "");
        if (finding && queue->is_drained)
            finding->severity = JM_WARNING;
        return false;
    }
    if (is_short)
        flag(audit, no_jobs, place,
             "%s takes no job: its CPUTime of %" PRId64 " is below the first CPU segment, %" PRId64
             "; raise maxCPUTime (minutes) or SI00",
             name, advertised->cpu_time, limits->segments[0]);
    else if (!is_used)
        unused =
            flag(audit, no_jobs, place, "%s takes no job: the Registry has none of its VOs (%s)",
                 name, jm_list_join(&advertised->vos, &audit->grid->arena, ", "));
    else if (jm_limits_segment(limits, advertised->cpu_time) - 1 == advertised->cpu_time)
        flag(audit, missed_segment, place,
             "%s offers CPUTime %" PRId64 ", 1 short of a CPU segment, so it takes none of that "
             "segment's jobs; raise maxCPUTime or CPUTime by 1",
             name, advertised->cpu_time);
    if (unused)
        unused->severity = JM_WARNING;
    return !is_short && is_used;
}

static const struct jm_cfg *place_of(const struct jm_audit *audit, const struct jm_queue *queue,
                                     const char *name)
{
    const struct jm_cfg *option = jm_queue_option(queue, audit->grid, name);

    return option ? option : queue->section;
}

static void audit_size(struct jm_audit *audit, const struct jm_queue *queue)
{
    const struct jm_description *advertised = &queue->advertised;
    const struct jm_cfg *option = place_of(audit, queue, "MaxRAM");
    const char *hides = jm_grid_is_8(audit->grid)
                            ? ", and can stop pilots for such jobs at all other queues too"
                            : "";
    int64_t mb = advertised->max_ram;

    if (mb <= 0)
        flag(
            audit, no_max_ram, queue->section,
            "%s has no MaxRAM, so a job that asks for memory draws no pilot to it%s; set it, in MB",
            queue->section->name,
            queue->pilot.max_ram == JM_OF_THE_MACHINE ? ", yet its pilots take such jobs" : "");
    else if (mb < SMALLEST_MB)
        flag(audit, max_ram_unit, option,
             "MaxRAM is in MB; if %" PRId64 " GB is meant, write MaxRAM = %" PRId64, mb, mb * 1024);
    else if (mb / JM_MAX(advertised->processors, 1) > MOST_MB_FOR_A_CORE)
        flag(audit, max_ram_unit, option,
             "MaxRAM is in MB, so this is over 1 TiB for each core; if kB are meant, write MaxRAM "
             "= %" PRId64,
             mb / 1024);
    else if (advertised->version.memory == 8 && mb / JM_MB_IN_GB_TAG > JM_MOST_TAGGED)
        flag(audit, too_large, option,
             "above %d GB a queue takes no job that asks for memory%s; write MaxRAM = %d",
             JM_MOST_TAGGED, hides, JM_MOST_TAGGED * JM_MB_IN_GB_TAG);
    if (advertised->processors > JM_MOST_TAGGED)
        flag(audit, too_large, place_of(audit, queue, "NumberOfProcessors"),
             "above %d cores a queue takes no job that asks for a number of them%s; write "
             "NumberOfProcessors = %d",
             JM_MOST_TAGGED, hides, JM_MOST_TAGGED);
}

/* maxCPUTime is in minutes, and SI00 is 250 times one core's DB12 score. */
static void audit_time(struct jm_audit *audit, const struct jm_queue *queue)
{
    const struct jm_cfg *limit = jm_cfg_option(queue->section, "maxCPUTime");
    const struct jm_cfg *speed = jm_cfg_option(queue->section, "SI00");
    int64_t minutes = 0;
    double si00 = 0;

    if (!limit || !speed)
        return;
    jm_jdl_integer(jm_str_of(limit->value), &minutes);
    jm_str_double(jm_str_of(speed->value), &si00);
    /* A row of nines means "no limit", and the highest figure that counts does too. */
    if (minutes >= JM_DAY_S && minutes % HOUR_S == 0 && minutes != JM_MOST_QUEUE_MINUTES)
        flag(audit, time_unit, limit,
             "maxCPUTime is in minutes, so this is %" PRId64
             " days; if seconds are meant, write maxCPUTime = %" PRId64,
             minutes / (JM_DAY_S / 60), minutes / 60);
    else if (jm_commas_hold(USUAL_HOURS, limit->value))
        flag(audit, time_unit, limit,
             "maxCPUTime is in minutes; if %" PRId64
             " hours are meant, write maxCPUTime = %" PRId64,
             minutes, minutes * 60);
    if (si00 > 0 && si00 <= FASTEST_CORE)
        flag(audit, time_unit, speed,
             "SI00 is 250 times a core's DB12 or HS06 score; if the score is %g, write SI00 = %.0f",
             si00, si00 * JM_SI00_IN_DB12);
    else if (si00 > FASTEST_CORE * JM_SI00_IN_DB12)
        flag(audit, time_unit, speed,
             "SI00 is for one core, and this is a DB12 score of %.0f; 2500 to 7500 is usual",
             si00 / JM_SI00_IN_DB12);
}

static void audit_platform(struct jm_audit *audit, const struct jm_queue *queue)
{
    const struct jm_list *platforms = &queue->advertised.platforms;
    const struct jm_cfg *table =
        jm_cfg_at(audit->grid->root, "Resources/Computing/OSCompatibility");

    JM_EACH_OPTION (key, table)
        if (jm_list_has_nocase(platforms, key->name))
            return;
    if (!platforms->count)
        return;
    const struct jm_list *hosts = jm_grid_hosts(audit->grid, platforms->items[0]);
    flag(audit, unlisted_platform, place_of(audit, queue, "Platform"),
         "'%s' is no key of OSCompatibility, so no job that names a platform fits; %s%s",
         platforms->items[0], hosts ? "write Platform = " : "add it there",
         hosts ? hosts->items[0] : "");
}

static const char *size_of(const struct jm_description *description, struct jm_arena *arena)
{
    int64_t cores = JM_MAX(description->processors, 1), mb = description->max_ram;
    const char *cores_text = "all the machine's cores", *memory_text = "no memory";

    if (cores != JM_OF_THE_MACHINE)
        cores_text = jm_arena_printf(arena, "%" PRId64 " core%s", cores, jm_plural((size_t)cores));
    if (mb == JM_OF_THE_MACHINE)
        memory_text = "all the machine's memory";
    else if (mb > 0)
        memory_text = jm_arena_printf(arena, "%" PRId64 " MB", mb);
    return jm_arena_printf(arena, "%s and %s", cores_text, memory_text);
}

static void audit_pilots(struct jm_audit *audit, const struct jm_queue *queue)
{
    const struct jm_description *advertised = &queue->advertised, *pilot = &queue->pilot;
    struct jm_arena *arena = &audit->grid->arena;

    if ((advertised->max_ram > 0 && pilot->max_ram != advertised->max_ram) ||
        pilot->processors != JM_MAX(advertised->processors, 1))
        flag(audit, pilot_differs, queue->section, "%s promises %s, but its pilots offer %s; %s",
             queue->section->name, size_of(advertised, arena), size_of(pilot, arena),
             queue->in_process ? "set LocalCEType = Pool"
                               : "set MaxRAM and NumberOfProcessors on the queue itself");
    else if (advertised->required_tags.count > pilot->required_tags.count)
        flag(audit, pilot_differs, queue->section,
             "the pilots of %s do not see its RequiredTag, and take jobs without it; set both Tag "
             "and RequiredTag on the queue itself",
             queue->section->name);
}

void jm_audit_queue(struct jm_audit *audit, const struct jm_queue *queue)
{
    const struct jm_cfg *computing = jm_cfg_at(audit->grid->root, "Resources/Computing");

    audit_options(audit, jm_cfg_section(computing, "CEDefaults"), COMPUTING);
    audit_options(audit, jm_cfg_section(computing, jm_cfg_get(queue->ce, "CEType")), COMPUTING);
    audit_options(audit, queue->site, SITE);
    audit_options(audit, queue->ce->parent, CE);
    audit_options(audit, queue->ce, CE);
    audit_options(audit, queue->section, QUEUE);
    audit_time(audit, queue);
    if (!audit_takes_jobs(audit, queue))
        return;
    audit_size(audit, queue);
    audit_platform(audit, queue);
    audit_pilots(audit, queue);
}

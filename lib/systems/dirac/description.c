#include "systems/dirac/description.h"

#include <ctype.h>

#include "jdl/value.h"

void jm_description_init(struct jm_description *description, const struct jm_grid *grid)
{
    *description = (struct jm_description){.version = grid->version,
                                           .cpu_time = JM_UNSET,
                                           .max_ram = JM_UNSET,
                                           .processors = JM_UNSET};
}

void jm_description_add(const struct jm_description *description, struct jm_list *list,
                        const char *value, struct jm_arena *arena)
{
    if (value && (*value || description->version.major == 8))
        jm_list_add(list, arena, value);
}

void jm_description_ban(struct jm_description *description, enum jm_ban ban)
{
    description->ban = ban;
    description->job_types = (struct jm_list){0};
}

/* "any" in any case and with any punctuation. */
static bool is_wildcard(const char *value)
{
    const char *rest = "any";

    for (; *value; value++)
        if (jm_lower(*value) == *rest)
            rest++;
        else if (*value < 0 || !ispunct((unsigned char)*value))
            return false;
    return !*rest;
}

static bool has_wildcard(const struct jm_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (is_wildcard(list->items[i]))
            return true;
    return false;
}

static int64_t tagged(int64_t figure, int64_t unit, int64_t least)
{
    int64_t count = figure == JM_OF_THE_MACHINE ? JM_MOST_TAGGED : figure / unit;

    return count >= least && count <= JM_MOST_TAGGED ? count : 0;
}

int64_t jm_description_gb(const struct jm_description *description)
{
    return description->version.memory == 8 ? tagged(description->max_ram, JM_MB_IN_GB_TAG, 2) : 0;
}

int64_t jm_description_cores(const struct jm_description *description)
{
    return tagged(description->processors, 1, description->version.major == 8 ? 2 : 1);
}

/* If DIRAC makes TAG from the figures, ignoring case: its end as DIRAC spells it. Else NULL. */
static const char *made_tag(const struct jm_description *description, const char *tag)
{
    if (!jm_is_digit(*tag))
        return description->processors > 1 && strcasecmp(tag, "MultiProcessor") == 0
                   ? "MultiProcessor"
                   : NULL;
    int64_t gb = jm_tag_count(tag, "GB"), cores = jm_tag_count(tag, "Processors");
    if (gb >= 2 && gb <= jm_description_gb(description))
        return "GB";
    if (cores >= 1 + (description->version.major == 8) &&
        cores <= jm_description_cores(description))
        return "Processors";
    return NULL;
}

bool jm_description_has_tag(const struct jm_description *description, const char *tag)
{
    return description->any_tag || made_tag(description, tag) ||
           jm_list_has_nocase(&description->tags, tag);
}

static void check_required_tags(struct jm_description *description, struct jm_arena *arena)
{
    for (size_t i = 0; i < description->required_tags.count && !description->fault; i++) {
        const char *tag = description->required_tags.items[i], *end = made_tag(description, tag);
        if (!jm_list_has(&description->tags, tag) && !(end && jm_str_ends(jm_str_of(tag), end)))
            description->fault = jm_arena_printf(
                arena, "its RequiredTag '%s' is not in its Tag, in exactly that case", tag);
    }
}

/* The columns of DIRAC's table of jobs that a limit might name. It ignores one on anything else. */
#define COUNTED                                                                                  \
    "JobID,JobName,JobType,JobGroup,Site,Owner,OwnerGroup,Status,MinorStatus,ApplicationStatus," \
    "UserPriority,RescheduleCounter,"
#define COUNTED_IN_8 COUNTED "OwnerDN,DIRACSetup,JobSplitType,MasterJobID,SystemPriority"
#define COUNTED_IN_9 COUNTED "VO"

/* What a task queue holds of ATTRIBUTE. */
static enum jm_limited limited_by(const struct jm_grid *grid, const char *attribute)
{
    const char *const names[] = {[JM_LIMITED_TYPE] = "JobType",
                                 [JM_LIMITED_SITE] = "Site",
                                 [JM_LIMITED_GROUP] = "OwnerGroup",
                                 [JM_LIMITED_OWNER] = jm_grid_owner_key(grid)};
    enum jm_limited field = 0;

    while (field < JM_LIMITED_OTHER && strcmp(names[field], attribute) != 0)
        field++;
    return field;
}

/* The limit that counts for OPTION of ATTRIBUTE, among the LIMITS of each layer. */
static bool read_limit(struct jm_cfg *const limits[JM_MOST_LAYERS], const struct jm_cfg *attribute,
                       const struct jm_cfg *option, int64_t *limit)
{
    const char *winner = NULL;

    for (size_t i = 0; !winner; i++)
        winner = jm_cfg_get(jm_cfg_section(limits[i], attribute->name), option->name);
    return jm_jdl_integer(jm_str_of(winner), limit);
}

/* LIMITS are one site's or CE's, in each layer. One that is no integer voids them all. */
static void read_closures(struct jm_description *description, const struct jm_grid *grid,
                          struct jm_cfg *const limits[JM_MOST_LAYERS], struct jm_arena *arena)
{
    const char *counted = jm_grid_is_8(grid) ? COUNTED_IN_8 : COUNTED_IN_9;
    struct jm_list closed[JM_LIMITED_OTHER + 1] = {0};
    int64_t limit;

    for (size_t layer = 0; layer < JM_MOST_LAYERS; layer++)
        JM_EACH_SECTION (attribute, limits[layer])
            JM_EACH_OPTION (option, attribute) {
                if (!read_limit(limits, attribute, option, &limit))
                    return;
                if (limit > 0 || !jm_commas_hold(counted, attribute->name))
                    continue;
                enum jm_limited field = limited_by(grid, attribute->name);
                jm_list_add(&closed[field], arena,
                            field == JM_LIMITED_OTHER ? attribute->name : option->name);
            }
    for (size_t field = 0; field < JM_LENGTH(closed); field++)
        for (size_t i = 0; i < closed[field].count; i++)
            jm_list_add_once(&description->closed[field], arena, closed[field].items[i]);
}

static void read_running_limits(struct jm_description *description, struct jm_grid *grid,
                                const char *vo, struct jm_arena *arena)
{
    const char *checked = jm_grid_operation(grid, vo, "JobScheduling", "CheckJobLimits");
    const char *ce = description->ces.count ? description->ces.items[0] : NULL;
    const struct jm_list *others = &description->closed[JM_LIMITED_OTHER];
    struct jm_cfg *of_site[JM_MOST_LAYERS], *of_ce[JM_MOST_LAYERS];

    if (!description->sites.count || (checked && !jm_jdl_is_yes(jm_str_of(checked))))
        return;
    jm_grid_layers(grid, vo, of_site);
    for (size_t i = 0; i < JM_MOST_LAYERS; i++) {
        of_site[i] = jm_cfg_section(jm_cfg_at(of_site[i], "JobScheduling/RunningLimit"),
                                    description->sites.items[0]);
        of_ce[i] = jm_cfg_section(jm_cfg_section(of_site[i], "CEs"), ce);
    }
    read_closures(description, grid, of_site, arena);
    read_closures(description, grid, of_ce, arena);
    for (enum jm_limited field = 0; field < JM_LIMITED_OTHER; field++)
        description->is_limited |= description->closed[field].count > 0;
    if (others->count && !description->is_limited && !description->fault)
        description->fault = jm_arena_printf(
            arena, "a running limit of 0 on %s breaks every request of its site", others->items[0]);
}

void jm_description_finish(struct jm_description *description, struct jm_grid *grid, const char *vo,
                           struct jm_arena *arena)
{
    struct jm_list *const lists[] = {&description->sites, &description->ces,
                                     &description->platforms, &description->job_types,
                                     &description->required_tags};

    for (size_t i = 0; i < JM_LENGTH(lists); i++)
        if (has_wildcard(lists[i]))
            *lists[i] = (struct jm_list){0};
    description->any_tag = has_wildcard(&description->tags);
    check_required_tags(description, arena);
    read_running_limits(description, grid, vo, arena);
}

static bool has_negative_ram(const struct jm_description *description)
{
    return description->version.memory != 8 && description->max_ram != JM_UNSET &&
           description->max_ram < 0;
}

bool jm_description_may_be_faulty(const struct jm_description *description)
{
    return description->fault || description->director_faults || description->ban ||
           has_negative_ram(description);
}

static bool is_banned(enum jm_ban ban, const struct jm_requirements *job)
{
    bool is_test = jm_list_has_nocase(&job->job_types, "Test");

    if (ban == JM_ONLY_TESTS)
        return job->job_types.count && !is_test;
    return ban == JM_ONLY_NAMED_TESTS && !(is_test && job->sites.count);
}

const char *jm_description_fault(const struct jm_description *description,
                                 const struct jm_requirements *job)
{
    if (description->fault)
        return description->fault;
    for (const struct jm_director_fault *fault = description->director_faults; fault;
         fault = fault->next)
        if (!fault->vos.count || !job->vo || jm_list_has_nocase(&fault->vos, job->vo))
            return fault->reason;
    if (has_negative_ram(description) && (job->min_ram || job->max_ram))
        return "its MaxRAM is negative, so it takes no job that has MinRAM or MaxRAM";
    return is_banned(description->ban, job) ? JM_BANNED : NULL;
}

static bool hits_any(const struct jm_list *closed, const struct jm_list *values)
{
    for (size_t i = 0; i < closed->count; i++)
        if (jm_list_has_nocase(values, closed->items[i]))
            return true;
    return !closed->count;
}

/* DIRAC requires the job's VALUE to equal every closed value, so two closed values hit no job. */
static bool hits_each(const struct jm_list *closed, const char *value)
{
    return !closed->count || (value && closed->count == 1 && jm_list_has_nocase(closed, value));
}

bool jm_description_is_closed(const struct jm_description *description,
                              const struct jm_requirements *job)
{
    const struct jm_list *closed = description->closed;

    return description->is_limited && hits_any(&closed[JM_LIMITED_TYPE], &job->job_types) &&
           hits_any(&closed[JM_LIMITED_SITE], &job->sites) &&
           hits_each(&closed[JM_LIMITED_GROUP], job->group) &&
           hits_each(&closed[JM_LIMITED_OWNER], job->owner);
}

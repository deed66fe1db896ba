#include "dirac/description.h"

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

struct jm_list jm_test_jobs_only(void)
{
    static const char *types[] = {"Test", NULL};

    return (struct jm_list){types, 1};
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

/* How the tag that DIRAC makes ends, if it makes TAG in some case; else NULL. */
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

/* The attributes that a running limit can close, and where a job has their values. */
static const struct closable {
    const char *attribute;
    size_t offset;
    bool is_list;
} closables[] = {
    {"JobType", offsetof(struct jm_requirements, job_types), true},
    {"Site", offsetof(struct jm_requirements, sites), true},
    {"GridCE", offsetof(struct jm_requirements, ces), true},
    {"Platform", offsetof(struct jm_requirements, platforms), true},
    {"Tag", offsetof(struct jm_requirements, tags), true},
    {"OwnerGroup", offsetof(struct jm_requirements, group), false},
    {"Owner", offsetof(struct jm_requirements, owner), false},
    {"OwnerDN", offsetof(struct jm_requirements, owner), false},
};

static const struct closable *closable(const char *attribute)
{
    for (size_t i = 0; i < JM_LENGTH(closables); i++)
        if (strcmp(closables[i].attribute, attribute) == 0)
            return &closables[i];
    return NULL;
}

static void close_value(struct jm_description *description, const char *attribute,
                        const char *value, struct jm_arena *arena)
{
    struct jm_closure **closure = &description->closures;

    while (*closure && strcmp((*closure)->attribute, attribute) != 0)
        closure = &(*closure)->next;
    if (!*closure) {
        *closure = jm_arena_array(arena, 1, sizeof **closure);
        (*closure)->attribute = attribute;
    }
    jm_list_add_once(&(*closure)->values, arena, value);
}

/* LIMITS are one site's or CE's, in each layer. */
static void read_closures(struct jm_description *description,
                          struct jm_cfg *const limits[JM_MOST_LAYERS], struct jm_arena *arena)
{
    for (size_t layer = 0; layer < JM_MOST_LAYERS; layer++)
        JM_EACH_SECTION (attribute, limits[layer])
            JM_EACH_OPTION (option, attribute) {
                const char *winner = NULL;
                int64_t limit;
                for (size_t i = 0; !winner; i++)
                    winner = jm_cfg_get(jm_cfg_section(limits[i], attribute->name), option->name);
                if (jm_jdl_integer(jm_str_of(winner), &limit) && limit <= 0)
                    close_value(description, attribute->name, option->name, arena);
            }
}

static void read_running_limits(struct jm_description *description, struct jm_grid *grid,
                                const char *vo, struct jm_arena *arena)
{
    const char *checked = jm_grid_operation(grid, vo, "JobScheduling", "CheckJobLimits");
    const char *ce = description->ces.count ? description->ces.items[0] : NULL;
    struct jm_cfg *of_site[JM_MOST_LAYERS], *of_ce[JM_MOST_LAYERS];
    bool known = false;

    if (!description->sites.count || (checked && !jm_jdl_is_yes(jm_str_of(checked))))
        return;
    jm_grid_layers(grid, vo, of_site);
    for (size_t i = 0; i < JM_MOST_LAYERS; i++) {
        of_site[i] = jm_cfg_section(jm_cfg_at(of_site[i], "JobScheduling/RunningLimit"),
                                    description->sites.items[0]);
        of_ce[i] = jm_cfg_section(jm_cfg_section(of_site[i], "CEs"), ce);
    }
    read_closures(description, of_site, arena);
    read_closures(description, of_ce, arena);
    for (const struct jm_closure *closure = description->closures; closure; closure = closure->next)
        known |= closable(closure->attribute) != NULL;
    if (description->closures && !known && !description->fault)
        description->fault =
            jm_arena_printf(arena, "a running limit of 0 on %s breaks every request of its site",
                            description->closures->attribute);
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

const char *jm_description_fault(const struct jm_description *description,
                                 const struct jm_requirements *job)
{
    if (description->fault)
        return description->fault;
    for (const struct jm_stopper *stopper = description->stoppers; stopper; stopper = stopper->next)
        if (!stopper->vos.count || !job->vo || jm_list_has_nocase(&stopper->vos, job->vo))
            return stopper->reason;
    if (description->only_if_named && !(job->job_types.count && job->sites.count))
        return "its site is banned";
    return NULL;
}

static bool hits(const struct jm_closure *closure, const struct jm_requirements *job)
{
    const struct closable *where = closable(closure->attribute);

    if (!where)
        return true;
    const void *field = (const char *)job + where->offset;
    if (!where->is_list) { /* DIRAC asks that it equal each closed value */
        const char *value = *(const char *const *)field;
        return value && closure->values.count == 1 && jm_list_has_nocase(&closure->values, value);
    }
    for (size_t i = 0; i < closure->values.count; i++)
        if (jm_list_has_nocase(field, closure->values.items[i]))
            return true;
    return false;
}

bool jm_description_is_closed(const struct jm_description *description,
                              const struct jm_requirements *job)
{
    const struct jm_closure *closure = description->closures;

    while (closure && hits(closure, job))
        closure = closure->next;
    return description->closures && !closure;
}

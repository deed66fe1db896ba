#include "systems/dirac/queue.h"

#include <math.h>

#include "jdl/value.h"
#include "record/read.h"

struct reading {
    struct jm_description *out;
    json_t *pilot;
    struct jm_grid *grid;
    struct jm_arena *arena;
};

static const char *stated_version(const json_t *pilot)
{
    const char *release = jm_json_get_text(pilot, "ReleaseVersion");

    return release ? release : jm_json_get_text(pilot, "DIRACVersion");
}

void jm_pilots_version(json_t *pilots, struct jm_version *version)
{
    for (size_t i = 0; i < json_array_size(pilots) && !version->major; i++) {
        const char *text = jm_json_get_text(json_array_get(pilots, i), "DIRACVersion");
        if (text)
            jm_jdl_version_parse(text, version);
    }
}

static const char *text_of(const struct reading *r, const json_t *value)
{
    if (json_is_integer(value))
        return jm_arena_printf(r->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return jm_arena_strdup(r->arena, json_string_value(value));
}

/* An array, or a string that is one name even if it has commas. */
static void read_names(const struct reading *r, struct jm_list *list, const char *key)
{
    json_t *value = json_object_get(r->pilot, key), *item;
    size_t index;

    jm_description_add(r->out, list, text_of(r, value), r->arena);
    json_array_foreach (value, index, item)
        if (text_of(r, item))
            jm_list_add(list, r->arena, text_of(r, item));
}

static struct jm_str stripped(struct jm_str text, const char *characters)
{
    while (text.n && strchr(characters, text.p[0]))
        text = jm_str_after(text, 1);
    while (text.n && strchr(characters, text.p[text.n - 1]))
        text.n--;
    return text;
}

/* An array, or the text of one. */
static void read_tags(const struct reading *r, struct jm_list *list, const char *key)
{
    struct jm_str rest = stripped(jm_str_of(jm_json_get_text(r->pilot, key)), "[]"), tag;

    if (!rest.p)
        read_names(r, list, key);
    while (jm_str_cut(&rest, ',', &tag))
        jm_list_add(list, r->arena, jm_arena_copy(r->arena, stripped(tag, " \t'\"")));
}

/* Which of JSON's other forms DIRAC takes for a whole number. */
enum figure_form { BARE, OR_TEXT, OR_REAL };

static int64_t read_figure(const struct reading *r, const char *key, enum figure_form form)
{
    const json_t *value = json_object_get(r->pilot, key);
    int64_t figure = jm_json_get_int(r->pilot, key);

    if (json_is_string(value) && form == OR_TEXT)
        return jm_jdl_integer(jm_str_of(json_string_value(value)), &figure) ? figure : JM_UNSET;
    if (json_is_real(value) && form == OR_REAL && fabs(json_real_value(value)) < 1e18)
        return (int64_t)json_real_value(value);
    if (value && figure == JM_UNSET)
        r->out->fault =
            jm_arena_printf(r->arena, "its %s is not a whole number without quotes", key);
    return figure;
}

static void read_power(const struct reading *r)
{
    const json_t *power = json_object_get(r->pilot, "PilotBenchmark");

    power = power ? power : json_object_get(r->pilot, "CPUNormalizationFactor");
    if (!jm_str_double(jm_str_of(json_string_value(power)), &r->out->power))
        r->out->power = json_number_value(power);
    r->out->power = JM_MAX(r->out->power, 0);
}

/* "v8r0p86" and "v8r1-pre2" as they are written today: "8.0.86" and "8.1.0a2". */
static const char *in_new_spelling(const char *version, struct jm_arena *arena)
{
    static const char *const marks[] = {"v", "r", "p", "-pre"};
    struct jm_str rest = jm_str_of(version), parts[JM_LENGTH(marks)] = {0};

    for (size_t i = 0; i < JM_LENGTH(marks); i++) {
        if (!jm_str_starts(rest, marks[i]))
            continue;
        parts[i] = jm_leading_number(jm_str_after(rest, strlen(marks[i])));
        rest = jm_str_after(rest, strlen(marks[i]) + parts[i].n);
    }
    if (rest.n || !parts[0].n || !parts[1].n)
        return version;
    struct jm_str patch = parts[2].n ? parts[2] : jm_str_of("0");
    return jm_arena_printf(arena, "%.*s.%.*s.%.*s%s%.*s", JM_STR_ARG(parts[0]),
                           JM_STR_ARG(parts[1]), JM_STR_ARG(patch), parts[3].n ? "a" : "",
                           JM_STR_ARG(parts[3]));
}

static const char *version_fault(const struct reading *r, const char *vo)
{
    const char *checked = jm_grid_operation(r->grid, vo, "Pilot", "CheckVersion");
    const char *listed = jm_grid_operation(r->grid, vo, "Pilot", "Version");
    const char *project = jm_grid_operation(r->grid, vo, "Pilot", "Project");
    const char *version = stated_version(r->pilot);
    struct jm_list allowed = {0};

    if (!r->grid->name || (checked && !jm_jdl_is_yes(jm_str_of(checked))))
        return NULL;
    if (!version)
        return "it states no DIRACVersion, which this grid checks";
    jm_list_split(&allowed, r->arena, jm_str_of(listed));
    for (size_t i = 0; i < allowed.count; i++)
        allowed.items[i] = in_new_spelling(allowed.items[i], r->arena);
    if (allowed.count && !jm_list_has(&allowed, in_new_spelling(version, r->arena)))
        return jm_arena_printf(r->arena, "its version %s is not in Pilot/Version (%s)", version,
                               listed);
    if (project && *project &&
        !jm_str_is(jm_str_of(jm_json_get_text(r->pilot, "ReleaseProject")), project))
        return jm_arena_printf(r->arena, "its ReleaseProject is not the grid's, %s", project);
    return NULL;
}

static const char *request_fault(const struct reading *r, const char *vo)
{
    const struct jm_list *sites = &r->out->sites;

    if (r->out->cpu_time == JM_UNSET)
        return "it states no CPUTime";
    if (!sites->count)
        return "it states no Site";
    if (json_is_array(json_object_get(r->pilot, "Site")))
        return "its Site is a list, not one name";
    if (json_object_get(r->pilot, "OwnerGroup") && !r->out->groups.count && !jm_grid_is_8(r->grid))
        return "its OwnerGroup is empty";
    for (size_t i = 0; i < sites->count; i++)
        if (!jm_grid_has_site(r->grid, sites->items[i]))
            return jm_arena_printf(r->arena, "its site '%s' is not configured", sites->items[i]);
    return version_fault(r, vo);
}

/* A pilot that names no group has all of its VO's, or with a sole VO every group. Which they are
 * matters only beside an owner. */
static void serve_whole_vo(const struct reading *r, const char *vo)
{
    if (!r->grid->sole_vo)
        jm_list_add(&r->out->vos, r->arena, vo);
    if (r->out->owners.count) {
        r->out->groups = r->grid->sole_vo
                             ? jm_list_copy(&r->grid->groups, r->arena)
                             : jm_grid_groups_of(r->grid, vo, &r->grid->groups, r->arena);
        jm_list_sort(&r->out->groups);
    }
}

void jm_pilot_describe(struct jm_description *description, json_t *pilot, struct jm_grid *grid,
                       const struct jm_list *banned, struct jm_arena *arena)
{
    const struct reading r = {description, pilot, grid, arena};
    const char *vo = jm_arena_strdup(arena, jm_json_get_text(pilot, "VirtualOrganization"));

    jm_description_init(description, grid);
    read_names(&r, &description->sites, "Site");
    read_names(&r, &description->ces, "GridCE");
    read_names(&r, &description->platforms, "Platform");
    read_names(&r, &description->job_types, "JobType");
    read_names(&r, &description->groups, "OwnerGroup");
    read_names(&r, &description->owners, jm_grid_owner_key(grid));
    read_names(&r, &description->setups, "Setup");
    read_names(&r, &description->job_ids, "JobID");
    read_tags(&r, &description->tags, "Tag");
    if (json_object_get(pilot, "Tag"))
        read_tags(&r, &description->required_tags, "RequiredTag");
    if (json_object_get(pilot, "WholeNode"))
        jm_list_add_once(&description->tags, arena, "WholeNode");
    description->cpu_time = read_figure(&r, "CPUTime", BARE);
    description->max_ram = read_figure(&r, "MaxRAM", grid->version.memory == 8 ? OR_REAL : BARE);
    description->processors = read_figure(&r, "NumberOfProcessors", OR_TEXT);
    read_power(&r);

    if (!vo && description->groups.count)
        vo = jm_grid_group_vo(grid, description->groups.items[0]);
    else if (vo && *vo && !description->groups.count)
        serve_whole_vo(&r, vo);
    for (size_t i = 0; i < description->platforms.count; i++)
        description->platforms.items[i] = jm_grid_alias(grid, description->platforms.items[i]);
    vo = vo ? vo : grid->vo;
    if (!description->fault)
        description->fault = request_fault(&r, vo);
    if (description->sites.count && jm_list_has(banned, description->sites.items[0]))
        jm_description_ban(description, JM_ONLY_TESTS);
    jm_description_finish(description, grid, vo, arena);
}

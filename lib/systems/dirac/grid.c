#include "systems/dirac/grid.h"

#include "base/out.h"
#include "base/process.h"
#include "jdl/value.h"

#define ANY_PLATFORM "AnyPlatform"

/* Add NAME to LIST unless SEEN has it. */
static void add_once(struct jm_grid *grid, struct jm_list *list, struct jm_map *seen,
                     const char *name)
{
    void **slot = jm_map_slot(seen, &grid->arena, jm_str_of(name));

    if (!*slot)
        jm_list_add(list, &grid->arena, name);
    *slot = list;
}

static void add_tags(struct jm_grid *grid, struct jm_map *seen, const struct jm_cfg *section)
{
    struct jm_list tags = {0};

    jm_list_split(&tags, &grid->arena, jm_str_of(jm_cfg_get(section, "Tag")));
    for (size_t i = 0; i < tags.count; i++)
        add_once(grid, &grid->tags, seen, tags.items[i]);
}

static void list_sites(struct jm_grid *grid)
{
    struct jm_map tags = {.nocase = true}, ces = {0};

    add_once(grid, &grid->tags, &tags, "MultiProcessor");
    add_once(grid, &grid->tags, &tags, "WholeNode");
    JM_EACH_SECTION (kind, jm_cfg_at(grid->root, "Resources/Sites"))
        JM_EACH_SECTION (site, kind) {
            add_once(grid, &grid->sites, &grid->site_names, site->name);
            add_tags(grid, &tags, jm_cfg_section(site, "CEs"));
            JM_EACH_SECTION (ce, jm_cfg_section(site, "CEs")) {
                add_once(grid, &grid->ces, &ces, ce->name);
                add_tags(grid, &tags, ce);
                JM_EACH_SECTION (queue, jm_cfg_section(ce, "Queues"))
                    add_tags(grid, &tags, queue);
            }
        }
}

static void add_host(struct jm_grid *grid, const char *platform, const char *host)
{
    struct jm_list **hosts =
        (struct jm_list **)jm_map_slot(&grid->hosts_of_platform, &grid->arena, jm_str_of(platform));

    if (!*hosts) {
        *hosts = jm_arena_array(&grid->arena, 1, sizeof **hosts);
        jm_list_add(&grid->platforms, &grid->arena, platform);
    }
    if (!(*hosts)->count || (*hosts)->items[(*hosts)->count - 1] != host)
        jm_list_add(*hosts, &grid->arena, host);
}

static void list_platforms(struct jm_grid *grid)
{
    const struct jm_cfg *computing = jm_cfg_at(grid->root, "Resources/Computing");

    JM_EACH_OPTION (host, jm_cfg_section(computing, "OSCompatibility")) {
        struct jm_list guests = {0};
        jm_list_split(&guests, &grid->arena,
                      jm_str_of(jm_without_blanks(host->value, &grid->arena)));
        add_host(grid, host->name, host->name);
        for (size_t i = 0; i < guests.count; i++)
            add_host(grid, guests.items[i], host->name);
    }
    if ((grid->aliases = jm_cfg_section(computing, "GridPP_NodeCompatibility")))
        jm_list_add_once(&grid->platforms, &grid->arena, ANY_PLATFORM);
}

struct jm_cfg *jm_grid_group(const struct jm_grid *grid, const char *group)
{
    return group ? jm_map_get(&grid->group_sections, jm_str_of(group)) : NULL;
}

const char *jm_grid_group_vo(const struct jm_grid *grid, const char *group)
{
    const struct jm_cfg *section = jm_grid_group(grid, group);

    if (!section)
        return NULL;
    if (jm_grid_is_8(grid) && grid->sole_vo)
        return grid->sole_vo;
    /* DIRAC has Registry/Groups/GROUP, and DiracX has Registry/VO/Groups/GROUP. */
    const struct jm_cfg *owner = section->parent->parent;
    const char *vo = owner->parent == grid->root ? jm_cfg_get(section, "VO") : owner->name;
    return vo && *vo ? vo : grid->sole_vo;
}

struct jm_list jm_grid_groups_of(const struct jm_grid *grid, const char *vo,
                                 const struct jm_list *groups, struct jm_arena *arena)
{
    struct jm_list own = {0};

    for (size_t i = 0; vo && i < groups->count; i++)
        if (jm_str_is(jm_str_of(jm_grid_group_vo(grid, groups->items[i])), vo))
            jm_list_add(&own, arena, groups->items[i]);
    return own;
}

static void list_groups(struct jm_grid *grid, struct jm_map *vos, const struct jm_cfg *owner)
{
    JM_EACH_SECTION (group, jm_cfg_section(owner, "Groups")) {
        *jm_map_slot(&grid->group_sections, &grid->arena, jm_str_of(group->name)) = group;
        jm_list_add(&grid->groups, &grid->arena, group->name);
        if (jm_grid_group_is(grid, group->name, "NormalUser"))
            jm_list_add(&grid->user_groups, &grid->arena, group->name);
        const char *vo = jm_grid_group_vo(grid, group->name);
        if (vo)
            add_once(grid, &grid->vos, vos, vo);
    }
}

static void list_vos(struct jm_grid *grid)
{
    const struct jm_cfg *registry = jm_cfg_section(grid->root, "Registry");
    struct jm_map vos = {0};

    if (grid->sole_vo)
        add_once(grid, &grid->vos, &vos, grid->sole_vo);
    list_groups(grid, &vos, registry);
    JM_EACH_SECTION (vo, registry) /* where DiracX keeps them */
        list_groups(grid, &vos, vo);
    if (!grid->vos.count) {
        JM_EACH_SECTION (vo, jm_cfg_section(registry, "VO"))
            add_once(grid, &grid->vos, &vos, vo->name);
    }
    grid->vo = grid->vos.count == 1 ? grid->vos.items[0] : NULL;
}

struct jm_grid *jm_grid_read(struct jm_input *in, struct jm_version version)
{
    struct jm_grid *grid = jm_alloc(1, sizeof *grid);

    grid->root = in ? jm_cfg_read(in, &grid->arena) : jm_cfg_new(&grid->arena);
    if (in && grid->root && !in->child && !jm_cfg_from(grid->root->first, true))
        jm_input_fault(in, 0, 0,
                       "this is not a grid file: it has no sections; get one with '%s -f %s'",
                       JM_DIRAC_DUMP, "grid.cfg");
    if (!grid->root || (in && in->faults)) {
        jm_grid_free(grid);
        return NULL;
    }
    const struct jm_cfg *dirac = jm_cfg_section(grid->root, "DIRAC");
    grid->name = in ? jm_arena_strdup(&grid->arena, in->name) : NULL;
    grid->version = version;
    bool has_setup = jm_cfg_get(dirac, "Setup") && !jm_cfg_get(dirac, "NoSetup");
    if (in && !version.major)
        jm_jdl_version_parse(has_setup ? "8" : "9", &grid->version);
    grid->setup = jm_grid_is_8(grid) ? jm_cfg_get(dirac, "Setup") : NULL;
    const char *vo = jm_cfg_get(dirac, "VirtualOrganization");
    grid->sole_vo = vo && *vo ? vo : NULL;
    list_vos(grid);
    list_sites(grid);
    list_platforms(grid);
    return grid;
}

static struct jm_grid *read_and_close(struct jm_input *in, struct jm_version version,
                                      enum jm_status *status)
{
    struct jm_grid *grid = jm_grid_read(in, version);

    *status = jm_input_close(in);
    if (*status == JM_OK)
        return grid;
    jm_grid_free(grid);
    return NULL;
}

/* The grid as the installed client gives it; NULL after saying why there is none. */
static struct jm_grid *ask_client(struct jm_version version)
{
    enum jm_status status;
    struct jm_input in;

    if (!jm_is_installed(JM_DIRAC_DUMP)) {
        jm_say("--grid live needs the classic DIRAC client, and " JM_DIRAC_DUMP " is not on PATH");
        jm_say("DiracX cannot replace it, because DiracX does not publish sites or queues");
        jm_say("set up that client (source diracosrc); or run '" JM_DIRAC_DUMP
               " -f grid.cfg' on a machine that has it, and give --grid grid.cfg");
        return NULL;
    }
    jm_input_open_command(&in, (struct jm_command){(const char *[]){JM_DIRAC_DUMP, NULL}});
    struct jm_grid *grid = read_and_close(&in, version, &status);
    if (!grid)
        return NULL;
    if (!jm_cfg_section(grid->root, "Resources")) {
        jm_say(
            "--grid live: DIRAC gave only the local settings, so the proxy is missing or has "
            "expired, or the server is down; run dirac-proxy-init (a DiracX login is not enough)");
        jm_grid_free(grid);
        return NULL;
    }
    grid->name = "live";
    return grid;
}

struct jm_grid *jm_grid_load(const char *path, struct jm_version version, enum jm_status *status)
{
    struct jm_input in;

    if (strcmp(path, "live") == 0) {
        struct jm_grid *grid = ask_client(version);
        *status = grid ? JM_OK : JM_IO;
        return grid;
    }
    jm_input_open(&in, path, NULL);
    return read_and_close(&in, version, status);
}

void jm_grid_free(struct jm_grid *grid)
{
    if (grid)
        jm_arena_release(&grid->arena);
    free(grid);
}

static int check_name(struct jm_grid *grid, const char *what, const char *name,
                      const struct jm_list *known, struct jm_error *err)
{
    if (!name || !known->count || jm_list_has(known, name))
        return 0;
    return jm_fail(err, JM_USAGE, "%s has no %s '%s'; %s", grid->name, what, name,
                   jm_list_hint(known, &grid->arena, name));
}

int jm_grid_choose(struct jm_grid *grid, const char *vo, const char *group, struct jm_error *err)
{
    const char *group_vo = jm_grid_group_vo(grid, group);

    if (check_name(grid, "VO", vo, &grid->vos, err) < 0 ||
        check_name(grid, "group", group, &grid->groups, err) < 0)
        return -1;
    if (vo && group_vo && strcmp(vo, group_vo) != 0)
        return jm_fail(err, JM_USAGE, "the group %s belongs to the VO %s, not %s; leave --vo out",
                       group, group_vo, vo);
    grid->group = group;
    if (vo || group_vo)
        grid->vo = vo ? vo : group_vo;
    return 0;
}

bool jm_grid_has_site(const struct jm_grid *grid, const char *site)
{
    return !grid->sites.count || jm_map_get(&grid->site_names, jm_str_of(site));
}

const struct jm_list *jm_grid_hosts(const struct jm_grid *grid, const char *platform)
{
    return jm_map_get(&grid->hosts_of_platform, jm_str_of(platform));
}

bool jm_grid_is_any_platform(const struct jm_grid *grid, const char *platform)
{
    return grid->aliases && strcmp(platform, ANY_PLATFORM) == 0;
}

const char *jm_grid_alias(const struct jm_grid *grid, const char *platform)
{
    JM_EACH_OPTION (alias, grid->aliases)
        if (jm_commas_hold(alias->value, platform))
            return alias->name;
    return platform;
}

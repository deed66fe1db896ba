/* Where a job may run: its sites, computing elements and platforms. */
#include "jdl/value.h"
#include "systems/dirac/requirements.h"

/* GRID.Name.country: three words or more, with a dot between each two. */
static bool is_site_name(const char *name)
{
    size_t dots = 0;

    for (const char *at = name; *at; at++) {
        if (*at == ' ' || (*at == '.' && (at == name || at[1] == '.' || !at[1])))
            return false;
        dots += *at == '.';
    }
    return dots >= 2;
}

static void check_site(struct jm_dirac_check *check, const char *site, enum jm_attribute_id id)
{
    bool is_ban = id == JM_ATTR_BannedSites;

    if (!jm_grid_has_site(check->grid, site)) {
        struct jm_finding *finding = jm_dirac_flag(
            check, JM_RULE_UNKNOWN_SITE, id, site, "the grid has no site %s, so %s",
            jm_dirac_brief(check, site), is_ban ? "this bans nothing" : "the job never runs");
        finding->severity = is_ban ? JM_WARNING : JM_ERROR;
        jm_check_suggest(&check->base, finding, &check->grid->sites);
    } else if (!check->base.least && !check->grid->sites.count && !is_site_name(site) &&
               *site != '%') {
        jm_dirac_flag(check, JM_RULE_SITE_NAME, id, site,
                      "'%s' does not look like a site's name (GRID.Name.country)",
                      jm_dirac_brief(check, site))
            ->help = "--grid checks it against your grid's sites";
    }
}

static void check_any_site(struct jm_dirac_check *check, const char *any, size_t count)
{
    if (!check->is_8 && strcmp(any, "ANY") != 0)
        jm_dirac_flag(check, JM_RULE_SITE_NAME, JM_ATTR_Site, any,
                      "DIRAC 9 refuses %s as an unknown site: ANY is written in capitals", any)
            ->severity = JM_ERROR;
    else if (count > 1)
        jm_dirac_flag(check, JM_RULE_SITE_NAME, JM_ATTR_Site, any,
                      "DIRAC drops ANY from a list, so only the other sites count");
}

struct jm_finding *jm_dirac_flag_empty_site(struct jm_dirac_check *check)
{
    struct jm_finding *finding =
        jm_dirac_flag(check, JM_RULE_SITE_NAME, JM_ATTR_Site, NULL,
                      "DIRAC 9 refuses an empty item in Site as an unknown site");

    finding->severity = JM_ERROR;
    finding->help = "remove the extra comma or quotes";
    return finding;
}

static void read_sites(struct jm_dirac_check *check)
{
    struct jm_list asked = jm_dirac_items_of(check, &check->job->sites, JM_ATTR_Site);
    struct jm_list *sites = &check->queued.sites, *banned = &check->queued.banned_sites;
    const char *clash = NULL;

    *banned = jm_dirac_items_of(check, &check->job->banned_sites, JM_ATTR_BannedSites);
    jm_dirac_store_items(check, banned, JM_ATTR_BannedSites);
    for (size_t i = 0; !check->base.least && i < banned->count; i++)
        check_site(check, banned->items[i], JM_ATTR_BannedSites);
    for (size_t i = 0; i < asked.count; i++) {
        const char *site = asked.items[i];

        if (!*site) {
            if (!check->is_8)
                jm_dirac_flag_empty_site(check);
            continue;
        }
        if (strcasecmp(site, "ANY") == 0) {
            check_any_site(check, site, asked.count);
            continue;
        }
        bool is_banned = banned->count && bsearch(&site, banned->items, banned->count, sizeof site,
                                                  jm_dirac_compare_items);
        if (!is_banned || !check->is_8) /* version 8 takes the bans out before it looks */
            check_site(check, site, JM_ATTR_Site);
        if (!is_banned)
            jm_list_add(sites, check->arena, site);
        else if (!clash)
            clash = site;
    }
    if (clash)
        jm_dirac_flag(check, JM_RULE_SITE_BANNED, JM_ATTR_BannedSites, clash,
                      "%s is in both Site and BannedSites, and %s", jm_dirac_brief(check, clash),
                      sites->count ? "the ban wins" : "no site is left")
            ->severity = sites->count ? JM_WARNING : JM_ERROR;
    jm_dirac_store_items(check, sites, JM_ATTR_Site);
}

/* A list of which one known item is enough. */
struct choice {
    enum jm_attribute_id id;
    const struct jm_rule *rule;
    const char *noun, *consequence;
    const struct jm_list *known; /* NULL if nothing tells them */
};

static bool is_known(const struct jm_dirac_check *check, const struct choice *choice,
                     const char *name)
{
    if (!choice->known)
        return strcasecmp(name, "ANY") != 0;
    if (choice->id == JM_ATTR_Platform)
        return jm_grid_hosts(check->grid, name) || jm_grid_is_any_platform(check->grid, name);
    return jm_list_has_nocase(choice->known, name);
}

static void check_choice(struct jm_dirac_check *check, const struct jm_list *asked,
                         struct choice choice)
{
    size_t known = 0;

    for (size_t i = 0; i < asked->count; i++)
        known += is_known(check, &choice, asked->items[i]);
    for (size_t i = 0; known < asked->count && i < asked->count; i++) {
        const char *name = asked->items[i];

        if (is_known(check, &choice, name))
            continue;
        struct jm_finding *finding = jm_dirac_flag(
            check, choice.rule, choice.id, name, "the grid has no %s %s, so %s", choice.noun,
            jm_dirac_brief(check, name), known ? "only the others count" : choice.consequence);
        finding->severity = known ? JM_WARNING : JM_ERROR;
        if (jm_str_is_nocase(jm_str_of(name), "ANY"))
            finding->help = "ANY is special only in Site; for no constraint, remove the statement";
        else
            jm_check_suggest(&check->base, finding, choice.known);
    }
}

static void read_ces(struct jm_dirac_check *check)
{
    const struct jm_list *known = check->grid->ces.count ? &check->grid->ces : NULL;

    check->queued.ces = jm_dirac_items_of(check, &check->job->ces, JM_ATTR_GridCE);
    if (check->base.least <= JM_UNMATCHED)
        check_choice(check, &check->queued.ces,
                     (struct choice){JM_ATTR_GridCE, JM_RULE_UNKNOWN_CE, "computing element",
                                     "the job would wait", known});
    jm_dirac_store_items(check, &check->queued.ces, JM_ATTR_GridCE);
}

/* The task queue holds the platforms that can run those asked for. */
static void read_platforms(struct jm_dirac_check *check)
{
    const struct jm_grid *grid = check->grid;
    struct jm_list asked = jm_dirac_items_of(check, &check->job->platforms, JM_ATTR_Platform),
                   hosts = {0};

    for (size_t i = 0; grid->name && i < asked.count; i++)
        asked.items[i] = jm_without_blanks(asked.items[i], check->arena);
    check_choice(check, &asked,
                 (struct choice){JM_ATTR_Platform, JM_RULE_UNKNOWN_PLATFORM, "platform",
                                 "DIRAC refuses the job", grid->name ? &grid->platforms : NULL});
    for (size_t i = 0; i < asked.count; i++) {
        const struct jm_list *known = jm_grid_hosts(grid, asked.items[i]);

        if (jm_grid_is_any_platform(grid, asked.items[i]))
            return;
        if (known)
            jm_list_add_all(&hosts, check->arena, known->items);
    }
    check->queued.platforms = hosts.count ? hosts : asked;
    jm_dirac_store_items(check, &check->queued.platforms, JM_ATTR_Platform);
}

void jm_dirac_read_places(struct jm_dirac_check *check)
{
    read_sites(check);
    read_ces(check);
    read_platforms(check);
}

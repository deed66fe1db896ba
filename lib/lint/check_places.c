/* Sites, computing elements and platforms. */
#include "base/term.h"
#include "jdl/value.h"
#include "lint/check.h"

/* Comparing each item with each is fastest for short lists, and too slow for very long ones. */
enum { ITEMS_COMPARED = 500 };

static const char *name_of(const struct jm_jdl_lint *check, const struct jm_value *item)
{
    return jm_jdl_brief(check->jdl, item->text);
}

/* GRID.Name.country */
static bool is_site_name(struct jm_str name)
{
    size_t dots = 0;

    for (size_t i = 0; i < name.n; i++) {
        if (name.p[i] == '.' && (!i || i + 1 == name.n || name.p[i - 1] == '.'))
            return false;
        dots += name.p[i] == '.';
    }
    return dots >= 2 && !jm_str_chr(name, ' ');
}

static void check_site(struct jm_jdl_lint *check, const struct jm_value *site, bool is_ban)
{
    struct jm_finding *finding;

    if (check->grid->sites.count) {
        if (jm_grid_has_site(check->grid, jm_arena_copy(check->arena, site->text)))
            return;
        finding = jm_jdl_flag(check->jdl, JM_RULE_UNKNOWN_SITE, site->span,
                              "the grid has no site %s, so %s", name_of(check, site),
                              is_ban ? "this bans nothing" : "the job never runs");
        finding->severity = is_ban ? JM_WARNING : JM_ERROR;
        jm_check_suggest(check, finding, site, &check->grid->sites);
    } else if (!is_site_name(site->text) && !jm_placeholder_length(site->text)) {
        jm_jdl_flag(check->jdl, JM_RULE_SITE_NAME, site->span,
                    "'%s' is not like a site's name, GRID.Name.country", name_of(check, site))
            ->help = "--grid checks it against your grid's sites";
    }
}

static void check_any(struct jm_jdl_lint *check, const struct jm_value *any, size_t count)
{
    if (!check->is_8 && !jm_str_is(any->text, "ANY"))
        jm_jdl_flag(check->jdl, JM_RULE_SITE_NAME, any->span,
                    "DIRAC 9 refuses %s as an unknown site: ANY is written in capitals",
                    name_of(check, any))
            ->severity = JM_ERROR;
    else if (count > 1)
        jm_jdl_flag(check->jdl, JM_RULE_SITE_NAME, any->span,
                    "DIRAC drops ANY from a list, so only the other sites count");
}

static void check_sites(struct jm_jdl_lint *check)
{
    enum jm_attribute_id ban_id = jm_jdl_is_in_force(check->jdl, JM_ATTR_BannedSite)
                                      ? JM_ATTR_BannedSite
                                      : JM_ATTR_BannedSites;
    struct jm_value sites = jm_check_items(check, JM_ATTR_Site),
                    bans = jm_check_items(check, ban_id);
    const struct jm_value *clash = NULL;
    size_t left = 0;

    for (size_t i = 0; i < sites.count; i++) {
        const struct jm_value *site = &sites.items[i], *ban = NULL;
        if (jm_str_is_nocase(site->text, "ANY")) {
            check_any(check, site, sites.count);
            continue;
        }
        check_site(check, site, false);
        for (size_t b = 0; b < JM_MIN(bans.count, ITEMS_COMPARED); b++)
            ban = jm_str_same(bans.items[b].text, site->text) ? &bans.items[b] : ban;
        clash = clash ? clash : ban;
        left += !ban;
    }
    for (size_t i = 0; i < bans.count; i++)
        check_site(check, &bans.items[i], true);
    if (clash)
        jm_jdl_flag(check->jdl, JM_RULE_SITE_BANNED, clash->span, "%s is in Site too, and %s",
                    name_of(check, clash), left ? "the ban wins" : "no site is left")
            ->severity = left ? JM_WARNING : JM_ERROR;
}

static bool knows_platform(const struct jm_jdl_lint *check, const char *name)
{
    return jm_grid_hosts(check->grid, name) || jm_grid_is_any_platform(check->grid, name);
}

static bool knows_ce(const struct jm_jdl_lint *check, const char *name)
{
    return jm_list_has_nocase(&check->grid->ces, name);
}

/* Lists of which one known item is enough. */
static const struct choice {
    enum jm_attribute_id id;
    enum jm_rule_id rule;
    const char *noun, *consequence;
    bool (*knows)(const struct jm_jdl_lint *check, const char *name);
    size_t names;
} choices[] = {
    {JM_ATTR_Platform, JM_RULE_UNKNOWN_PLATFORM, "platform", "DIRAC refuses the job",
     knows_platform, offsetof(struct jm_grid, platforms)},
    {JM_ATTR_GridCE, JM_RULE_UNKNOWN_CE, "computing element", "the job would wait", knows_ce,
     offsetof(struct jm_grid, ces)},
    {JM_ATTR_GridRequiredCEs, JM_RULE_UNKNOWN_CE, "computing element", "the job would wait",
     knows_ce, offsetof(struct jm_grid, ces)},
};

static void check_choice(struct jm_jdl_lint *check, const struct choice *choice)
{
    const struct jm_list *names = (const void *)((const char *)check->grid + choice->names);
    bool listed = choice->id == JM_ATTR_Platform ? check->grid->name != NULL : names->count > 0;
    struct jm_value items = jm_check_items(check, choice->id);
    bool any_known = false;

    for (size_t i = 0; listed && i < items.count; i++)
        any_known |= choice->knows(check, jm_arena_copy(check->arena, items.items[i].text));
    for (size_t i = 0; i < items.count; i++) {
        const struct jm_value *item = &items.items[i];
        if (listed ? choice->knows(check, jm_arena_copy(check->arena, item->text))
                   : !jm_str_is_nocase(item->text, "ANY"))
            continue;
        bool harmless = any_known || (!listed && items.count > 1);
        struct jm_finding *finding = jm_jdl_flag(
            check->jdl, choice->rule, item->span, "the grid has no %s %s, so %s", choice->noun,
            name_of(check, item), harmless ? "only the others count" : choice->consequence);
        finding->severity = harmless ? JM_WARNING : JM_ERROR;
        if (jm_str_is_nocase(item->text, "ANY"))
            finding->help = "ANY is special only in Site; for no constraint, remove the statement";
        else
            jm_check_suggest(check, finding, item, names);
    }
}

/* The task queue keeps these lists in columns of 64 characters that ignore case. */
static void check_storable(struct jm_jdl_lint *check, enum jm_attribute_id id)
{
    struct jm_value items = jm_check_items(check, id);
    size_t first = 0;

    if (jm_attributes[id].flags & JM_MERGED) {
        struct jm_value parts[] = {jm_check_items(check, id - 1), items};
        items = jm_value_as_list(&(struct jm_value){JM_BRACED, .items = parts, .count = 2},
                                 check->arena);
        first = parts[0].count;
    }
    for (size_t i = first; i < JM_MIN(items.count, ITEMS_COMPARED); i++) {
        struct jm_str text = items.items[i].text;
        if (text.n > JM_LONGEST_QUEUE_VALUE && jm_text_width(text) > JM_LONGEST_QUEUE_VALUE)
            jm_jdl_flag(check->jdl, JM_RULE_TOO_LONG, items.items[i].span,
                        "a task queue holds only %d characters of this item",
                        JM_LONGEST_QUEUE_VALUE);
        for (size_t earlier = 0; earlier < i; earlier++) {
            struct jm_str other = items.items[earlier].text;
            if (other.n != text.n || jm_str_same(other, text) ||
                strncasecmp(other.p, text.p, text.n) != 0)
                continue;
            jm_jdl_flag(check->jdl, JM_RULE_CASE_CLASH, items.items[i].span,
                        "%s and %s collide in the task queue, so the job never gets there",
                        name_of(check, &items.items[earlier]), name_of(check, &items.items[i]));
            break;
        }
    }
}

void jm_check_places(struct jm_jdl_lint *check)
{
    check_sites(check);
    for (size_t i = 0; i < JM_LENGTH(choices); i++)
        if (check->jdl->known[choices[i].id])
            check_choice(check, &choices[i]);
    for (enum jm_attribute_id id = JM_ATTR_Site; id <= JM_ATTR_Tag; id++)
        if (check->jdl->known[id])
            check_storable(check, id);
}

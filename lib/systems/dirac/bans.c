#include "systems/dirac/bans.h"

#include "systems/dirac/pool.h"

struct jm_command jm_dirac_bans_command(struct jm_version version)
{
    static const char *const of_8[] = {"dirac-wms-match", "-F", "/dev/stdin", NULL};
    static const char *const of_9[] = {"dirac-rss-list-status", "--element=Site", NULL};

    if (version.major == 8)
        return (struct jm_command){of_8, .input = jm_str_of("[ Executable = \"x\"; ]")};
    return (struct jm_command){of_9};
}

/* Both commands print a table, in which a row has a site and then its status among other words. */
bool jm_dirac_read_bans(struct jm_str table, struct jm_grid *grid, struct jm_list *banned)
{
    bool any = false;

    for (struct jm_str row, word; jm_str_cut(&table, '\n', &row);) {
        const char *site = NULL;
        while (jm_str_word(&row, &word)) {
            const char *text = jm_arena_copy(&grid->arena, word);
            if (!site && jm_list_has(&grid->sites, text))
                site = text;
            else if (site && jm_commas_hold("Banned,Inactive,Probing", text))
                jm_list_add_once(banned, &grid->arena, site);
        }
        any |= site != NULL;
    }
    return any;
}

const char *jm_dirac_ask_bans(struct jm_grid *grid, struct jm_list *banned)
{
    struct jm_command command = jm_dirac_bans_command(grid->version);
    struct jm_arena arena = {0};
    struct jm_error ignored = {0};
    const char *table = jm_ask(command, NULL, &arena, &ignored);
    bool answered = jm_dirac_read_bans(jm_str_of(table), grid, banned);

    jm_error_clear(&ignored);
    jm_arena_release(&arena);
    return answered ? NULL
                    : jm_arena_printf(&grid->arena,
                                      "bans of sites are not checked: %s does not list the sites",
                                      command.argv[0]);
}

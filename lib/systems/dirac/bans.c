/* Which sites are banned just now. No one command tells an ordinary user that on both versions. */
#include "base/process.h"
#include "systems/dirac/pool.h"

/* Both commands print a table, in which a row has a site and then its status among other words. */
static bool read_bans(struct jm_str table, struct jm_grid *grid, struct jm_list *banned)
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
    struct jm_command of_8 = {(const char *[]){"dirac-wms-match", "-F", "/dev/stdin", NULL},
                              .input = jm_str_of("[ Executable = \"x\"; ]")};
    struct jm_command of_9 = {(const char *[]){"dirac-rss-list-status", "--element=Site", NULL}};
    struct jm_command command = jm_grid_is_8(grid) ? of_8 : of_9;
    struct jm_arena arena = {0};
    struct jm_error ignored = {0};
    bool answered = read_bans(jm_str_of(jm_ask(command, NULL, &arena, &ignored)), grid, banned);

    jm_error_clear(&ignored);
    jm_arena_release(&arena);
    return answered ? NULL
                    : jm_arena_printf(&grid->arena,
                                      "bans of sites are not checked: %s does not list the sites",
                                      command.argv[0]);
}

/* Which sites are banned just now. No one command tells an ordinary user that on both versions.
 * jm_dirac_ask_bans(), in pool.h, takes both of these steps. */
#ifndef JM_SYSTEMS_DIRAC_BANS_H
#define JM_SYSTEMS_DIRAC_BANS_H

#include "base/process.h"
#include "systems/dirac/grid.h"

struct jm_command jm_dirac_bans_command(struct jm_version version);

/* Add the sites that TABLE, the output of that command, shows as banned to BANNED, in GRID's arena.
 * Return whether it lists any of GRID's sites at all. */
bool jm_dirac_read_bans(struct jm_str table, struct jm_grid *grid, struct jm_list *banned);

#endif

/* What the target dirac learns from the client before it reads a job. */
#ifndef JM_GRID_DIRAC_SETUP_H
#define JM_GRID_DIRAC_SETUP_H

#include "dirac/grid.h"
#include "target/target.h"

/* Settle TARGET's version, installation and owner. Return the server's grid, with the user's VO
 * chosen, for jm_grid_free(); NULL on failure. A dry run does without what cannot be learnt. */
struct jm_grid *jm_dirac_set_up(struct jm_target *target, struct jm_error *err);

/* Only the server's grid. */
struct jm_grid *jm_dirac_ask_grid(struct jm_error *err);

#endif

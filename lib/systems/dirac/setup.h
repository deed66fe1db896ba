/* What jm must learn from DIRAC's client before it sends a job. */
#ifndef JM_SYSTEMS_DIRAC_SETUP_H
#define JM_SYSTEMS_DIRAC_SETUP_H

#include "systems/dirac/grid.h"
#include "target/target.h"

/* Which answers come from the cache. Each step includes those before it. */
enum jm_dirac_reuse {
    JM_REUSE_NOTHING,
    JM_REUSE_IDENTITY, /* the client's version and the proxy's owner, which no server can change */
    JM_REUSE_BANS,
    JM_REUSE_SETTINGS, /* the server's limits, sites and queues */
};

struct jm_dirac_server {
    struct jm_grid *grid;  /* with the user's VO chosen; the caller frees it */
    struct jm_list banned; /* sites, in the grid's arena; only asked for if jobs are really sent */
    enum jm_dirac_reuse reused;
};

/* Settle TARGET's version and owner, and fill in SERVER. Answers are taken from the cache as far as
 * REUSE allows. A dry run never uses the cache, and does without what cannot be learnt. */
int jm_dirac_set_up(struct jm_target *target, enum jm_dirac_reuse reuse,
                    struct jm_dirac_server *server, struct jm_error *err);

/* Only the server's grid, as it is now; NULL on failure. */
struct jm_grid *jm_dirac_ask_grid(struct jm_error *err);

#endif

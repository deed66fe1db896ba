/* The options that name a DIRAC installation, and who submits to it. */
#ifndef JM_CLI_GRID_H
#define JM_CLI_GRID_H

#include <argp.h>

#include "dirac/grid.h"

struct jm_grid_options {
    const char *path, *vo, *group; /* NULL if not given */
};

/* --grid and --vo, and those with --group. The input of both is a struct jm_grid_options. */
extern const struct argp jm_grid_argp, jm_grid_group_argp;

/* The installation of --grid, else of the configuration's "grid", else the shipped one, whose name
 * is NULL. *VERSION, unless known, becomes the file's. Call it once, after parsing; the result
 * lasts as long as the command. A faulty file, VO or group ends the program. */
struct jm_grid *jm_cli_grid(const struct jm_grid_options *options, struct jm_version *version);

#endif

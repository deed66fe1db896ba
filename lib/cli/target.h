/* The options that name a target and change its settings. */
#ifndef JM_CLI_TARGET_H
#define JM_CLI_TARGET_H

#include <argp.h>

#include "base/list.h"

struct jm_target_options {
    const char *name;           /* NULL if none was given */
    struct jm_list assignments; /* for jm_config_target() */
};

/* -T and --option. Its input is a struct jm_target_options. */
extern const struct argp jm_target_argp;

/* Add the names that --target takes to NAMES, for completion. */
void jm_cli_target_names(struct jm_list *names, struct jm_arena *arena);

#endif

/* The configuration, as jm-config(5) describes it. */
#ifndef JM_RECORD_CONFIG_H
#define JM_RECORD_CONFIG_H

#include <jansson.h>

#include "base/error.h"
#include "base/list.h"

/* A new reference to the checked configuration, an empty object if there is none. Its "dirac",
 * "grid" and "target" are strings. Fails with JM_USAGE. */
json_t *jm_config_load(struct jm_error *err);

/* Add the configured targets and the kinds of target to NAMES. */
void jm_config_target_names(json_t *config, struct jm_list *names, struct jm_arena *arena);

/* The name of the usual target if its type starts with TYPE; else TYPE. */
const char *jm_config_usual_of(json_t *config, const char *type);

/* A new reference to the checked settings of the target NAME, which is configured or a kind of
 * target, with the ASSIGNMENTS of --option applied. They always have a "type". */
json_t *jm_config_target(json_t *config, const char *name, const struct jm_list *assignments,
                         struct jm_error *err);

#endif

/* The kinds of target that jm has. */
#ifndef JM_SYSTEMS_TARGETS_H
#define JM_SYSTEMS_TARGETS_H

#include "target/target.h"

/* The type of the checked SETTINGS, and the place that they name or NULL. */
const struct jm_target_type *jm_target_type_of(const json_t *settings);
const char *jm_settings_place(const json_t *settings);

/* Close TARGET afterwards, even if this fails. */
int jm_target_open(struct jm_target *target, struct jm_error *err);

/* The type called NAME, or NULL. */
const struct jm_target_type *jm_target_type_named(const char *name);

/* The name of the one type whose commands are installed; NULL if there is none, or several. */
const char *jm_installed_target(void);

#endif

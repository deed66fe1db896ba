/* The kinds of target and the settings that each takes, from the configuration or --option. */
#ifndef JM_RECORD_SETTINGS_H
#define JM_RECORD_SETTINGS_H

#include <jansson.h>

#include "base/error.h"
#include "base/list.h"

/* Add the names of the kinds of target to NAMES. */
void jm_target_types(struct jm_list *names, struct jm_arena *arena);

/* Add the settings of the kind TYPE to NAMES; NULL for those of every kind. */
void jm_setting_names(const char *type, struct jm_list *names, struct jm_arena *arena);

/* Check SETTINGS (borrowed): an object with a known "type" and only that type's settings, each of
 * the right shape. The spelling of choices is made the table's. Fails with JM_USAGE. */
int jm_settings_check(json_t *settings, struct jm_error *err);

/* Apply ASSIGNMENT, "key=value", to SETTINGS, which has a type. A list gains an item, and a map
 * takes "key=name=value"; "key=" takes the setting out. Fails with JM_USAGE. */
int jm_settings_assign(json_t *settings, const char *assignment, struct jm_error *err);

/* A new reference to those of SETTINGS that decide which server is reached, and as whom. They are
 * always in the same order. */
json_t *jm_settings_connection(const json_t *settings);

#endif

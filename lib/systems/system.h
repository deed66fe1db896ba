/* What jm knows of each system without reaching it, and the settings of its targets. The targets
 * themselves are apart, in targets.h, so that only the tools that call them link their libraries.
 */
#ifndef JM_SYSTEMS_SYSTEM_H
#define JM_SYSTEMS_SYSTEM_H

#include <jansson.h>

#include "base/error.h"
#include "base/list.h"
#include "job/request.h"
#include "job/stream.h"
#include "listing/listing.h"

enum jm_setting_type {
    JM_SETTING_TEXT,
    JM_SETTING_CHOICE,
    JM_SETTING_POSITIVE,
    JM_SETTING_COUNT,
    JM_SETTING_LIST,
    JM_SETTING_MAP,
};

/* jm-config(5) describes each. A list of them ends with {0}. */
struct jm_setting {
    const char *key;
    enum jm_setting_type type;
    const char *choices; /* comma-separated */
    bool connects;       /* it decides which server is reached, or as whom */
};

/* The settings of every batch system. */
#define JM_BATCH_SETTINGS                                       \
    {"platforms", JM_SETTING_MAP}, {"native", JM_SETTING_LIST}, \
    {                                                           \
        "max_array", JM_SETTING_COUNT                           \
    }

/* Only the first two are needed. */
struct jm_system {
    const char *name;
    const struct jm_setting *settings; /* beside type and power, which all have */
    const char *token_variable;        /* with its =; no job or other command gets it */
    jm_request_fn *request;
    const struct jm_listing_dialect *listing;
    const struct jm_language *const *languages; /* of its job files; a NULL ends them */
    const struct jm_backlog_reader *backlog;
    const struct jm_rule *const *rules; /* the same */
};

/* A NULL ends them. */
extern const struct jm_system *const jm_systems[];

/* The system called NAME, in any case; else NULL. */
const struct jm_system *jm_system_named(const char *name);

/* Add the names of all to NAMES. */
void jm_system_names(struct jm_list *names, struct jm_arena *arena);

/* The listings, languages, rules and backlogs of all, each up to a NULL. */
const struct jm_listing_dialect *const *jm_system_listings(void);
const struct jm_language *const *jm_system_languages(void);
const struct jm_rule *const *jm_system_rules(void);
const struct jm_backlog_reader *const *jm_system_backlogs(void);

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

/* In the next three, CONFIG is the checked configuration. */

/* Add the configured targets and the kinds of target to NAMES. */
void jm_config_target_names(json_t *config, struct jm_list *names, struct jm_arena *arena);

/* The name of the usual target if its type starts with TYPE; else TYPE. */
const char *jm_config_usual_of(json_t *config, const char *type);

/* A new reference to the checked settings of the target NAME, which is configured or a kind of
 * target, with the ASSIGNMENTS of --option applied. They always have a "type". */
json_t *jm_config_target(json_t *config, const char *name, const struct jm_list *assignments,
                         struct jm_error *err);

#endif

#include "systems/system.h"

#include <unistd.h>

#include "cli/cli.h"
#include "record/read.h"

#define SYSTEM_CONFIG "/etc/jm/config.json"

static int check_targets(json_t *targets, struct jm_error *err)
{
    const char *name;
    json_t *settings;

    if (!json_is_object(targets))
        return jm_fail(err, JM_USAGE, "'targets' must be an object, with a key for each target");
    json_object_foreach (targets, name, settings)
        if (jm_settings_check(settings, err) < 0)
            return jm_fail_within(err, "target '%s'", name);
    return 0;
}

static int check(json_t *config, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list keys = {0};
    int64_t version = jm_json_get_int(config, "dirac");
    const char *key;
    json_t *value;

    if (!json_is_object(config))
        return jm_fail(err, JM_USAGE, "the configuration must be one JSON object");
    if (version != JM_UNSET)
        json_object_set_new(config, "dirac", json_sprintf("%" PRId64, version));
    jm_list_split(&keys, arena, jm_str_of("dirac,grid,target,targets"));
    json_object_foreach (config, key, value) {
        if (!jm_list_has(&keys, key))
            return jm_fail(err, JM_USAGE, "unknown key '%s'; %s", key,
                           jm_list_hint(&keys, arena, key));
        if (strcmp(key, "targets") != 0 && !json_is_string(value))
            return jm_fail(err, JM_USAGE, "'%s' must be %s", key,
                           strcmp(key, "dirac") == 0 ? "8, 9 or a version in quotes" : "a string");
    }
    value = json_object_get(config, "targets");
    return value ? check_targets(value, err) : 0;
}

/* Lay the file PATH over CONFIG. A target replaces one of the same name whole. */
static int overlay(json_t *config, const char *path, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_input in;

    jm_input_open(&in, path, NULL);
    json_t *layer = jm_input_peek(&in, 1).n ? jm_json_document(&in) : json_object();
    int result = jm_input_close(&in) == JM_OK
                     ? check(layer, arena, err)
                     : jm_fail(err, JM_USAGE, "fix this configuration; see jm-config(5)");
    if (result == 0) {
        json_object_update_missing(json_object_get(layer, "targets"),
                                   json_object_get(config, "targets"));
        json_object_update(config, layer);
    }
    json_decref(layer);
    return result < 0 ? jm_fail_within(err, "%s", path) : 0;
}

static json_t *load(struct jm_error *err)
{
    const char *only = jm_getenv("JM_CONFIG", NULL), *xdg = jm_getenv("XDG_CONFIG_HOME", NULL);
    const char *home = xdg ? xdg : jm_getenv("HOME", NULL);
    json_t *config = jm_must(json_object());
    struct jm_arena arena = {0};
    const char *paths[] = {only ? only : SYSTEM_CONFIG, NULL};

    if (!only && home)
        paths[1] = jm_arena_printf(&arena, "%s%s/jm/config.json", home, xdg ? "" : "/.config");
    for (size_t i = 0; config && i < JM_LENGTH(paths) && paths[i]; i++) {
        if ((only || access(paths[i], F_OK) == 0) && overlay(config, paths[i], &arena, err) < 0) {
            json_decref(config);
            config = NULL;
        }
    }
    jm_arena_release(&arena);
    return config;
}

json_t *jm_cli_config(void)
{
    static json_t *config;
    struct jm_error err = {0};

    if (!config && !(config = load(&err)))
        exit(jm_cli_fail(&err));
    return config;
}

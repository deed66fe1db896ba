#include "systems/system.h"

#include "record/read.h"
#include "record/write.h"

static const char *const type_names[] = {
    [JM_SETTING_TEXT] = "a string",
    [JM_SETTING_CHOICE] = "one of ",
    [JM_SETTING_POSITIVE] = "a number above 0",
    [JM_SETTING_COUNT] = "a whole number above 0",
    [JM_SETTING_LIST] = "a list of strings",
    [JM_SETTING_MAP] = "an object of strings",
};

static const struct jm_setting power = {"power", JM_SETTING_POSITIVE};

/* WORD as it is spelt among the comma-separated CHOICES; {0} if it is not there. */
static struct jm_str find_choice(const char *choices, const char *word)
{
    struct jm_str rest = jm_str_of(choices), choice;

    while (word && jm_str_cut(&rest, ',', &choice))
        if (jm_str_is_nocase(choice, word))
            return choice;
    return (struct jm_str){0};
}

void jm_setting_names(const char *type, struct jm_list *names, struct jm_arena *arena)
{
    jm_list_add(names, arena, power.key);
    for (const struct jm_system *const *system = jm_systems; *system; system++)
        for (const struct jm_setting *each = (*system)->settings; each->key; each++)
            if (!type || strcmp(type, (*system)->name) == 0)
                jm_list_add_once(names, arena, each->key);
}

static const struct jm_setting *find_setting(const char *type, struct jm_str key,
                                             struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_list names = {0};

    if (jm_str_is(key, power.key))
        return &power;
    for (const struct jm_setting *each = jm_system_named(type)->settings; each->key; each++)
        if (jm_str_is(key, each->key))
            return each;
    jm_setting_names(type, &names, &arena);
    jm_fail(err, JM_USAGE, "%s has no setting '%.*s'; %s", type, JM_STR_ARG(key),
            jm_list_hint(&names, &arena, jm_arena_copy(&arena, key)));
    jm_arena_release(&arena);
    return NULL;
}

static bool holds_only_strings(json_t *container)
{
    for (size_t i = 0; i < json_array_size(container); i++)
        if (!json_is_string(json_array_get(container, i)))
            return false;
    for (void *at = json_object_iter(container); at; at = json_object_iter_next(container, at))
        if (!json_is_string(json_object_iter_value(at)))
            return false;
    return true;
}

static int check_value(const struct jm_setting *setting, json_t *value, struct jm_error *err)
{
    struct jm_str choice = find_choice(setting->choices, json_string_value(value));
    const bool fits[] = {
        [JM_SETTING_TEXT] = json_string_length(value) > 0,
        [JM_SETTING_CHOICE] = choice.p && json_string_setn(value, choice.p, choice.n) == 0,
        [JM_SETTING_POSITIVE] = json_number_value(value) > 0,
        [JM_SETTING_COUNT] = json_integer_value(value) > 0,
        [JM_SETTING_LIST] = json_is_array(value) && holds_only_strings(value),
        [JM_SETTING_MAP] = json_is_object(value) && holds_only_strings(value),
    };

    if (fits[setting->type])
        return 0;
    return jm_fail(err, JM_USAGE, "'%s' must be %s%s", setting->key, type_names[setting->type],
                   setting->choices ? setting->choices : "");
}

static int check_type(json_t *type, struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_list names = {0};

    jm_system_names(&names, &arena);
    const struct jm_setting setting = {"type", JM_SETTING_CHOICE,
                                       jm_list_join(&names, &arena, ",")};
    int result = check_value(&setting, type, err);
    jm_arena_release(&arena);
    return result;
}

int jm_settings_check(json_t *settings, struct jm_error *err)
{
    const char *key;
    json_t *value;

    if (check_type(json_object_get(settings, "type"), err) < 0)
        return -1;
    json_object_foreach (settings, key, value) {
        if (strcmp(key, "type") == 0)
            continue;
        const struct jm_setting *setting =
            find_setting(jm_json_get_text(settings, "type"), jm_str_of(key), err);
        if (!setting || check_value(setting, value, err) < 0)
            return -1;
    }
    return 0;
}

/* SETTINGS' list or map for SETTING, made if it is missing. */
static json_t *container(json_t *settings, const struct jm_setting *setting)
{
    if (!json_object_get(settings, setting->key))
        json_object_set_new(settings, setting->key,
                            setting->type == JM_SETTING_LIST ? json_array() : json_object());
    return json_object_get(settings, setting->key);
}

int jm_settings_assign(json_t *settings, const char *assignment, struct jm_error *err)
{
    struct jm_str value = jm_str_of(assignment), key, name;
    double number = 0;
    int64_t count = 0;

    if (!jm_str_cut(&value, '=', &key) || !value.p || jm_str_is(key, "type"))
        return jm_fail(err, JM_USAGE, "'%s' is no setting: write KEY=VALUE", assignment);
    const struct jm_setting *setting = find_setting(jm_json_get_text(settings, "type"), key, err);
    if (!setting)
        return -1;
    if (!value.n) {
        json_object_del(settings, setting->key);
    } else if (setting->type == JM_SETTING_LIST) {
        json_array_append_new(container(settings, setting), jm_json_text(value.p));
    } else if (setting->type == JM_SETTING_MAP) {
        if (!jm_str_cut(&value, '=', &name) || !value.p)
            return jm_fail(err, JM_USAGE, "write %s=NAME=VALUE", setting->key);
        json_object_setn_new(container(settings, setting), name.p, name.n, jm_json_text(value.p));
    } else if (setting->type == JM_SETTING_COUNT && jm_str_int(value, &count)) {
        json_object_set_new(settings, setting->key, json_integer(count));
    } else if (setting->type == JM_SETTING_POSITIVE && jm_str_double(value, &number)) {
        json_object_set_new(settings, setting->key, json_real(number));
    } else {
        json_object_set_new(settings, setting->key, jm_json_text(value.p));
    }
    return jm_settings_check(settings, err);
}

json_t *jm_settings_connection(const json_t *settings)
{
    const char *type = jm_json_get_text(settings, "type");
    json_t *connection = jm_must(json_pack("{s:s}", "type", type));

    for (const struct jm_setting *each = jm_system_named(type)->settings; each->key; each++)
        if (each->connects && json_object_get(settings, each->key))
            json_object_set(connection, each->key, json_object_get(settings, each->key));
    return connection;
}

void jm_config_target_names(json_t *config, struct jm_list *names, struct jm_arena *arena)
{
    const char *name;
    json_t *settings;

    jm_system_names(names, arena);
    json_object_foreach (json_object_get(config, "targets"), name, settings)
        jm_list_add_once(names, arena, jm_arena_strdup(arena, name));
}

const char *jm_config_usual_of(json_t *config, const char *type)
{
    const char *usual = jm_json_get_text(config, "target");
    const json_t *settings = json_object_get(json_object_get(config, "targets"), usual);

    return jm_str_starts(jm_str_of(jm_json_get_text(settings, "type")), type) ? usual : type;
}

json_t *jm_config_target(json_t *config, const char *name, const struct jm_list *assignments,
                         struct jm_error *err)
{
    json_t *settings = json_deep_copy(json_object_get(json_object_get(config, "targets"), name));
    struct jm_arena arena = {0};
    struct jm_list names = {0};
    int result = 0;

    jm_config_target_names(config, &names, &arena);
    if (!jm_list_has(&names, name))
        result = jm_fail(err, JM_USAGE, "unknown target '%s'; %s", name,
                         jm_list_hint(&names, &arena, name));
    else if (!settings)
        settings = jm_must(json_pack("{s:s}", "type", name));
    for (size_t i = 0; result == 0 && i < assignments->count; i++)
        result = jm_settings_assign(settings, assignments->items[i], err);
    jm_arena_release(&arena);
    if (result == 0)
        return settings;
    json_decref(settings);
    return NULL;
}

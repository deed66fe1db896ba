#include "record/settings.h"

#include "record/read.h"
#include "record/write.h"

#define TYPES "local,slurm,slurmrest,lsf,htcondor,diracx,dirac"
#define BATCH "slurm,slurmrest,lsf,htcondor"

enum shape { TEXT, CHOICE, POSITIVE, COUNT, LIST, MAP };

static const char *const shape_names[] = {
    [TEXT] = "a string",
    [CHOICE] = "one of ",
    [POSITIVE] = "a number above 0",
    [COUNT] = "a whole number above 0",
    [LIST] = "a list of strings",
    [MAP] = "an object of strings",
};

/* jm-config(5) describes each. */
static const struct setting {
    const char *key;
    const char *types;
    enum shape shape;
    const char *choices;
    bool connects; /* it decides which server is reached, or as whom */
} settings_table[] = {
    {"type", TYPES, CHOICE, TYPES, true},
    {"power", TYPES, POSITIVE},
    {"queue", "slurm,slurmrest,lsf", TEXT},
    {"account", "slurm,slurmrest", TEXT},
    {"qos", "slurm,slurmrest", TEXT},
    {"platforms", BATCH, MAP},
    {"native", BATCH, LIST},
    {"max_array", BATCH, COUNT},
    {"check_partition", "slurm", CHOICE, "yes,no"},
    {"host", "local", TEXT, .connects = true},
    {"cluster", "slurm,slurmrest,lsf", TEXT, .connects = true},
    {"schedd", "htcondor", TEXT, .connects = true},
    {"url", "slurmrest,diracx", TEXT, .connects = true},
    {"owner", "diracx,dirac", TEXT, .connects = true},
    {"installation", "dirac", TEXT, .connects = true},
    {"user", "slurmrest", TEXT, .connects = true},
    {"ca_path", "slurmrest", TEXT, .connects = true},
    {"plain_http", "slurmrest", CHOICE, "yes,no", true},
    {"reserve", "lsf", CHOICE, "per_host,per_task"},
    {"enforce", "lsf", CHOICE, "job,multiplied"},
    {"unit", "lsf", CHOICE, "KB,MB,GB,unset"},
};

/* WORD as it is spelt among the comma-separated CHOICES; {0} if it is not there. */
static struct jm_str find_choice(const char *choices, const char *word)
{
    struct jm_str rest = jm_str_of(choices), choice;

    while (word && jm_str_cut(&rest, ',', &choice))
        if (jm_str_is_nocase(choice, word))
            return choice;
    return (struct jm_str){0};
}

void jm_target_types(struct jm_list *names, struct jm_arena *arena)
{
    jm_list_split(names, arena, jm_str_of(TYPES));
}

void jm_setting_names(const char *type, struct jm_list *names, struct jm_arena *arena)
{
    for (size_t i = 1; i < JM_LENGTH(settings_table); i++)
        if (!type || find_choice(settings_table[i].types, type).p)
            jm_list_add(names, arena, settings_table[i].key);
}

static const struct setting *find_setting(const char *type, struct jm_str key, struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_list names = {0};

    for (size_t i = 0; i < JM_LENGTH(settings_table); i++)
        if (jm_str_is(key, settings_table[i].key) && find_choice(settings_table[i].types, type).p)
            return &settings_table[i];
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

static int check_value(const struct setting *setting, json_t *value, struct jm_error *err)
{
    struct jm_str choice = find_choice(setting->choices, json_string_value(value));
    const bool fits[] = {
        [TEXT] = json_string_length(value) > 0,
        [CHOICE] = choice.p && json_string_setn(value, choice.p, choice.n) == 0,
        [POSITIVE] = json_number_value(value) > 0,
        [COUNT] = json_integer_value(value) > 0,
        [LIST] = json_is_array(value) && holds_only_strings(value),
        [MAP] = json_is_object(value) && holds_only_strings(value),
    };

    if (fits[setting->shape])
        return 0;
    return jm_fail(err, JM_USAGE, "'%s' must be %s%s", setting->key, shape_names[setting->shape],
                   setting->choices ? setting->choices : "");
}

int jm_settings_check(json_t *settings, struct jm_error *err)
{
    const char *key;
    json_t *value;

    if (check_value(&settings_table[0], json_object_get(settings, "type"), err) < 0)
        return -1;
    json_object_foreach (settings, key, value) {
        const struct setting *setting =
            find_setting(jm_json_get_text(settings, "type"), jm_str_of(key), err);
        if (!setting || check_value(setting, value, err) < 0)
            return -1;
    }
    return 0;
}

/* SETTINGS' list or map for SETTING, made if it is missing. */
static json_t *container(json_t *settings, const struct setting *setting)
{
    if (!json_object_get(settings, setting->key))
        json_object_set_new(settings, setting->key,
                            setting->shape == LIST ? json_array() : json_object());
    return json_object_get(settings, setting->key);
}

int jm_settings_assign(json_t *settings, const char *assignment, struct jm_error *err)
{
    struct jm_str value = jm_str_of(assignment), key, name;
    double number = 0;
    int64_t count = 0;

    if (!jm_str_cut(&value, '=', &key) || !value.p || jm_str_is(key, "type"))
        return jm_fail(err, JM_USAGE, "'%s' is no setting: write KEY=VALUE", assignment);
    const struct setting *setting = find_setting(jm_json_get_text(settings, "type"), key, err);
    if (!setting)
        return -1;
    if (!value.n) {
        json_object_del(settings, setting->key);
    } else if (setting->shape == LIST) {
        json_array_append_new(container(settings, setting), jm_json_text(value.p));
    } else if (setting->shape == MAP) {
        if (!jm_str_cut(&value, '=', &name) || !value.p)
            return jm_fail(err, JM_USAGE, "write %s=NAME=VALUE", setting->key);
        json_object_setn_new(container(settings, setting), name.p, name.n, jm_json_text(value.p));
    } else if (setting->shape == COUNT && jm_str_int(value, &count)) {
        json_object_set_new(settings, setting->key, json_integer(count));
    } else if (setting->shape == POSITIVE && jm_str_double(value, &number)) {
        json_object_set_new(settings, setting->key, json_real(number));
    } else {
        json_object_set_new(settings, setting->key, jm_json_text(value.p));
    }
    return jm_settings_check(settings, err);
}

json_t *jm_settings_connection(const json_t *settings)
{
    json_t *connection = jm_must(json_object());

    for (size_t i = 0; i < JM_LENGTH(settings_table); i++) {
        json_t *value = json_object_get(settings, settings_table[i].key);
        if (value && settings_table[i].connects)
            json_object_set(connection, settings_table[i].key, value);
    }
    return connection;
}

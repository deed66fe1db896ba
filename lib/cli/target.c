#include "cli/target.h"

#include "cli/cli.h"
#include "record/config.h"
#include "record/settings.h"

enum { OPTION = JM_OPTION_FIRST };

void jm_cli_target_names(struct jm_list *names, struct jm_arena *arena)
{
    jm_config_target_names(jm_cli_config(), names, arena);
}

static void list_settings(struct jm_list *names, struct jm_arena *arena)
{
    jm_setting_names(NULL, names, arena);
}

static error_t parse_settings(int key, char *arg, struct argp_state *state)
{
    struct jm_target_options *options = state->input;

    if (key == ARGP_KEY_INIT) {
        jm_cli_offer((struct jm_completion){"option", .list = list_settings});
        jm_cli_offer((struct jm_completion){"target", .list = jm_cli_target_names});
    }
    if (key != OPTION)
        return ARGP_ERR_UNKNOWN;
    jm_list_add(&options->assignments, &jm_cli_arena, arg);
    return 0;
}

const struct argp jm_settings_argp = {
    .options =
        (const struct argp_option[]){
            {"option", OPTION, "KEY=VALUE", 0, "Set one of the target's settings"}, {0}},
    .parser = parse_settings,
};

static error_t parse_target(int key, char *arg, struct argp_state *state)
{
    struct jm_target_options *options = state->input;

    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = options;
    else if (key == 'T')
        options->name = arg;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp jm_target_argp = {
    .options =
        (const struct argp_option[]){
            {"target", 'T', "TARGET", 0, "A kind of target, or a configured one"}, {0}},
    .parser = parse_target,
    .children = (const struct argp_child[]){{.argp = &jm_settings_argp}, {0}},
};

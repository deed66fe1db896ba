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

static error_t parse_target(int key, char *arg, struct argp_state *state)
{
    struct jm_target_options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        jm_cli_offer((struct jm_completion){"option", .list = list_settings});
        jm_cli_offer((struct jm_completion){"target", .list = jm_cli_target_names});
        return 0;
    case 'T':
        options->name = arg;
        return 0;
    case OPTION:
        jm_list_add(&options->assignments, &jm_cli_arena, arg);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp jm_target_argp = {
    .options =
        (const struct argp_option[]){
            {"target", 'T', "TARGET", 0, "A kind of target, or a configured one"},
            {"option", OPTION, "KEY=VALUE", 0, "Set one of the target's settings"},
            {0},
        },
    .parser = parse_target,
};

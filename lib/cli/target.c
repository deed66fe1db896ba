#include "cli/cli.h"

#include "systems/system.h"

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

static char *name_targets(int key, const char *text, void *input)
{
    struct jm_list names = {0};

    (void)input;
    if (key != 'T')
        return (char *)text;
    jm_system_names(&names, &jm_cli_arena);
    return jm_must(strdup(
        jm_arena_printf(&jm_cli_arena, "%s: %s", text, jm_list_join(&names, &jm_cli_arena, ", "))));
}

const struct argp jm_target_argp = {
    .options =
        (const struct argp_option[]){
            {"target", 'T', "TARGET", 0, "A target from the configuration, or one of"},
            {"option", OPTION, "KEY=VALUE", 0, "Set one of the target's settings"},
            {0},
        },
    .parser = parse_target,
    .help_filter = name_targets,
};

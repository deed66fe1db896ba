#include "cli/cli.h"

#include "systems/system.h"

enum { IGNORE = JM_OPTION_FIRST };

void jm_cli_rule_ids(struct jm_list *ids, struct jm_arena *arena)
{
    for (const struct jm_rule *const *rule = jm_system_rules(); *rule; rule++)
        jm_list_add(ids, arena, (*rule)->id);
}

const struct jm_rule *jm_cli_rule(const char *option, const char *arg)
{
    const struct jm_rule *rule = jm_rule_find(jm_system_rules(), jm_str_of(arg));
    struct jm_list ids = {0};

    if (rule)
        return rule;
    jm_cli_rule_ids(&ids, &jm_cli_arena);
    jm_cli_usage("%s: unknown rule '%s'; %s", option, arg,
                 jm_list_nearest(&ids, arg) ? jm_list_hint(&ids, &jm_cli_arena, arg)
                                            : "jm-jdl-lint --list-rules shows them");
}

static error_t parse_ignore(int key, char *arg, struct argp_state *state)
{
    struct jm_list typed = {0};

    if (key == ARGP_KEY_INIT)
        jm_cli_offer((struct jm_completion){"ignore", .list = jm_cli_rule_ids});
    if (key != IGNORE)
        return ARGP_ERR_UNKNOWN;
    jm_list_split(&typed, &jm_cli_arena, jm_str_of(arg));
    for (size_t i = 0; i < typed.count; i++)
        jm_list_add(state->input, &jm_cli_arena, jm_cli_rule("--ignore", typed.items[i])->id);
    return 0;
}

const struct argp jm_ignore_argp = {
    .options =
        (const struct argp_option[]){{"ignore", IGNORE, "RULES", 0, "Switch these rules off"}, {0}},
    .parser = parse_ignore,
};

#include "cli/choice.h"
#include "submit/status.h"

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    (void)arg;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = state->input;
    return 0;
}

static const struct argp argp = {
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &jm_choice_argp}, {0}},
    .doc = "Kill jobs, sparing those that have ended, and show what became of each.\n"
           "With no ID, read jm-submit's receipts from standard input.\v"
           "Examples:\n"
           "  jm-kill -T slurm 4711 4712_3\n"
           "  jm-kill -g reco\n"
           "  jm-kill <receipts.jsonl",
};

int main(int argc, char **argv)
{
    struct jm_choice_options options = {.output.columns = jm_kill_columns};
    struct jm_roster roster = {0};

    jm_cli_parse(&argp, argc, argv, &options, NULL);
    enum jm_status status = jm_select(&roster, &options.choice);
    status = jm_worse(status, jm_kill(&roster, &options.output.output));
    jm_roster_release(&roster);
    return jm_cli_exit(status);
}

#include "cli/cli.h"
#include "submit/status.h"

enum { DRY_RUN = JM_OPTION_FIRST };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct jm_selection_options *options = state->input;

    (void)arg;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = options;
    else if (key == DRY_RUN)
        options->request.dry_run = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"dry-run", DRY_RUN, NULL, 0, "Only show which jobs would be killed"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &jm_selection_argp}, {0}},
    .doc = "Kill jobs, sparing those that have ended, and show what became of each.\n"
           "With no ID, read jm-submit's receipts from standard input.\v"
           "Examples:\n"
           "  jm-kill -T slurm 4711 4712_3\n"
           "  jm-kill -g reco\n"
           "  jm-kill -T slurm --mine --state pending --name 'fit-*' --dry-run\n"
           "  jm-kill <receipts.jsonl",
};

int main(int argc, char **argv)
{
    struct jm_selection_options options = {.request.kills = true,
                                           .output.columns = jm_kill_columns};
    struct jm_selection selection = {0};

    jm_cli_parse(&argp, argc, argv, &options, NULL);
    jm_cli_need_selection(&options.request);
    const struct jm_output *output = &options.output.output;
    if (options.request.dry_run && output->format == JM_FORMAT_DIRAC)
        jm_cli_usage("--format dirac has no line for a dry run");
    /* So that a slip in -o does not show only when jobs have been withdrawn. */
    jm_cli_check_columns(jm_kill_columns, output);
    enum jm_status status = jm_select(&selection, &options.request);
    status = jm_worse(status, jm_kill(&selection, options.request.dry_run, output));
    jm_selection_release(&selection);
    return jm_cli_exit(status);
}

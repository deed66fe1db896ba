#include "cli/choice.h"
#include "submit/status.h"

static const struct argp argp = {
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
    struct jm_selection selection = {0};

    jm_cli_parse(&argp, argc, argv, &options, jm_target_completions);
    enum jm_status status = jm_select(&selection, &options.choice);
    status = jm_worse(status, jm_kill(&selection, &options.output.output));
    jm_selection_release(&selection);
    return jm_cli_exit(status);
}

#include "cli/cli.h"
#include "submit/status.h"

enum { WAIT = JM_OPTION_FIRST, RECENT };

struct options {
    struct jm_selection_options jobs;
    struct jm_status_options status;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    (void)arg;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->jobs;
    else if (key == WAIT)
        options->status.wait = true;
    else if (key == RECENT)
        options->jobs.request.recent = options->status.listing = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"wait", WAIT, NULL, 0, "Return when each job has ended or is held"},
            {"recent", RECENT, NULL, 0, "Take the jobs that jm sent in the last week"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &jm_selection_argp}, {0}},
    .doc = "Show how jobs are doing, why they wait and how they ended.\n"
           "With no ID, read jm-submit's receipts from standard input.\v"
           "Examples:\n"
           "  jm-status --recent\n"
           "  jm-status -T slurm 4711 4712_3\n"
           "  jm-submit -T slurm job.jdl | jm-status --wait",
};

int main(int argc, char **argv)
{
    struct options options = {.jobs.output.columns = jm_status_columns};
    struct jm_selection selection = {0};

    jm_cli_parse(&argp, argc, argv, &options, NULL);
    struct jm_output *output = &options.jobs.output.output;
    if (options.status.listing && output->terminal && !output->columns &&
        !jm_output_is_records(output))
        output->columns = "id,job,target,state,exit_code,reason";
    options.status.output = output;
    options.jobs.request.if_sending = options.status.wait ? JM_WAIT_IF_SENDING : JM_NOTE_IF_SENDING;
    enum jm_status status = jm_select(&selection, &options.jobs.request);
    status = jm_worse(status, jm_status(&selection, &options.status));
    jm_selection_release(&selection);
    return jm_cli_exit(status);
}

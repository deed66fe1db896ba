#include "base/process.h"
#include "cli/cli.h"
#include "submit/status.h"

struct options {
    struct jm_selection_options jobs;
    const char *folder;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->jobs;
    else if (key == 'D')
        options->folder = *arg ? arg : NULL;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"directory", 'D', "DIR", 0, "Fetch to DIR/ID/, not to ./ID/"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &jm_selection_argp}, {0}},
    .doc = "Fetch the output sandbox of jobs that have ended. Nothing is overwritten.\n"
           "With no ID, read jm-submit's receipts from standard input.\v"
           "Examples:\n"
           "  jm-output -D results 4711\n"
           "  jm-output -T dirac -g reco -D results\n"
           "  jm-submit -T slurm --wait job.jdl | jm-output -D results",
};

int main(int argc, char **argv)
{
    struct options options = {.jobs.output.columns = jm_output_columns};
    struct jm_selection selection = {0};

    jm_cli_parse(&argp, argc, argv, &options, NULL);
    enum jm_status status = jm_select(&selection, &options.jobs.request);
    status = jm_worse(status, jm_fetch(&selection, options.folder, &options.jobs.output.output));
    jm_selection_release(&selection);
    int code = jm_cli_exit(status);
    jm_interrupt_deliver();
    return code;
}

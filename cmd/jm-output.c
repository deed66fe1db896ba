#include "base/out.h"
#include "base/process.h"
#include "cli/cli.h"
#include "submit/status.h"

enum { TAIL = JM_OPTION_FIRST, USUAL_LINES = 10 };

struct options {
    struct jm_selection_options jobs;
    const char *folder;
    int64_t lines; /* of --tail; else 0 */
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->jobs;
    else if (key == 'D')
        options->folder = *arg ? arg : NULL;
    else if (key == TAIL)
        options->lines = arg ? jm_cli_count("--tail", arg, 1) : USUAL_LINES;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"directory", 'D', "DIR", 0, "Fetch to DIR/ID/, not to ./ID/"},
            {"tail", TAIL, "N", OPTION_ARG_OPTIONAL,
             "Only show the last lines of the output, also while it runs"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &jm_selection_argp}, {0}},
    .doc = "Fetch the output sandbox of jobs that have ended. Nothing is overwritten.\n"
           "With no ID, read jm-submit's receipts from standard input.\v"
           "Examples:\n"
           "  jm-output -D results 4711\n"
           "  jm-output -T dirac -g reco -D results\n"
           "  jm-output --recent --state failed --tail=5\n"
           "  jm-submit -T slurm --wait job.jdl | jm-output -D results",
};

int main(int argc, char **argv)
{
    struct options options = {.jobs.output.columns = jm_output_columns};
    struct jm_selection selection = {0};

    jm_cli_parse(&argp, argc, argv, &options, NULL);
    const struct jm_output *output = &options.jobs.output.output;
    if (options.lines && (options.folder || output->columns || output->format == JM_FORMAT_DIRAC))
        jm_cli_usage(
            "--tail fetches nothing and has no columns; leave out -D, -o and --format dirac");
    jm_cli_need_selection(&options.jobs.request);
    options.jobs.request.only_reads = options.lines;
    enum jm_status status = jm_select(&selection, &options.jobs.request);
    if (status && options.lines == USUAL_LINES && options.jobs.request.ids.count)
        jm_say("a number after --tail is a job's id; for so many lines, write --tail=N");
    status = jm_worse(status, options.lines ? jm_tail(&selection, (size_t)options.lines, output)
                                            : jm_fetch(&selection, options.folder, output));
    jm_selection_release(&selection);
    int code = jm_cli_exit(status);
    jm_interrupt_deliver();
    return code;
}

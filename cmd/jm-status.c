#include <unistd.h>

#include "base/out.h"
#include "cli/cli.h"
#include "submit/status.h"

enum { WAIT = JM_OPTION_FIRST, WHY, SUMMARY };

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
    else if (key == WHY)
        options->status.why = true;
    else if (key == SUMMARY)
        options->status.summary = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"wait", WAIT, NULL, 0, "Return when each job has ended or is held"},
            {"why", WHY, NULL, 0,
             "Tell whether each waiting job can ever start, and what would help"},
            {"summary", SUMMARY, NULL, 0, "Show only the counts, and the causes of failures"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &jm_selection_argp}, {0}},
    .doc = "Show how jobs are doing, why they wait and how they ended.\n"
           "With no ID, read jm-submit's receipts from a pipe, or else show your jobs.\v"
           "Examples:\n"
           "  jm-status --why 4711\n"
           "  jm-status --recent --summary\n"
           "  jm-status -T slurm 4711 4712_3\n"
           "  jm-submit -T slurm job.jdl | jm-status --wait",
};

/* At a terminal, no operand means the user's jobs: those that have not ended, unless the options
 * tell. */
static void default_to_own(struct jm_selection_request *request)
{
    if (request->ids.count || request->id_files.count || request->groups.count || request->recent ||
        request->mine || !isatty(STDIN_FILENO))
        return;
    request->mine = jm_request_target(request);
    request->recent = !request->mine;
    if (request->mine && !request->states && !request->since_s)
        request->states = 1U << JM_PENDING | 1U << JM_HELD | 1U << JM_RUNNING;
}

int main(int argc, char **argv)
{
    struct options options = {.jobs = {.request = {.only_reads = true, .narrows_later = true},
                                       .output.columns = jm_status_columns}};
    struct jm_selection_request *request = &options.jobs.request;
    struct jm_output *output = &options.jobs.output.output;
    struct jm_selection selection = {0};

    jm_cli_parse(&argp, argc, argv, &options, NULL);
    if ((options.status.why || options.status.summary) &&
        (output->format == JM_FORMAT_DIRAC || output->columns || output->no_header))
        jm_cli_usage("--why and --summary have forms of their own; leave out -o, --no-header and "
                     "--format dirac");
    if (options.status.why && options.status.summary)
        jm_cli_usage("give only one of --why and --summary");
    jm_cli_check_columns(jm_status_columns, output);
    bool asks_for_own = request->mine;

    default_to_own(request);
    if (request->recent && output->terminal && !output->columns && !jm_output_is_records(output))
        output->columns = "id,job,target,state,exit_code,reason";
    options.status.listing = request->recent || request->mine;
    options.status.output = output;
    options.status.narrowing = request;
    request->explains = options.status.why && !options.status.wait;
    request->if_sending = options.status.wait ? JM_WAIT_IF_SENDING : JM_NOTE_IF_SENDING;
    enum jm_status status = jm_select(&selection, request);
    if (status == JM_IO && request->mine && !asks_for_own)
        jm_say("with --recent, the jobs that jm has sent are listed, on any target");
    if (selection.count || status != JM_IO) /* else "0 jobs" would be untrue */
        status = jm_worse(status, jm_status(&selection, &options.status));
    jm_selection_release(&selection);
    return jm_cli_exit(status);
}

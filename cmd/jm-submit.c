#include "base/out.h"
#include "base/process.h"
#include "cli/cli.h"
#include "record/read.h"
#include "submit/receipts.h"
#include "submit/status.h"
#include "submit/submit.h"
#include "systems/system.h"
#include "systems/targets.h"

enum {
    EXEC = JM_OPTION_FIRST,
    NATIVE,
    WORKDIR,
    DRY_RUN,
    WAIT,
    HERE,
    EACH,
    AGAIN,
    RETRY,
    RESUME,
    RESEND,
    ABANDON
};

struct options {
    struct jm_submission submission;
    struct jm_target_options target;
    struct jm_output_options output;
    enum jm_recovery recovery;
    const char *batch;
    bool again;
    struct jm_selection_request request; /* of --again */
};

static void assign(struct options *options, const char *key, const char *value)
{
    jm_list_add(&options->target.assignments, &jm_cli_arena,
                jm_arena_printf(&jm_cli_arena, "%s=%s", key, value));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    struct jm_submission *submission = &options->submission;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->target;
        state->child_inputs[1] = &submission->source;
        state->child_inputs[2] = &options->output;
        state->child_inputs[3] = options;
        state->child_inputs[4] = &options->request;
        return 0;
    case EXEC:
        jm_list_add(&submission->source.command, &jm_cli_arena, arg);
        while (state->next < state->argc)
            jm_list_add(&submission->source.command, &jm_cli_arena, state->argv[state->next++]);
        return 0;
    case 'q':
    case NATIVE:
        assign(options, key == 'q' ? "queue" : "native", arg);
        return 0;
    case WORKDIR:
        submission->workdir = arg;
        return 0;
    case 'f':
        submission->id_file = arg;
        jm_list_add(&options->request.id_files, &jm_cli_arena, arg);
        return 0;
    case HERE:
        submission->source.overrides.directory = ".";
        return 0;
    case EACH:
        submission->source.each = arg;
        return 0;
    case AGAIN:
        options->again = true;
        return 0;
    case RETRY:
        submission->retries = jm_cli_count("--retry", arg, 1);
        options->output.columns = jm_status_columns;
        return 0;
    case DRY_RUN:
        submission->dry_run = true;
        return 0;
    case WAIT:
        submission->wait = true;
        options->output.columns = jm_status_columns;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse_recovery(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    if (key != RESUME && key != RESEND && key != ABANDON)
        return ARGP_ERR_UNKNOWN;
    if (options->recovery && (options->recovery == JM_ABANDON) != (key == ABANDON))
        jm_cli_usage("--abandon drops what --resume or --resend would send; give one of them");
    /* --resume --resend is --resend. */
    options->recovery = JM_MAX(options->recovery, (enum jm_recovery)(JM_RESUME + key - RESUME));
    options->batch = arg ? arg : options->batch;
    return 0;
}

static const struct argp recovery_argp = {
    .options =
        (const struct argp_option[]){
            {"resume", RESUME, "BATCH", OPTION_ARG_OPTIONAL, "Submit the jobs that did not arrive"},
            {"resend", RESEND, "BATCH", OPTION_ARG_OPTIONAL,
             "Also submit those that may have arrived"},
            {"abandon", ABANDON, "BATCH", OPTION_ARG_OPTIONAL,
             "Drop the jobs that are not submitted yet"},
            {0},
        },
    .parser = parse_recovery,
};

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"exec", EXEC, "PROGRAM", 0, "Run PROGRAM with all the words that follow"},
            {"each", EACH, "FILE", 0, "Run --exec for each line, which replaces %s"},
            {"here", HERE, NULL, 0, "Run in this directory, with nothing copied"},
            {"queue", 'q', "QUEUE", 0, "Use this queue or partition"},
            {"native", NATIVE, "FLAG", 0, "Pass this flag or line to the scheduler"},
            {"workdir", WORKDIR, "DIR", 0, "Run the jobs under DIR, not ./jm-jobs"},
            {"id-file", 'f', "FILE", 0, "Also append the ids to FILE"},
            {"dry-run", DRY_RUN, NULL, 0, "Only print what would be submitted"},
            {"wait", WAIT, NULL, 0, "Wait for the jobs, and show how they ended"},
            {"retry", RETRY, "N", 0,
             "Wait, and retry up to N times the jobs that run out of memory or time"},
            {"again", AGAIN, NULL, 0,
             "Submit the chosen jobs again if they failed; for cancelled ones add --state "
             "cancelled"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "[FILE...]\n--again [ID...]",
    .children =
        (const struct argp_child[]){
            {.argp = &jm_target_argp},
            {&jm_jobs_argp, 0, "Jobs:", 1},

            {&jm_table_argp, 0, "Output:", 3},
            {&recovery_argp, 0, "Unfinished batches:", 2},
            {&jm_choice_argp, 0,
             "Choosing jobs for --again (also ids, receipts, -f, -g and --name):", 4},
            {0}},
    .doc = "Check jobs from JDL, batch scripts or records, and submit them if none has an error. "
           "With '--mem auto' or '--time auto', ask for what your earlier jobs needed.\v"
           "Examples:\n"
           "  jm-submit -T local job.jdl\n"
           "  jm-submit -T slurm --mem 16G --cpus 4 --time 2h --exec ./run.sh 7\n"
           "  jm-submit -T htcondor *.jdl | jm-status --wait\n"
           "  jm-submit -T slurm --mem auto --retry 3 job.sbatch\n"
           "  jm-submit --again -g reco\n"
           "  jm-submit --resume",
};

static bool has_overrides(const struct jm_overrides *given)
{
    return given->name || given->job_group || given->directory || given->sizes_memory ||
           given->sizes_time || given->memory_bytes || given->cpus || given->wall_time_s ||
           given->has_gpus || given->power > 0 || given->platforms.count || given->tags.count ||
           given->assignments.count || given->ignored.count;
}

static enum jm_status recover(const struct options *options)
{
    const struct jm_submission *submission = &options->submission;
    const struct jm_job_source *source = &submission->source;

    if (options->again || submission->retries || options->target.name || source->files.count ||
        source->command.count || source->is_new || submission->dry_run || submission->wait ||
        submission->id_file || submission->workdir || has_overrides(&source->overrides) ||
        source->literal)
        jm_cli_usage("an unfinished batch keeps its jobs and target: give only --option, -q or "
                     "--native, and name a batch as --resume=BATCH");
    if (options->recovery == JM_ABANDON && options->target.assignments.count)
        jm_cli_usage("--abandon sends nothing, so it takes no settings");
    return jm_recover(&(struct jm_recovery_options){options->recovery, options->batch,
                                                    options->target.assignments, jm_cli_config(),
                                                    options->output.output});
}

/* Options that follow --exec are the program's, so the job would go without that request. */
static void note_late_options(const struct jm_submission *submission)
{
    const struct jm_job_source *source = &submission->source;
    const struct {
        const char *name;
        bool given;
    } options[] = {
        {"--mem", source->overrides.memory_bytes || source->overrides.sizes_memory},
        {"--here", source->overrides.directory},
        {"--cpus", source->overrides.cpus},
        {"--time", source->overrides.wall_time_s || source->overrides.sizes_time},
        {"--gpus", source->overrides.has_gpus},
        {"--dry-run", submission->dry_run},
        {"--wait", submission->wait},
    };

    for (size_t word = 1; word < source->command.count; word++) {
        const char *text = source->command.items[word];
        for (size_t i = 0; i < JM_LENGTH(options); i++)
            if (!options[i].given &&
                jm_str_is((struct jm_str){text, strcspn(text, "=")}, options[i].name))
                jm_say("note: %s goes to the program; jm's own options come before --exec",
                       options[i].name);
    }
}

/* Every tool reads a JDL's memory by the same version, which the configured grid file may tell. */
static void learn_version(struct jm_submission *submission)
{
    const char *grid = jm_json_get_text(jm_cli_config(), "grid");

    if (!submission->source.version.major && grid && strcmp(grid, "live") != 0 &&
        strcmp(jm_json_get_text(submission->settings, "type"), "diracx") != 0)
        jm_cli_grid(&(struct jm_grid_options){0}, &submission->source.version);
}

static void choose_target(struct options *options)
{
    struct jm_submission *submission = &options->submission;
    struct jm_error err = {0};
    struct jm_list names = {0};

    submission->target =
        options->target.name ? options->target.name : jm_json_get_text(jm_cli_config(), "target");
    if (!submission->target) {
        jm_config_target_names(jm_cli_config(), &names, &jm_cli_arena);
        jm_cli_usage("no target: choose one with -T (%s), or set \"target\" as in jm-config(5)",
                     jm_list_join(&names, &jm_cli_arena, ", "));
    }
    submission->settings =
        jm_config_target(jm_cli_config(), submission->target, &options->target.assignments, &err);
    if (!submission->settings)
        exit(jm_cli_fail(&err));
    /* So that a slip in -o does not show only when the jobs have run. */
    if (jm_target_type_of(submission->settings)->await)
        jm_cli_check_columns(jm_status_columns, &submission->output);
}

/* The operands, -f, -g and --name choose the jobs, and -T says where they go. */
static enum jm_status submit_again(struct options *options)
{
    struct jm_submission *submission = &options->submission;
    struct jm_selection_request *request = &options->request;
    struct jm_job_source *source = &submission->source;

    if (source->command.count || source->is_new || source->each)
        jm_cli_usage("--again takes its jobs from the journal; leave out --exec, --each and --new");
    request->ids = source->files;
    if (source->overrides.job_group)
        jm_list_add(&request->groups, &jm_cli_arena, source->overrides.job_group);
    if (source->overrides.name)
        jm_list_add(&request->names, &jm_cli_arena, source->overrides.name);
    submission->id_file = source->overrides.job_group = source->overrides.name = NULL;
    request->target = request->mine ? options->target.name : NULL;
    request->goes_to = options->target.name;
    request->narrows_later = request->sends_again = true;
    jm_cli_need_selection(request);
    if (options->target.name)
        choose_target(options);
    return jm_submit_again(submission, request, &options->target.assignments);
}

static enum jm_status submit_new(struct options *options)
{
    struct jm_submission *submission = &options->submission;
    const struct jm_selection_request *request = &options->request;

    if (request->recent || request->mine || request->since_s || request->states)
        jm_cli_usage("--recent, --mine, --since and --state choose the jobs for --again");
    jm_cli_check_command(&submission->source);
    choose_target(options);
    jm_cli_need_jobs(&submission->source);
    learn_version(submission);
    note_late_options(submission);
    return jm_submit(submission);
}

static enum jm_status submit(struct options *options)
{
    struct jm_submission *submission = &options->submission;

    submission->output = options->output.output;
    submission->config = jm_cli_config();
    if (submission->wait || submission->retries)
        jm_cli_check_columns(jm_status_columns, &submission->output);
    enum jm_status status = options->again ? submit_again(options) : submit_new(options);
    json_decref(submission->settings);
    return status;
}

int main(int argc, char **argv)
{
    struct options options = {.submission.source.has_history = true,
                              .output = {"text,json,dirac", jm_receipt_columns}};

    jm_cli_parse(&argp, argc, argv, &options,
                 (const struct jm_completion[]){{"mem", "auto"}, {"time", "auto"}, {0}});
    int code = jm_cli_exit(options.recovery ? recover(&options) : submit(&options));
    jm_interrupt_deliver();
    return code;
}

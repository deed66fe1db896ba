#include <fnmatch.h>
#include <unistd.h>

#include "base/out.h"
#include "base/units.h"
#include "cli/cli.h"
#include "listing/layout.h"
#include "systems/lsf/lsf.h"
#include "systems/slurm/listing.h"
#include "systems/system.h"
#include "usage/usage.h"

#define UNITS "B,K,M,G,T,P"

enum {
    TO = JM_OPTION_FIRST,
    FROM,
    PER,
    COLUMNS,
    SUM_BY,
    SUGGEST,
    SQUEUE,
    SACCT,
    LEARN,
    FLAGS_FOR,
    CPUS,
    GPUS,
    TIME
};

struct options {
    struct jm_output_options table;
    struct jm_target_options target;
    struct jm_list operands;
    struct jm_listing listing; /* each input gets a copy */
    struct jm_sizes sizes;
    struct jm_layout layout;
    struct jm_lsf_site lsf_site;
    struct jm_job job;
    const char *columns, *flags_for;
    struct jm_list sum_by;
    bool suggests;
    int mode; /* SQUEUE, SACCT, LEARN, FLAGS_FOR or 0 */
};

static const struct argp_option option_list[] = {
    {"to", TO, "UNIT", 0, "Print sizes in B, K, M, G, T or P (rounded up), or as human"},
    {"from", FROM, "UNIT", 0, "Read a bare number in this unit"},
    {.doc = "Listings:"},
    {"squeue", SQUEUE, NULL, 0, "Run squeue; its own options follow --"},
    {"sacct", SACCT, NULL, 0, "Run sacct; its own options follow --"},
    {"columns", COLUMNS, "FORMAT", 0, "The format of rows that have no heading"},
    {"per", PER, "node|cpu", 0, "Whether squeue's %m is per node or per CPU"},
    {"sum-by", SUM_BY, "COLUMNS", 0,
     "Add up by any of user, account, partition, state, name, basis and job"},
    {"suggest", SUGGEST, NULL, 0, "Suggest memory and time for each job name"},
    {.doc = "Requests:"},
    {"flags-for", FLAGS_FOR, "TARGET", 0, "Print the flags that reserve SIZE on one host"},
    {"cpus", CPUS, "N", 0, "With this many cores"},
    {"gpus", GPUS, "N", 0, "With this many GPUs"},
    {"time", TIME, "DURATION", 0, "For this long"},
    {"learn", LEARN, NULL, 0, "Find an LSF site's settings in a job report"},
    {0},
};

static int64_t unit_of(const char *option, const char *arg, const char *choices)
{
    int64_t unit = jm_size_unit(jm_str_of(arg));

    if (!unit)
        jm_cli_choice(option, arg, choices);
    return unit ? unit : JM_READABLE_SIZES;
}

static void set_mode(struct options *options, int mode)
{
    if (options->mode && options->mode != mode)
        jm_cli_usage("give only one of --squeue, --sacct, --flags-for and --learn");
    options->mode = mode;
}

static void set_sum_keys(struct options *options, const char *arg)
{
    struct jm_list keys = {0};

    jm_list_split(&keys, &jm_cli_arena, jm_str_of(arg));
    if (!keys.count)
        jm_list_add(&keys, &jm_cli_arena, arg);
    options->sum_by.count = 0;
    for (size_t i = 0; i < keys.count; i++) {
        jm_cli_choice("--sum-by", keys.items[i], JM_SUM_KEYS);
        if (!jm_list_has_nocase(&options->sum_by, keys.items[i]))
            jm_list_add(&options->sum_by, &jm_cli_arena, keys.items[i]);
    }
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->target;
        state->child_inputs[1] = &options->table;
        return 0;
    case ARGP_KEY_ARG:
        jm_list_add(&options->operands, &jm_cli_arena, arg);
        return 0;
    case TO:
        options->table.output.size_unit = unit_of("--to", arg, UNITS ",human");
        return 0;
    case FROM:
        options->sizes.bare_unit = unit_of("--from", arg, UNITS);
        return 0;
    case PER:
        options->listing.per = jm_cli_choice("--per", arg, "node,cpu") ? JM_PER_CPU : JM_PER_NODE;
        return 0;
    case COLUMNS:
        options->columns = arg;
        return 0;
    case SUM_BY:
        options->table.columns = jm_sum_columns;
        set_sum_keys(options, arg);
        return 0;
    case SUGGEST:
        options->suggests = true;
        return 0;
    case FLAGS_FOR:
        options->flags_for = arg;
        set_mode(options, key);
        return 0;
    case SQUEUE:
    case SACCT:
    case LEARN:
        set_mode(options, key);
        return 0;
    case CPUS:
        options->job.cpus = jm_cli_count("--cpus", arg, 1);
        return 0;
    case GPUS:
        options->job.gpus = jm_cli_count("--gpus", arg, 0);
        return 0;
    case TIME:
        options->job.wall_time_s = jm_cli_duration("--time", arg);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = option_list,
    .parser = parse_option,
    .args_doc =
        "[SIZE... | FILE...]\n--squeue [-- SQUEUE-OPTION...]\n--sacct [-- SACCT-OPTION...]\n"
        "--flags-for TARGET [--cpus N] SIZE\n--learn [REPORT...] [-- BSUB-FLAG...]",
    .doc = "Tell what jobs hold and use, and what to ask for, from what Slurm, LSF or HTCondor "
           "printed.\v"
           "Examples:\n"
           "  jm-mem --to M 1.5G\n"
           "  jm-mem --squeue --sum-by user -- --partition batch\n"
           "  jm-mem --sacct -- -j 4711\n"
           "  jm-mem --sacct --suggest -- --starttime now-7days\n"
           "  jm-mem --flags-for lsf --option reserve=per_task --cpus 6 768M",
    .children = (const struct argp_child[]){{&jm_target_argp, 0, "Sites:", 3},
                                            {&jm_table_argp, 0, "Output:", 4},
                                            {0}},
};

static const struct jm_completion completions[] = {
    {"to", UNITS ",human"},
    {"from", UNITS},
    {"per", "node,cpu"},
    {"sum-by", JM_SUM_KEYS},
    {"flags-for", .list = jm_cli_target_names},
    {0},
};

/* Unless a target was named, settings are for reading LSF's output. */
static const char *name_of(const struct jm_target_options *target)
{
    return target->name ? target->name : jm_config_usual_of(jm_cli_config(), "lsf");
}

/* A new reference. */
static json_t *settings_of(const struct jm_target_options *target)
{
    struct jm_error err = {0};
    json_t *settings =
        jm_config_target(jm_cli_config(), name_of(target), &target->assignments, &err);

    if (!settings)
        exit(jm_cli_fail(&err));
    return settings;
}

static enum jm_status print_flags(struct options *options)
{
    struct jm_error err = {0};

    if (options->operands.count != 1)
        jm_cli_usage("--flags-for takes one size, as in: --flags-for slurm --cpus 4 16G");
    if (options->target.name)
        jm_cli_usage("--flags-for already names the target; leave out -T");
    options->target.name = options->flags_for;
    const char *size = options->operands.items[0];
    const char *fault =
        jm_size_parse(jm_str_of(size), options->sizes.bare_unit, &options->job.memory_bytes);
    if (fault || !options->job.memory_bytes) {
        jm_say("'%s' %s", size, fault ? fault : "reserves nothing; give the size that is needed");
        return JM_NO;
    }
    for (size_t i = 0; i < options->target.assignments.count; i++)
        if (fnmatch("@(queue|account|qos|native)=*", options->target.assignments.items[i],
                    FNM_EXTMATCH) == 0)
            jm_cli_usage("--flags-for gives only the flags for resources; add '%s' yourself",
                         options->target.assignments.items[i]);
    json_t *settings = settings_of(&options->target);
    jm_flags_print(&options->job, settings, options->table.output.format == JM_FORMAT_JSON, &err);
    json_decref(settings);
    return err.status ? jm_say_error(&err) : JM_OK;
}

static void default_to_stdin(struct jm_list *files, const char *advice)
{
    jm_cli_need_input(files, advice);
    if (!files->count)
        jm_list_add(files, &jm_cli_arena, "-");
}

static enum jm_status learn(const struct options *options)
{
    struct jm_list files = {0}, flags = {0};

    for (size_t i = 0; i < options->operands.count; i++) {
        const char *word = options->operands.items[i];
        bool is_flag = flags.count || (word[0] == '-' && word[1]); /* with all that follows one */
        jm_list_add(is_flag ? &flags : &files, &jm_cli_arena, word);
    }
    default_to_stdin(&files, "name a job report, the file that bsub -o wrote");
    return jm_flags_learn(name_of(&options->target), &files,
                          jm_list_join(&flags, &jm_cli_arena, " "),
                          options->table.output.format == JM_FORMAT_JSON);
}

static enum jm_status read_operand(const struct options *options, const char *operand)
{
    struct jm_listing listing = options->listing;
    struct jm_input in;

    if (strcmp(operand, "-") == 0 || access(operand, F_OK) == 0) {
        jm_input_open(&in, operand, NULL);
        listing.in = &in;
        if (!jm_listing_read(&listing))
            jm_sizes_read(&options->sizes, &in);
        return jm_input_close(&in);
    }
    const char *fault = jm_sizes_print(&options->sizes, jm_str_of(operand));
    if (fault)
        jm_say("'%s' %s%s", operand, jm_is_digit(*operand) ? "" : "names no file, and ", fault);
    return fault ? JM_NO : JM_OK;
}

static struct jm_usage_report *open_report(const struct options *options, struct jm_error *err)
{
    const struct jm_output *output = &options->table.output;

    if (options->suggests && options->sum_by.count)
        jm_cli_usage("give only one of --suggest and --sum-by");
    if (options->suggests)
        return jm_report_suggestions(output, err);
    return options->sum_by.count ? jm_report_sums(output, &options->sum_by, err)
                                 : jm_report_jobs(output, err);
}

static enum jm_status read_all(struct options *options)
{
    struct jm_listing *listing = &options->listing;
    struct jm_error err = {0};
    enum jm_status status = JM_OK;

    if (!options->mode)
        default_to_stdin(&options->operands, "give a size or a file, or try --squeue");
    json_t *settings = settings_of(&options->target);
    options->lsf_site = jm_lsf_site(settings);
    json_decref(settings);
    listing->site = &options->lsf_site;
    listing->dialects = jm_system_listings();
    listing->layout = options->columns ? &options->layout : NULL;
    options->sizes.output = &options->table.output;

    if (options->columns &&
        jm_layout_from_format(&options->layout, listing->dialects, options->columns, &err) < 0)
        return jm_say_error(&err);
    struct jm_usage_report *report = open_report(options, &err);
    if (!report)
        return jm_say_error(&err);
    listing->emit = report->add;
    listing->context = report;
    if (options->mode == SQUEUE)
        status = jm_slurm_read_squeue(*listing, &options->operands);
    else if (options->mode == SACCT)
        status = jm_slurm_read_sacct(*listing, &options->operands);
    for (size_t i = 0; !options->mode && i < options->operands.count; i++)
        status = jm_worse(status, read_operand(options, options->operands.items[i]));
    return jm_worse(status, report->close(report));
}

int main(int argc, char **argv)
{
    struct options options = {.table = {"text,json", jm_memory_columns}};
    const struct jm_job *job = &options.job;

    jm_job_init(&options.job);
    jm_cli_parse(&argp, argc, argv, &options, completions);
    if (options.mode == FLAGS_FOR)
        return jm_cli_exit(print_flags(&options));
    if (job->cpus != JM_UNSET || job->gpus != JM_UNSET || job->wall_time_s != JM_UNSET)
        jm_cli_usage("--cpus, --gpus and --time need --flags-for");
    return jm_cli_exit(options.mode == LEARN ? learn(&options) : read_all(&options));
}

#include "cli/cli.h"
#include "finding/report.h"
#include "lint/lint.h"
#include "match/pool.h"
#include "systems/system.h"

enum { FIX = JM_OPTION_FIRST, DIFF, UNSAFE, STRICT, EXPLAIN, LIST_RULES, STDIN_NAME, PARTITIONS };

struct options {
    struct jm_lint_options lint;
    struct jm_grid_options grid;
    struct jm_output_options output;
    struct jm_list files;
    const char *partitions;
    bool explains;
    const struct jm_rule *rule;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->lint.version;
        state->child_inputs[1] = &options->grid;
        state->child_inputs[2] = &options->lint.ignored;
        state->child_inputs[3] = &options->output;
        return 0;
    case ARGP_KEY_ARG:
        jm_list_add(&options->files, &jm_cli_arena, arg);
        return 0;
    case FIX:
    case DIFF:
        if (options->lint.mode != JM_LINT_DIFF)
            options->lint.mode = key == FIX ? JM_LINT_FIX : JM_LINT_DIFF;
        return 0;
    case UNSAFE:
        options->lint.unsafe_fixes = true;
        return 0;
    case PARTITIONS:
        options->partitions = arg;
        return 0;
    case STRICT:
        options->lint.strict = true;
        return 0;
    case EXPLAIN:
    case LIST_RULES:
        options->explains = true;
        options->rule = key == EXPLAIN ? jm_cli_rule("--explain", arg) : NULL;
        return 0;
    case STDIN_NAME:
        options->lint.stdin_name = arg;
        return 0;
    case ARGP_KEY_END:
        if (options->lint.unsafe_fixes && options->lint.mode == JM_LINT_REPORT)
            jm_cli_usage("--unsafe-fixes goes with --fix, or with --diff to see them first");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"strict", STRICT, NULL, 0, "Fail on a warning too"},
            {"partitions", PARTITIONS, "FILE", 0,
             "Check scripts against Slurm's partitions, or 'live'"},
            {"explain", EXPLAIN, "RULE", 0, "Say what a rule is about, with examples"},
            {"list-rules", LIST_RULES, NULL, 0, "List the rules"},
            {"fix", FIX, NULL, 0, "Correct the mistakes that have one clear fix"},
            {"diff", DIFF, NULL, 0, "Show what --fix would change"},
            {"unsafe-fixes", UNSAFE, NULL, 0, "Also make the fixes that guess what you meant"},
            {"stdin-filename", STDIN_NAME, "NAME", 0, "Show NAME in place of <stdin>"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &jm_dirac_argp},
                                            {.argp = &jm_grid_argp},
                                            {.argp = &jm_ignore_argp},
                                            {.argp = &jm_format_argp},
                                            {0}},
    .args_doc = "[FILE...]",
    .doc = "Find what would be refused, misread or left waiting in JDL, in scripts with #SBATCH or "
           "#BSUB lines, and in HTCondor submit files.\v"
           "Examples:\n"
           "  jm-jdl-lint reco.jdl\n"
           "  jm-jdl-lint --grid grid.cfg --format gcc reco.jdl\n"
           "  jm-jdl-lint --dirac 9 --diff --unsafe-fixes old.jdl\n"
           "  jm-jdl-lint --explain ram-unit",
};

int main(int argc, char **argv)
{
    static const struct jm_completion completions[] = {
        {"", "jdl"}, {"explain", .list = jm_cli_rule_ids}, {0}};
    json_t *settings = NULL;
    struct options options = {.output.formats = "text,gcc,json"};

    jm_cli_parse(&argp, argc, argv, &options, completions);
    options.lint.output = options.output.output;
    if (options.explains) {
        if (options.rule)
            jm_explain_rule(options.rule, &options.lint.output);
        else
            jm_list_rules(jm_system_rules(), &options.lint.output);
        return jm_cli_exit(JM_OK);
    }
    jm_cli_need_input(&options.files, "name a JDL file or a script, or pipe one in");

    options.lint.site = jm_cli_grid(&options.grid, &options.lint.version);
    if (options.partitions) {
        struct jm_error err = {0};
        settings = jm_config_target(jm_cli_config(), jm_config_usual_of(jm_cli_config(), "slurm"),
                                    &(struct jm_list){0}, &err);
        if (!settings)
            return jm_cli_fail(&err);
        options.lint.partitions =
            jm_cli_cluster(options.partitions, settings, &(struct jm_resource_filter){0});
    }
    enum jm_status status = jm_lint_files(&options.lint, &options.files);

    jm_pool_free(options.lint.partitions);
    json_decref(settings);
    return jm_cli_exit(status);
}

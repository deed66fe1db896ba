#include "cli/cli.h"

#include "jdl/reader.h"
#include "jdl/value.h"
#include "record/read.h"
#include "systems/system.h"

enum { DIRAC = JM_OPTION_FIRST, LITERAL, MEM, CPUS, GPUS, TIME, POWER, PLATFORM, TAG, SET, NAME };

static error_t parse_dirac(int key, char *arg, struct argp_state *state)
{
    struct jm_version *version = state->input;
    const char *text = arg, *origin = "--dirac";

    if (key == ARGP_KEY_INIT)
        jm_cli_offer((struct jm_completion){"dirac", "8,9"});
    if (key == ARGP_KEY_END && !version->major) {
        text = jm_json_get_text(jm_cli_config(), "dirac");
        origin = "the configuration's 'dirac'";
    } else if (key != DIRAC) {
        return ARGP_ERR_UNKNOWN;
    }
    if (text && !jm_jdl_version_parse(text, version))
        jm_cli_usage("%s: unknown version '%s'; give 8, 9 or a full one such as 9.0.14", origin,
                     text);
    return 0;
}

const struct argp jm_dirac_argp = {
    .options =
        (const struct argp_option[]){
            {"dirac", DIRAC, "VERSION", 0, "DIRAC's version: 8, 9, or a full one"}, {0}},
    .parser = parse_dirac,
};

static error_t parse_override(int key, const char *arg, struct jm_overrides *overrides)
{
    switch (key) {
    case NAME:
        overrides->name = arg;
        return 0;
    case 'g':
        overrides->job_group = arg;
        return 0;
    case MEM:
        overrides->memory_bytes = 0;
        if (!(overrides->sizes_memory = strcasecmp(arg, "auto") == 0) &&
            !(overrides->memory_bytes = jm_cli_size("--mem", arg)))
            jm_cli_usage("--mem: the size must be above 0");
        return 0;
    case CPUS:
        overrides->cpus = jm_cli_count("--cpus", arg, 1);
        return 0;
    case GPUS:
        overrides->gpus = jm_cli_count("--gpus", arg, 0);
        overrides->has_gpus = true;
        return 0;
    case TIME:
        overrides->sizes_time = strcasecmp(arg, "auto") == 0;
        overrides->wall_time_s = overrides->sizes_time ? 0 : jm_cli_duration("--time", arg);
        return 0;
    case POWER:
        if (!jm_str_double(jm_str_of(arg), &overrides->power) || overrides->power <= 0)
            jm_cli_usage("--power: '%s' is not a DB12 score, a number such as 12.5", arg);
        return 0;
    case PLATFORM:
        jm_list_split(&overrides->platforms, &jm_cli_arena, jm_str_of(arg));
        return 0;
    case TAG:
        jm_list_split(&overrides->tags, &jm_cli_arena, jm_str_of(arg));
        return 0;
    case SET:
        if (!strchr(arg, '=') || *arg == '=')
            jm_cli_usage("--set: write ATTRIBUTE=VALUE, not '%s'", arg);
        jm_list_add(&overrides->assignments, &jm_cli_arena, arg);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse_jobs(int key, char *arg, struct argp_state *state)
{
    struct jm_job_source *source = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &source->version;
        state->child_inputs[1] = &source->overrides.ignored;
        source->languages = jm_system_languages();
        source->overrides.attributes = &jm_jdl_attribute_hooks;
        jm_cli_offer((struct jm_completion){"", "jdl"});
        jm_cli_offer((struct jm_completion){"set", .list = jm_attribute_names});
        return 0;
    case ARGP_KEY_ARG:
        jm_list_add(&source->files, &jm_cli_arena, arg);
        return 0;
    case LITERAL:
        source->literal = true;
        return 0;
    case 'n':
        source->is_new = true;
        return 0;
    case ARGP_KEY_END:
        if ((source->overrides.sizes_memory || source->overrides.sizes_time) &&
            !source->has_history)
            jm_cli_usage(
                "only jm-submit takes 'auto'; jm-mem --suggest shows what it would ask for");
        if (source->files.count && (source->is_new || source->command.count))
            jm_cli_usage("%s describes a job by itself and reads no file such as '%s'",
                         source->is_new ? "--new" : "--exec", source->files.items[0]);
        return 0;
    default:
        return parse_override(key, arg, &source->overrides);
    }
}

const struct argp jm_jobs_argp = {
    .options =
        (const struct argp_option[]){
            {"literal", LITERAL, NULL, 0, "Read JDL as DIRAC would, with no repair"},
            {"new", 'n', NULL, 0, "Read nothing: the options describe one job"},
            {"mem", MEM, "SIZE", 0, "Need this much memory in all, as 16G"},
            {"cpus", CPUS, "N", 0, "Need N cores"},
            {"gpus", GPUS, "N", 0, "Need N GPUs"},
            {"time", TIME, "DURATION", 0, "Need this wall time, as 2h30m"},
            {"power", POWER, "DB12", 0, "Convert time and work at this CPU power"},
            {"platform", PLATFORM, "NAME", 0, "Run on this platform"},
            {"tag", TAG, "TAG", 0, "Add a tag"},
            {"name", NAME, "NAME", 0, "Give the jobs this name"},
            {"job-group", 'g', "GROUP", 0, "Put them in this group"},
            {"set", SET, "NAME=VALUE", 0, "Set a JDL attribute"},
            {0},
        },
    .parser = parse_jobs,
    .children =
        (const struct argp_child[]){{.argp = &jm_dirac_argp}, {.argp = &jm_ignore_argp}, {0}},
};

void jm_cli_need_jobs(const struct jm_job_source *source)
{
    if (!source->is_new && !source->command.count)
        jm_cli_need_input(&source->files,
                          "name a JDL file or a batch script, pipe jobs in, or use --new");
}

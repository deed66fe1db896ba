#include "cli/cli.h"
#include "listing/listing.h"
#include "match/match.h"
#include "systems/dirac/pool.h"
#include "systems/dirac/queue.h"

#include "systems/slurm/pool.h"
#include "systems/system.h"

#define GROUPINGS "job,resource"
enum {
    PILOT = JM_OPTION_FIRST,
    PARTITIONS,
    SLOTS,
    BANNED,
    CHECK_PLATFORM,
    BY,
    SELECT,
    AGAINST,
    AUDIT
};

struct options {
    struct jm_match match;
    struct jm_grid_options grid;
    struct jm_target_options target;
    struct jm_output_options output;
    struct jm_resource_filter selection;
    struct jm_circumstances circumstances;
    const char *pilots, *partitions, *slots, *against;
    enum jm_status (*question)(const struct jm_match *);
    const char *asked_by; /* the option that chose it */
};

static void choose(struct options *options, const char *option,
                   enum jm_status (*question)(const struct jm_match *))
{
    if (options->asked_by && options->question != question)
        jm_cli_usage("%s and %s ask different questions; give one", options->asked_by, option);
    options->asked_by = option;
    options->question = question;
    options->selection.keep_others = question == jm_match_load || question == jm_match_audit;
    options->output.columns = question == jm_match_load ? jm_load_columns : jm_match_columns;
}

static const char *resource_option(const struct options *o)
{
    if (o->pilots)
        return "--pilot";
    return o->slots ? "--slots" : "--partitions";
}

static void check_usage(const struct options *o)
{
    const struct jm_output *output = &o->output.output;
    bool columns = output->columns || output->no_header;
    bool has_own_form = o->question == jm_match_audit || o->question == jm_match_against;

    if (o->partitions && o->slots)
        jm_cli_usage("give only one of --partitions and --slots");
    if ((o->partitions || o->slots) &&
        (o->pilots || o->grid.path || o->circumstances.banned.count ||
         o->circumstances.check_platform || o->selection.sites.count))
        jm_cli_usage("%s; leave out the options for DIRAC",
                     o->slots ? "--slots is for HTCondor" : "--partitions is for Slurm");
    if (!o->partitions && (o->target.name || o->target.assignments.count))
        jm_cli_usage("-T and --option describe a Slurm target; add --partitions");
    if (has_own_form &&
        (o->pilots || (o->question == jm_match_audit && (o->partitions || o->slots))))
        jm_cli_usage("%s does not work with %s; give --grid instead", o->asked_by,
                     resource_option(o));
    if (o->match.explain && (columns || o->question != jm_match_jobs))
        jm_cli_usage("--explain prints its own table; leave out %s", columns ? "-o" : o->asked_by);
    if (columns && (has_own_form || o->question == jm_match_select))
        jm_cli_usage("%s has no columns; leave out -o and --no-header", o->asked_by);
    if (o->question == jm_match_audit && (o->match.source.files.count || o->match.source.is_new))
        jm_cli_usage("--audit reads no job; name the grid file with --grid");
}

static error_t parse_resource(int key, char *arg, struct options *options)
{
    switch (key) {
    case PILOT:
        options->pilots = arg;
        return 0;
    case PARTITIONS:
        options->partitions = arg;
        return 0;
    case SLOTS:
        options->slots = arg;
        return 0;
    case 'S':
        jm_list_split(&options->selection.sites, &jm_cli_arena, jm_str_of(arg));
        return 0;
    case 'q':
        jm_list_split(&options->selection.patterns, &jm_cli_arena, jm_str_of(arg));
        return 0;
    case BANNED:
        jm_list_split(&options->circumstances.banned, &jm_cli_arena, jm_str_of(arg));
        return 0;
    case CHECK_PLATFORM:
        options->circumstances.check_platform = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->grid;
        state->child_inputs[1] = &options->target;
        state->child_inputs[2] = &options->match.source;
        state->child_inputs[3] = &options->output;
        return 0;
    case 'F':
        options->match.explain = true;
        return 0;
    case BY:
        choose(options, "--by",
               jm_cli_choice("--by", arg, GROUPINGS) ? jm_match_load : jm_match_jobs);
        return 0;
    case SELECT:
        choose(options, "--select", jm_match_select);
        return 0;
    case AGAINST:
        options->against = arg;
        choose(options, "--against", jm_match_against);
        return 0;
    case AUDIT:
        choose(options, "--audit", jm_match_audit);
        return 0;
    default:
        return parse_resource(key, arg, options);
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"pilot", PILOT, "FILE", 0, "Match pilots, from JSON or a log, instead of queues"},
            {"partitions", PARTITIONS, "FILE", 0, "Slurm's partitions from scontrol, or 'live'"},
            {"slots", SLOTS, "FILE", 0, "HTCondor's slots from condor_status, or 'live'"},
            {"site", 'S', "A,B", 0, "Only the resources at these sites"},
            {"queue", 'q', "GLOB", 0, "Only the resources whose name matches GLOB"},
            {"banned", BANNED, "A,B", 0, "Treat these sites as banned"},
            {"check-platform", CHECK_PLATFORM, NULL, 0, "Act as if DIRAC 8's CheckPlatform is on"},
            {NULL, 0, NULL, 0, "Questions:", 2},
            {"by", BY, "WHAT", 0, "Report by job (the default) or by resource"},
            {"explain", 'F', NULL, 0, "Show every check of every resource"},
            {"select", SELECT, NULL, 0, "Pass on the jobs that fit, for jm-submit"},
            {"against", AGAINST, "OLD", 0,
             "Show the jobs that gain or lose a queue, compared with OLD"},
            {"audit", AUDIT, NULL, 0, "Check the grid file itself"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{&jm_grid_group_argp},
                                            {&jm_target_argp},
                                            {&jm_jobs_argp, 0, "Jobs:", 3},
                                            {&jm_table_argp, 0, "Output:", 4},
                                            {0}},
    .args_doc = "[FILE...]",
    .doc = "Say where jobs can run, why they cannot, and what would help.\v"
           "Examples:\n"
           "  jm-match --grid grid.cfg --explain reco.jdl\n"
           "  scontrol show job | jm-match --partitions new.txt --against live\n"
           "  jm-match --partitions live -n --mem 300G --cpus 4 --time 3d\n"
           "  jm-match --grid grid.cfg --by resource waiting/*.jdl",
};

/* What is open, to be closed however the command ends. */
static struct {
    struct jm_pool *pool, *old;
    struct jm_grid *old_grid;
    json_t *pilots, *settings;
} held;

static void release_held(void)
{
    jm_pool_free(held.pool);
    jm_pool_free(held.old);
    jm_grid_free(held.old_grid);
    json_decref(held.pilots);
    json_decref(held.settings);
}

/* End the command if a step has failed, with ERR or with a STATUS that was said. */
static void require(struct jm_error *err, enum jm_status status)
{
    if (err->status)
        exit(jm_cli_fail(err));
    if (status)
        exit(jm_cli_exit(status));
}

/* Slurm's settings are those of -T, else of the configuration's target if that is a Slurm. */
static void open_cluster(struct options *options, struct jm_error *err)
{
    const char *name =
        options->target.name ? options->target.name : jm_config_usual_of(jm_cli_config(), "slurm");

    held.settings = jm_config_target(jm_cli_config(), name, &options->target.assignments, err);
    require(err, JM_OK);
    const json_t *slurm = options->slots ? NULL : held.settings;
    held.pool =
        jm_cli_cluster(slurm ? options->partitions : options->slots, slurm, &options->selection);
    options->selection.may_be_absent = true;
    if (options->against)
        held.old = jm_cli_cluster(options->against, slurm, &options->selection);
    if (options->against && slurm)
        jm_pool_changed_from(held.pool, held.old);
}

static void open_old_grid(struct options *options, struct jm_version version, struct jm_error *err)
{
    enum jm_status status;

    held.old_grid = jm_grid_load(options->against, version, &status);
    require(err, status);
    held.old_grid->drafts = options->match.source.is_new;
    jm_grid_choose(held.old_grid, options->grid.vo, options->grid.group, err);
    require(err, JM_OK);
    options->selection.may_be_absent = true;
    /* A ban is one of the changes. */
    struct jm_circumstances before = {.check_platform = options->circumstances.check_platform};
    if (jm_str_is(jm_str_of(held.old_grid->name), "live"))
        jm_dirac_ask_bans(held.old_grid, &before.banned);
    held.old = jm_pool_of_queues(held.old_grid, &before, &options->selection, err);
    require(err, JM_OK);
}

static void open_dirac(struct options *options, struct jm_error *err)
{
    struct jm_version *version = &options->match.source.version, stated = *version;
    struct jm_grid *grid = jm_cli_grid(&options->grid, version);
    const struct jm_list *banned = &options->circumstances.banned;
    struct jm_input in;

    grid->drafts = options->match.source.is_new;
    for (size_t i = 0; i < banned->count; i++)
        if (!jm_grid_has_site(grid, banned->items[i]))
            jm_cli_usage("--banned: the grid has no site '%s'; %s", banned->items[i],
                         jm_list_hint(&grid->sites, &jm_cli_arena, banned->items[i]));
    if (options->circumstances.check_platform && !jm_grid_is_8(grid))
        jm_cli_usage("--check-platform is an option of DIRAC 8 only; leave it out");
    const char *unchecked = NULL;
    if (jm_str_is(jm_str_of(grid->name), "live"))
        unchecked = jm_dirac_ask_bans(grid, &options->circumstances.banned);
    if (options->pilots) {
        jm_input_open(&in, options->pilots, NULL);
        held.pilots = jm_pilots_read(&in);
        require(err, jm_input_close(&in));
        jm_pilots_version(held.pilots, version);
        grid->version = *version;
        held.pool = jm_pool_of_pilots(grid, held.pilots, in.name, &options->circumstances,
                                      &options->selection, err);
    } else if (grid->name) {
        held.pool = jm_pool_of_queues(grid, &options->circumstances, &options->selection, err);
    } else {
        jm_cli_usage(
            "no resources: give --grid FILE, --grid live, --pilot FILE or --partitions live");
    }
    require(err, JM_OK);
    held.pool->unchecked = unchecked;
    if (options->against)
        open_old_grid(options, stated, err);
}

/* Without this, the output of squeue would be read as JDL, with an error for each row. */
static const char *refuse_listing(struct jm_str start)
{
    const struct jm_listing_dialect *dialect = jm_listing_dialect_of(jm_system_listings(), start);

    return dialect ? dialect->match_refusal : NULL;
}

int main(int argc, char **argv)
{
    struct options options = {.question = jm_match_jobs,
                              .output = {.formats = "text,json", .columns = jm_match_columns}};
    struct jm_error err = {0};

    jm_cli_parse(&argp, argc, argv, &options,
                 (const struct jm_completion[]){{"by", GROUPINGS},
                                                {"partitions", "live"},
                                                {"slots", "live"},
                                                {"against", "live"},
                                                {"grid", "live"},
                                                {0}});
    check_usage(&options);
    if (options.question != jm_match_audit)
        jm_cli_need_jobs(&options.match.source);
    atexit(release_held);
    options.match.source.backlogs = jm_system_backlogs();
    options.match.source.refusal = refuse_listing;
    if (options.partitions || options.slots)
        open_cluster(&options, &err);
    else
        open_dirac(&options, &err);
    options.match.pool = held.pool;
    options.match.old = held.old;
    options.match.output = options.output.output;
    options.match.source.relay_faults =
        options.question == jm_match_select || jm_output_is_records(&options.match.output);
    return jm_cli_exit(options.question(&options.match));
}

#include "base/out.h"
#include "base/term.h"
#include "cli/cli.h"
#include "job/job.h"
#include "systems/dirac/check.h"

#define FORMS "json,jdl,requirements"
enum form { TO_JSON, TO_JDL, TO_REQUIREMENTS };
enum { TO = JM_OPTION_FIRST };

struct options {
    struct jm_job_source source;
    struct jm_grid_options grid;
    enum form form;
    const char *directory;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->source;
        state->child_inputs[1] = &options->grid;
        return 0;
    case TO:
        options->form = (enum form)jm_cli_choice("--to", arg, FORMS);
        return 0;
    case 'D':
        options->directory = arg;
        return 0;
    case ARGP_KEY_END:
        if (options->directory && options->form != TO_JDL)
            jm_cli_usage("-D writes only JDL files; add --to jdl");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {NULL, 0, NULL, 0, "Output:", 1},
            {"to", TO, "FORM", 0, "Write json (the default), jdl or requirements"},
            {"directory", 'D', "DIR", 0, "Write each JDL to a file of its own in DIR"},
            {0},
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){{&jm_jobs_argp, 0, "Jobs:", 2},
                                            {&jm_grid_group_argp, 0, "DIRAC:", 3},
                                            {0}},
    .args_doc = "[FILE...]",
    .doc = "Turn JDL, batch scripts, submit files or records into job records, clean JDL, or what "
           "DIRAC's task queue would hold.\v"
           "Examples:\n"
           "  jm-normalize reco.jdl | jq .memory_bytes\n"
           "  jm-normalize --time 5h --power 20 --dirac 9 --to jdl reco.jdl\n"
           "  jm-normalize --grid grid.cfg --to requirements reco.jdl\n"
           "  jm-normalize --dirac 8 old.jdl | jm-normalize --dirac 9 --to jdl",
};

static int write_record(struct jm_job *job, struct jm_arena *arena, void *context,
                        struct jm_error *err)
{
    (void)arena, (void)context, (void)err;
    jm_job_write_record(&jm_out, job);
    return 0;
}

/* Fail if JOB, from a batch script, is one that DIRAC cannot run; else say what it loses there. */
static int check_batch_job(const struct jm_job *job, struct jm_arena *arena, struct jm_error *err)
{
    static size_t notes;
    int64_t memory_share = JM_MAX(job->memory_per_node_bytes,
                                  JM_MAX(job->memory_per_cpu_bytes, job->memory_per_gpu_bytes));
    const struct {
        bool is_asked, is_essential;
        const char *what;
    } requests[] = {
        {job->array, true, "an array"},
        {job->nodes > 1 || job->max_nodes > 1 || jm_pairs_find(&job->directives, "hetjob"), true,
         "several nodes"},
        {memory_share != JM_UNSET && job->memory_bytes == JM_UNSET, true,
         "memory for each node, CPU or GPU when the total is not known"},
        {job->gpus_per_node > 0 && job->gpus == JM_UNSET, true, "GPUs on each node"},
        {job->tasks > 1, false, "tasks"},
        {job->queue, false, "queue"},
        {job->account, false, "account"},
        {job->qos, false, "qos"},
        {job->constraint, false, "constraint"},
    };
    struct jm_list lost = {0};

    for (size_t i = 0; i < JM_LENGTH(requests); i++) {
        if (requests[i].is_asked && requests[i].is_essential)
            return jm_fail(err, JM_NO, "JDL cannot ask for %s", requests[i].what);
        if (requests[i].is_asked)
            jm_list_add(&lost, arena, requests[i].what);
    }
    for (size_t i = 0; i < job->directives.count; i++)
        jm_list_add(&lost, arena, job->directives.items[i].name);
    if (lost.count && notes++ < JM_MAX_MESSAGES)
        jm_say("%s: not carried over to DIRAC as written: %s", jm_job_label(job),
               jm_list_join(&lost, arena, ", "));
    return 0;
}

static int check_for_jdl(struct jm_job *job, struct jm_arena *arena, void *grid,
                         struct jm_error *err)
{
    if (check_batch_job(job, arena, err) < 0)
        return -1;
    return jm_requirements_check_work(job, arena, grid, err);
}

static int write_requirements(struct jm_job *job, struct jm_arena *arena, void *grid,
                              struct jm_error *err)
{
    struct jm_requirements requirements;

    if (check_batch_job(job, arena, err) < 0 ||
        jm_requirements_of(grid, job, arena, &requirements, err) < 0)
        return -1;
    jm_requirements_write(&jm_out, grid, jm_job_label(job), &requirements);
    return 0;
}

int main(int argc, char **argv)
{
    struct options options = {0};

    jm_cli_parse(&argp, argc, argv, &options, (const struct jm_completion[]){{"to", FORMS}, {0}});
    jm_cli_need_jobs(&options.source);
    struct jm_grid *grid = NULL;
    /* Otherwise a grid could tell only the version, and a configured one may be slow to ask. */
    if (options.form != TO_JSON || options.grid.path || !options.source.version.major) {
        grid = jm_cli_grid(&options.grid, &options.source.version);
        grid->drafts = options.source.is_new;
    }
    if (options.form == TO_JDL)
        return jm_cli_exit(
            jm_jdl_write_files(&options.source, options.directory, check_for_jdl, grid));
    options.source.relay_faults = true;
    return jm_cli_exit(jm_jobs_read(
        &options.source, options.form == TO_JSON ? write_record : write_requirements, grid));
}

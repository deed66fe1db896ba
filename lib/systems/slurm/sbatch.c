#include "systems/slurm/sbatch.h"

#define RULE JM_DEFINE_RULE
#include "systems/slurm/rules.def"
#undef RULE

const struct jm_rule *const jm_sbatch_rules[] = {
#define RULE JM_LIST_RULE
#include "systems/slurm/rules.def"
    NULL,
};

static void describe_job(struct jm_script *script)
{
    const struct jm_script_part *part = &script->first;
    struct jm_directive *array = jm_script_find(part, "--array");
    struct jm_job *job = &script->job;

    job->name = jm_script_hold_text(part, "--job-name");
    job->std_out = jm_script_hold_text(part, "--output");
    job->std_err = jm_script_hold_text(part, "--error");
    job->queue = jm_script_hold_text(part, "--partition");
    job->account = jm_script_hold_text(part, "--account");
    job->qos = jm_script_hold_text(part, "--qos");
    job->constraint = jm_script_hold_text(part, "--constraint");
    job->wall_time_s = jm_script_hold_amount(part, "--time");
    if (array) {
        jm_sbatch_set_array(script, array);
        array->is_held = true;
    }
    jm_sbatch_total(part, job);
}

/* The later parts of a heterogeneous job are only checked. */
static void read_other_parts(struct jm_script *script, size_t index)
{
    for (bool more = true; more;) {
        struct jm_script_part part = {0};
        struct jm_job job;

        more = jm_sbatch_parse(script, &part, &index);
        jm_script_settle(script, &part, NULL);
        jm_job_init(&job);
        jm_sbatch_total(&part, &job);
        jm_sbatch_check_request(script, &part, &job);
    }
    script->job.cpus = script->job.memory_bytes = script->job.gpus = JM_UNSET;
    jm_pairs_set(&script->job.directives, script->source.arena, "hetjob", "");
}

static void read_script(struct jm_script *script)
{
    size_t index = 0;
    bool has_parts = jm_sbatch_parse(script, &script->first, &index);

    jm_script_settle(script, &script->first, NULL);
    jm_sbatch_check_foreign(script);
    describe_job(script);
    jm_sbatch_check_request(script, &script->first, &script->job);
    jm_sbatch_check_script(script);
    if (has_parts)
        read_other_parts(script, index);
}

static const struct jm_dialect dialect = {
    .scheduler = "slurm",
    .program = "sbatch",
    .keyword = "SBATCH",
    .old_keyword = "SLURM",
    .long_dashes = "--",
    .is_strict = true,
    .has_escapes = true,
    .launchers = (const char *const[]){"srun", NULL},
    .read = read_script,
};

/* A line that only looks like a directive counts for less than a true one for LSF. */
static bool begins(struct jm_str text)
{
    enum jm_likeness likeness = jm_text_likeness(text, dialect.keyword);

    if (likeness == JM_DIRECTIVE)
        return true;
    return (likeness || jm_str_find(text, "\n#SLURM -")) &&
           jm_text_likeness(text, "BSUB") != JM_DIRECTIVE;
}

static struct jm_source *next(struct jm_reader *reader)
{
    return jm_script_next(reader, &dialect);
}

const struct jm_language jm_sbatch_language = {
    begins, next, jm_script_next_job, jm_script_lint, jm_script_place, .needs_whole = true};

/* The job that #BSUB lines ask for. A site decides whether memory and GPUs count for each task or
 * for each host, so they have a total only for one task, or where the script says which. */
#include "systems/lsf/bsub.h"

#include "base/units.h"
#include "script/array.h"
#include "systems/lsf/value.h"

#define RULE JM_DEFINE_RULE
#include "systems/lsf/rules.def"
#undef RULE

const struct jm_rule *const jm_bsub_rules[] = {
#define RULE JM_LIST_RULE
#include "systems/lsf/rules.def"
    NULL,
};

/* What all the -R say together. */
struct requirement {
    struct jm_str text;
    const struct jm_directive *reserving; /* the last with rusage[mem=] */
    bool is_compound;                     /* it has parts or alternatives, in braces */
};

/* What the job's figures are multiplied by; JM_UNSET if that is open. */
struct shape {
    int64_t tasks, hosts;
};

static struct requirement gather_requirement(struct jm_script *script)
{
    struct requirement requirement = {0};
    struct jm_list all = {0};

    for (size_t i = 0; i < script->first.count; i++) {
        const struct jm_directive *directive = &script->first.directives[i];

        if (strcmp(directive->name, "-R") != 0)
            continue;
        jm_list_add(&all, script->source.arena, directive->value);
        if (jm_lsf_rusage(jm_str_of(directive->value)).size.p)
            requirement.reserving = directive;
    }
    requirement.text = jm_str_of(jm_list_join(&all, script->source.arena, " "));
    requirement.is_compound = jm_str_chr(requirement.text, '{');
    return requirement;
}

/* The number after NAME and = in TEXT, else JM_UNSET; *REST becomes what follows it. */
static int64_t number_of(struct jm_str text, const char *name, struct jm_str *rest)
{
    const char *at = jm_str_find(text, name);
    int64_t number;

    *rest = jm_str_trim(at ? jm_str_range(at + strlen(name), jm_str_end(text)) : jm_str_of(""));
    if (!jm_str_starts(*rest, "="))
        return JM_UNSET;
    *rest = jm_str_trim(jm_str_after(*rest, 1));
    struct jm_str digits = jm_leading_number(*rest);
    *rest = jm_str_after(*rest, digits.n);
    return jm_str_int(digits, &number) && number <= INT32_MAX ? number : JM_UNSET;
}

static struct shape settle_shape(struct jm_script *script, const struct requirement *requirement)
{
    const struct jm_script_part *part = &script->first;
    struct jm_directive *tasks = jm_script_find(part, "-n"), *whole = jm_script_find(part, "-x");
    struct jm_str span = jm_lsf_between(requirement->text, "span[", "]"), rest;
    struct jm_job *job = &script->job;
    struct shape shape = {1, JM_UNSET};

    job->nodes = jm_script_hold_amount(part, "-nnodes");
    job->cpus = job->tasks = jm_script_hold_amount(part, "-n");
    if (tasks || job->nodes != JM_UNSET || requirement->is_compound)
        shape.tasks = tasks && tasks->most == tasks->amount ? tasks->amount : JM_UNSET;
    if (tasks && tasks->most > tasks->amount) {
        job->max_cpus = tasks->most;
        tasks->is_held = false;
    }
    int64_t per_host = number_of(span, "ptile", &rest);
    if (!requirement->is_compound && per_host > 0 && !rest.n) {
        job->tasks_per_node = per_host;
        if (tasks && shape.tasks != JM_UNSET)
            job->nodes = jm_ceil_div(shape.tasks, per_host);
    } else if (!requirement->is_compound && number_of(span, "hosts", &rest) == 1) {
        job->nodes = 1;
    }
    if (whole)
        job->whole_node = whole->is_held = true;
    if (whole || jm_str_find(requirement->text, "affinity[")) /* a task may have several cores */
        job->cpus = job->max_cpus = JM_UNSET;
    shape.hosts = shape.tasks == 1 ? 1 : job->nodes;
    return shape;
}

/* The total of an AMOUNT that counts by METHOD, or by the site's if that is empty. */
static int64_t total_of(int64_t amount, struct jm_str method, struct shape shape)
{
    if (jm_str_is(method, "job") || shape.tasks == 1)
        return amount;
    if (jm_str_is(method, "task"))
        return jm_product(amount, shape.tasks);
    return jm_str_is(method, "host") ? jm_product(amount, shape.hosts) : JM_UNSET;
}

static void check_unit(struct jm_script *script, const struct jm_directive *directive,
                       struct jm_str size)
{
    if (size.n && jm_leading_number(size).n == size.n && size.p[0] != '0')
        jm_directive_flag(script, directive, JM_RULE_SITE_UNIT,
                          "the site decides whether %s is in KB, MB or GB",
                          jm_brief(size, script->source.arena))
            ->help = "add the unit, as in 4GB";
}

static void settle_memory(struct jm_script *script, const struct requirement *requirement,
                          struct shape shape)
{
    struct jm_lsf_rusage rusage = jm_lsf_rusage(requirement->text);
    const struct jm_directive *limit = jm_script_find(&script->first, "-M");
    int64_t reserved = jm_lsf_size(rusage.size, 0);
    struct jm_job *job = &script->job;

    job->memory_bytes = total_of(reserved, rusage.method, shape);
    if (jm_str_is(rusage.method, "host"))
        job->memory_per_node_bytes = reserved;
    if (jm_str_is(rusage.method, "task") && job->cpus != JM_UNSET)
        job->memory_per_cpu_bytes = reserved;
    if (requirement->reserving)
        check_unit(script, requirement->reserving, rusage.size);
    else if (limit)
        check_unit(script, limit, jm_str_of(limit->value));
    if (!limit)
        return;
    if (!rusage.size.p)
        jm_directive_flag(script, limit, JM_RULE_UNRESERVED_MEMORY,
                          "-M limits the job's memory, but by itself reserves none")
            ->help = "add -R \"rusage[mem=SIZE]\", unless your site does that for you";
    if (shape.tasks == 1 && limit->amount != JM_UNSET && limit->amount < job->memory_bytes)
        jm_directive_flag(script, limit, JM_RULE_UNRESERVED_MEMORY,
                          "the job reserves %s, but is limited to %s",
                          jm_size_label(job->memory_bytes).text, jm_size_label(limit->amount).text);
    else if (shape.tasks == 1)
        job->memory_limit_bytes = jm_script_hold_amount(&script->first, "-M");
}

static void settle_gpus(struct jm_script *script, struct shape shape)
{
    struct jm_directive *directive = jm_script_find(&script->first, "-gpu");
    struct jm_str rest, method = {0};

    if (!directive)
        return;
    int64_t count = number_of(jm_str_of(directive->value), "num", &rest);
    if (jm_str_starts(rest, "/"))
        method = jm_leading_word(jm_str_after(rest, 1));
    script->job.gpus = total_of(count, method, shape);
    if (jm_str_is(method, "host"))
        script->job.gpus_per_node = count;
    directive->is_held = script->job.gpus != JM_UNSET && !rest.n &&
                         jm_str_starts(jm_str_of(directive->value), "num");
}

static void settle_name(struct jm_script *script)
{
    struct jm_directive *directive = jm_script_find(&script->first, "-J");

    if (!directive)
        return;
    struct jm_bsub_name parts = jm_bsub_name(directive->value);
    if (parts.name.n)
        script->job.name = jm_arena_copy(script->source.arena, parts.name);
    if (parts.indices.p)
        jm_array_set(script, parts.indices, parts.cap);
    directive->is_held = true;
}

/* The file of the option that APPENDS or the one that OVERWRITES, which then also travels along. */
static const char *settle_log(struct jm_script *script, const char *appends, const char *overwrites)
{
    const struct jm_directive *log = jm_script_find(&script->first, overwrites);

    if (!log && jm_script_hold_text(&script->first, appends))
        log = jm_script_find(&script->first, appends);
    if (!log)
        return NULL;
    if (jm_pattern_has(log->value, "jAax"))
        jm_directive_flag(script, log, JM_RULE_LOG_PATTERN,
                          "LSF does not fill in Slurm's %%j, %%A, %%a and %%x")
            ->help = "the job's id is %J, and the index of an array's task %I";
    else
        jm_script_check_log(script, log, "I", "put %I in its name, as in %J.%I.out");
    return log->value;
}

static void read_script(struct jm_script *script)
{
    const struct jm_script_part *part = &script->first;
    struct jm_job *job = &script->job;

    jm_bsub_parse(script);
    struct requirement requirement = gather_requirement(script);
    struct shape shape = settle_shape(script, &requirement);
    settle_memory(script, &requirement, shape);
    settle_gpus(script, shape);
    settle_name(script);
    job->std_out = settle_log(script, "-o", "-oo");
    job->std_err = settle_log(script, "-e", "-eo");
    job->queue = jm_script_hold_text(part, "-q");
    job->account = jm_script_hold_text(part, "-P");
    job->wall_time_s = jm_script_hold_amount(part, "-W");
    if (job->tasks > 1 && (job->nodes > 1 || !jm_str_find(requirement.text, "span[")))
        jm_script_check_launcher(script, jm_script_find(part, "-n"),
                                 jm_arena_printf(script->source.arena,
                                                 "the %" PRId64 " slots may lie on several hosts",
                                                 job->tasks),
                                 "for threads, ask for -R \"span[hosts=1]\"");
}

static const struct jm_dialect dialect = {
    .scheduler = "lsf",
    .program = "bsub",
    .keyword = "BSUB",
    .long_dashes = "-",
    .launchers = (const char *const[]){"blaunch", "jsrun", "lsrun", "LSB_HOSTS", "LSB_MCPU", NULL},
    .read = read_script,
};

static bool begins(struct jm_str text)
{
    return jm_text_likeness(text, dialect.keyword) != JM_NO_DIRECTIVE;
}

static struct jm_source *next(struct jm_reader *reader)
{
    return jm_script_next(reader, &dialect);
}

const struct jm_language jm_bsub_language = {
    begins, next, jm_script_next_job, jm_script_lint, jm_script_place, .needs_whole = true};

/* Mistakes in how a script's options go together, and with its commands. */
#include "systems/slurm/sbatch.h"

#include <unistd.h>

#include "base/term.h"

static const char *const rivals[][2] = {
    {"--mem", "--mem-per-cpu"},
    {"--mem", "--mem-per-gpu"},
    {"--mem-per-cpu", "--mem-per-gpu"},
    {"--cpus-per-task", "--cpus-per-gpu"},
};

static void check_rivals(struct jm_script *script, const struct jm_script_part *part)
{
    for (size_t i = 0; i < JM_LENGTH(rivals); i++) {
        const struct jm_directive *one = jm_script_find(part, rivals[i][0]);
        const struct jm_directive *other = jm_script_find(part, rivals[i][1]);

        if (one && other)
            jm_directive_flag(script, JM_MAX(one, other), JM_RULE_OPTION_CONFLICT,
                              "sbatch refuses %s together with %s", one->name, other->name)
                ->help = "keep one of them";
    }
}

static bool has_any(const struct jm_script_part *part, const char *names)
{
    struct jm_str rest = jm_str_of(names), name;

    while (jm_str_cut(&rest, ',', &name))
        if (jm_map_get(&part->in_force, name))
            return true;
    return false;
}

static void check_gpus(struct jm_script *script, const struct jm_script_part *part,
                       const struct jm_job *job)
{
    const struct jm_directive *per_task = jm_script_find(part, "--gpus-per-task");
    const struct jm_directive *memory = jm_script_find(part, "--mem-per-gpu");
    const struct jm_directive *total = jm_script_find(part, "--gpus");
    const struct jm_directive *gres = jm_script_find(part, "--gres");
    int64_t tasks = jm_script_amount(part, "--ntasks");
    int64_t for_tasks = per_task ? jm_product(per_task->amount, tasks) : JM_UNSET;

    if (per_task && !has_any(part, "--ntasks,--gpus,--nodes,--ntasks-per-node,--nodelist"))
        jm_directive_flag(script, per_task, JM_RULE_OPTION_CONFLICT,
                          "sbatch refuses --gpus-per-task without a number of tasks or GPUs")
            ->help = "add --ntasks, or write --gpus";
    if (memory && !has_any(part, "--gres,--gpus,--gpus-per-node,--gpus-per-task,--gpus-per-socket,"
                                 "--tres-per-task,--ntasks-per-gpu"))
        jm_directive_flag(script, memory, JM_RULE_OPTION_CONFLICT,
                          "sbatch refuses --mem-per-gpu for a job with no GPU")
            ->help = "add --gpus, or write --mem";
    if (total && total->amount > 0 && total->amount < job->gpus_per_node)
        jm_directive_flag(script, total, JM_RULE_OPTION_CONFLICT,
                          "the job has fewer GPUs in all than the %" PRId64 " on each node",
                          job->gpus_per_node);
    if (total && total->amount > 0 && total->amount < job->nodes)
        jm_directive_flag(script, total, JM_RULE_OPTION_CONFLICT,
                          "sbatch refuses fewer GPUs than nodes")
            ->help = "--gpus is the total; --gpus-per-node counts for each node";
    if (total && total->amount > 0 && for_tasks > 0 && for_tasks != total->amount)
        jm_directive_flag(script, total, JM_RULE_OPTION_CONFLICT,
                          "--ntasks and --gpus-per-task make %" PRId64 " GPUs, not %" PRId64,
                          for_tasks, total->amount);
    if (gres && job->nodes > 1 && gres->amount == tasks && job->gpus > tasks)
        jm_directive_flag(script, gres, JM_RULE_GRES_PER_NODE,
                          "--gres counts for each node, so the job gets %" PRId64
                          " GPUs for its %" PRId64 " tasks",
                          job->gpus, tasks)
            ->help = "for a total, write --gpus";
}

static void check_tasks(struct jm_script *script, const struct jm_script_part *part,
                        const struct jm_job *job)
{
    const struct jm_directive *tasks = jm_script_find(part, "--ntasks");
    const struct jm_directive *nodes = jm_script_find(part, "--nodes");

    if (!tasks || !nodes)
        return;
    int64_t room = jm_product(nodes->most, job->tasks_per_node);
    if (tasks->amount < nodes->amount)
        jm_directive_flag(
            script, tasks, JM_RULE_FEWER_TASKS,
            "with only %" PRId64 " task%s, sbatch cuts the %" PRId64 " nodes to %" PRId64,
            tasks->amount, jm_plural((size_t)tasks->amount), nodes->amount, tasks->amount)
            ->help = "--ntasks is the total; --ntasks-per-node counts for each node";
    else if (room != JM_UNSET && tasks->amount > room)
        jm_directive_flag(script, tasks, JM_RULE_OPTION_CONFLICT,
                          "%" PRId64 " tasks do not fit: --nodes and --ntasks-per-node make room "
                          "for %" PRId64,
                          tasks->amount, room)
            ->help = "remove one of the three options";
}

/* The directive NAME, if it was shortened to SHORT_FORM and asks for several. */
static const struct jm_directive *shortened(const struct jm_script_part *part, const char *name,
                                            const char *short_form)
{
    const struct jm_directive *directive = jm_script_find(part, name);

    if (!directive || !directive->name_span.n || directive->name_span.n > strlen(short_form) ||
        !jm_str_starts(directive->name_span, (char[]){'-', '-', short_form[2], '\0'}))
        return NULL;
    return strcmp(directive->value, "1") == 0 ? NULL : directive;
}

static void check_abbreviations(struct jm_script *script, const struct jm_script_part *part,
                                const struct jm_job *job)
{
    const struct jm_directive *for_cpus[] = {shortened(part, "--cores-per-socket", "--cores"),
                                             shortened(part, "--threads-per-core", "--threads")};
    const struct jm_directive *tasks = shortened(part, "--ntasks-per-node", "--tasks");

    for (size_t i = 0; i < JM_LENGTH(for_cpus); i++) {
        if (!for_cpus[i] || job->cpus_per_task != JM_UNSET)
            continue;
        struct jm_finding *finding =
            jm_directive_flag(script, for_cpus[i], JM_RULE_ABBREVIATION,
                              "sbatch reads %.*s as %s, which chooses nodes and asks for no CPUs",
                              JM_STR_ARG(for_cpus[i]->name_span), for_cpus[i]->name);
        finding->help = "for the threads of one program, write --cpus-per-task";
        jm_finding_guess(finding, for_cpus[i]->name_span, "--cpus-per-task");
    }
    if (tasks && job->nodes > 1)
        jm_directive_flag(script, tasks, JM_RULE_ABBREVIATION,
                          "sbatch reads %.*s as --ntasks-per-node, so it counts for each of the "
                          "%" PRId64 " nodes",
                          JM_STR_ARG(tasks->name_span), job->nodes)
            ->help = "for a total, write --ntasks";
}

void jm_sbatch_check_request(struct jm_script *script, const struct jm_script_part *part,
                             const struct jm_job *job)
{
    const struct jm_directive *least_time = jm_script_find(part, "--time-min");
    int64_t time = jm_script_amount(part, "--time");

    check_rivals(script, part);
    check_gpus(script, part, job);
    check_tasks(script, part, job);
    check_abbreviations(script, part, job);
    if (least_time && time != JM_UNSET && least_time->amount > time)
        jm_directive_flag(script, least_time, JM_RULE_OPTION_CONFLICT,
                          "sbatch refuses a --time-min above --time");
}

static void check_launcher(struct jm_script *script)
{
    const struct jm_job *job = &script->job;
    const struct jm_directive *nodes = jm_script_find(&script->first, "--nodes");
    const struct jm_directive *tasks = jm_script_find(&script->first, "--ntasks");
    struct jm_arena *arena = script->source.arena;

    if (nodes && job->nodes > 1)
        jm_script_check_launcher(
            script, nodes, jm_arena_printf(arena, "the job has %" PRId64 " nodes", job->nodes),
            "unless the program starts its own tasks, the other nodes stay idle");
    else if (tasks && job->tasks > JM_MAX(job->tasks_per_node, 1) &&
             (job->nodes == JM_UNSET || job->max_nodes > 1))
        jm_script_check_launcher(
            script, tasks,
            jm_arena_printf(arena, "the %" PRId64 " tasks may lie on several nodes", job->tasks),
            "for threads, write --cpus-per-task; or add --nodes=1");
}

/* Whether a line of the script that has mkdir names DIRECTORY. */
static bool makes_directory(const struct jm_script *script, const char *directory)
{
    struct jm_str rest = script->commands, line;

    directory += jm_str_starts(jm_str_of(directory), "./") ? 2 : 0;
    while (jm_jobfile_line(&rest, &line))
        if (jm_str_starts(jm_str_trim(line), "mkdir ") && jm_str_find(line, directory))
            return true;
    return false;
}

/* The directory of the log that DIRECTIVE names, if it is certain and missing; else NULL. */
static const char *missing_directory(struct jm_script *script, const struct jm_directive *directive)
{
    const struct jm_directive *chdir = jm_script_find(&script->first, "--chdir");
    const char *slash = directive ? strrchr(directive->value, '/') : NULL;
    struct jm_arena *arena = script->source.arena;

    if (!slash || slash == directive->value)
        return NULL;
    const char *directory = jm_arena_copy(arena, jm_str_range(directive->value, slash));
    const char *path = chdir && *directory != '/'
                           ? jm_arena_printf(arena, "%s/%s", chdir->value, directory)
                           : directory;
    return strpbrk(path, "%$~") || access(path, F_OK) == 0 ? NULL : directory;
}

static void check_directories(struct jm_script *script)
{
    const struct jm_directive *chdir = jm_script_find(&script->first, "--chdir");
    const struct jm_directive *log = jm_script_find(&script->first, "--output");
    const char *directory = missing_directory(script, log);

    if (chdir && !strpbrk(chdir->value, "$~") && access(chdir->value, F_OK) < 0) {
        jm_directive_flag(script, chdir, JM_RULE_MISSING_DIRECTORY,
                          "this directory is not here; if the node lacks it too, the job runs in "
                          "/tmp")
            ->severity = JM_NOTE;
        return;
    }
    if (!directory) {
        log = jm_script_find(&script->first, "--error");
        directory = missing_directory(script, log);
    }
    if (!directory)
        return;
    struct jm_finding *finding = jm_directive_flag(
        script, log, JM_RULE_MISSING_DIRECTORY,
        "there is no directory '%s' here; without it, Slurm before 23.02 fails the job with no log",
        jm_brief(jm_str_of(directory), script->source.arena));
    if (makes_directory(script, directory)) {
        finding->help = "the script's mkdir comes too late: make it before you submit";
    } else {
        finding->help = "make it before you submit";
        finding->severity = JM_NOTE;
    }
}

static void check_log(struct jm_script *script, const char *name)
{
    const struct jm_directive *log = jm_script_find(&script->first, name);
    const struct jm_directive *mode = jm_script_find(&script->first, "--open-mode");

    if (log && jm_pattern_has(log->value, "I"))
        jm_directive_flag(script, log, JM_RULE_LOG_PATTERN, "Slurm does not fill in %%I")->help =
            "the index of an array's task is %a";
    else if (!mode || jm_lower(*mode->value) != 'a')
        jm_script_check_log(script, log, "ajJ", "put %a in its name, as in %A_%a.out");
}

static void check_cpus_variable(struct jm_script *script)
{
    static const char name[] = "SLURM_CPUS_PER_TASK";
    const char *at = jm_find_in_commands(script->commands, name, JM_ANYWHERE);

    if (!at || at == script->commands.p ||
        has_any(&script->first, "--cpus-per-task,--cpus-per-gpu,--tres-per-task"))
        return;
    /* Any other form may give it a default, test it or set it. */
    const char *after = at + strlen(name);
    bool is_plain = at[-1] == '$' || (at[-1] == '{' && *after == '}');
    const char *start = at;
    while (start > script->commands.p && start[-1] != '\n')
        start--;
    struct jm_str before = jm_str_trim(jm_str_range(start, at));
    if (is_plain && !jm_is_word_character(*after) && !jm_str_starts(before, "echo") &&
        !jm_str_chr(before, '[') && !jm_str_chr(before, '\\'))
        jm_flag(&script->source, JM_RULE_UNSET_VARIABLE, jm_str_range(at, after),
                "%s is empty, since no directive gives --cpus-per-task", name)
            ->help = "add #SBATCH --cpus-per-task=N";
}

void jm_sbatch_check_script(struct jm_script *script)
{
    check_launcher(script);
    check_directories(script);
    check_log(script, "--output");
    check_log(script, "--error");
    check_cpus_variable(script);
}

#include "submit/script.h"

#include <limits.h>
#include <pwd.h>
#include <time.h>
#include <unistd.h>

#include "base/out.h"
#include "base/units.h"
#include "job/request.h"
#include "script/lines.h"
#include "systems/htcondor/submit_file.h"
#include "systems/targets.h"

/* The first of JOB's directives that is among NAMES, or NULL. */
static const char *directive_among(const struct jm_job *job, const char *names)
{
    for (size_t i = 0; i < job->directives.count; i++)
        if (jm_commas_hold(names, job->directives.items[i].name))
            return job->directives.items[i].name;
    return NULL;
}

/* The first of the LAUNCHERS that SCRIPT calls, in ARENA; or NULL. */
static const char *launcher_in(struct jm_str script, const char *launchers, struct jm_arena *arena)
{
    struct jm_list names = {0};

    jm_list_split(&names, arena, jm_str_of(launchers));
    for (size_t i = 0; i < names.count; i++)
        if (jm_find_in_commands(script, names.items[i], JM_AS_PROGRAM))
            return names.items[i];
    return NULL;
}

/* Each script is looked at once, however many tasks it has. */
static int check_commands(struct jm_target *target, const struct jm_job *job,
                          const struct jm_script_terms *terms, struct jm_arena *arena,
                          struct jm_error *err)
{
    void **seen = jm_map_slot(&target->notes, &target->arena,
                              jm_str_of(jm_arena_printf(arena, "commands of %s", job->script)));
    struct jm_buf text = {0};

    if (*seen || !terms->launchers)
        return 0;
    jm_file_read(job->script, &text);
    const char *launcher = launcher_in(jm_buf_str(&text), terms->launchers, arena);
    jm_buf_release(&text);
    if (launcher)
        return jm_fail(err, JM_NO,
                       "it calls %s, which works only on %s; remove that word to run it on %s",
                       launcher, terms->system, target->name);
    *seen = target;
    return 0;
}

static int check_meaning(struct jm_target *target, const struct jm_job *job,
                         const struct jm_script_terms *terms, struct jm_arena *arena,
                         struct jm_error *err)
{
    const char *binding = directive_among(job, terms->binding);

    if (job->nodes > 1)
        return jm_fail(err, JM_NO, "it needs %" PRId64 " nodes, and on %s a job has one",
                       job->nodes, target->name);
    if (binding)
        return jm_fail(err, JM_NO, "its %s would not work on %s; remove it", binding, target->name);
    return check_commands(target, job, terms, arena, err);
}

static void note_losses(struct jm_target *target, const struct jm_job *job,
                        const struct jm_script_terms *terms, bool keeps_queue,
                        struct jm_arena *arena)
{
    struct jm_list lost = {0};

    for (size_t i = 0; i < job->directives.count; i++) {
        const char *name = job->directives.items[i].name;
        /* Of "--gpus=a100:2", only the number is passed on. */
        bool names_type =
            jm_str_starts(jm_str_of(name), "--gpus") && strchr(jm_job_directive(job, name), ':');
        bool is_expressed = jm_commas_hold(terms->expressed, name) && !names_type;
        if (!jm_str_is(jm_str_of(name), terms->directory) && !is_expressed)
            jm_list_add(&lost, arena, name);
    }
    if (!keeps_queue && (job->queue || job->account || job->qos))
        jm_list_add(&lost, arena, "its queue, account or QOS");
    if (!keeps_queue && job->constraint)
        jm_list_add(&lost, arena, "its constraint");
    if (job->array && strchr(job->array, '%'))
        jm_list_add(&lost, arena, "the limit on tasks that run at once");
    if (lost.count)
        jm_target_note(target, "%s is written for %s; no effect on %s: %s", job->script,
                       terms->system, target->name, jm_list_join(&lost, arena, ", "));
}

/* Tasks share no id on other systems, so the moment of their sending stands for one. */
static int64_t shared_id(void)
{
    static int64_t id;

    if (!id)
        id = time(NULL) % 100000000;
    return id;
}

/* It is asked once, since the answer may come over the network. NULL if there is none. */
static const char *user_name(void)
{
    static char name[LOGIN_NAME_MAX];
    static bool is_known;
    const struct passwd *user = is_known ? NULL : getpwuid(getuid());

    if (user)
        snprintf(name, sizeof name, "%s", user->pw_name);
    is_known = true;
    return *name ? name : NULL;
}

/* JOB is being submitted from the directory HERE. */
static struct jm_script_values values_of(const struct jm_target *target, const struct jm_job *job,
                                         const char *here, struct jm_arena *arena)
{
    int64_t memory = jm_job_largest_memory(job), tasks = JM_MAX(job->tasks, 1);
    const struct {
        enum jm_script_value value;
        int64_t number;
    } numbers[] = {
        {JM_VALUE_ARRAY_ID, job->array ? shared_id() : JM_UNSET},
        {JM_VALUE_INDEX, jm_task_index(job)},
        {JM_VALUE_CPUS, jm_job_cpus(job)},
        {JM_VALUE_TASK_CPUS, jm_job_cpus(job) / tasks},
        {JM_VALUE_TASKS, tasks},
        {JM_VALUE_MIB, memory > 0 ? jm_ceil_div(memory, JM_MIB) : JM_UNSET},
    };
    struct jm_script_values values = {{
        [JM_VALUE_ID] = "%j", /* the wrapper fills it in */
        [JM_VALUE_NAME] = job->name,
        [JM_VALUE_USER] = user_name(),
        [JM_VALUE_HOST] = target->name,
        [JM_VALUE_DIRECTORY] = here,
        [JM_VALUE_ONE] = "1",
    }};

    for (size_t i = 0; i < JM_LENGTH(numbers); i++)
        if (numbers[i].number != JM_UNSET)
            values.of[numbers[i].value] = jm_arena_printf(arena, "%" PRId64, numbers[i].number);
    return values;
}

/* On one node, what was left open for lack of a number of nodes is settled. */
static void put_on_one_node(struct jm_job *job)
{
    if (job->cpus == JM_UNSET)
        job->cpus = JM_MIN(JM_MAX(job->tasks, 1), INT32_MAX) *
                    JM_MIN(JM_MAX(job->cpus_per_task, 1), INT32_MAX);
    if (job->gpus == JM_UNSET)
        job->gpus = job->gpus_per_node;
    if (job->memory_bytes == JM_UNSET && job->memory_per_node_bytes > 0)
        job->memory_bytes = job->memory_per_node_bytes;
    else if (job->memory_bytes == JM_UNSET && job->memory_per_cpu_bytes > 0)
        job->memory_bytes = jm_request_bytes(job->cpus, job->memory_per_cpu_bytes);
    job->whole_node |= job->memory_per_node_bytes == 0;
}

static void forget_script_terms(struct jm_job *job)
{
    job->scheduler = job->array = job->header = NULL;
    job->tasks = job->nodes = job->max_nodes = job->tasks_per_node = job->cpus_per_task =
        job->gpus_per_node = JM_UNSET;
    job->memory_per_node_bytes = job->memory_per_cpu_bytes = job->memory_per_gpu_bytes = JM_UNSET;
    job->directives = (struct jm_pairs){0};
    job->overridden = (struct jm_list){0};
}

/* Fill in the patterns in *NAME, the name of an output file. NULL becomes the usual name. */
static int name_output(const char **name, const struct jm_script_terms *terms,
                       struct jm_script_values values, struct jm_arena *arena, struct jm_error *err)
{
    const char *pattern = *name, *without_id = pattern;

    if (terms->directive) { /* a submit file has no patterns */
        *name = jm_script_file(terms, pattern, &values, arena);
        values.of[JM_VALUE_ID] = "0";
        without_id = jm_script_file(terms, pattern, &values, arena);
    }
    if (without_id && strstr(without_id, "%j"))
        return jm_fail(err, JM_NO,
                       "on %s the file '%s' keeps a %%j in its name, but here the job's id would "
                       "replace that; choose another name",
                       terms->system, without_id);
    return 0;
}

static int name_outputs(struct jm_job *job, const struct jm_script_terms *terms,
                        struct jm_script_values values, struct jm_arena *arena,
                        struct jm_error *err)
{
    if (!job->directory) { /* on the grid they come back with the job's output */
        job->std_out = job->std_err = NULL;
        return 0;
    }
    if (name_output(&job->std_out, terms, values, arena, err) < 0)
        return -1;
    if (job->std_err)
        return name_output(&job->std_err, terms, values, arena, err);
    job->std_err = job->std_out;
    return 0;
}

static int translate(struct jm_target *target, struct jm_job *job,
                     const struct jm_script_terms *terms, const char *here, struct jm_arena *arena,
                     struct jm_error *err)
{
    /* slurmrest is another way to reach slurm. */
    bool keeps_queue = jm_str_starts(jm_str_of(target->type->name), terms->system);

    note_losses(target, job, terms, keeps_queue, arena);
    job->appends = terms->appends && terms->appends(job);
    put_on_one_node(job);
    struct jm_script_values values = values_of(target, job, here, arena);
    for (const struct jm_script_name *variable = terms->variables; variable->name; variable++)
        if (values.of[variable->value])
            jm_pairs_set(&job->environment, arena, variable->name, values.of[variable->value]);
    if (name_outputs(job, terms, values, arena, err) < 0)
        return -1;
    if (job->array)
        job->name = jm_arena_printf(arena, "%s_%s", job->name, values.of[JM_VALUE_INDEX]);
    if (!keeps_queue)
        job->queue = job->account = job->qos = job->constraint = NULL;
    forget_script_terms(job);
    return 0;
}

/* What the job runs goes with it, so that a later change to the file does not reach it. */
static void ship(struct jm_job *job, const struct jm_script_terms *terms, struct jm_arena *arena)
{
    if (terms->directive || !job->directory) {
        jm_list_add_once(&job->input_sandbox, arena, job->executable);
    } else { /* a submit file's program is found from where it was submitted */
        job->executable = jm_absolute_path(job->executable, arena);
        job->script = job->scheduler ? job->script : NULL;
    }
}

static const struct jm_script_terms *terms_of(const struct jm_job *job)
{
    const struct jm_target_type *own = job->scheduler ? jm_target_type_named(job->scheduler) : NULL;

    return own ? own->scripts : NULL;
}

int jm_script_pin(struct jm_job *job, struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_script_terms *terms = terms_of(job);
    const char *header =
        terms && terms->directive ? jm_script_header(terms, job->script, arena) : NULL;

    if (header && job->header && strcmp(header, job->header) != 0)
        return jm_fail(err, JM_NO,
                       "the directives of '%s' have changed since; submit that file anew, or put "
                       "them back and give the change as an option, such as --mem",
                       job->script);
    job->header = header;
    return 0;
}

static int adapt_script(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                        struct jm_error *err)
{
    const struct jm_script_terms *terms = terms_of(job);

    if (!terms)
        return jm_fail(err, JM_NO, "its scheduler '%s' has no scripts that jm knows",
                       job->scheduler);
    const char *refused = directive_among(job, terms->refused);
    if (refused)
        return jm_fail(err, JM_NO, "with %s, jm could not follow the job; take it out", refused);
    bool is_foreign = target->type->scripts != terms;
    if (is_foreign && !terms->directive && jm_submit_file_finish(job, shared_id(), arena, err) < 0)
        return -1;
    const char *here = ".", *directory = jm_job_directive(job, terms->directory);
    if (target->type->has_directories) {
        here = jm_absolute_path(".", arena);
        job->directory = directory ? jm_absolute_path(directory, arena) : here;
    }
    if (!is_foreign && jm_list_has(&job->overridden, "tasks"))
        return jm_fail(err, JM_NO,
                       "it has more tasks than --cpus gives it CPUs; change its directives");
    if (is_foreign && (check_meaning(target, job, terms, arena, err) < 0 ||
                       translate(target, job, terms, here, arena, err) < 0))
        return -1;
    ship(job, terms, arena);
    if (!job->directory)
        job->script = NULL;
    return 0;
}

int jm_script_adapt(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                    struct jm_error *err)
{
    if (job->directory && !target->type->has_directories)
        return jm_fail(err, JM_NO,
                       "a job on the grid cannot run in a directory here; leave out --here");
    if (job->scheduler)
        return adapt_script(target, job, arena, err);
    if (job->nodes > 1 || job->tasks > 1 || job->copies > 1)
        return jm_fail(err, JM_NO, "only a batch script can have several nodes, tasks or copies");
    if (job->directory) {
        job->directory = jm_absolute_path(job->directory, arena);
        job->input_sandbox = (struct jm_list){0};
    }
    return 0;
}

/* The job that the commands in force describe. */
#include "systems/htcondor/submit_file.h"

#include "base/units.h"

static const struct jm_sub_macro *with_value(const struct jm_sub_file *file, struct jm_str name)
{
    const struct jm_sub_macro *macro = jm_map_get(&file->macros, name);

    return macro && macro->value ? macro : NULL;
}

const struct jm_sub_macro *jm_sub_given(const struct jm_sub_file *file, const char *name)
{
    const struct jm_sub_macro *macro = with_value(file, jm_str_of(name));

    return macro ? macro : jm_map_get(&file->by_alias, jm_str_of(name));
}

/* TEXT as the job will have it, but for what is left to condor_submit. */
static const char *plain(const char *text, struct jm_arena *arena)
{
    static const char dollar[] = "$(DOLLAR)";
    char *copy = jm_arena_strdup(arena, text), *to = copy;

    for (const char *at = text; *at; at++) {
        *to++ = *at;
        if (*at == '$' && strncasecmp(at, dollar, strlen(dollar)) == 0)
            at += strlen(dollar) - 1;
    }
    *to = '\0';
    return copy;
}

static const char *text_of(const struct jm_sub_file *file, const char *name, struct jm_arena *arena)
{
    const struct jm_sub_macro *macro = jm_sub_given(file, name);

    return macro ? plain(macro->value, arena) : NULL;
}

/* The value of the command NAME, or of the ATTRIBUTE that overrides it. */
static struct jm_str amount_text(const struct jm_sub_file *file, const char *name,
                                 const char *attribute)
{
    const struct jm_sub_macro *macro = with_value(file, jm_str_of(attribute));

    macro = macro ? macro : jm_sub_given(file, name);
    return jm_str_of(macro ? macro->value : "");
}

static int64_t at_least(int64_t amount, int64_t least)
{
    return amount >= least ? amount : JM_UNSET;
}

static void describe_request(const struct jm_sub_file *file, struct jm_job *job)
{
    int64_t running = at_least(
        jm_sub_integer(amount_text(file, "allowed_execute_duration", "MY.AllowedExecuteDuration")),
        1);
    int64_t in_all = at_least(
        jm_sub_integer(amount_text(file, "allowed_job_duration", "MY.AllowedJobDuration")), 1);

    job->cpus = at_least(jm_sub_integer(amount_text(file, "request_cpus", "MY.RequestCpus")), 1);
    job->gpus = at_least(jm_sub_integer(amount_text(file, "request_gpus", "MY.RequestGPUs")), 0);
    job->memory_bytes =
        at_least(jm_sub_size(amount_text(file, "request_memory", "MY.RequestMemory"), JM_MIB), 1);
    if (running == JM_UNSET || in_all == JM_UNSET)
        job->wall_time_s = JM_MAX(running, in_all);
    else
        job->wall_time_s = JM_MIN(running, in_all);
}

static struct jm_list words_of(const struct jm_sub_file *file, const char *name,
                               enum jm_sub_kind kind, struct jm_arena *arena)
{
    const char *text = text_of(file, name, arena);
    struct jm_list words = {0};

    if (text && jm_sub_words(jm_str_of(text), kind, &words, arena))
        return (struct jm_list){0};
    return words;
}

static void describe_environment(const struct jm_sub_file *file, struct jm_job *job,
                                 struct jm_arena *arena)
{
    struct jm_list words = words_of(file, "environment", JM_SUB_ENVIRONMENT, arena);
    struct jm_map seen = {0};

    for (size_t i = 0; i < words.count; i++) {
        struct jm_str value = jm_str_of(words.items[i]), name = value;

        jm_str_cut(&value, '=', &name);
        if (!value.p || !name.n)
            continue;
        void **slot = jm_map_slot(&seen, arena, name);
        if (!*slot) {
            struct jm_pair *pair =
                jm_pairs_add(&job->environment, arena, jm_arena_copy(arena, name));
            jm_list_add(&pair->values, arena, value.p);
            *slot = pair->values.items;
        }
        *(const char **)*slot = value.p;
    }
}

static void add_directives(const struct jm_sub_file *file, struct jm_job *job,
                           struct jm_arena *arena)
{
    for (size_t i = 0; i < file->command_count; i++) {
        const struct jm_sub_macro *macro = file->commands[i];
        const struct jm_sub_command *command = macro->command;
        const char *name = command && command->name ? command->name : macro->name;

        if (!macro->value || jm_sub_given(file, name) != macro ||
            (command && macro->now->is_faulty &&
             jm_jobfile_is_replaced(file->reader, command->field)))
            continue;
        jm_list_add(&jm_pairs_add(&job->directives, arena, name)->values, arena, macro->value);
    }
    for (size_t i = 0; i < file->needed.count; i++)
        if (!with_value(file, jm_str_of(file->needed.items[i].name)))
            *jm_pairs_add(&job->directives, arena, file->needed.items[i].name) =
                file->needed.items[i];
}

void jm_sub_describe(const struct jm_sub_file *file, struct jm_job *job, struct jm_arena *arena)
{
    struct jm_list arguments = words_of(file, "arguments", JM_SUB_ARGUMENTS, arena);
    struct jm_str name = jm_str_of(text_of(file, "batch_name", arena));

    jm_job_init(job);
    job->scheduler = "htcondor";
    job->script = jm_jobfile_path(file->reader);
    if (name.n > 1 && jm_str_starts(name, "\"") && jm_str_ends(name, "\""))
        name = jm_arena_str(arena, (struct jm_str){name.p + 1, name.n - 2});
    job->name = name.p;
    job->executable = text_of(file, "executable", arena);
    job->arguments = jm_job_arguments(arguments.items, arguments.count, arena);
    job->std_out = text_of(file, "output", arena);
    job->std_err = text_of(file, "error", arena);
    job->account = text_of(file, "accounting_group", arena);
    describe_request(file, job);
    describe_environment(file, job, arena);
    add_directives(file, job, arena);
}

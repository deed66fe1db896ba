/* Checks of the command that follows --exec. */
#include "base/file.h"
#include "cli/cli.h"

/* Programs that run whatever they are given, so their name says nothing about the job. */
static const struct launcher {
    const char *names;
    const char *code_flags; /* the options after which it runs a word as code, or NULL */
} launchers[] = {
    {"sh,bash,dash,ksh,zsh,csh,tcsh,python", "c"},
    {"perl,ruby,node,julia,R,Rscript", "eE"},
    {"env,java,root,apptainer,singularity,conda,srun,mpirun,mpiexec"},
};

/* A version is no part of the name: python3.12 is python. */
static const struct launcher *launcher_of(const char *word)
{
    struct jm_str name = jm_str_of(jm_base_name(word));

    while (name.n && (jm_is_digit(name.p[name.n - 1]) || name.p[name.n - 1] == '.'))
        name.n--;
    for (size_t i = 0; i < JM_LENGTH(launchers); i++)
        if (jm_commas_hold(launchers[i].names, jm_arena_copy(&jm_cli_arena, name)))
            return &launchers[i];
    return NULL;
}

/* Whether WORD has a %s that --each fills in; %%s is none. */
static bool takes_line(const char *word)
{
    for (const char *at = word; (at = strstr(at, "%s")); at++)
        if (at == word || at[-1] != '%')
            return true;
    return false;
}

/* The word of COMMAND that the interpreter at START runs as code, or NULL. Its own options end at
 * the name of a script or module. */
static const char *code_of(const struct jm_list *command, size_t start, const char *flags)
{
    bool takes_code = false;

    for (size_t i = start + 1; i < command->count; i++) {
        const char *word = command->items[i];
        if (*word != '-')
            return takes_code ? word : NULL;
        if (strcmp(word, "-m") == 0)
            return NULL;
        /* Short options may be run together, as in bash -lc, and the code may touch its flag. */
        if (word[1] != '-' && strpbrk(word, flags)) {
            if (takes_line(word))
                return word;
            takes_code = true;
        }
        i += jm_str_ends(jm_str_of(word), "o"); /* as in -o pipefail */
    }
    return NULL;
}

static void check_each(const struct jm_list *command)
{
    bool has_place = false;

    for (size_t i = 1; i < command->count; i++)
        has_place |= takes_line(command->items[i]);
    if (!has_place)
        jm_cli_usage("--each needs --exec, with a %%s among the program's arguments for each line "
                     "to replace");
    if (!launcher_of(command->items[0]))
        return;
    /* The interpreter may follow another launcher, such as env. */
    for (size_t i = 0; i < command->count; i++) {
        const struct launcher *launcher = launcher_of(command->items[i]);
        if (!launcher || !launcher->code_flags)
            continue;
        const char *code = code_of(command, i, launcher->code_flags);
        if (code && takes_line(code))
            jm_cli_usage("--each: %s would run each line as code; pass %%s as an argument after "
                         "the code, as in: sh -c 'gzip \"$1\"' sh %%s",
                         command->items[i]);
        return;
    }
}

void jm_cli_check_command(const struct jm_job_source *source)
{
    const struct jm_overrides *overrides = &source->overrides;

    if (source->each)
        check_each(&source->command);
    if (source->command.count && (overrides->sizes_memory || overrides->sizes_time) &&
        !overrides->name && launcher_of(source->command.items[0]))
        jm_cli_usage("'auto' would mix up all your jobs that run %s; give each kind of job its "
                     "own --name",
                     source->command.items[0]);
}

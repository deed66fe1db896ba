/* Checks of the command that follows --exec. */
#include "base/file.h"
#include "cli/cli.h"

/* Programs that run whatever they are given, so their name says nothing about the job. */
static const struct launcher {
    const char *names;
    char code_flag; /* the option whose value it runs as code, or 0 */
} launchers[] = {
    {"sh,bash,dash,ksh,zsh,csh,tcsh,python", 'c'},
    {"perl,ruby,node,julia,R,Rscript", 'e'},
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

/* Short options may be run together, as in bash -lc. */
static bool ends_with_flag(const char *word, char flag)
{
    return flag && word[0] == '-' && word[1] != '-' && word[strlen(word) - 1] == flag;
}

static void check_each(const struct jm_list *command)
{
    const char *interpreter = NULL;
    bool has_place = false;
    char code_flag = 0;

    for (size_t i = 1; i < command->count; i++) {
        const char *before = command->items[i - 1];
        const struct launcher *launcher = launcher_of(before);
        if (launcher) {
            interpreter = before;
            code_flag = launcher->code_flag;
        } else if (i > 1 && *before != '-' && *command->items[i - 2] != '-') {
            code_flag = 0; /* what follows a script's name is for that script */
        }
        if (!takes_line(command->items[i]))
            continue;
        if (ends_with_flag(before, code_flag))
            jm_cli_usage("--each: %s would run each line as code; pass %%s as an argument after "
                         "the code, as in: sh -c 'gzip \"$1\"' sh %%s",
                         interpreter);
        has_place = true;
    }
    if (!has_place)
        jm_cli_usage("--each needs --exec, with a %%s among the program's arguments for each line "
                     "to replace");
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

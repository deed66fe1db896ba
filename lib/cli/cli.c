#include "cli/cli.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "base/out.h"
#include "base/units.h"

enum { COMPLETE = JM_OPTION_FIRST };

struct jm_arena jm_cli_arena;
static const struct argp *tool_argp;

const char *argp_program_version = "jm " JM_VERSION;

/* --help and --version print through stdio and exit inside argp. */
static void check_stdio(void)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        jm_say("cannot write the output: %s", strerror(errno));
        _exit(JM_IO);
    }
}

static error_t parse_complete(int key, char *arg, struct argp_state *state)
{
    (void)arg;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = state->input;
    if (key != COMPLETE || state->argc != state->next + 2)
        return ARGP_ERR_UNKNOWN;
    jm_cli_complete(tool_argp, state->argv[state->next], state->argv[state->next + 1]);
    exit(jm_cli_exit(JM_OK));
}

void jm_cli_parse(const struct argp *argp, int argc, char **argv, void *options,
                  const struct jm_completion *completions)
{
    const struct argp whole = {
        .options = (const struct argp_option[]){{"complete", COMPLETE, NULL, OPTION_HIDDEN}, {0}},
        .parser = parse_complete,
        .children = (const struct argp_child[]){{.argp = argp}, {0}},
    };

    tool_argp = argp;
    for (; completions && completions->option; completions++)
        jm_cli_offer(*completions);
    signal(SIGPIPE, SIG_DFL); /* a parent may have ignored it */
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then a failed write like any other */
    if (isatty(STDOUT_FILENO))
        setlocale(LC_CTYPE, ""); /* for the widths of characters in tables */
    atexit(check_stdio);
    argp_err_exit_status = JM_USAGE;
    argv[0] = program_invocation_short_name; /* getopt's messages begin with it */
    if (argp_parse(&whole, argc, argv, ARGP_IN_ORDER, NULL, options) != 0)
        exit(JM_USAGE);
}

int jm_cli_exit(enum jm_status status)
{
    int failure = jm_out_flush();

    if (!failure)
        return (int)status;
    if (failure != EPIPE)
        jm_say("cannot write the output: %s", strerror(failure));
    return JM_IO;
}

int jm_cli_fail(struct jm_error *err)
{
    return jm_cli_exit(jm_say_error(err));
}

void jm_cli_usage(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    jm_say("%s", jm_arena_vprintf(&jm_cli_arena, format, args));
    va_end(args);
    exit(JM_USAGE);
}

int64_t jm_cli_size(const char *option, const char *arg)
{
    int64_t bytes = 0;
    const char *fault = jm_size_parse(jm_str_of(arg), 0, &bytes);

    if (fault)
        jm_cli_usage("%s: '%s' %s", option, arg, fault);
    return bytes;
}

int64_t jm_cli_duration(const char *option, const char *arg)
{
    int64_t seconds = 0;
    const char *fault = jm_duration_parse(jm_str_of(arg), &seconds);

    if (fault || !seconds)
        jm_cli_usage("%s: '%s' %s", option, arg, fault ? fault : "must be above 0");
    return seconds;
}

int64_t jm_cli_count(const char *option, const char *arg, int64_t least)
{
    int64_t count;

    if (!jm_str_int(jm_str_of(arg), &count) || count < least || count > INT32_MAX)
        jm_cli_usage("%s: '%s' is not a whole number from %" PRId64 " to %d", option, arg, least,
                     INT32_MAX);
    return count;
}

int jm_cli_choice(const char *option, const char *arg, const char *choices)
{
    struct jm_list names = {0};

    jm_list_split(&names, &jm_cli_arena, jm_str_of(choices));
    for (size_t i = 0; i < names.count; i++)
        if (strcasecmp(names.items[i], arg) == 0)
            return (int)i;
    jm_cli_usage("%s: unknown value '%s'; %s", option, arg,
                 jm_list_hint(&names, &jm_cli_arena, arg));
}

void jm_cli_need_input(const struct jm_list *files, const char *advice)
{
    if (!files->count && isatty(STDIN_FILENO))
        jm_cli_usage("no input: %s (see --help)", advice);
}

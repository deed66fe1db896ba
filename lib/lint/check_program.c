/* The executable, its arguments and its environment. */
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/file.h"
#include "jdl/value.h"
#include "lint/check.h"

static bool is_file(const char *path)
{
    struct stat about;

    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

static void check_missing(struct jm_jdl_lint *check)
{
    struct jm_jdl *jdl = check->jdl;

    for (size_t i = 0; i < jdl->finding_count; i++) /* it may be in text that could not be read */
        if (jdl->findings[i].rule == JM_RULE_SYNTAX || jdl->findings[i].rule == JM_RULE_UNCLOSED)
            return;
    jm_jdl_flag(jdl, JM_RULE_NO_EXECUTABLE, (struct jm_str){jdl->opening, 1},
                "the job has no Executable, so nothing to run");
}

static void flag_words(struct jm_jdl_lint *check, const struct jm_value *value)
{
    struct jm_jdl *jdl = check->jdl;
    struct jm_str rest = jm_str_trim(value->text), program = rest;
    struct jm_finding *finding = jm_jdl_flag(jdl, JM_RULE_EXECUTABLE_WORDS, value->span,
                                             "DIRAC takes all of this as the name of one file");

    finding->help = "put what follows the program in Arguments";
    jm_str_word(&rest, &program);
    if (!jdl->known[JM_ATTR_Arguments] && !jm_str_chr(value->span, '%') && rest.n)
        jm_finding_guess(finding, value->span,
                         jm_arena_printf(jdl->arena, "\"%.*s\"; Arguments = \"%.*s\"",
                                         JM_STR_ARG(program), JM_STR_ARG(jm_str_trim(rest))));
}

static bool has_crlf(const char *path)
{
    char bytes[256];

    return is_file(path) && jm_is_crlf_script(jm_file_head(path, bytes, sizeof bytes));
}

/* The item of FILES that arrives as NAME; else one that may hold it, such as an archive. */
static const char *find_shipped(const struct jm_list *files, const char *name)
{
    const char *container = NULL;

    for (size_t i = 0; i < files->count; i++) {
        const char *item = files->items[i], *base = jm_base_name(item);
        if (fnmatch(base, name, 0) == 0 || strcmp(base, name) == 0)
            return item;
        if (!*base || strstr(base, ".tar") || strstr(base, ".tgz") || strncmp(item, "SB:", 3) == 0)
            container = item;
    }
    return container;
}

static void check_shipping(struct jm_jdl_lint *check, const struct jm_value *value,
                           const char *path)
{
    const struct jm_job *job = &check->job;
    const char *inside = path + (strncmp(path, "./", 2) == 0 ? 2 : 0);
    const char *top = jm_arena_copy(check->arena, (struct jm_str){inside, strcspn(inside, "/")});
    const char *shipped = find_shipped(&job->input_sandbox, top);
    struct jm_jdl *jdl = check->jdl;
    struct jm_str name = jm_str_of(path);

    if (shipped && strcmp(jm_base_name(shipped), inside) == 0 && has_crlf(shipped))
        jm_jdl_flag(jdl, JM_RULE_SCRIPT_CRLF, value->span,
                    "%s has Windows line ends, so the worker node cannot start it",
                    jm_jdl_brief(jdl, name))
            ->help = "convert it, for instance with dos2unix";
    if (shipped || find_shipped(&job->input_data, top) || check->hides[JM_ATTR_InputSandbox])
        return;
    if (strchr(inside, '/') && find_shipped(&job->input_sandbox, jm_base_name(path))) {
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_EXECUTABLE_NOT_SHIPPED, value->span,
                        "sandbox files arrive without their directory, so this path is not found");
        finding->severity = JM_ERROR;
        finding->help = jm_arena_printf(jdl->arena, "write \"%s\"", jm_base_name(path));
    } else if (strchr(path, '/') || jm_str_ends(name, ".sh") || jm_str_ends(name, ".py") ||
               is_file(path)) {
        jm_jdl_flag(jdl, JM_RULE_EXECUTABLE_NOT_SHIPPED, value->span,
                    "%s is not in InputSandbox, and DIRAC does not send it by itself",
                    jm_jdl_brief(jdl, name))
            ->help = "add it there, unless it is installed on the worker nodes";
    }
}

static void check_executable(struct jm_jdl_lint *check)
{
    const struct jm_statement *statement = jm_check_get(check, JM_ATTR_Executable);
    const char *path = check->job.executable;

    if (!check->jdl->known[JM_ATTR_Executable] && !check->hides[JM_ATTR_Executable])
        check_missing(check);
    if (!statement || !path)
        return;
    if (!*path)
        jm_jdl_flag(check->jdl, JM_RULE_NO_EXECUTABLE, statement->value.span,
                    "Executable is empty, so there is nothing to run");
    else if (strpbrk(path, " \t"))
        flag_words(check, &statement->value);
    else if (*path != '/' && !strchr(path, '$'))
        check_shipping(check, &statement->value, path);
}

static void check_variables(struct jm_jdl_lint *check, enum jm_attribute_id id)
{
    static const char *const dropped[][2] = {
        {"$DIRACJOBID", "write $JOBID, or %j"},
        {"$DIRACROOT", "DIRAC's commands are on PATH: give just the name"},
    };
    const struct jm_statement *statement = jm_check_get(check, id);

    if (!statement || check->is_8 || !jm_str_chr(statement->value.span, '$'))
        return;
    for (size_t i = 0; i < JM_LENGTH(dropped); i++) {
        struct jm_str span = {jm_str_find(statement->value.span, dropped[i][0]),
                              strlen(dropped[i][0])};
        if (span.p)
            jm_jdl_flag(check->jdl, JM_RULE_OTHER_VERSION, span, "DIRAC 9 does not set %s",
                        dropped[i][0] + 1)
                ->help = dropped[i][1];
    }
}

/* Flag the character AT of ITEM, which must be written as CODE. */
static void flag_unencoded(struct jm_jdl_lint *check, const struct jm_value *item, const char *at,
                           const char *harm, const char *code)
{
    struct jm_str span = jm_value_span(item, (struct jm_str){at, 1});
    struct jm_finding *finding = jm_jdl_flag(check->jdl, JM_RULE_ENVIRONMENT, span, "%s", harm);

    finding->help = jm_arena_printf(check->jdl->arena, "write it as %s", code);
    if (span.p == at && !check->set.parametric)
        jm_finding_fix(finding, span, code);
}

static void check_environment(struct jm_jdl_lint *check)
{
    struct jm_value items = jm_check_items(check, JM_ATTR_ExecutionEnvironment);

    for (size_t i = 0; i < items.count; i++) {
        const struct jm_value *item = &items.items[i];
        struct jm_str value = item->text, name;
        jm_str_cut(&value, '=', &name);
        const char *equals = jm_str_chr(value, '='), *blank = jm_str_chr(value, ' ');
        if (jm_str_chr(name, ' '))
            jm_jdl_flag(check->jdl, JM_RULE_ENVIRONMENT, item->span,
                        "the name of a variable cannot hold a blank");
        else if (equals && blank && blank < equals)
            jm_jdl_flag(check->jdl, JM_RULE_ENVIRONMENT, item->span,
                        "this is one variable, and DIRAC fails on its second =")
                ->help =
                "list variables one by one, as {\"A=1\", \"B=2\"}; in a value write %20 and %3D";
        else if (equals)
            flag_unencoded(check, item, equals,
                           check->is_8 ? "DIRAC 8 ends the value at this second ="
                                       : "DIRAC 9 fails on this second =",
                           "%3D");
        else if (blank && items.count > 1)
            flag_unencoded(check, item, blank, "this blank crashes the job on the worker node",
                           "%20");
        else if (jm_str_chr(value, '$'))
            jm_jdl_flag(check->jdl, JM_RULE_ENVIRONMENT, item->span,
                        "DIRAC does not expand $ in the value of a variable")
                ->severity = JM_WARNING;
    }
}

static void check_shell_quotes(struct jm_jdl_lint *check)
{
    const struct jm_statement *statement = jm_check_get(check, JM_ATTR_Arguments);
    const char *open = NULL;

    if (!statement || !check->job.arguments || !strchr(check->job.arguments, '\''))
        return;
    for (const char *at = check->job.arguments; *at; at++) {
        if (*at == '\'')
            open = open ? NULL : at;
        else if (*at == '\\' && !open && at[1])
            at++;
    }
    if (open)
        jm_jdl_flag(check->jdl, JM_RULE_SHELL_QUOTE, statement->value.span,
                    "a single quote is never closed, so the shell cannot run the job");
}

void jm_check_program(struct jm_jdl_lint *check)
{
    check_executable(check);
    check_variables(check, JM_ATTR_Executable);
    check_variables(check, JM_ATTR_Arguments);
    check_shell_quotes(check);
    check_environment(check);
}

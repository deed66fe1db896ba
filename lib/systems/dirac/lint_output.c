/* Where the output goes. */
#include <fnmatch.h>

#include "base/file.h"
#include "jdl/value.h"
#include "systems/dirac/lint.h"

static bool names_file(struct jm_jdl_lint *lint, enum jm_attribute_id id, const char *file)
{
    struct jm_value list = jm_lint_items(lint, id);

    for (size_t i = 0; i < list.count; i++) {
        if (jm_str_is(list.items[i].text, file))
            return true;
        const char *pattern = jm_arena_copy(lint->check.arena, list.items[i].text);
        if (fnmatch(jm_is_remote_file(list.items[i].text) ? jm_base_name(pattern) : pattern, file,
                    FNM_LEADING_DIR) == 0)
            return true;
    }
    return lint->hides[id] || (lint->jdl->known[id] && lint->jdl->known[id]->faulty);
}

static void check_stream(struct jm_jdl_lint *lint, enum jm_attribute_id id, const char *file)
{
    const struct jm_statement *statement = jm_lint_get(lint, id);
    struct jm_jdl *jdl = lint->jdl;

    if (!statement || !file || !*file || strcmp(file, "/dev/null") == 0)
        return;
    if (*file != '/' && strchr(file + (strncmp(file, "./", 2) == 0 ? 2 : 0), '/')) {
        jm_jdl_flag(jdl, JM_RULE_OUTPUT_NOT_RETURNED, statement->value.span,
                    "the output is lost unless this directory comes with the input sandbox");
    } else if (!names_file(lint, JM_ATTR_OutputSandbox, file) &&
               !names_file(lint, JM_ATTR_OutputData, file)) {
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_OUTPUT_NOT_RETURNED, statement->value.span,
                        "%s is not in OutputSandbox, so it stays on the worker node",
                        jm_jdl_brief(jdl, jm_str_of(file)));
        finding->severity = jdl->known[JM_ATTR_OutputSandbox] ? JM_WARNING : JM_NOTE;
    }
}

static void check_output_path(struct jm_jdl_lint *lint)
{
    struct jm_value files = jm_lint_items(lint, JM_ATTR_OutputData);
    const char *path = jm_lint_text(lint, JM_ATTR_OutputPath);
    struct jm_jdl *jdl = lint->jdl;
    size_t first = 0;

    while (first < files.count && jm_is_remote_file(files.items[first].text))
        first++;
    if (first == files.count || strncmp(path, "LFN:", 4) == 0)
        return;
    const struct jm_statement *statement =
        jdl->known[*path ? JM_ATTR_OutputPath : JM_ATTR_OutputData];
    const char *vo = lint->check.queued.vo, *folder = "THOUSANDS/JOBID";
    if (*path)
        folder = jm_jdl_brief(jdl, jm_str_of(path + strspn(path, "/")));
    struct jm_finding *finding =
        jm_jdl_flag(jdl, JM_RULE_OUTPUT_PATH, statement->value.span,
                    "the output is stored as /%s/user/INITIAL/USER/%s/%s%s", vo ? vo : "VO", folder,
                    jm_base_name(jm_jdl_brief(jdl, files.items[first].text)),
                    files.count > first + 1 ? ", and so on" : "");
    if (*path == '/') {
        finding->help = "a leading / does not make it absolute; LFN:/ does";
        finding->severity = vo && jm_jdl_is_lfn(jm_str_of(path), vo) ? JM_WARNING : JM_NOTE;
    }
}

void jm_lint_output(struct jm_jdl_lint *lint)
{
    check_stream(lint, JM_ATTR_StdOutput, lint->job.std_out);
    if (!lint->job.std_out || !lint->job.std_err ||
        strcmp(lint->job.std_out, lint->job.std_err) != 0)
        check_stream(lint, JM_ATTR_StdError, lint->job.std_err);
    check_output_path(lint);
}

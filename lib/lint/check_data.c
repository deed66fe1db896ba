/* Input data, and where the output goes. */
#include <fnmatch.h>

#include "base/file.h"
#include "jdl/value.h"
#include "lint/check.h"

static void check_input_data(struct jm_jdl_lint *check)
{
    struct jm_value files = jm_check_items(check, JM_ATTR_InputData);
    int64_t most = jm_limits_input_data(check->limits, check->job.job_type);

    if ((int64_t)files.count > most)
        jm_jdl_flag(check->jdl, JM_RULE_INPUT_DATA_COUNT,
                    check->jdl->known[JM_ATTR_InputData]->name,
                    "the job has %zu input files, and DIRAC takes %" PRId64, files.count, most);
    for (size_t i = 0; i < files.count; i++) {
        const struct jm_value *file = &files.items[i];
        if (jm_jdl_is_lfn(file->text, check->vo))
            continue;
        jm_jdl_flag(check->jdl, JM_RULE_LFN, file->span,
                    "an input file must start with /%s/ or LFN:/%s/, and have no //",
                    check->vo ? check->vo : "VO", check->vo ? check->vo : "VO");
        return; /* the others are likely to be made the same way */
    }
}

static bool names_file(struct jm_jdl_lint *check, enum jm_attribute_id id, const char *file)
{
    struct jm_value list = jm_check_items(check, id);

    for (size_t i = 0; i < list.count; i++) {
        if (jm_str_is(list.items[i].text, file))
            return true;
        const char *pattern = jm_arena_copy(check->arena, list.items[i].text);
        if (fnmatch(jm_jdl_is_remote(list.items[i].text) ? jm_base_name(pattern) : pattern, file,
                    FNM_LEADING_DIR) == 0)
            return true;
    }
    return check->hides[id] || (check->jdl->known[id] && check->jdl->known[id]->faulty);
}

static void check_stream(struct jm_jdl_lint *check, enum jm_attribute_id id, const char *file)
{
    const struct jm_statement *statement = jm_check_get(check, id);
    struct jm_jdl *jdl = check->jdl;

    if (!statement || !file || !*file || strcmp(file, "/dev/null") == 0)
        return;
    if (*file != '/' && strchr(file + (strncmp(file, "./", 2) == 0 ? 2 : 0), '/')) {
        jm_jdl_flag(jdl, JM_RULE_OUTPUT_NOT_RETURNED, statement->value.span,
                    "unless the sandbox brings this directory, the output is lost");
    } else if (!names_file(check, JM_ATTR_OutputSandbox, file) &&
               !names_file(check, JM_ATTR_OutputData, file)) {
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_OUTPUT_NOT_RETURNED, statement->value.span,
                        "%s is not in OutputSandbox, so it stays on the worker node",
                        jm_jdl_brief(jdl, jm_str_of(file)));
        finding->severity = jdl->known[JM_ATTR_OutputSandbox] ? JM_WARNING : JM_NOTE;
    }
}

static void check_output_path(struct jm_jdl_lint *check)
{
    struct jm_value files = jm_check_items(check, JM_ATTR_OutputData);
    const char *path = jm_check_text(check, JM_ATTR_OutputPath);
    struct jm_jdl *jdl = check->jdl;
    size_t first = 0;

    while (first < files.count && jm_jdl_is_remote(files.items[first].text))
        first++;
    if (first == files.count || strncmp(path, "LFN:", 4) == 0)
        return;
    const struct jm_statement *statement =
        jdl->known[*path ? JM_ATTR_OutputPath : JM_ATTR_OutputData];
    struct jm_finding *finding = jm_jdl_flag(
        jdl, JM_RULE_OUTPUT_PATH, statement->value.span,
        "the output is stored as /%s/user/INITIAL/USER/%s/%s%s", check->vo ? check->vo : "VO",
        *path ? jm_jdl_brief(jdl, jm_str_of(path + strspn(path, "/"))) : "THOUSANDS/JOBID",
        jm_base_name(jm_jdl_brief(jdl, files.items[first].text)),
        files.count > first + 1 ? ", and so on" : "");
    const char *vo = check->vo;
    if (*path == '/') {
        finding->help = "a leading / does not make it absolute; LFN:/ does";
        finding->severity = vo && jm_jdl_is_lfn(jm_str_of(path), vo) ? JM_WARNING : JM_NOTE;
    }
}

void jm_check_data(struct jm_jdl_lint *check)
{
    check_input_data(check);
    check_stream(check, JM_ATTR_StdOutput, check->job.std_out);
    if (!check->job.std_out || !check->job.std_err ||
        strcmp(check->job.std_out, check->job.std_err) != 0)
        check_stream(check, JM_ATTR_StdError, check->job.std_err);
    check_output_path(check);
}

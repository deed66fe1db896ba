/* The checks of who submits a job, and of the parts of it that play no part in matching. */
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/term.h"
#include "jdl/value.h"
#include "systems/dirac/check.h"

enum { LONGEST_GROUP = 32 };

static void check_length(struct jm_dirac_check *check, enum jm_attribute_id id, const char *text,
                         size_t longest)
{
    if (text && strlen(text) > longest && jm_text_width(jm_str_of(text)) > longest)
        jm_dirac_flag(check, JM_RULE_TOO_LONG, id, NULL,
                      "%s has %zu characters, and DIRAC stores %zu", jm_attributes[id].name,
                      jm_text_width(jm_str_of(text)), longest)
            ->help = "shorten it";
}

/* The job's own VO and group count, else those that the grid has for jobs with none. */
static void check_submitter(struct jm_dirac_check *check)
{
    const struct jm_grid *grid = check->grid;
    const char *asked = check->job->vo, *group = check->job->group;
    struct jm_finding *finding = NULL;

    if (asked && !*asked)
        asked = NULL;
    /* DIRAC replaces a group that is not the submitter's. */
    if (!group || (grid->groups.count && !jm_grid_group(grid, group)))
        group = grid->group;
    const char *vo = jm_grid_group_vo(grid, group);
    if (asked && vo && strcmp(asked, vo) != 0) {
        finding = jm_dirac_flag(check, JM_RULE_SERVER_ATTRIBUTE, JM_ATTR_VirtualOrganization, NULL,
                                "VirtualOrganization is %s, but the group %s belongs to %s", asked,
                                group, vo);
        finding->help = "remove the attribute";
    } else if (asked && grid->vos.count && !jm_list_has(&grid->vos, asked)) {
        finding = jm_dirac_flag(check, JM_RULE_SERVER_ATTRIBUTE, JM_ATTR_VirtualOrganization, asked,
                                "the grid has no VO '%s'", asked);
        jm_check_suggest(&check->base, finding, &grid->vos);
    }
    if (finding)
        finding->severity = JM_ERROR;
    else if (!vo)
        vo = asked;
    check->queued.vo = vo ? vo : grid->vo;
    check->queued.group = group;
    check_length(check, JM_ATTR_OwnerGroup, group, LONGEST_GROUP);
}

void jm_dirac_check_start(struct jm_dirac_check *check, struct jm_grid *grid,
                          const struct jm_job *job, enum jm_effect least, struct jm_arena *arena)
{
    *check = (struct jm_dirac_check){{job, least, {arena}}, grid, arena, job, jm_grid_is_8(grid)};
    check_submitter(check);
    check->queued.limits = jm_grid_limits(grid, check->queued.vo);
    if (check->queued.limits->fault)
        jm_dirac_flag(check, JM_RULE_OUT_OF_RANGE, JM_ATTR_UNKNOWN, NULL, "%s",
                      check->queued.limits->fault);
}

static void check_input_data(struct jm_dirac_check *check)
{
    const struct jm_list *files = &check->job->input_data;
    const char *vo = check->queued.vo, *shown = vo ? vo : "VO";
    int64_t most = jm_limits_input_data(check->queued.limits, check->job->job_type);

    if ((int64_t)files->count > most)
        jm_dirac_flag(check, JM_RULE_INPUT_DATA_COUNT, JM_ATTR_InputData, NULL,
                      "InputData has %zu files, and DIRAC takes %" PRId64, files->count, most)
            ->help = "split the job";
    for (size_t i = 0; i < files->count; i++) {
        if (jm_jdl_is_lfn(jm_str_of(files->items[i]), vo))
            continue;
        jm_dirac_flag(check, JM_RULE_LFN, JM_ATTR_InputData, files->items[i],
                      "InputData '%s' must start with /%s/ or LFN:/%s/, and have no //",
                      jm_brief(jm_str_of(files->items[i]), check->arena), shown, shown);
        return; /* the others are likely to be made the same way */
    }
}

static void check_remote_inputs(struct jm_dirac_check *check)
{
    for (size_t i = 0; i < check->job->input_sandbox.count; i++) {
        const char *item = check->job->input_sandbox.items[i];

        if (!jm_is_remote_file(jm_str_of(item)) || jm_lower(*item) != 'l')
            continue;
        /* The server checks only "LFN:"; with "lfn:" the job fails on the worker node. */
        if (item[strlen("LFN:")] != '/')
            jm_dirac_flag(check, JM_RULE_LFN, JM_ATTR_InputSandbox, item,
                          "InputSandbox '%s' must start with LFN:/",
                          jm_brief(jm_str_of(item), check->arena))
                ->effect = *item == 'L' ? JM_REFUSED : JM_DOOMED;
        else if (jm_str_ends(jm_str_of(item), "/"))
            jm_dirac_flag(check, JM_RULE_LFN, JM_ATTR_InputSandbox, item,
                          "this is a directory, and fetching all of it may fill the worker's disk")
                ->severity = JM_WARNING;
    }
}

static void check_log_level(struct jm_dirac_check *check)
{
    const struct jm_pair *level = jm_pairs_find(&check->job->extra, "LogLevel");

    if (!level || check->is_8 ||
        (!level->is_list && jm_jdl_is_log_level(jm_str_of(*level->values.items))))
        return;
    jm_dirac_flag(
        check, JM_RULE_LOG_LEVEL, JM_ATTR_LogLevel, NULL, "DIRAC 9 refuses the LogLevel '%s%s%s'",
        level->is_list ? "{" : "",
        jm_brief(jm_str_of(jm_list_join(&level->values, check->arena, ", ")), check->arena),
        level->is_list ? "}" : "")
        ->help = "write DEBUG, VERBOSE, INFO, NOTICE, WARN, ERROR, ALWAYS or FATAL";
}

static bool is_file(const char *path)
{
    struct stat about;

    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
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
        if (strcmp(base, name) == 0 || fnmatch(base, name, 0) == 0)
            return item;
        if (!*base || strstr(base, ".tar") || strstr(base, ".tgz") || strncmp(item, "SB:", 3) == 0)
            container = item;
    }
    return container;
}

static void check_shipping(struct jm_dirac_check *check, const char *path)
{
    const struct jm_job *job = check->job;
    const char *inside = path + (strncmp(path, "./", 2) == 0 ? 2 : 0);
    const char *top = jm_arena_copy(check->arena, jm_str_before(jm_str_of(inside), '/'));
    const char *shipped = find_shipped(&job->input_sandbox, top);
    struct jm_str name = jm_str_of(path);

    if (shipped && strcmp(jm_base_name(shipped), inside) == 0 && has_crlf(shipped))
        jm_dirac_flag(check, JM_RULE_SCRIPT_CRLF, JM_ATTR_Executable, NULL,
                      "%s has Windows line ends, so the worker node cannot start it",
                      jm_brief(name, check->arena))
            ->help = "convert it, for instance with dos2unix";
    if (shipped || find_shipped(&job->input_data, top))
        return;
    if (strchr(inside, '/') && find_shipped(&job->input_sandbox, jm_base_name(path))) {
        struct jm_finding *finding = jm_dirac_flag(
            check, JM_RULE_EXECUTABLE_NOT_SHIPPED, JM_ATTR_Executable, NULL,
            "sandbox files arrive without their directory, so this Executable is not found");
        finding->severity = JM_ERROR;
        finding->help = jm_arena_printf(check->arena, "write \"%s\"", jm_base_name(path));
        if (jm_list_has(&job->input_sandbox, path))
            finding->effect = JM_AVOIDED;
    } else if (strchr(path, '/') || jm_str_ends(name, ".sh") || jm_str_ends(name, ".py") ||
               is_file(path)) {
        jm_dirac_flag(check, JM_RULE_EXECUTABLE_NOT_SHIPPED, JM_ATTR_Executable, NULL,
                      "%s is not in InputSandbox, and DIRAC does not send it by itself",
                      jm_brief(name, check->arena))
            ->help = "add it there, unless it is installed on the worker nodes";
    }
}

static void check_executable(struct jm_dirac_check *check)
{
    const char *path = check->job->executable;

    if (!path || !*path) {
        if (!check->grid->drafts && !jm_pairs_find(&check->job->extra, "Executable"))
            jm_dirac_flag(check, JM_RULE_NO_EXECUTABLE, JM_ATTR_Executable, NULL,
                          "the job has no Executable, so nothing to run")
                ->effect = check->is_8 ? JM_DOOMED : JM_REFUSED;
    } else if (check->base.least > JM_DOOMED) {
        return;
    } else if (strpbrk(path, " \t")) {
        jm_dirac_flag(check, JM_RULE_EXECUTABLE_WORDS, JM_ATTR_Executable, NULL,
                      "DIRAC takes all of Executable as the name of one file")
            ->help = "put what follows the program in Arguments";
    } else if (*path != '/' && !strchr(path, '$')) {
        check_shipping(check, path);
    }
}

static void check_shell_quotes(struct jm_dirac_check *check)
{
    bool is_open = false;

    for (const char *at = check->job->arguments; at && *at; at++) {
        if (*at == '\'')
            is_open = !is_open;
        else if (*at == '\\' && !is_open && at[1])
            at++;
    }
    if (is_open)
        jm_dirac_flag(
            check, JM_RULE_SHELL_QUOTE, JM_ATTR_Arguments, NULL,
            "a single quote in Arguments is never closed, so the shell cannot run the job");
}

void jm_dirac_check_payload(struct jm_dirac_check *check)
{
    check_executable(check);
    if (check->base.least <= JM_DOOMED)
        check_shell_quotes(check);
    check_length(check, JM_ATTR_JobName, check->job->name, JM_LONGEST_JOB_NAME);
    check_length(check, JM_ATTR_JobGroup, check->job->job_group, JM_LONGEST_JOB_GROUP);
    check_log_level(check);
    check_remote_inputs(check);
    if (check->job->input_data.count)
        check_input_data(check);
}

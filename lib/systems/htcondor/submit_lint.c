/* Mistakes in a submit file's names and order, and in a job as a whole. */
#include "systems/htcondor/submit_file.h"

#include <unistd.h>

static void check_name(struct jm_sub_file *file, struct jm_sub_statement *statement)
{
    const struct jm_sub_macro *macro = statement->macro;
    bool is_request = jm_str_starts(jm_str_of(macro->name), "request_");
    const char *name = jm_brief(jm_str_of(macro->name), file->source.arena);

    if (macro->command && macro->command->name)
        return;
    /* Any request_NAME counts as a command, so it may still be a typo. */
    if (!is_request && (macro->command || macro->is_used))
        return;
    const char *meant = jm_sub_meant_command(file, macro->name);
    if (!meant) {
        if (!is_request && !file->uses_any)
            jm_sub_flag(file, statement, JM_RULE_UNUSED_MACRO,
                        "jm does not know %s as a submit command, and no line uses it", name);
        return;
    }
    bool is_ignored = !is_request || jm_str_ends(jm_str_of(macro->name), "pu");
    struct jm_finding *finding = jm_sub_flag(
        file, statement, JM_RULE_MISSPELT_COMMAND, "%s is not a submit command, so %s", name,
        is_ignored ? "it is ignored" : "the job waits for a resource of that name");
    jm_finding_help(&file->source, finding, "did you mean %s?", meant);
    if (statement->name_span.n)
        jm_finding_guess(finding, statement->name_span, meant);
}

/* A default that an if or an included file replaces is no mistake, nor is adding to a value. */
static void check_repeat(struct jm_sub_file *file, struct jm_sub_statement *statement,
                         const struct jm_sub_statement *last_queue)
{
    const struct jm_sub_statement *earlier = statement->previous;

    if (!earlier || !statement->macro->command || statement->macro->is_used ||
        statement->is_conditional || earlier->is_conditional ||
        (last_queue && earlier->span.p < last_queue->span.p) ||
        jm_str_same(earlier->text, statement->text))
        return;
    jm_flag(&file->source, JM_RULE_REPEATED_OPTION, statement->span,
            "%s was given before, as '%s', and only the last counts",
            jm_brief(jm_str_of(statement->macro->name), file->source.arena),
            jm_brief(earlier->text, file->source.arena))
        ->help = "remove the other";
}

void jm_sub_check_statements(struct jm_sub_file *file)
{
    const struct jm_sub_statement *queue = NULL;
    size_t end = file->count;

    while (end && !file->statements[end - 1]->queue)
        end--;
    for (size_t i = 0; i < file->count; i++) {
        struct jm_sub_statement *statement = file->statements[i];

        if (statement->queue) {
            queue = statement;
        } else if (end && i >= end && (statement->macro->command || statement->macro->is_used)) {
            jm_sub_flag(file, statement, JM_RULE_AFTER_QUEUE,
                        "this line has no effect, since no queue statement follows it")
                ->help = "move it above queue";
        } else {
            check_name(file, statement);
            check_repeat(file, statement, queue);
        }
    }
    if (!end && !file->is_partial)
        jm_flag(&file->source, JM_RULE_INCOMPLETE_SUBMIT,
                file->count ? file->statements[file->count - 1]->span
                            : (struct jm_str){file->source.text.p, 0},
                "the file has no queue statement, so it submits nothing")
            ->help = "end it with the line: queue";
}

static const char *value_of(const struct jm_sub_file *file, const char *name)
{
    const struct jm_sub_macro *macro = jm_sub_given(file, name);

    return macro ? macro->value : NULL;
}

static void check_file(struct jm_sub_file *file, const char *name)
{
    const struct jm_sub_macro *macro = jm_sub_given(file, name);

    if (!macro || macro->now->is_faulty || macro->now->is_warned || strchr(macro->value, '$') ||
        (file->done && !macro->now->is_item && !jm_str_chr(macro->now->text, '$')) ||
        access(macro->value, F_OK) == 0)
        return;
    jm_sub_flag(file, macro->now, JM_RULE_MISSING_FILE,
                "there is no '%s' here, and condor_submit refuses a missing %s",
                jm_brief(jm_str_of(macro->value), file->source.arena), name)
        ->help =
        strchr(macro->value, '/') ? NULL : "it looks in the current directory, and not in PATH";
}

static void check_executable(struct jm_sub_file *file, struct jm_sub_statement *queue)
{
    static const char *const others[] = {"docker_image", "container_image", "shell",
                                         "grid_resource", "vm_type"};
    const char *transfers = value_of(file, "transfer_executable");

    for (size_t i = 0; i < JM_LENGTH(others); i++)
        if (jm_sub_given(file, others[i]))
            return;
    if (jm_sub_given(file, "executable")) {
        if (!transfers || jm_lower(*transfers) == 't')
            check_file(file, "executable");
        return;
    }
    const struct jm_sub_macro *empty = jm_map_get(&file->macros, jm_str_of("executable"));
    if (!queue->is_faulty && !file->is_partial && !(empty && empty->now && empty->now->lacks_macro))
        jm_sub_flag(file, queue, JM_RULE_INCOMPLETE_SUBMIT,
                    "no executable is given above this line");
}

/* Whether PATH, which may be NULL, has something that condor_submit may fill in anew for each job.
 */
static bool may_differ(const char *path)
{
    for (; path && (path = strchr(path, '$')); path++)
        if (strncasecmp(path, "$(Cluster", strlen("$(Cluster")) != 0 &&
            strncmp(path, "$ENV(", strlen("$ENV(")) != 0)
            return true;
    return false;
}

/* Warn if the first two jobs of a queue statement write to the same file. */
static void check_logs(struct jm_sub_file *file, const struct jm_sub_queue *queue)
{
    static const char *const names[] = {"output", "error"};
    const char *directory = value_of(file, "initialdir");

    for (size_t i = 0; i < JM_LENGTH(names); i++) {
        const struct jm_sub_macro *log = jm_sub_given(file, names[i]);
        const char *first = file->first_logs[i];

        file->first_logs[i] = NULL;
        if (!log || log->now->is_warned || log->now->lacks_macro ||
            jm_str_starts(jm_str_of(log->value), "/dev/") || may_differ(log->value) ||
            may_differ(directory))
            continue;
        file->first_logs[i] =
            jm_arena_printf(file->source.arena, "%s/%s", directory ? directory : "", log->value);
        if (file->done && first && strcmp(first, file->first_logs[i]) == 0)
            jm_sub_flag(file, log->now, JM_RULE_SHARED_LOG,
                        "several of the %" PRId64 " jobs write to this one file",
                        queue->count * (int64_t)queue->item_count)
                ->help = "put $(Process) in its name";
    }
}

void jm_sub_check_job(struct jm_sub_file *file, struct jm_sub_statement *queue)
{
    check_executable(file, queue);
    check_file(file, "initialdir");
    if (file->done < 2)
        check_logs(file, queue->queue);
}

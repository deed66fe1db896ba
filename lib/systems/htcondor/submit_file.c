/* A submit file as a language of job files, and the second pass. */
#include "systems/htcondor/submit_file.h"

#define RULE JM_DEFINE_RULE
#include "systems/htcondor/rules.def"
#undef RULE

const struct jm_rule *const jm_submit_file_rules[] = {
#define RULE JM_LIST_RULE
#include "systems/htcondor/rules.def"
    NULL,
};

/* A queue statement or one of these commands tells a submit file from a JDL that lacks its
 * semicolons, and from the ad of a job. */
static bool begins(struct jm_str text)
{
    static const char *const telling[] = {
        "universe",     "request_memory",        "request_cpus",
        "request_disk", "should_transfer_files", "transfer_input_files"};
    bool is_told = false, assigns = false;

    if (jm_str_starts(text, "#!/") && !jm_str_find(jm_str_before(text, '\n'), "condor"))
        return false;
    for (struct jm_str line; jm_jobfile_line(&text, &line);) {
        line = jm_str_trim(line);
        struct jm_str name = jm_leading_word(line), rest = jm_str_trim(jm_str_after(line, name.n));
        bool is_assignment = jm_str_starts(rest, "=");

        if (jm_str_ends(line, ";") && jm_str_is_nocase(name, "executable"))
            return false;
        if (!name.n || jm_str_ends(line, ";"))
            continue;
        assigns |= is_assignment || jm_str_is_nocase(name, "include");
        is_told |= !is_assignment && jm_str_is_nocase(name, "queue");
        for (size_t i = 0; is_assignment && i < JM_LENGTH(telling); i++)
            is_told |= jm_str_is_nocase(name, telling[i]);
    }
    return is_told && assigns;
}

/* A name that jm does not know may be a command of the site's, unless a line uses it as a macro. */
static void list_commands(struct jm_sub_file *file)
{
    file->commands = jm_arena_array(file->source.arena, file->assigned_count, sizeof(void *));
    for (size_t i = 0; i < file->assigned_count; i++) {
        struct jm_sub_macro *macro = file->assigned[i];

        macro->now = NULL;
        if (macro->command || !(macro->is_used || file->uses_any))
            file->commands[file->command_count++] = macro;
    }
    if (file->command_count > JM_MAX_COMMANDS) {
        jm_flag(&file->source, JM_RULE_FILE_LIMIT, (struct jm_str){file->source.text.p, 0},
                "the file has more than the limit of %d different commands", JM_MAX_COMMANDS);
        file->is_broken = true;
    }
}

static struct jm_source *next(struct jm_reader *reader)
{
    struct jm_sub_file *file = jm_arena_array(&reader->arena, 1, sizeof *file);
    struct jm_str body;

    if (!jm_jobfile_take(reader, &file->source, &body))
        return NULL;
    reader->piece = file;
    file->reader = reader;
    file->macros.nocase = true;
    jm_sub_parse(file, body);
    if (!file->is_broken)
        jm_sub_check_statements(file);
    list_commands(file);
    file->macro_names.count = 0;
    jm_jobfile_weigh_findings(reader, &file->source, &file->weighed);
    return &file->source;
}

/* Go on to the next queue statement, with the assignments above it in force; NULL after the last.
 */
static struct jm_sub_statement *current_queue(struct jm_sub_file *file)
{
    for (; file->at < file->count && !file->is_broken; file->at++) {
        struct jm_sub_statement *statement = file->statements[file->at];

        if (statement->queue) {
            for (size_t i = 0; i < statement->queue->variable_count; i++)
                statement->queue->variables[i].macro->now = &statement->queue->variables[i];
            return statement;
        }
        statement->macro->now = statement;
    }
    return NULL;
}

static void leave_queue(struct jm_sub_file *file, const struct jm_sub_queue *queue)
{
    for (size_t i = 0; i < queue->variable_count; i++)
        queue->variables[i].macro->now = queue->variables[i].previous;
    file->at++;
    file->done = 0;
}

static void note_aliases(struct jm_sub_file *file, struct jm_arena *arena)
{
    file->by_alias = (struct jm_map){0};
    for (size_t i = 0; i < file->command_count; i++) {
        struct jm_sub_macro *macro = file->commands[i];
        const char *name = macro->command ? macro->command->name : NULL;

        if (macro->value && name && strcmp(name, macro->name) != 0)
            *jm_map_slot(&file->by_alias, arena, jm_str_of(name)) = macro;
    }
}

/* Give each command its value for the current job, in ARENA, and check them. */
static void evaluate(struct jm_sub_file *file, struct jm_sub_statement *queue,
                     struct jm_arena *arena)
{
    file->work = 0;
    file->needed = (struct jm_pairs){0};
    for (size_t i = 0; i < file->command_count; i++) {
        struct jm_sub_macro *macro = file->commands[i];
        const char *value = macro->now ? jm_sub_expand(file, macro->now, arena) : "";

        macro->value = *value ? value : NULL;
    }
    note_aliases(file, arena);
    for (size_t i = 0; i < file->command_count && !file->is_broken; i++) {
        const struct jm_sub_macro *macro = file->commands[i];
        struct jm_sub_statement *statement = macro->now;

        if (!macro->value || !macro->command || statement->is_faulty || statement->lacks_macro ||
            (macro->command->name && jm_sub_given(file, macro->command->name) != macro))
            continue;
        if (!statement->is_checked || statement->is_item || jm_str_chr(statement->text, '$'))
            jm_sub_check_value(file, macro, arena);
        statement->is_checked = true;
    }
    if (!file->is_broken)
        jm_sub_check_job(file, queue);
}

/* Evaluate the next job of STATEMENT; false after its last. */
static bool evaluate_next(struct jm_sub_file *file, struct jm_sub_statement *statement,
                          struct jm_arena *arena)
{
    const struct jm_sub_queue *queue = statement->queue;

    if (file->is_broken || file->done >= queue->count * (int64_t)queue->item_count)
        return false;
    size_t row = queue->first_item + (size_t)(file->done / queue->count) * queue->item_step;
    file->row = (int64_t)row;
    file->step = file->done % queue->count;
    jm_sub_bind_item(queue, row);
    evaluate(file, statement, arena);
    file->done++;
    file->process++;
    return !file->is_broken;
}

static bool next_job(struct jm_reader *reader, struct jm_job *job, struct jm_arena *arena)
{
    struct jm_sub_file *file = reader->piece;
    struct jm_sub_statement *statement;

    while ((statement = current_queue(file)) && !evaluate_next(file, statement, arena))
        leave_queue(file, statement->queue);
    jm_jobfile_weigh_findings(reader, &file->source, &file->weighed);
    if (!statement)
        return false;
    jm_sub_describe(file, job, arena);
    return true;
}

static size_t lint(struct jm_reader *reader, void *site, struct jm_arena *scratch)
{
    struct jm_sub_file *file = reader->piece;

    (void)site;
    for (struct jm_sub_statement *statement; (statement = current_queue(file));) {
        const struct jm_sub_queue *queue = statement->queue;

        while (evaluate_next(file, statement, scratch))
            jm_arena_reset(scratch);
        /* With no job, the commands are still checked, for an item that is not known. */
        for (size_t i = 0; !file->done && i < queue->variable_count; i++)
            queue->variables[i].text = jm_str_of("$$(item)");
        if (!file->done)
            evaluate(file, statement, scratch);
        jm_arena_reset(scratch);
        leave_queue(file, queue);
    }
    return file->is_broken ? 0 : (size_t)file->jobs;
}

static struct jm_str place(struct jm_reader *reader, const char *key)
{
    const struct jm_sub_file *file = reader->piece;

    for (size_t i = JM_MIN(file->at, file->count); key && i--;) {
        const struct jm_sub_macro *macro = file->statements[i]->macro;

        if (macro && macro->command && jm_str_is(jm_str_of(macro->command->field), key))
            return file->statements[i]->span;
    }
    return (struct jm_str){file->source.opening, 0};
}

const struct jm_language jm_submit_file_language = {begins, next,  next_job,
                                                    lint,   place, .needs_whole = true};

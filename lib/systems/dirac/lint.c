#include "systems/dirac/lint.h"

/* Only the start of a very large set is checked; its other jobs are much the same. */
enum { JOBS_CHECKED = 1000, BYTES_CHECKED = 2 * JM_MAX_ITEM_BYTES };

/* Placing a finding costs a search of a list, so only so many are shown. */
enum { FINDINGS_PLACED = 500 };

struct jm_value jm_lint_items(const struct jm_jdl_lint *lint, enum jm_attribute_id id)
{
    const struct jm_statement *statement = jm_lint_get(lint, id);

    return statement ? jm_value_as_list(&statement->value, lint->check.arena)
                     : (struct jm_value){0};
}

const char *jm_lint_text(const struct jm_jdl_lint *lint, enum jm_attribute_id id)
{
    const struct jm_statement *statement = jm_lint_get(lint, id);

    return statement ? jm_arena_copy(lint->check.arena,
                                     jm_value_as_text(&statement->value, lint->check.arena))
                     : "";
}

/* One mistake gives one message: a value with an error is not looked at again. */
static void hide_faulty(struct jm_jdl_lint *lint, size_t first_finding)
{
    const struct jm_jdl *jdl = lint->jdl;

    for (size_t i = first_finding; i < jdl->source.finding_count; i++) {
        const struct jm_finding *finding = &jdl->source.findings[i];
        /* The program may be in the text that could not be read. */
        if (!jdl->known[JM_ATTR_Executable] &&
            (finding->rule == JM_RULE_SYNTAX || finding->rule == JM_RULE_UNCLOSED))
            lint->hides[JM_ATTR_Executable] = true;
        if (finding->effect < JM_SUSPECT && finding->effect != JM_GARBLED)
            continue;
        for (enum jm_attribute_id id = 0; id < JM_ATTR_UNKNOWN; id++)
            if (jdl->known[id] && finding->span.p >= jdl->known[id]->name.p &&
                finding->span.p < jdl->known[id]->end)
                lint->hides[id] = true;
    }
}

/* A parameter may bring in what DIRAC garbles. */
static void check_filled_in(struct jm_jdl_lint *lint)
{
    for (enum jm_attribute_id id = 0; id < JM_ATTR_UNKNOWN; id++) {
        const struct jm_statement *statement = jm_lint_get(lint, id);
        if (statement && !statement->holds_list && !(jm_attributes[id].flags & JM_SEQUENCE))
            jm_jdl_flag_garbled(lint->jdl, statement);
    }
}

/* Where FINDING, of the check, stands: its item, else its attribute's value, else the opening. */
static struct jm_value locate(const struct jm_jdl_lint *lint, const struct jm_finding *finding,
                              enum jm_attribute_id id)
{
    struct jm_value found = {.span = {lint->jdl->source.opening, 1}};

    for (enum jm_attribute_id each = id; each < JM_ATTR_UNKNOWN && jm_attribute_main(each) == id;
         each++) {
        struct jm_value items = jm_lint_items(lint, each);

        for (size_t i = 0; finding->item && i < items.count; i++)
            if (jm_str_is(items.items[i].text, finding->item))
                return items.items[i];
        if (lint->jdl->known[each] && found.span.p == lint->jdl->source.opening)
            found = lint->jdl->known[each]->value;
    }
    return found;
}

static bool is_hidden(const struct jm_jdl_lint *lint, enum jm_attribute_id id)
{
    return id != JM_ATTR_UNKNOWN &&
           (lint->hides[id] || (lint->jdl->known[id] && lint->jdl->known[id]->faulty));
}

/* Turn the GUESS at what VALUE should be into edits. An empty one stands for no statement. */
static void add_guess(struct jm_jdl *jdl, struct jm_finding *finding, const char *guess,
                      const struct jm_value *value, enum jm_attribute_id id)
{
    struct jm_str rest = jm_str_trim(value->text), program = rest;

    if (finding->rule == JM_RULE_EXECUTABLE_WORDS && jm_str_word(&rest, &program) && rest.n) {
        if (!jdl->known[JM_ATTR_Arguments] && !jm_str_chr(value->span, '%'))
            jm_finding_guess(finding, value->span,
                             jm_arena_printf(jdl->arena, "\"%.*s\"; Arguments = \"%.*s\"",
                                             JM_STR_ARG(program), JM_STR_ARG(jm_str_trim(rest))));
    } else if (guess && !*guess) {
        /* With a step, gLite's JobType is the only sign that the count is gLite's too. */
        if (!jdl->known[JM_ATTR_ParameterStep])
            jm_finding_guess(finding, jm_statement_extent(jdl, jdl->known[id]), "");
    } else if (guess && value->text.n && jm_value_span(value, value->text).p == value->text.p) {
        jm_finding_guess(finding, value->text, guess);
    }
}

static void place_findings(struct jm_jdl_lint *lint)
{
    struct jm_jdl *jdl = lint->jdl;

    for (size_t i = 0; i < JM_MIN(lint->check.base.found.finding_count, FINDINGS_PLACED); i++) {
        const struct jm_finding *found = &lint->check.base.found.findings[i];
        enum jm_attribute_id id = jm_attribute_exact(jm_str_of(found->field));

        if (is_hidden(lint, id) || (found->rule == JM_RULE_EXECUTABLE_NOT_SHIPPED &&
                                    is_hidden(lint, JM_ATTR_InputSandbox)))
            continue;
        struct jm_value value = locate(lint, found, id);
        struct jm_finding *finding =
            jm_jdl_flag(jdl, found->rule, value.span, "%s", found->message);

        finding->severity = found->severity;
        finding->effect = found->effect;
        finding->help = jm_arena_strdup(jdl->arena, found->help);
        add_guess(jdl, finding, found->guess, &value, id);
    }
}

/* Without --dirac, a JDL that was copied from version 8 is still known by what that added. */
static void start_check(struct jm_jdl_lint *lint, struct jm_grid *grid, struct jm_arena *scratch)
{
    jm_dirac_check_start(&lint->check, grid, &lint->job, JM_HARMLESS, scratch);
    lint->check.is_8 |= !lint->jdl->version.major && jm_jdl_is_from_8(lint->jdl);
}

static void lint_job(struct jm_jdl_lint *lint)
{
    struct jm_jdl *jdl = lint->jdl;
    size_t known = jdl->source.finding_count;
    struct jm_ram ram = {JM_UNSET, JM_UNSET};

    if (lint->set.parametric && !lint->hides[JM_ATTR_Parameters])
        check_filled_in(lint);
    jm_jdl_to_job(jdl, lint->set.parametric, &lint->job, lint->check.arena);
    hide_faulty(lint, known);
    start_check(lint, lint->check.grid, lint->check.arena);
    jm_lint_values(lint);
    jm_lint_requests(lint);
    jm_lint_environment(lint);
    jm_lint_sandbox(lint);
    jm_lint_output(lint);
    if (jdl->version.memory)
        jm_ram_of_job(&lint->job, jdl->version, &ram, &(struct jm_error){0});
    jm_dirac_check_payload(&lint->check);
    jm_dirac_check_requirements(&lint->check, ram);
    place_findings(lint);
}

size_t jm_lint_jdl(struct jm_reader *reader, void *grid, struct jm_arena *scratch)
{
    struct jm_jdl *jdl = reader->piece;
    struct jm_jdl_lint lint = {jdl, .path = reader->in->name, .copied = jdl->known[JM_ATTR_JobID]};

    if (!jdl->count)
        return 0;
    if (reader->count == 2)
        jm_jdl_flag(jdl, JM_RULE_SEVERAL_JOBS, (struct jm_str){jdl->source.opening, 1},
                    "a second job starts here, and DIRAC would merge it with the first")
            ->help = "give each a file of its own, or send them with jm-submit";
    jdl->literal = false;
    for (size_t i = 0; i < jdl->count; i++)
        jm_jdl_flag_garbled(jdl, &jdl->statements[i]);
    jm_set_plan(&lint.set, jdl);
    hide_faulty(&lint, 0);
    start_check(&lint, grid, scratch);
    jm_lint_names(&lint);
    jm_lint_placeholders(&lint);

    size_t jobs = lint.set.count;
    lint.set.count = JM_MIN(jobs, JM_MIN(JOBS_CHECKED, 1 + BYTES_CHECKED / jdl->source.text.n));
    for (; jm_set_next(&lint.set, scratch); jdl->source.repeating = true) {
        lint_job(&lint);
        jm_arena_reset(scratch);
    }
    jdl->source.repeating = false;
    return jobs;
}

/* Placeholders, and the sequences that fill them. */
#include "systems/dirac/lint.h"

#define GLITE_PLACEHOLDER "_PARAM_"

/* Whether AT, in TEXT, is inside a word that starts as date's formats do: +%Y-%j. */
static bool is_in_date_format(struct jm_str text, const char *at)
{
    enum { LONGEST_FORMAT = 40 };
    const char *start = at;

    while (start > text.p && at - start < LONGEST_FORMAT && !jm_is_space(start[-1]))
        start--;
    struct jm_str word = jm_str_range(start, at + 1);
    return jm_str_find(word, "+%") || jm_str_find(word, "+'%");
}

static bool stands_still(const struct jm_sequence *sequence)
{
    return !sequence->list && !sequence->terms[JM_STEP] && !sequence->terms[JM_FACTOR];
}

static void check_sequence(struct jm_jdl_lint *lint, const struct jm_sequence *sequence,
                           struct jm_str placeholder)
{
    struct jm_jdl *jdl = lint->jdl;
    const struct jm_statement *start = sequence->terms[JM_START];
    const char *name = jm_jdl_brief(jdl, placeholder);

    if (!stands_still(sequence) || lint->set.count < 2)
        return;
    jdl->source.repeating = true;
    jm_jdl_flag(jdl, JM_RULE_PARAMETER_STEP, (start ? start : jdl->known[JM_ATTR_Parameters])->name,
                "the step is 0 unless given, so %s is the same in every job", name)
        ->help = "add ParameterStep = 1; or use %n, the job's index";
    jdl->source.repeating = false;
}

/* AT is a % in TEXT, the value of a statement. Return whether it was flagged. */
static bool check_percent(struct jm_jdl_lint *lint, struct jm_str text, const char *at, bool prints)
{
    struct jm_jdl *jdl = lint->jdl;
    struct jm_str rest = jm_str_range(at, jm_str_end(text));
    struct jm_str span = {at, jm_str_starts(rest, "%j") ? 2 : jm_placeholder_length(rest)};
    bool filled = span.n && (at[1] == 'j' || lint->set.parametric);
    const struct jm_sequence *sequence =
        filled && at[1] != 'j' ? jm_set_sequence(&lint->set, span) : NULL;

    if (sequence && !is_in_date_format(text, at)) {
        check_sequence(lint, sequence, span);
        return false;
    }
    if (filled && is_in_date_format(text, at))
        jm_jdl_flag(jdl, JM_RULE_PLACEHOLDER, span,
                    "DIRAC replaces %.*s here too, in a date format", JM_STR_ARG(span))
            ->help = "call date from a script";
    else if (filled && at[1] == '(')
        jm_jdl_flag(jdl, JM_RULE_PLACEHOLDER, span, "the set has no sequence for %s",
                    jm_jdl_brief(jdl, span));
    else if (span.n && !filled && !prints && !jm_is_letter(at[span.n]) &&
             !is_in_date_format(text, at))
        jm_jdl_flag(jdl, JM_RULE_PLACEHOLDER, span,
                    "%s stays as it is, since this is not a parametric set",
                    jm_jdl_brief(jdl, span))
            ->help = "add Parameters, a count or a list; %j is the job's id";
    else
        return false;
    return true;
}

static void check_statement(struct jm_jdl_lint *lint, const struct jm_statement *statement)
{
    struct jm_str text = statement->value.span, rest = text;
    const char *glite = jm_str_find(text, GLITE_PLACEHOLDER);
    const struct jm_statement *program = jm_jdl_get(lint->jdl, JM_ATTR_Executable);
    bool prints =
        statement->id == JM_ATTR_Arguments &&
        (jm_str_find(text, "printf") || (program && jm_str_ends(program->value.text, "printf")));

    if (glite) {
        struct jm_str span = {glite, strlen(GLITE_PLACEHOLDER)};
        jm_finding_guess(jm_jdl_flag(lint->jdl, JM_RULE_PLACEHOLDER, span,
                                     "DIRAC leaves gLite's _PARAM_ as it is"),
                         span, "%s")
            ->help = "write %s";
    }
    for (const char *at; (at = jm_str_chr(rest, '%')) && !check_percent(lint, text, at, prints);)
        rest = jm_str_range(at + 1, jm_str_end(rest));
}

static void check_count(struct jm_jdl_lint *lint)
{
    struct jm_jdl *jdl = lint->jdl;
    const struct jm_statement *count = jm_lint_get(lint, JM_ATTR_Parameters);
    const struct jm_statement *type = jm_jdl_get(jdl, JM_ATTR_JobType);

    for (enum jm_attribute_id id = JM_ATTR_ParameterStart; id <= JM_ATTR_ParameterFactor; id++) {
        if (jdl->known[id] && !lint->set.parametric && !lint->hides[JM_ATTR_Parameters]) {
            jm_jdl_flag(jdl, JM_RULE_PARAMETER_STEP, jdl->known[id]->name,
                        "Parameters (the number of jobs) is missing, so there is only one job");
            break;
        }
    }
    if (!count)
        return;
    if ((int64_t)lint->set.count > lint->check.queued.limits->max_parametric_jobs)
        jm_jdl_flag(jdl, JM_RULE_PARAMETER_LIMIT, count->name,
                    "the set has %zu jobs, and DIRAC takes %" PRId64, lint->set.count,
                    lint->check.queued.limits->max_parametric_jobs)
            ->help = "jm-submit splits it for you";
    if (type && jm_str_is_nocase(type->value.text, "Parametric") &&
        count->value.kind != JM_BRACED &&
        jm_statement_integer(jdl, jm_jdl_get(jdl, JM_ATTR_ParameterStep)) > 1)
        jm_jdl_flag(jdl, JM_RULE_PARAMETER_STEP, count->value.span,
                    "to DIRAC this is the number of jobs, not the end value as in gLite");
}

/* Whether STATEMENT makes the jobs do different work. Names and outputs do not. */
static bool tells_jobs_apart(const struct jm_jdl_lint *lint, const struct jm_statement *statement)
{
    struct jm_str rest = statement->value.span;

    if (jm_attributes[statement->id].flags & JM_LABEL)
        return false;
    for (const char *at; (at = jm_str_chr(rest, '%')); rest = jm_str_after(rest, 1)) {
        rest = jm_str_range(at, jm_str_end(rest));
        struct jm_str placeholder = {at, jm_placeholder_length(rest)};
        const struct jm_sequence *sequence =
            placeholder.n ? jm_set_sequence(&lint->set, placeholder) : NULL;
        if (jm_str_starts(rest, "%n") || jm_str_starts(rest, "%j") ||
            (sequence && !stands_still(sequence)))
            return true;
    }
    return false;
}

void jm_lint_placeholders(struct jm_jdl_lint *lint)
{
    struct jm_jdl *jdl = lint->jdl;
    const char *underscore = jm_str_chr(jdl->source.text, '_');

    check_count(lint);
    if (!lint->set.count || lint->hides[JM_ATTR_Parameters] ||
        (!jm_str_chr(jdl->source.text, '%') && !underscore))
        return;
    size_t first = jdl->source.finding_count;
    bool are_alike = lint->set.count > 1;
    for (const struct jm_statement *each = jdl->statements; each < jdl->statements + jdl->count;
         each++) {
        if (each->superseded || jm_attributes[each->id].flags & JM_SEQUENCE)
            continue;
        check_statement(lint, each);
        are_alike = are_alike && !tells_jobs_apart(lint, each);
    }
    /* The whole set then does one job's work, many times over. */
    for (size_t i = first; are_alike && i < jdl->source.finding_count; i++)
        jdl->source.findings[i].severity = JM_ERROR;
}

/* Names that DIRAC does not act on. */
#include "systems/dirac/lint.h"

/* Looking for the nearest name costs much more than reading one. */
enum { NAMES_COMPARED = 200 };

static void flag_unknown(struct jm_jdl_lint *lint, const struct jm_statement *statement,
                         const struct jm_list *names)
{
    struct jm_jdl *jdl = lint->jdl;
    const char *name = jm_jdl_brief(jdl, statement->name);
    const char *nearest = jm_list_nearest(names, name);

    if (lint->set.parametric && jm_str_starts(statement->name, "Parameters")) {
        jm_jdl_flag(jdl, JM_RULE_MISSPELT_NAME, statement->name,
                    "DIRAC's client takes %s for a sequence of the set, and crashes", name)
            ->severity = JM_ERROR;
    } else if (nearest) {
        enum jm_attribute_id meant = jm_attribute_exact(jm_str_of(nearest));
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_MISSPELT_NAME, statement->name,
                        "DIRAC ignores %s; did you mean %s?", name, nearest);
        if (!jdl->known[meant] && statement->name.n >= JM_SHORTEST_MISSPELT &&
            strcasecmp(name, nearest) != 0) {
            jm_finding_guess(finding, statement->name, nearest);
            lint->hides[meant] = true;
        }
    } else {
        jm_jdl_flag(jdl, JM_RULE_UNKNOWN_NAME, statement->name,
                    "%s means nothing to DIRAC, which only stores it", name);
    }
}

static void flag_ignored(struct jm_jdl_lint *lint, const struct jm_statement *statement)
{
    const struct jm_attribute *attribute = &jm_attributes[statement->id];
    struct jm_finding *finding =
        jm_jdl_flag(lint->jdl, JM_RULE_IGNORED_NAME, statement->name, "DIRAC ignores %s",
                    jm_jdl_brief(lint->jdl, statement->name));

    finding->help = attribute->advice ? attribute->advice : "remove it";
    if (!attribute->advice) {
        finding->severity = JM_NOTE;
        jm_finding_guess(finding, jm_statement_extent(lint->jdl, statement), "");
    }
}

static void check_known(struct jm_jdl_lint *lint, const struct jm_statement *statement)
{
    const struct jm_attribute *attribute = &jm_attributes[statement->id];
    struct jm_jdl *jdl = lint->jdl;

    if (attribute->flags & (JM_IGNORED | JM_RENAMED))
        flag_ignored(lint, statement);
    else if (statement->id == JM_ATTR_JobID)
        jm_jdl_flag(jdl, JM_RULE_COPIED_JDL, statement->name,
                    "this JDL was copied from the server, and has what the server added")
            ->help = "jm-submit sends it without those additions";
    else if (attribute->flags & JM_SET_BY_SERVER && !lint->copied)
        jm_jdl_flag(jdl, JM_RULE_SERVER_ATTRIBUTE, statement->name,
                    "the server sets %s, so you can remove it", attribute->name);
    else if (lint->check.is_8 && attribute->flags & JM_ONLY_9)
        jm_jdl_flag(jdl, JM_RULE_OTHER_VERSION, statement->name, "DIRAC 8 ignores %s",
                    attribute->name)
            ->help = "it reads StopSigStartSeconds and StopSigFinishSeconds";
    else if (!lint->check.is_8 && attribute->flags & JM_ONLY_8)
        jm_jdl_flag(jdl, JM_RULE_OTHER_VERSION, statement->name, "DIRAC 9 ignores %s",
                    attribute->name)
            ->help = "it reads StopSigStartWork and StopSigFinishWork, in CPUTime's unit";
    else if (!jm_jdl_is_in_force(jdl, statement->id))
        jm_jdl_flag(jdl, JM_RULE_DUPLICATE, statement->name, "DIRAC ignores %s, since %s is given",
                    attribute->name, jm_attributes[statement->id - 1].name);
}

/* DIRAC's API writes NAME = %(NAME)s for each sequence. */
static bool echoes_sequence(const struct jm_jdl_lint *lint, const struct jm_statement *statement)
{
    struct jm_str text = statement->value.text;

    return lint->set.parametric && text.n == statement->name.n + strlen("%()s") &&
           jm_placeholder_length(text) == text.n &&
           jm_str_same((struct jm_str){text.p + 2, statement->name.n}, statement->name);
}

void jm_lint_names(struct jm_jdl_lint *lint)
{
    struct jm_list names = {0};
    size_t unknown = 0;

    for (size_t i = 0; i < lint->jdl->count; i++) {
        const struct jm_statement *statement = &lint->jdl->statements[i];
        if (statement->superseded || statement->faulty || echoes_sequence(lint, statement))
            continue;
        if (statement->id != JM_ATTR_UNKNOWN) {
            check_known(lint, statement);
        } else if (!statement->named_twice) {
            if (!unknown++)
                jm_attribute_names(&names, lint->check.arena);
            names.count = unknown <= NAMES_COMPARED ? names.count : 0;
            flag_unknown(lint, statement, &names);
        }
    }
}

/* The variables that a job sets or uses. */

#include "systems/dirac/lint.h"

static void check_variables(struct jm_jdl_lint *lint, enum jm_attribute_id id)
{
    static const char *const dropped[][2] = {
        {"$DIRACJOBID", "write $JOBID, or %j"},
        {"$DIRACROOT", "DIRAC's commands are on PATH: give just the name"},
    };
    const struct jm_statement *statement = jm_lint_get(lint, id);

    if (!statement || lint->check.is_8 || !jm_str_chr(statement->value.span, '$'))
        return;
    for (size_t i = 0; i < JM_LENGTH(dropped); i++) {
        struct jm_str span = {jm_str_find(statement->value.span, dropped[i][0]),
                              strlen(dropped[i][0])};
        if (span.p)
            jm_jdl_flag(lint->jdl, JM_RULE_OTHER_VERSION, span, "DIRAC 9 does not set %s",
                        dropped[i][0] + 1)
                ->help = dropped[i][1];
    }
}

/* Flag the character AT of ITEM, which must be written as CODE. */
static void flag_unencoded(struct jm_jdl_lint *lint, const struct jm_value *item, const char *at,
                           const char *harm, const char *code)
{
    struct jm_str span = jm_value_span(item, (struct jm_str){at, 1});
    struct jm_finding *finding = jm_jdl_flag(lint->jdl, JM_RULE_ENVIRONMENT, span, "%s", harm);

    finding->help = jm_arena_printf(lint->jdl->arena, "write it as %s", code);
    if (span.p == at && !lint->set.parametric)
        jm_finding_fix(finding, span, code);
}

static void check_environment(struct jm_jdl_lint *lint)
{
    struct jm_value items = jm_lint_items(lint, JM_ATTR_ExecutionEnvironment);

    for (size_t i = 0; i < items.count; i++) {
        const struct jm_value *item = &items.items[i];
        struct jm_str value = item->text, name;
        jm_str_cut(&value, '=', &name);
        const char *equals = jm_str_chr(value, '='), *blank = jm_str_chr(value, ' ');
        if (jm_str_chr(name, ' '))
            jm_jdl_flag(lint->jdl, JM_RULE_ENVIRONMENT, item->span,
                        "the name of a variable cannot hold a blank");
        else if (equals && blank && blank < equals)
            jm_jdl_flag(lint->jdl, JM_RULE_ENVIRONMENT, item->span,
                        "DIRAC reads this as one variable, and fails on its second =")
                ->help =
                "list variables one by one, as {\"A=1\", \"B=2\"}; in a value write %20 and %3D";
        else if (equals)
            flag_unencoded(lint, item, equals,
                           lint->check.is_8 ? "DIRAC 8 ends the value at this second ="
                                            : "DIRAC 9 fails on this second =",
                           "%3D");
        else if (blank && items.count > 1)
            flag_unencoded(lint, item, blank, "this blank crashes the job on the worker node",
                           "%20");
        else if (jm_str_chr(value, '$'))
            jm_jdl_flag(lint->jdl, JM_RULE_ENVIRONMENT, item->span,
                        "DIRAC does not expand $ in the value of a variable")
                ->severity = JM_WARNING;
    }
}

void jm_lint_environment(struct jm_jdl_lint *lint)
{
    check_variables(lint, JM_ATTR_Executable);
    check_variables(lint, JM_ATTR_Arguments);
    check_environment(lint);
}

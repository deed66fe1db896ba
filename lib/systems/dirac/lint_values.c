/* How single values are written. */
#include "base/units.h"
#include "systems/dirac/lint.h"

/* A middling DB12 score of today's cores, for showing work as time. */
enum { TYPICAL_POWER = 20, HOUR = 3600 };

static void check_work(struct jm_jdl_lint *lint)
{
    const struct jm_statement *statement = jm_lint_get(lint, JM_ATTR_CPUTime);
    int64_t work = lint->job.cpu_work;

    if (statement && work > 0 && work % HOUR == 0 &&
        work <= lint->check.queued.limits->cpu_time.most && !lint->copied)
        jm_jdl_flag(lint->jdl, JM_RULE_CPUTIME_HOURS, statement->value.span,
                    "CPUTime is work, not seconds: at power %d this is %s, not %s", TYPICAL_POWER,
                    jm_duration_label(work / TYPICAL_POWER).text, jm_duration_label(work).text)
            ->help = "multiply the seconds by the CPU's power, its DB12 score (10 to 30)";
}

static void check_type(struct jm_jdl_lint *lint, const struct jm_statement *statement)
{
    const struct jm_attribute *attribute = &jm_attributes[statement->id];
    const struct jm_value *value = &statement->value;
    struct jm_jdl *jdl = lint->jdl;

    if (value->kind == JM_BRACED && attribute->flags & JM_NEVER_LIST && !lint->check.is_8) {
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_BRACED_VALUE, value->span, "DIRAC 9 refuses braces around %s",
                        attribute->name);
        if (value->count == 1)
            jm_finding_guess(finding, value->span, jm_arena_copy(jdl->arena, value->items->span));
        if (!(attribute->flags & JM_KEYED)) /* jm hands it on as it is */
            finding->effect = JM_REFUSED;
        lint->hides[statement->id] = !(attribute->flags & JM_KEYED) || value->count != 1;
    } else if (attribute->type == JM_TYPE_INTEGER && !(attribute->flags & JM_KEYED) &&
               jm_statement_integer(jdl, statement) == JM_UNSET) {
        jm_flag_not_integer(jdl, statement)->effect = JM_HARMLESS; /* jm hands it on as it is */
    }
}

/* jm drops a list's empty items, so the check cannot see them. */
static void check_empty_sites(struct jm_jdl_lint *lint)
{
    const struct jm_statement *statement = jm_lint_get(lint, JM_ATTR_Site);

    if (statement && !lint->check.is_8 && jm_value_has_empty_item(&statement->value))
        jm_dirac_flag_empty_site(&lint->check)->effect = JM_AVOIDED;
}

void jm_lint_values(struct jm_jdl_lint *lint)
{
    for (size_t i = 0; i < lint->jdl->count; i++) {
        const struct jm_statement *statement = &lint->jdl->statements[i];
        if (statement->id != JM_ATTR_UNKNOWN && statement == jm_lint_get(lint, statement->id))
            check_type(lint, statement);
    }
    check_work(lint);
    check_empty_sites(lint);
}

/* Types, ranges and lengths of single values. */
#include "base/term.h"
#include "base/units.h"
#include "jdl/value.h"
#include "lint/check.h"

/* A middling DB12 score of today's cores, for showing work as time. */
enum { TYPICAL_POWER = 20, HOUR = 3600 };

static const char *whose_limit(const struct jm_jdl_lint *check)
{
    return check->grid->name ? NULL : "that is DIRAC's usual limit; --grid checks your grid's own";
}

static bool check_range(struct jm_jdl_lint *check, enum jm_attribute_id id, struct jm_bounds bounds)
{
    const struct jm_statement *statement = jm_check_get(check, id);
    int64_t value = jm_statement_integer(check->jdl, statement);

    if (value == JM_UNSET || (value >= bounds.least && value <= bounds.most))
        return true;
    bool low = value < bounds.least;
    const char *name = jm_attributes[id].name;
    struct jm_finding *finding =
        check->is_8 ? jm_jdl_flag(check->jdl, JM_RULE_OUT_OF_RANGE, statement->value.span,
                                  "DIRAC 8 silently %s %s to %" PRId64, low ? "raises" : "lowers",
                                  name, low ? bounds.least : bounds.most)
                    : jm_jdl_flag(check->jdl, JM_RULE_OUT_OF_RANGE, statement->value.span,
                                  "DIRAC 9 refuses a %s %s %" PRId64, name, low ? "below" : "above",
                                  low ? bounds.least : bounds.most);
    finding->help = whose_limit(check);
    return false;
}

static void check_work(struct jm_jdl_lint *check)
{
    int64_t work = check->job.cpu_work, segment = jm_limits_segment(check->limits, work);
    const struct jm_statement *statement = jm_check_get(check, JM_ATTR_CPUTime);
    struct jm_jdl *jdl = check->jdl;

    if (!statement || work == JM_UNSET ||
        !check_range(check, JM_ATTR_CPUTime, check->limits->cpu_time))
        return;
    if (segment < work)
        jm_jdl_flag(jdl, JM_RULE_OUT_OF_RANGE, statement->value.span,
                    "DIRAC matches this as %" PRId64 ", the last of its CPU segments", segment);
    else if (work && work % HOUR == 0 && !check->copied)
        jm_jdl_flag(jdl, JM_RULE_CPUTIME_HOURS, statement->value.span,
                    "CPUTime is work, not seconds: at power %d this is %s, not %s", TYPICAL_POWER,
                    jm_duration_label(work / TYPICAL_POWER).text, jm_duration_label(work).text)
            ->help = "multiply the seconds by the CPU's power, its DB12 score (10 to 30)";
}

static void check_job_type(struct jm_jdl_lint *check)
{
    const struct jm_list *allowed = &check->limits->job_types;
    const struct jm_statement *statement = jm_check_get(check, JM_ATTR_JobType);
    struct jm_value types = jm_check_items(check, JM_ATTR_JobType);

    if (statement && !check->is_8 && types.count != 1)
        jm_jdl_flag(check->jdl, JM_RULE_JOB_TYPE, statement->value.span,
                    "DIRAC 9 takes exactly one job type");
    for (size_t i = 0; i < types.count; i++) {
        const struct jm_value *type = &types.items[i];
        const char *name = jm_arena_copy(check->arena, type->text);
        if (jm_list_has(allowed, name))
            continue;
        name = jm_jdl_brief(check->jdl, type->text);
        bool glite = strcasecmp(name, "Normal") == 0 || strcasecmp(name, "Parametric") == 0;
        bool sure = glite || check->grid->name || jm_list_has_nocase(allowed, name);
        struct jm_finding *finding = jm_jdl_flag(
            check->jdl, JM_RULE_JOB_TYPE, type->span, "DIRAC refuses %s job type '%s'%s",
            glite ? "gLite's" : "the", name, sure ? "" : ", unless your grid adds it");
        finding->severity = sure ? JM_ERROR : JM_WARNING;
        finding->help = "remove the statement, or write User";
        if (!glite)
            jm_check_suggest(check, finding, type, allowed);
        else if (!check->jdl->known[JM_ATTR_ParameterStep]) /* it tells that the count is gLite's */
            jm_finding_guess(finding, jm_statement_extent(check->jdl, statement), "");
    }
}

static void check_length(struct jm_jdl_lint *check, enum jm_attribute_id id, const char *text,
                         size_t longest)
{
    if (text && strlen(text) > longest && jm_text_width(jm_str_of(text)) > longest &&
        jm_check_get(check, id))
        jm_jdl_flag(check->jdl, JM_RULE_TOO_LONG, check->jdl->known[id]->value.span,
                    "%s has %zu characters, and DIRAC stores %zu", jm_attributes[id].name,
                    jm_text_width(jm_str_of(text)), longest);
}

static void check_type(struct jm_jdl_lint *check, const struct jm_statement *statement)
{
    const struct jm_attribute *attribute = &jm_attributes[statement->id];
    const struct jm_value *value = &statement->value;
    struct jm_jdl *jdl = check->jdl;

    if (value->kind == JM_BRACED && attribute->flags & JM_NEVER_LIST && !check->is_8) {
        struct jm_finding *finding =
            jm_jdl_flag(jdl, JM_RULE_BRACED_VALUE, value->span, "DIRAC 9 refuses braces round %s",
                        attribute->name);
        if (value->count == 1)
            jm_finding_guess(finding, value->span, jm_arena_copy(jdl->arena, value->items->span));
        check->hides[statement->id] = true;
    } else if (attribute->type == JM_TYPE_INTEGER && !(attribute->flags & JM_KEYED) &&
               jm_statement_integer(jdl, statement) == JM_UNSET) {
        jm_flag_not_integer(jdl, statement);
    } else if (statement->id == JM_ATTR_LogLevel && !check->is_8 &&
               !jm_jdl_is_log_level(value->text)) {
        jm_jdl_flag(jdl, JM_RULE_LOG_LEVEL, value->span, "DIRAC 9 refuses the log level '%s'",
                    jm_jdl_brief(jdl, value->text))
            ->help = "write DEBUG, VERBOSE, INFO, NOTICE, WARN, ERROR, ALWAYS or FATAL";
    }
}

void jm_check_values(struct jm_jdl_lint *check)
{
    for (size_t i = 0; i < check->jdl->count; i++) {
        const struct jm_statement *statement = &check->jdl->statements[i];
        if (statement->id != JM_ATTR_UNKNOWN && statement == jm_check_get(check, statement->id))
            check_type(check, statement);
    }
    check_work(check);
    check_range(check, JM_ATTR_Priority, check->limits->priority);
    for (enum jm_attribute_id id = JM_ATTR_NumberOfProcessors;
         !check->is_8 && id <= JM_ATTR_MaxNumberOfProcessors; id++)
        if (id == JM_ATTR_NumberOfProcessors || !check->jdl->known[JM_ATTR_NumberOfProcessors])
            check_range(check, id, check->limits->processors);
    check_job_type(check);
    check_length(check, JM_ATTR_JobName, check->job.name, JM_LONGEST_JOB_NAME);
    check_length(check, JM_ATTR_JobGroup, check->job.job_group, JM_LONGEST_JOB_GROUP);
}

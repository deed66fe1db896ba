#include "jdl/document.h"

#include "base/map.h"
#include "jdl/value.h"

enum { MOST_DIGITS = 18 };

struct reading {
    struct jm_jdl *jdl;
    struct jm_job *job;
    struct jm_arena *arena;
};

int64_t jm_statement_integer(const struct jm_jdl *jdl, const struct jm_statement *statement)
{
    int64_t value;

    if (!statement || (jdl->literal && statement->value.kind == JM_BRACED))
        return JM_UNSET;
    return jm_jdl_integer(jm_value_as_text(&statement->value, jdl->arena), &value) ? value
                                                                                   : JM_UNSET;
}

struct jm_finding *jm_flag_not_integer(struct jm_jdl *jdl, const struct jm_statement *statement)
{
    struct jm_str text = jm_str_trim(jm_value_as_text(&statement->value, jdl->arena));
    const char *shown = jm_jdl_brief(jdl, text);
    /* Only digits come before any point, and more of them than 63 bits hold. */
    bool overflows = text.n > MOST_DIGITS && strspn(shown, "0123456789") >= strcspn(shown, ".");
    const char *why = "is not a whole number";

    if (overflows)
        why = "is too large";
    else if (jm_statement_integer(jdl, statement) != JM_UNSET)
        why = "is negative";
    struct jm_finding *finding =
        jm_jdl_flag(jdl, JM_RULE_NOT_INTEGER, statement->value.span, "%s: '%s' %s",
                    jm_attributes[statement->id].name, shown, why);

    if (statement->id == JM_ATTR_CPUTime)
        finding->help = "CPUTime is seconds times the CPU's power (DB12): 2 hours at 20 is 144000";
    return finding;
}

static void add_items(struct jm_list *list, const struct jm_value *value, struct jm_arena *arena)
{
    struct jm_value items = jm_value_as_list(value, arena);

    for (size_t i = 0; i < items.count; i++)
        jm_list_add(list, arena, jm_arena_copy(arena, items.items[i].text));
}

static void add_extra(const struct reading *reading, const struct jm_statement *statement)
{
    const struct jm_attribute *attribute = &jm_attributes[statement->id];
    char *name = jm_arena_copy(reading->arena, statement->name);

    if (attribute->name && !(attribute->flags & JM_IGNORED)) /* as it was repaired */
        name = jm_arena_printf(reading->arena, "%s%s", attribute->name, name + strcspn(name, "."));
    struct jm_pair *pair = jm_pairs_add(&reading->job->extra, reading->arena, name);
    pair->is_list = statement->value.kind == JM_BRACED;
    if (pair->is_list) {
        add_items(&pair->values, &statement->value, reading->arena);
        return;
    }
    char *text = jm_arena_copy(reading->arena, statement->value.text), *kept = text;
    for (const char *c = text; *c; c++) /* DIRAC deletes the quotes in an expression */
        if (*c != '"' || statement->value.kind != JM_UNQUOTED)
            *kept++ = *c;
    *kept = '\0';
    jm_list_add(&pair->values, reading->arena, text);
}

static bool read_environment(const struct reading *reading, const struct jm_statement *statement)
{
    struct jm_value items = jm_value_as_list(&statement->value, reading->arena);
    struct jm_pairs variables = {0};
    struct jm_map seen = {0};

    for (size_t i = 0; i < items.count; i++) {
        struct jm_str value = items.items[i].text, name;
        jm_str_cut(&value, '=', &name);
        const char *decoded = value.p ? jm_jdl_percent_decode(value, reading->arena) : NULL;
        if (!name.n || !decoded) {
            if (!reading->jdl->literal)
                jm_jdl_flag(reading->jdl, JM_RULE_ENVIRONMENT, items.items[i].span,
                            "'%s' is not NAME=value",
                            jm_jdl_brief(reading->jdl, items.items[i].text))
                    ->effect = JM_UNREADABLE;
            return false;
        }
        void **values = jm_map_slot(&seen, reading->arena, name);
        if (*values) {
            *(const char **)*values = decoded;
            continue;
        }
        struct jm_pair *pair =
            jm_pairs_add(&variables, reading->arena, jm_arena_copy(reading->arena, name));
        jm_list_add(&pair->values, reading->arena, decoded);
        *values = pair->values.items;
    }
    reading->job->environment = variables;
    return true;
}

/* A count of processors; JM_UNSET if it is absent, and 0 if it is faulty. */
static int64_t core_count(struct jm_jdl *jdl, const struct jm_statement *statement)
{
    int64_t count = jm_statement_integer(jdl, statement);

    if (!statement || count > 0)
        return count;
    if (jdl->literal)
        return 0;
    if (count == JM_NO_CPU_BOUND && statement->id == JM_ATTR_MaxNumberOfProcessors)
        return JM_UNSET;
    if (count == JM_UNSET)
        jm_flag_not_integer(jdl, statement);
    else
        jm_jdl_flag(jdl, JM_RULE_PROCESSOR_RANGE, statement->value.span, "%s must be at least 1",
                    jm_attributes[statement->id].name);
    return 0;
}

/* Mark in READ the statements that have found a place. */
static void read_cores(struct jm_jdl *jdl, struct jm_job *job, bool *read)
{
    const struct jm_statement *most = jm_jdl_get(jdl, JM_ATTR_MaxNumberOfProcessors);
    int64_t exact = core_count(jdl, jm_jdl_get(jdl, JM_ATTR_NumberOfProcessors));

    if (exact != JM_UNSET) {
        read[JM_ATTR_NumberOfProcessors] = exact > 0;
        job->cpus = exact > 0 ? exact : JM_UNSET;
        return;
    }
    int64_t min = core_count(jdl, jm_jdl_get(jdl, JM_ATTR_MinNumberOfProcessors));
    int64_t max = core_count(jdl, most);
    if (!min || !max)
        return;
    if (max > 0 && max < min) {
        if (!jdl->literal)
            jm_jdl_flag(jdl, JM_RULE_PROCESSOR_RANGE, most->value.span,
                        "the maximum of %" PRId64 " processors is below the minimum of %" PRId64,
                        max, min);
        return;
    }
    read[JM_ATTR_MinNumberOfProcessors] = read[JM_ATTR_MaxNumberOfProcessors] = true;
    job->cpus = min;
    if (max != min)
        job->max_cpus = max == JM_UNSET ? JM_NO_CPU_BOUND : max;
}

static bool read_yes(struct jm_jdl *jdl, const struct jm_statement *statement, bool *yes)
{
    struct jm_str text = jm_str_trim(jm_value_as_text(&statement->value, jdl->arena));

    *yes = jm_jdl_is_yes(text);
    if (*yes || jdl->literal)
        return *yes;
    bool no = jm_str_is(text, "0") || jm_str_is_nocase(text, "n") || jm_str_is_nocase(text, "no") ||
              jm_str_is_nocase(text, "false");
    struct jm_finding *finding =
        jm_jdl_flag(jdl, JM_RULE_WHOLE_NODE, statement->value.span,
                    no ? "WholeNode is matched as no, but on the worker node its presence means yes"
                       : "WholeNode is neither yes nor no");
    finding->effect = no ? JM_HARMLESS : JM_UNREADABLE;
    finding->help = "write WholeNode = yes, or remove the statement";
    if (no)
        jm_finding_guess(finding, jm_statement_extent(jdl, statement), "");
    return true;
}

/* Put STATEMENT's value under its key; false if it cannot go there. */
static bool read_keyed(const struct reading *reading, const struct jm_statement *statement)
{
    const struct jm_attribute *attribute = &jm_attributes[statement->id];
    void *at = jm_job_at(reading->job, attribute->offset);
    struct jm_jdl *jdl = reading->jdl;
    int64_t amount;

    switch (attribute->type) {
    case JM_TYPE_TEXT:
        if (jdl->literal && statement->value.kind == JM_BRACED && attribute->flags & JM_NEVER_LIST)
            return false;
        *(const char **)at =
            jm_arena_copy(reading->arena, jm_value_as_text(&statement->value, reading->arena));
        return true;
    case JM_TYPE_INTEGER:
        amount = jm_statement_integer(jdl, statement);
        if (amount >= 0)
            *(int64_t *)at = amount;
        else if (!jdl->literal)
            jm_flag_not_integer(jdl, statement);
        return amount >= 0;
    case JM_TYPE_YES:
        return read_yes(jdl, statement, at);
    case JM_TYPE_LIST:
        /* Beside an empty GridCE, GridRequiredCEs cannot be carried along: it would count. */
        if (!jm_jdl_is_in_force(jdl, statement->id))
            return !jm_value_as_list(&jdl->known[statement->id - 1]->value, jdl->arena).count;
        add_items(at, &statement->value, reading->arena);
        if (jdl->literal && statement->id == JM_ATTR_Site &&
            jm_value_has_empty_item(&statement->value))
            jm_list_add(at, reading->arena, "");
        return true;
    case JM_TYPE_ENVIRONMENT:
        return read_environment(reading, statement);
    default:
        return false;
    }
}

/* Keep how STATEMENT names its attribute, if that is not the usual way. */
static void note_spelling(const struct reading *reading, const struct jm_statement *statement)
{
    const char *usual = jm_attributes[jm_attribute_main(statement->id)].name;
    struct jm_pairs *spellings = &reading->job->spellings;

    if (!statement->is_respelt && usual == jm_attributes[statement->id].name)
        return;
    struct jm_pair *pair = jm_pairs_find(spellings, usual);
    if (!pair)
        pair = jm_pairs_add(spellings, reading->arena, usual);
    const struct jm_statement *main = reading->jdl->known[jm_attribute_main(statement->id)];
    if (main && main != statement && !main->is_respelt)
        jm_list_add(&pair->values, reading->arena, usual);
    jm_list_add(&pair->values, reading->arena, jm_arena_copy(reading->arena, statement->name));
}

/* A parameter that is a list brings braces and commas into text. That is DIRAC's own way to hand a
 * list to dirac-jobexec. */
static void allow_list_in_text(const struct reading *reading, const struct jm_statement *statement)
{
    const char *field =
        jm_arena_strdup(reading->arena, jm_statement_field(reading->jdl, statement));

    jm_job_lift(reading->job, reading->arena, field, JM_RULE_BRACES_IN_VALUE->id);
    jm_job_lift(reading->job, reading->arena, field, JM_RULE_COMMA_IN_ARGUMENTS->id);
}

void jm_jdl_to_job(struct jm_jdl *jdl, bool in_set, struct jm_job *job, struct jm_arena *arena)
{
    const struct reading reading = {jdl, job, arena};
    bool read[JM_ATTR_UNKNOWN + 1] = {0};

    jm_job_init(job);
    job->literal = jdl->literal;
    read_cores(jdl, job, read);
    jm_read_memory(jdl, job, &read[JM_ATTR_MinRAM], &read[JM_ATTR_MaxRAM]);
    for (size_t i = 0; i < jdl->count; i++) {
        const struct jm_statement *statement = &jdl->statements[i];
        unsigned flags = jm_attributes[statement->id].flags;
        if (flags & JM_KEYED && !statement->superseded)
            note_spelling(&reading, statement);
        if (statement->holds_list)
            allow_list_in_text(&reading, statement);
        if (statement->superseded || statement->faulty || read[statement->id] ||
            (in_set && (flags & (JM_SEQUENCE | JM_SET_BY_SERVER)) == JM_SEQUENCE))
            continue;
        if (flags & JM_KEYED && statement->value.kind == JM_RECORD && !jdl->literal)
            jm_jdl_flag(jdl, JM_RULE_SQUARE_LIST, statement->value.span, "%s cannot be a record",
                        jm_attributes[statement->id].name);
        else if (!(flags & JM_KEYED) || statement->value.kind == JM_RECORD ||
                 !read_keyed(&reading, statement))
            add_extra(&reading, statement);
    }
}

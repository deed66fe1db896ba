/* Which attribute each statement is, and which of two statements counts. */
#include "base/map.h"
#include "jdl/document.h"
#include "jdl/value.h"

struct resolver {
    struct jm_jdl *jdl;
    struct jm_map others; /* the statements that count, for names with no place in jdl->known */
    bool knows_spread, is_spread; /* whether the cores of CpuNumber may lie on several nodes */
};

/* What follows the attribute's own name: ".X" in Parameters.X. */
static struct jm_str suffix_of(const struct jm_statement *statement)
{
    const char *dot = jm_str_chr(statement->name, '.'), *end = jm_str_end(statement->name);

    return jm_str_range(dot ? dot : end, end);
}

/* Where the statement that counts for this name is kept. */
static struct jm_statement **holder(struct resolver *resolver, enum jm_attribute_id id,
                                    const struct jm_statement *statement)
{
    struct jm_jdl *jdl = resolver->jdl;
    struct jm_str key = statement->name;

    if (id != JM_ATTR_UNKNOWN) {
        if (!(jm_attributes[id].flags & JM_SEQUENCE) || !suffix_of(statement).n)
            return &jdl->known[id];
        key = jm_str_of(jm_arena_printf(jdl->arena, "%s%.*s", jm_attributes[id].name,
                                        JM_STR_ARG(suffix_of(statement))));
    }
    return (struct jm_statement **)jm_map_slot(&resolver->others, jdl->arena, key);
}

static void supersede(struct jm_jdl *jdl, struct jm_statement *earlier, struct jm_statement *later)
{
    const char *name = jm_jdl_brief(jdl, later->name);
    bool same = jm_str_same(earlier->value.span, later->value.span);

    earlier->superseded = true;
    if (later->id == JM_ATTR_Executable && !jdl->literal) {
        jm_jdl_flag(jdl, JM_RULE_JOINED_JOBS, later->name,
                    "Executable is given twice, so this may be one job or two")
            ->help = "put each job in [ ], or remove one statement; jm will not guess";
        return;
    }
    struct jm_finding *finding =
        jm_jdl_flag(jdl, JM_RULE_DUPLICATE, later->name, "%s is given twice%s", name,
                    same ? "" : ", and only this value counts");
    jm_finding_guess(finding, jm_statement_extent(jdl, earlier), "");
}

/* Whether renaming STATEMENT to the attribute ID would leave a value that is of that kind. */
static bool suits(const struct jm_jdl *jdl, const struct jm_statement *statement,
                  enum jm_attribute_id id)
{
    struct jm_str text = jm_value_as_text(&statement->value, jdl->arena);
    int64_t number;

    switch (jm_attributes[id].type) {
    case JM_TYPE_INTEGER:
    case JM_TYPE_CORES:
        return jm_jdl_integer(text, &number) || jm_str_chr(text, '%');
    case JM_TYPE_YES:
        return jm_jdl_is_yes(text);
    case JM_TYPE_ENVIRONMENT:
        return jm_str_chr(text, '=');
    default:
        return true;
    }
}

/* gLite's CpuNumber may be spread over nodes, which its other attributes then tell. */
static bool spans_nodes(const struct jm_jdl *jdl, const struct jm_statement *cores)
{
    for (size_t i = 0; i < jdl->count; i++) {
        enum jm_attribute_id id = jm_attribute_find(jdl->statements[i].name);
        struct jm_str text = jdl->statements[i].value.text;
        if ((id == JM_ATTR_SMPGranularity && !jm_str_same(text, cores->value.text)) ||
            ((id == JM_ATTR_NodeNumber || id == JM_ATTR_HostNumber) && !jm_str_is(text, "1")))
            return true;
    }
    return false;
}

/* Read a name in the wrong case, or an obsolete one, as the right one, unless that is there too. */
static void repair_name(struct resolver *resolver, struct jm_statement *statement)
{
    struct jm_jdl *jdl = resolver->jdl;
    enum jm_attribute_id found = jm_attribute_find(statement->name);
    unsigned flags = jm_attributes[found].flags;
    enum jm_attribute_id id = flags & JM_RENAMED ? jm_attributes[found].right : found;
    bool keyed = jm_attributes[id].flags & JM_KEYED;

    statement->id = flags & JM_IGNORED ? id : JM_ATTR_UNKNOWN;
    if (id == JM_ATTR_UNKNOWN || flags & JM_IGNORED ||
        (!keyed && (flags & JM_SET_BY_SERVER || !suits(jdl, statement, id))))
        return;
    struct jm_statement **right = holder(resolver, id, statement);
    struct jm_str wrong = jm_str_range(statement->name.p, suffix_of(statement).p);
    statement->named_twice = *right && !jm_str_same((*right)->name, statement->name);
    if (statement->named_twice) {
        jm_jdl_flag(jdl, JM_RULE_DUPLICATE, statement->name,
                    "DIRAC ignores %.*s, and %s is given as well", JM_STR_ARG(wrong),
                    jm_attributes[id].name);
        return;
    }
    if (!*right)
        *right = statement;
    statement->id = id;
    statement->is_respelt = true;
    struct jm_finding *finding = jm_jdl_flag(
        jdl, flags & JM_RENAMED ? JM_RULE_OLD_NAME : JM_RULE_NAME_CASE, wrong,
        "DIRAC ignores %.*s: the name is %s", JM_STR_ARG(wrong), jm_attributes[id].name);
    /* With a value that does harm under the right name, the file works better as it is. */
    jm_finding_fix(finding, wrong, jm_attributes[id].name)->unsafe = !suits(jdl, *right, id);
    if (found != JM_ATTR_CpuNumber)
        return;
    if (!resolver->knows_spread)
        resolver->is_spread = spans_nodes(jdl, *right);
    resolver->knows_spread = true;
    if (resolver->is_spread) {
        finding->effect = JM_UNREADABLE;
        finding->unsafe = true;
        finding->help =
            "these cores may span nodes, but a DIRAC job has one; say how many it needs there";
    }
}

static bool is_unknown_to_dirac(const struct jm_statement *statement)
{
    return statement->id == JM_ATTR_UNKNOWN || jm_attributes[statement->id].flags & JM_RENAMED;
}

void jm_jdl_resolve_names(struct jm_jdl *jdl)
{
    struct resolver resolver = {jdl};
    bool any_unknown = false;

    if (!jdl->count)
        return;
    struct jm_statement *end = jdl->statements + jdl->count;
    for (struct jm_statement *statement = jdl->statements; statement < end; statement++) {
        struct jm_statement **counting = holder(&resolver, statement->id, statement);
        if (*counting)
            supersede(jdl, *counting, statement);
        *counting = statement;
        any_unknown |= is_unknown_to_dirac(statement);
    }
    jdl->literal |= jdl->known[JM_ATTR_JobID] != NULL;
    if (!any_unknown || jdl->literal)
        return;
    for (struct jm_statement *statement = end; statement-- > jdl->statements;)
        if (is_unknown_to_dirac(statement))
            repair_name(&resolver, statement);
}

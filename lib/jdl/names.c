/* Which attribute each statement is, and which of two statements counts. */
#include "base/map.h"
#include "jdl/parse.h"

/* What follows the attribute's own name: ".X" in Parameters.X. */
static struct jm_str suffix_of(const struct jm_statement *statement)
{
    const char *dot = jm_str_chr(statement->name, '.'), *end = jm_str_end(statement->name);

    return jm_str_range(dot ? dot : end, end);
}

/* Where the statement that counts for this name is kept. */
static struct jm_statement **holder(struct jm_jdl *jdl, struct jm_map *others,
                                    enum jm_attribute_id id, const struct jm_statement *statement)
{
    struct jm_str key = statement->name;

    if (id != JM_ATTR_UNKNOWN) {
        if (!(jm_attributes[id].flags & JM_SEQUENCE) || !suffix_of(statement).n)
            return &jdl->known[id];
        key = jm_str_of(jm_arena_printf(jdl->arena, "%s%.*s", jm_attributes[id].name,
                                        JM_STR_ARG(suffix_of(statement))));
    }
    return (struct jm_statement **)jm_map_slot(others, jdl->arena, key);
}

static void supersede(struct jm_jdl *jdl, struct jm_statement *earlier, struct jm_statement *later)
{
    const char *name = jm_jdl_brief(jdl, later->name);
    bool same = jm_str_same(earlier->value.span, later->value.span);

    earlier->superseded = true;
    if (later->id == JM_ATTR_Executable && !jdl->literal) {
        jm_jdl_flag(jdl, JM_RULE_JOINED_JOBS, later->name,
                    "Executable is given twice: is this one job or two?")
            ->help = "put each job in [ ], or remove one statement";
        return;
    }
    struct jm_finding *finding =
        jm_jdl_flag(jdl, JM_RULE_DUPLICATE, later->name, "%s is given twice%s", name,
                    same ? "" : ", and only this value counts");
    finding->severity = same ? JM_NOTE : JM_WARNING;
    jm_finding_guess(finding, jm_statement_extent(jdl, earlier), "");
}

/* Read a name in the wrong case, or an obsolete one, as the right one, unless that is there too. */
static void repair_name(struct jm_jdl *jdl, struct jm_map *others, struct jm_statement *statement)
{
    enum jm_attribute_id id = jm_attribute_find(statement->name);
    bool renamed = jm_attributes[id].flags & JM_RENAMED;

    if (jm_attributes[id].flags & JM_IGNORED)
        statement->id = id;
    if (id == JM_ATTR_UNKNOWN || jm_attributes[id].flags & JM_IGNORED ||
        (jm_attributes[id].flags & JM_SET_BY_SERVER && !(jm_attributes[id].flags & JM_KEYED)))
        return;
    id = renamed ? jm_attributes[id].right : id;
    struct jm_statement **right = holder(jdl, others, id, statement);
    struct jm_str wrong = jm_str_range(statement->name.p, suffix_of(statement).p);
    if (*right) {
        statement->id = JM_ATTR_UNKNOWN;
        jm_jdl_flag(jdl, JM_RULE_DUPLICATE, statement->name,
                    "DIRAC ignores %.*s, and %s is given as well", JM_STR_ARG(wrong),
                    jm_attributes[id].name);
        return;
    }
    *right = statement;
    statement->id = id;
    jm_finding_fix(jm_jdl_flag(jdl, renamed ? JM_RULE_OLD_NAME : JM_RULE_NAME_CASE, wrong,
                               "DIRAC ignores %.*s: the name is %s", JM_STR_ARG(wrong),
                               jm_attributes[id].name),
                   wrong, jm_attributes[id].name);
}

void jm_jdl_resolve_names(struct jm_jdl *jdl)
{
    struct jm_map others = {0};
    bool doubtful = false;

    if (!jdl->count)
        return;
    struct jm_statement *end = jdl->statements + jdl->count;
    for (struct jm_statement *statement = jdl->statements; statement < end; statement++) {
        struct jm_statement **counting = holder(jdl, &others, statement->id, statement);
        if (*counting)
            supersede(jdl, *counting, statement);
        *counting = statement;
        doubtful |=
            statement->id == JM_ATTR_UNKNOWN || jm_attributes[statement->id].flags & JM_RENAMED;
    }
    jdl->literal |= jdl->known[JM_ATTR_JobID] != NULL;
    for (struct jm_statement *statement = end; doubtful && statement-- > jdl->statements;)
        if (!jdl->literal && !statement->superseded &&
            (statement->id == JM_ATTR_UNKNOWN || jm_attributes[statement->id].flags & JM_RENAMED))
            repair_name(jdl, &others, statement);
}

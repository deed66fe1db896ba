/* The overrides, as far as they concern attributes. */
#include "jdl/reader.h"

#include "jdl/document.h"
#include "jdl/job.h"

static int first_fault(const struct jm_jdl *jdl, const struct jm_list *ignored,
                       struct jm_error *err)
{
    for (size_t i = 0; i < jdl->source.finding_count; i++)
        if (jm_finding_stops_reading(&jdl->source, &jdl->source.findings[i], ignored))
            return jm_fail(err, JM_USAGE, "--set: %s",
                           jm_finding_sentence(&jdl->source.findings[i], jdl->arena));
    return 0;
}

/* Give STATEMENT its attribute's proper name, so that of two assignments the last one counts. */
static int settle_name(struct jm_statement *statement, struct jm_arena *arena, struct jm_error *err)
{
    enum jm_attribute_id id = jm_attribute_find(statement->name);
    const char *typed = jm_arena_copy(arena, statement->name);
    struct jm_list names = {0};

    if (jm_attributes[id].flags & JM_IGNORED && jm_attributes[id].advice)
        return jm_fail(err, JM_USAGE, "--set: DIRAC ignores %s; %s", typed,
                       jm_attributes[id].advice);
    if (id != JM_ATTR_UNKNOWN) {
        statement->id = jm_attributes[id].flags & JM_RENAMED ? jm_attributes[id].right : id;
        return 0;
    }
    jm_attribute_names(&names, arena);
    if (statement->name.n >= JM_SHORTEST_MISSPELT && jm_list_nearest(&names, typed))
        return jm_fail(err, JM_USAGE, "--set: DIRAC ignores %s; %s", typed,
                       jm_list_hint(&names, arena, typed));
    return 0;
}

/* A value is taken as typed, unless it starts like a JDL list or string. */
static int read_assignment(const char *assignment, struct jm_statement *statement,
                           struct jm_arena *arena, struct jm_error *err)
{
    struct jm_str value = jm_str_of(assignment), name;
    struct jm_jdl jdl = JM_JDL(arena, .literal = true);

    jm_str_cut(&value, '=', &name);
    value = jm_str_trim(value);
    bool is_jdl = jm_str_starts(value, "{") || jm_str_starts(value, "\"");
    const char *text =
        jm_arena_printf(arena, "%.*s = %s", JM_STR_ARG(name), is_jdl ? value.p : "0");
    jm_jdl_parse(&jdl, jm_str_of(text), JM_PARSE_LAST);
    if (first_fault(&jdl, &(struct jm_list){0}, err) < 0)
        return -1;
    if (jdl.count != 1 || jm_attributes[jm_attribute_find(name)].flags & JM_SEQUENCE)
        return jm_fail(err, JM_USAGE, "--set: '%s' is not one attribute of one job", assignment);
    *statement = jdl.statements[0];
    if (settle_name(statement, arena, err) < 0)
        return -1;
    if (!is_jdl)
        statement->value = (struct jm_value){JM_QUOTED, statement->value.span, value};
    return 0;
}

/* The fields of a job that an assignment to the attribute ID replaces, if it gave GIVEN. */
static uint64_t fields_of(enum jm_attribute_id id, const struct jm_job *given)
{
    uint64_t own = jm_attributes[id].flags & JM_KEYED ? jm_field_bit(jm_attributes[id].offset) : 0;

    if (id == JM_ATTR_NumberOfProcessors)
        return own | JM_FIELD_BIT(max_cpus);
    if (id == JM_ATTR_MaxRAM && given->memory_limit_bytes == JM_UNSET) /* it is the need */
        return own | JM_FIELD_BIT(memory_bytes);
    return id == JM_ATTR_CPUTime ? own | JM_FIELD_BIT(wall_time_s) : own;
}

static int read_assignments(struct jm_patch *patch, struct jm_version version,
                            struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_overrides *overrides = patch->overrides;
    struct jm_jdl jdl = JM_JDL(arena, .version = version, .count = overrides->assignments.count);

    jdl.statements = jm_arena_array(arena, jdl.count, sizeof *jdl.statements);
    for (size_t i = 0; i < jdl.count; i++)
        if (read_assignment(overrides->assignments.items[i], &jdl.statements[i], arena, err) < 0)
            return -1;
    jm_jdl_resolve_names(&jdl);
    jm_jdl_to_job(&jdl, false, &patch->job, arena);
    if (first_fault(&jdl, &overrides->ignored, err) < 0)
        return -1;
    for (size_t i = 0; i < jdl.count; i++) {
        const struct jm_attribute *attribute = &jm_attributes[jdl.statements[i].id];

        if (attribute->flags & JM_KEYED && jm_pairs_find(&patch->job.extra, attribute->name))
            return jm_fail(err, JM_USAGE, "--set: another assignment hides %s; give one of them",
                           attribute->name);
        patch->replaced |= fields_of(jdl.statements[i].id, &patch->job);
    }
    return 0;
}

static bool is_replaced(const struct jm_patch *patch, enum jm_attribute_id id)
{
    return jm_attributes[id].flags & JM_KEYED &&
           patch->replaced & jm_field_bit(jm_attributes[id].offset);
}

static void make_way(const struct jm_patch *patch, struct jm_job *job)
{
    if (is_replaced(patch, JM_ATTR_NumberOfProcessors) ||
        is_replaced(patch, JM_ATTR_MaxNumberOfProcessors))
        jm_job_drop_generated_tags(job, JM_CORE_TAGS);
    if (is_replaced(patch, JM_ATTR_MinRAM) || is_replaced(patch, JM_ATTR_MaxRAM))
        jm_job_drop_generated_tags(job, JM_MEMORY_TAGS);
    for (size_t i = job->extra.count; i--;)
        if (is_replaced(patch, jm_attribute_exact(jm_str_of(job->extra.items[i].name))))
            jm_pairs_remove(&job->extra, job->extra.items[i].name);
}

const struct jm_attribute_hooks jm_jdl_attribute_hooks = {read_assignments, make_way};

void jm_jdl_drop_replaced(struct jm_jdl *jdl, const struct jm_patch *patch)
{
    /* A literal JDL has no such faults, and a copied one's requests tell which tags to drop. */
    for (size_t i = 0; patch->replaced && !jdl->literal && i < jdl->count; i++) {
        struct jm_statement *statement = &jdl->statements[i];
        /* Without its MinRAM, a MaxRAM that stays would be read in another way. */
        bool is_needed = statement->id == JM_ATTR_MinRAM && !is_replaced(patch, JM_ATTR_MaxRAM);

        if (is_replaced(patch, statement->id) && !is_needed) {
            statement->superseded = true;
            jdl->known[statement->id] = NULL;
        }
    }
}

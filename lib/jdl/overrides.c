#include "jdl/overrides.h"

#include "jdl/copied.h"
#include "jdl/meaning.h"
#include "jdl/parse.h"

static int first_fault(const struct jm_jdl *jdl, struct jm_error *err)
{
    for (size_t i = 0; i < jdl->finding_count; i++) {
        const struct jm_finding *finding = &jdl->findings[i];
        if (finding->effect == JM_UNREADABLE)
            return jm_fail(err, JM_USAGE, "--set: %s%s%s", finding->message,
                           finding->help ? "; " : "", finding->help ? finding->help : "");
    }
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
    struct jm_jdl jdl = {.arena = arena, .literal = true};

    jm_str_cut(&value, '=', &name);
    value = jm_str_trim(value);
    bool is_jdl = jm_str_starts(value, "{") || jm_str_starts(value, "\"");
    const char *text =
        jm_arena_printf(arena, "%.*s = %s", JM_STR_ARG(name), is_jdl ? value.p : "0");
    jm_jdl_parse(&jdl, jm_str_of(text), JM_PARSE_LAST);
    if (first_fault(&jdl, err) < 0)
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

int jm_patch_prepare(struct jm_patch *patch, const struct jm_overrides *overrides,
                     struct jm_version version, struct jm_arena *arena, struct jm_error *err)
{
    const struct jm_list *assignments = &overrides->assignments;
    struct jm_jdl *jdl = &patch->jdl;

    patch->overrides = overrides;
    *jdl = (struct jm_jdl){.arena = arena, .version = version, .count = assignments->count};
    jdl->statements = jm_arena_array(arena, jdl->count, sizeof *jdl->statements);
    for (size_t i = 0; i < jdl->count; i++)
        if (read_assignment(assignments->items[i], &jdl->statements[i], arena, err) < 0)
            return -1;
    jm_jdl_resolve_names(jdl);
    jm_jdl_to_job(jdl, false, &patch->job, arena);
    return first_fault(jdl, err);
}

/* Whether --mem, --cpus or --time stands in for the attribute ID. */
static bool is_replaced(const struct jm_overrides *overrides, enum jm_attribute_id id)
{
    return (overrides->memory_bytes && jm_attributes[id].type == JM_TYPE_RAM) ||
           (overrides->cpus && jm_attributes[id].type == JM_TYPE_CORES) ||
           (overrides->wall_time_s && id == JM_ATTR_CPUTime);
}

static bool replaces_any(const struct jm_overrides *overrides)
{
    return overrides->memory_bytes || overrides->cpus || overrides->wall_time_s;
}

void jm_patch_waive(const struct jm_patch *patch, struct jm_jdl *jdl)
{
    /* A literal JDL has no such faults, and a copied one's requests tell which tags to drop. */
    if (jdl->literal || (!replaces_any(patch->overrides) && !patch->jdl.count))
        return;
    for (size_t i = 0; i < jdl->count; i++) {
        struct jm_statement *statement = &jdl->statements[i];
        enum jm_attribute_id id = statement->id;
        bool stands_alone = jm_attributes[id].type == JM_TYPE_INTEGER || id == JM_ATTR_MaxRAM ||
                            id == JM_ATTR_NumberOfProcessors;
        if (is_replaced(patch->overrides, id) || (stands_alone && patch->jdl.known[id])) {
            statement->superseded = true;
            jdl->known[statement->id] = NULL;
        }
    }
}

/* Give JOB the keys that the attribute ID sets in FROM. */
static void assign(struct jm_job *job, const struct jm_job *from, enum jm_attribute_id id)
{
    static const size_t sizes[] = {
        [JM_TYPE_TEXT] = sizeof(const char *),
        [JM_TYPE_INTEGER] = sizeof(int64_t),
        [JM_TYPE_YES] = sizeof(bool),
        [JM_TYPE_CORES] = sizeof(int64_t),
        [JM_TYPE_LIST] = sizeof(struct jm_list),
        [JM_TYPE_ENVIRONMENT] = sizeof(struct jm_pairs),
        [JM_TYPE_RAM] = 0,
    };
    const struct jm_attribute *attribute = &jm_attributes[id];

    jm_pairs_remove(&job->extra, attribute->name);
    if (attribute->type == JM_TYPE_CORES) {
        jm_job_drop_generated_tags(job, JM_CORE_TAGS);
        bool keeps_max = job->max_cpus > 0 && from->max_cpus == JM_NO_CPU_BOUND;
        job->max_cpus = keeps_max ? job->max_cpus : from->max_cpus;
    } else if (attribute->type == JM_TYPE_RAM) {
        jm_job_drop_generated_tags(job, JM_MEMORY_TAGS);
        bool is_ceiling = id == JM_ATTR_MaxRAM && from->memory_limit_bytes != JM_UNSET;
        if (!is_ceiling)
            job->memory_bytes = from->memory_bytes;
        if (id == JM_ATTR_MaxRAM)
            job->memory_limit_bytes = from->memory_limit_bytes;
    } else if (id == JM_ATTR_CPUTime) {
        job->wall_time_s = JM_UNSET;
    }
    if (id != JM_ATTR_MaxNumberOfProcessors)
        memcpy(jm_job_at(job, attribute->offset), jm_job_at(from, attribute->offset),
               sizes[attribute->type]);
}

static void apply_assignments(const struct jm_patch *patch, struct jm_job *job,
                              struct jm_arena *arena)
{
    struct jm_job from;

    jm_job_copy(&from, &patch->job, arena); /* the job's next user may change it */
    for (size_t i = 0; i < patch->jdl.count; i++)
        if (jm_attributes[patch->jdl.statements[i].id].flags & JM_KEYED)
            assign(job, &from, patch->jdl.statements[i].id);
    for (size_t i = 0; i < from.extra.count; i++) {
        jm_pairs_remove(&job->extra, from.extra.items[i].name);
        *jm_pairs_add(&job->extra, arena, from.extra.items[i].name) = from.extra.items[i];
    }
}

void jm_patch_apply(const struct jm_patch *patch, struct jm_job *job, struct jm_arena *arena)
{
    const struct jm_overrides *overrides = patch->overrides;

    if (patch->jdl.count)
        apply_assignments(patch, job, arena);
    if (replaces_any(overrides)) {
        jm_job_drop_generated_tags(job, (overrides->cpus ? JM_CORE_TAGS : 0) |
                                            (overrides->memory_bytes ? JM_MEMORY_TAGS : 0));
        for (enum jm_attribute_id id = 0; job->extra.count && id < JM_ATTR_UNKNOWN; id++)
            if (is_replaced(overrides, id))
                jm_pairs_remove(&job->extra, jm_attributes[id].name);
    }
    if (overrides->memory_bytes) {
        job->memory_bytes = overrides->memory_bytes;
        job->memory_limit_bytes = JM_UNSET;
    }
    if (overrides->cpus) {
        job->cpus = overrides->cpus;
        job->max_cpus = JM_UNSET;
    }
    if (overrides->wall_time_s) {
        job->wall_time_s = overrides->wall_time_s;
        job->cpu_work = JM_UNSET;
    }
    if (overrides->has_gpus)
        job->gpus = overrides->gpus ? overrides->gpus : JM_UNSET;
    if (overrides->platforms.count)
        job->platforms = jm_list_copy(&overrides->platforms, arena);
    for (size_t i = 0; i < overrides->tags.count; i++)
        if (!jm_list_has_nocase(&job->tags, overrides->tags.items[i]))
            jm_list_add(&job->tags, arena, overrides->tags.items[i]);
    jm_job_apply_power(job, overrides->power);
}

#include "lint/check.h"

#include "dirac/payload.h"
#include "jdl/garble.h"

/* The jobs of a larger set, which DIRAC does not take, are like these. */
enum { JOBS_CHECKED = 1000, BYTES_CHECKED = 2 * JM_MAX_ITEM_BYTES };

static void (*const jdl_checks[])(struct jm_jdl_lint *) = {jm_check_names, jm_check_placeholders};
static void (*const job_checks[])(struct jm_jdl_lint *) = {
    jm_check_values,  jm_check_requests, jm_check_places,
    jm_check_program, jm_check_sandbox,  jm_check_data,
};

struct jm_value jm_check_items(const struct jm_jdl_lint *check, enum jm_attribute_id id)
{
    const struct jm_statement *statement = jm_check_get(check, id);

    return statement ? jm_value_as_list(&statement->value, check->arena) : (struct jm_value){0};
}

const char *jm_check_text(const struct jm_jdl_lint *check, enum jm_attribute_id id)
{
    const struct jm_statement *statement = jm_check_get(check, id);

    return statement
               ? jm_arena_copy(check->arena, jm_value_as_text(&statement->value, check->arena))
               : "";
}

void jm_check_suggest(const struct jm_jdl_lint *check, struct jm_finding *finding,
                      const struct jm_value *value, const struct jm_list *names)
{
    enum { NAMES_SHOWN = 12 };
    struct jm_arena *arena = check->jdl->arena;
    const char *nearest = jm_list_nearest(names, jm_arena_copy(check->arena, value->text));
    const char *all = names->count ? jm_list_brief(names, arena, NAMES_SHOWN) : "none";

    if (!nearest) {
        finding->help = jm_arena_printf(arena, "it has %s", all);
        return;
    }
    finding->help = names->count <= NAMES_SHOWN
                        ? jm_arena_printf(arena, "did you mean %s? It has %s", nearest, all)
                        : jm_arena_printf(arena, "did you mean %s?", nearest);
    if (jm_value_span(value, value->text).p == value->text.p)
        jm_finding_guess(finding, value->text, nearest);
}

/* One mistake gives one message: a value with an error is not looked at again. */
static void hide_faulty(struct jm_jdl_lint *check, size_t first_finding)
{
    const struct jm_jdl *jdl = check->jdl;

    for (size_t i = first_finding; i < jdl->finding_count; i++) {
        const struct jm_finding *finding = &jdl->findings[i];
        if (finding->effect != JM_UNREADABLE && finding->effect != JM_GARBLED)
            continue;
        for (enum jm_attribute_id id = 0; id < JM_ATTR_UNKNOWN; id++)
            if (jdl->known[id] && finding->span.p >= jdl->known[id]->name.p &&
                finding->span.p < jdl->known[id]->end)
                check->hides[id] = true;
    }
}

/* A parameter may bring in a comma. One that is a list is DIRAC's own way to pass files. */
static void check_filled_in(struct jm_jdl_lint *check)
{
    for (enum jm_attribute_id id = 0; id < JM_ATTR_UNKNOWN; id++) {
        const struct jm_statement *statement = jm_check_get(check, id);
        if (statement && jm_attributes[id].type == JM_TYPE_TEXT &&
            !jm_str_chr(statement->value.text, '{'))
            jm_jdl_flag_garbled(check->jdl, statement);
    }
}

static void check_job(struct jm_jdl_lint *check)
{
    struct jm_jdl *jdl = check->jdl;
    size_t known = jdl->finding_count;

    if (check->set.parametric && !check->hides[JM_ATTR_Parameters])
        check_filled_in(check);
    jm_jdl_to_job(jdl, check->set.parametric, &check->job, check->arena);
    hide_faulty(check, known);
    struct jm_submitter who = jm_submitter_of(check->grid, &check->job, check->arena);
    if (who.refusal)
        jm_jdl_flag(jdl, JM_RULE_SERVER_ATTRIBUTE,
                    jdl->known[JM_ATTR_VirtualOrganization]->value.span,
                    "DIRAC refuses the job: %s", who.refusal)
            ->severity = JM_ERROR;
    check->vo = who.vo;
    check->limits = jm_grid_limits(check->grid, check->vo);
    for (size_t i = 0; i < JM_LENGTH(job_checks); i++)
        job_checks[i](check);
}

size_t jm_check_jdl(struct jm_jdl *jdl, const char *path, struct jm_grid *grid,
                    struct jm_arena *scratch)
{
    struct jm_jdl_lint check = {jdl, .arena = scratch, .path = path, .grid = grid};

    if (!jdl->count)
        return 0;
    check.copied = jdl->known[JM_ATTR_JobID];
    check.is_8 = jdl->version.major ? jdl->version.major == 8 : jm_jdl_is_from_8(jdl);
    check.limits = jm_grid_limits(grid, grid->vo);
    jdl->literal = false;
    for (size_t i = 0; i < jdl->count; i++)
        jm_jdl_flag_garbled(jdl, &jdl->statements[i]);
    jm_set_plan(&check.set, jdl);
    hide_faulty(&check, 0);
    for (size_t i = 0; i < JM_LENGTH(jdl_checks); i++)
        jdl_checks[i](&check);

    size_t jobs = check.set.count;
    check.set.count = JM_MIN(jobs, JM_MIN(JOBS_CHECKED, 1 + BYTES_CHECKED / jdl->source.n));
    for (; jm_set_next(&check.set, scratch); jdl->repeating = true) {
        check_job(&check);
        jm_arena_reset(scratch);
    }
    jdl->repeating = false;
    return jobs;
}

/* The linter's look at a JDL: DIRAC's check of each job, with its findings put in their places, and
 * what only the way that the JDL is written can show. */
#ifndef JM_SYSTEMS_DIRAC_LINT_H
#define JM_SYSTEMS_DIRAC_LINT_H

#include "jdl/document.h"
#include "jdl/set.h"
#include "job/stream.h"
#include "systems/dirac/check.h"

struct jm_jdl_lint {
    struct jm_jdl *jdl;
    struct jm_set set;
    struct jm_job job; /* the one of the set that is being checked */
    /* The check of that job. Its arena lasts for one job, so findings need the JDL's. */
    struct jm_dirac_check check;
    const char *path;
    bool copied;
    /* The attributes whose value has an error already, or may be under another name. */
    bool hides[JM_ATTR_UNKNOWN + 1];
};

/* The hook lint of the language JDL. GRID is a struct jm_grid. */
size_t jm_lint_jdl(struct jm_reader *reader, void *grid, struct jm_arena *scratch);

/* The statement for ID, if its value is worth checking; else NULL. */
static inline const struct jm_statement *jm_lint_get(const struct jm_jdl_lint *lint,
                                                     enum jm_attribute_id id)
{
    return lint->hides[id] ? NULL : jm_jdl_get(lint->jdl, id);
}

/* That statement's items, or its text; empty if there is none. */
struct jm_value jm_lint_items(const struct jm_jdl_lint *lint, enum jm_attribute_id id);
const char *jm_lint_text(const struct jm_jdl_lint *lint, enum jm_attribute_id id);

/* Once for a JDL, as it is written. */
void jm_lint_names(struct jm_jdl_lint *lint);
void jm_lint_placeholders(struct jm_jdl_lint *lint);

/* For each job. */
void jm_lint_values(struct jm_jdl_lint *lint);
void jm_lint_requests(struct jm_jdl_lint *lint);

void jm_lint_environment(struct jm_jdl_lint *lint);
void jm_lint_sandbox(struct jm_jdl_lint *lint);
void jm_lint_output(struct jm_jdl_lint *lint);

#endif

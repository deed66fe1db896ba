/* The linter's checks, beyond what reading a JDL finds by itself. Each flags rules of
 * jdl/rules.def; check.c lists them. */
#ifndef JM_LINT_CHECK_H
#define JM_LINT_CHECK_H

#include "dirac/grid.h"
#include "jdl/meaning.h"
#include "jdl/set.h"

struct jm_jdl_lint {
    struct jm_jdl *jdl;
    struct jm_set set;
    struct jm_job job;      /* the one of the set that is being checked */
    struct jm_arena *arena; /* for one job; findings need the JDL's */
    const char *path;
    struct jm_grid *grid;
    const struct jm_limits *limits;
    const char *vo; /* NULL if it is not known */
    bool is_8, copied;
    bool hides[JM_ATTR_UNKNOWN +
               1]; /* the value has an error already, or may be under another name */
};

/* Add every finding to JDL, which is from the file PATH. Return how many jobs it stands for. */
size_t jm_check_jdl(struct jm_jdl *jdl, const char *path, struct jm_grid *grid,
                    struct jm_arena *scratch);

/* The statement for ID, if its value is worth checking; else NULL. */
static inline const struct jm_statement *jm_check_get(const struct jm_jdl_lint *check,
                                                      enum jm_attribute_id id)
{
    return check->hides[id] ? NULL : jm_jdl_get(check->jdl, id);
}

/* That statement's items, or its text; empty if there is none. */
struct jm_value jm_check_items(const struct jm_jdl_lint *check, enum jm_attribute_id id);
const char *jm_check_text(const struct jm_jdl_lint *check, enum jm_attribute_id id);

/* Help that names the nearest of NAMES to VALUE, with the guess that it was meant; else all. */
void jm_check_suggest(const struct jm_jdl_lint *check, struct jm_finding *finding,
                      const struct jm_value *value, const struct jm_list *names);

/* Once for a JDL, as it is written. */
void jm_check_names(struct jm_jdl_lint *check);
void jm_check_placeholders(struct jm_jdl_lint *check);

/* For each job. */
void jm_check_values(struct jm_jdl_lint *check);
void jm_check_requests(struct jm_jdl_lint *check);
void jm_check_places(struct jm_jdl_lint *check);
void jm_check_program(struct jm_jdl_lint *check);
void jm_check_sandbox(struct jm_jdl_lint *check);
void jm_check_data(struct jm_jdl_lint *check);

#endif

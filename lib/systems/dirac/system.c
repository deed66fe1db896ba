#include "systems/system.h"
#include "jdl/reader.h"
#include "systems/dirac/lint.h"
#include "systems/dirac/pool.h"

static const struct jm_language jdl = {NULL, jm_jdl_next, jm_jdl_next_job, jm_lint_jdl};

static const struct jm_rule *const rules[] = {
#define RULE JM_LIST_RULE
#include "jdl/rules.def"
#include "systems/dirac/rules.def"
    NULL,
};

const struct jm_system jm_dirac_system = {
    .name = "dirac",
    .settings = (const struct jm_setting[]){{"owner", .connects = true},
                                            {"installation", .connects = true},
                                            {0}},
    .backlog = &jm_dirac_backlog,
    .languages = (const struct jm_language *const[]){&jm_jdl_dictionaries, &jdl, NULL},
    .rules = rules,
};

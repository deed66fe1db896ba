#include "systems/system.h"
#include "systems/htcondor/htcondor.h"
#include "systems/htcondor/submit_file.h"

const struct jm_system jm_htcondor_system = {
    .name = "htcondor",
    .settings = (const struct jm_setting[]){JM_BATCH_SETTINGS, {"schedd", .connects = true}, {0}},
    .request = jm_htcondor_request,
    .listing = &jm_htcondor_listing,
    .backlog = &jm_htcondor_backlog,
    .languages = (const struct jm_language *const[]){&jm_submit_file_language, NULL},
    .rules = jm_submit_file_rules,
};

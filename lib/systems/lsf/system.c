#include "systems/lsf/lsf.h"

#include "base/units.h"
#include "record/read.h"
#include "systems/lsf/bsub.h"
#include "systems/system.h"

struct jm_lsf_site jm_lsf_site(const json_t *settings)
{
    struct jm_str reserve = jm_str_of(jm_json_get_text(settings, "reserve"));
    struct jm_str enforce = jm_str_of(jm_json_get_text(settings, "enforce"));
    struct jm_str unit = jm_str_of(jm_json_get_text(settings, "unit"));
    struct jm_lsf_site site = {.multiplies_limit = jm_str_is(enforce, "multiplied")};

    if (reserve.p)
        site.reserve = jm_str_is(reserve, "per_task") ? JM_LSF_PER_TASK : JM_LSF_PER_HOST;
    /* Without LSF_UNIT_FOR_LIMITS the two flags count in different units. */
    site.reserve_unit = jm_str_is(unit, "unset") ? JM_MIB : jm_size_unit(unit);
    site.limit_unit = jm_str_is(unit, "unset") ? JM_KIB : jm_size_unit(unit);
    return site;
}

const struct jm_system jm_lsf_system = {
    .name = "lsf",
    .settings = (const struct jm_setting[]){{"queue"},
                                            JM_BATCH_SETTINGS,
                                            {"cluster", .connects = true},
                                            {"reserve", JM_SETTING_CHOICE, "per_host,per_task"},
                                            {"enforce", JM_SETTING_CHOICE, "job,multiplied"},
                                            {"unit", JM_SETTING_CHOICE, "KB,MB,GB,unset"},
                                            {0}},
    .request = jm_lsf_request,
    .listing = &jm_lsf_listing,
    .languages = (const struct jm_language *const[]){&jm_bsub_language, NULL},
    .rules = jm_bsub_rules,
};

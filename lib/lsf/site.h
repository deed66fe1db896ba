/* What differs from one LSF site to the next: the settings reserve, enforce and unit. */
#ifndef JM_LSF_SITE_H
#define JM_LSF_SITE_H

#include <jansson.h>

#include "base/common.h"

enum jm_lsf_reserve { JM_LSF_RESERVE_UNKNOWN, JM_LSF_PER_HOST, JM_LSF_PER_TASK };

struct jm_lsf_site {
    enum jm_lsf_reserve reserve; /* what rusage[mem=] is multiplied by */
    bool multiplies_limit;       /* -M is multiplied by the tasks, even with -hl */
    int64_t reserve_unit;        /* of a bare number in rusage; 0 if not known */
    int64_t limit_unit;          /* of a bare number after -M; 0 if not known */
};

/* The site that the checked SETTINGS (borrowed; may be NULL) describe. */
struct jm_lsf_site jm_lsf_site(const json_t *settings);

#endif

/* A site's settings, from what one job was given and where it was killed. */
#ifndef JM_LSF_LEARN_H
#define JM_LSF_LEARN_H

#include "base/list.h"
#include "lsf/report.h"

/* Start with {0}. Each setting is its value, or NULL while no report has told it. */
struct jm_lsf_site_settings {
    const char *reserve, *enforce, *unit;
    struct jm_list findings; /* sentences for the user: what was seen, and what follows */
};

/* Add what REPORT tells to LEARNT, with text in ARENA. */
void jm_lsf_learn(struct jm_lsf_site_settings *learnt, const struct jm_lsf_report *report,
                  struct jm_arena *arena);

/* A shell command that submits a job whose report, in probe.out, tells reserve and enforce. */
extern const char jm_lsf_probe[];

#endif

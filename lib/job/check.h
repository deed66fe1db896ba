/* A system's check of one job. Lint shows all that it finds; the other tools stop at the first
 * error that matters to them. */
#ifndef JM_JOB_CHECK_H
#define JM_JOB_CHECK_H

#include "finding/finding.h"
#include "job/job.h"

/* Start with {JOB, LEAST, {ARENA}}. */
struct jm_check {
    const struct jm_job *job;
    enum jm_effect least; /* milder findings need not be looked for */
    struct jm_source found;
};

/* Record that FIELD, or only its ITEM, breaks RULE. Either may be NULL, and both are borrowed. The
 * result is as from jm_flag(). */
struct jm_finding *jm_check_flag(struct jm_check *check, const struct jm_rule *rule,
                                 const char *field, const char *item, const char *format, ...)
    JM_PRINTF(5, 6);

/* Give FINDING help that names the nearest of NAMES to its item, as its guess; else all of them. */
void jm_check_suggest(struct jm_check *check, struct jm_finding *finding,
                      const struct jm_list *names);

/* Whether FINDING stops the job: it is an error, grave enough, and not lifted. A literal job gets
 * the system's own verdict: only a refusal stops it, and none is lifted. */
bool jm_check_stops(const struct jm_check *check, const struct jm_finding *finding);

/* The first that does, as a sentence; else NULL. */
const char *jm_check_refusal(const struct jm_check *check);

#endif

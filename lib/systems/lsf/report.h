/* The job report that LSF adds to a job's output, whole or as an excerpt. */
#ifndef JM_SYSTEMS_LSF_REPORT_H
#define JM_SYSTEMS_LSF_REPORT_H

#include "base/list.h"
#include "listing/listing.h"
#include "systems/lsf/value.h"

/* What bsub was given. */
struct jm_lsf_flags {
    int64_t tasks; /* -n; 0 if not given, or a range */
    struct jm_lsf_rusage rusage;
    struct jm_str limit; /* -M */
    bool host_limit;     /* -hl */
};

/* Start with {0}; finish with jm_lsf_report_release(). */
struct jm_lsf_report {
    struct jm_job_status job;  /* its total is Total Requested Memory, its peak Max Memory */
    struct jm_lsf_flags flags; /* from the #BSUB lines of the script, if it is shown */

    struct jm_arena arena;
    struct jm_buf next_line; /* read already, and the start of the next report */
};

/* Whether LINE is one that only a report has. */
bool jm_lsf_is_report(struct jm_str line);

/* Read the next report of IN, passing over the job's own output; false if there is none. */
bool jm_lsf_report_next(struct jm_lsf_report *report, struct jm_input *in);
void jm_lsf_report_release(struct jm_lsf_report *report);

/* Let the bsub flags in TEXT, which FLAGS borrows, override those in FLAGS. */
void jm_lsf_flags_read(struct jm_lsf_flags *flags, struct jm_str text);

/* Whether REPORT's job was killed for memory at a peak that a LIMIT (may be JM_UNSET) explains. */
bool jm_lsf_killed_at(const struct jm_lsf_report *report, int64_t limit);

/* Emit the job of each report. */
void jm_lsf_read_reports(struct jm_listing *listing);

/* A site's settings, from what one job was given and where it was killed. Start with {0}.
 * Each setting is its value, or NULL while no report has told it. */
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

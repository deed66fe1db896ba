/* Why jobs wait: each is matched, as its scheduler holds it, with the resources as they now are. */
#ifndef JM_SUBMIT_WHY_H
#define JM_SUBMIT_WHY_H

#include "record/table.h"
#include "submit/selection.h"

struct jm_why;

/* Work the answers out for ALL jobs of SELECTION that wait; or else only for those that their
 * scheduler calls blocked, and only to put the figures in their reasons. */
struct jm_why *jm_why_open(struct jm_selection *selection, bool all,
                           const struct jm_output *output);

/* Print the record of JOB, one of those, if it has an answer; or keep that for the report. */
void jm_why_add(struct jm_why *why, const struct jm_tracked *job);

/* Print the report, and free WHY. JM_NO if a job can never start. */
enum jm_status jm_why_close(struct jm_why *why);

#endif

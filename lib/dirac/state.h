/* What DIRAC's job states mean. DiracX has the same ones. */
#ifndef JM_DIRAC_STATE_H
#define JM_DIRAC_STATE_H

#include "job/status.h"

/* JM_UNKNOWN for NULL, and for a word that DIRAC 8 and 9 do not have. */
enum jm_state jm_dirac_state(const char *status);

/* Whether the job is of a parametric set that its client never confirmed, and so never runs. */
bool jm_dirac_is_unconfirmed(const struct jm_job_status *status);

#endif

/* A job's resources as lines of a submit file. */
#ifndef JM_HTCONDOR_REQUEST_H
#define JM_HTCONDOR_REQUEST_H

#include "job/request.h"

/* Each flag is a line, "request_memory = 768". HTCondor has one memory figure, and gets the job's
 * larger. A wall time becomes periodic_remove. */
jm_request_fn jm_htcondor_request;

#endif

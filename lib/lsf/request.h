/* A job's resources as flags of bsub. */
#ifndef JM_LSF_REQUEST_H
#define JM_LSF_REQUEST_H

#include "job/request.h"

/* Each flag is one word: "-R", "span[hosts=1] rusage[mem=500]". LSF reserves the job's need (else
 * its ceiling) and kills at the larger. */
jm_request_fn jm_lsf_request;

#endif

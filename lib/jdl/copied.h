/* Jobs whose JDL was copied from a DIRAC server, which adds to what was submitted. */
#ifndef JM_JDL_COPIED_H
#define JM_JDL_COPIED_H

#include "job/job.h"

enum jm_generated { JM_CORE_TAGS = 1, JM_MEMORY_TAGS = 2 };

/* Whether JOB has a JobID. */
bool jm_job_is_copied(const struct jm_job *job);

/* Take out of a copied JOB the tags, of the KINDS given, that the server made of its request. */
void jm_job_drop_generated_tags(struct jm_job *job, unsigned kinds);

/* Make JOB fit to be sent: take out all that a server added to a copied one. Fail with JM_NO if
 * extra holds a request that should have a key of its own, since no target would honour it. */
int jm_job_make_sendable(struct jm_job *job, struct jm_error *err);

#endif

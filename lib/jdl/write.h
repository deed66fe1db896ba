/* A job as JDL that DIRAC reads as it was meant. */
#ifndef JM_JDL_WRITE_H
#define JM_JDL_WRITE_H

#include "jdl/version.h"
#include "job/job.h"

/* Fail with JM_NO if JOB asks for what DIRAC has no words for: a number of GPUs, or a wall time
 * that no power has turned into work. */
int jm_jdl_check_request(const struct jm_job *job, struct jm_error *err);

/* Add JOB to BUF as one bracketed JDL. Fail with JM_NO, adding nothing, as above, as
 * jm_ram_of_job() does, or for a value that JDL cannot carry. That message ends with a lint rule
 * in brackets; a rule among the IGNORED (which may be NULL) lets the value through as it is.
 * Placeholders stay, and attributes in extra are written last, so a parametric set is a job with
 * "Parameters" and "Parameters.X" there. */
int jm_jdl_write(struct jm_buf *buf, const struct jm_job *job, struct jm_version version,
                 const struct jm_list *ignored, struct jm_error *err);

#endif

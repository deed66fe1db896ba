/* A job as a record. */
#ifndef JM_JOB_RECORD_H
#define JM_JOB_RECORD_H

#include <jansson.h>

#include "job/job.h"

/* Add JOB's record to BUF, as one line. */
void jm_job_write_record(struct jm_buf *buf, const struct jm_job *job);

/* Fill JOB from RECORD (borrowed), with copies in ARENA. An unknown key, or a value of the wrong
 * shape, fails with JM_NO. */
int jm_job_from_record(struct jm_job *job, json_t *record, struct jm_arena *arena,
                       struct jm_error *err);

#endif

/* A job as a record. */
#ifndef JM_JOB_RECORD_H
#define JM_JOB_RECORD_H

#include <jansson.h>

#include "job/job.h"

/* Add JOB's record to BUF, as one line. */
void jm_job_write_record(struct jm_buf *buf, const struct jm_job *job);

/* Add only its keys, to a record that has been begun. */
void jm_job_write_keys(struct jm_buf *buf, const struct jm_job *job);

/* Add under KEY an object of the keys in which JOB differs from OTHER, with null for those that it
 * lacks; or nothing if there are none. */
void jm_job_write_differences(struct jm_buf *buf, const char *key, const struct jm_job *job,
                              const struct jm_job *other);

/* Fill JOB from RECORD (borrowed), with copies in ARENA. An unknown key, or a value of the wrong
 * shape, fails with JM_NO. */
int jm_job_from_record(struct jm_job *job, json_t *record, struct jm_arena *arena,
                       struct jm_error *err);

#endif

/* From the statements of a JDL to the job that they ask for. */
#ifndef JM_JDL_MEANING_H
#define JM_JDL_MEANING_H

#include "jdl/document.h"
#include "job/job.h"

/* Fill JOB, in ARENA, from the statements that count. A value that no key can hold is flagged or,
 * if the JDL is literal, put in extra. IN_SET leaves out the statements that describe the set. */
void jm_jdl_to_job(struct jm_jdl *jdl, bool in_set, struct jm_job *job, struct jm_arena *arena);

/* STATEMENT's value as an integer; JM_UNSET if it is none, or there is no STATEMENT. */
int64_t jm_statement_integer(const struct jm_jdl *jdl, const struct jm_statement *statement);

/* Flag that STATEMENT's value should be a whole number. */
struct jm_finding *jm_flag_not_integer(struct jm_jdl *jdl, const struct jm_statement *statement);

/* meaning_memory.c: read MinRAM and MaxRAM into JOB, and tell whether each has found a place. */
void jm_read_memory(struct jm_jdl *jdl, struct jm_job *job, bool *min_read, bool *max_read);

#endif

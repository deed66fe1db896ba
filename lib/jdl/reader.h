/* JDL as a language of job files. A reader's piece is a struct jm_jdl. */
#ifndef JM_JDL_READER_H
#define JM_JDL_READER_H

#include "jdl/document.h"
#include "job/stream.h"

/* The hooks of struct jm_language. The comments after the last job come as a JDL with no opening.
 */
struct jm_source *jm_jdl_next(struct jm_reader *reader);
bool jm_jdl_next_job(struct jm_reader *reader, struct jm_job *job, struct jm_arena *arena);

/* What dirac-wms-job-get-jdl prints. */
extern const struct jm_language jm_jdl_dictionaries;

/* For those two: begin a JDL at the pending input; take the text of the finished one. */
struct jm_jdl *jm_jdl_start(struct jm_reader *reader);
struct jm_source *jm_jdl_take(struct jm_reader *reader);

/* --set takes JDL's attributes. */
extern const struct jm_attribute_hooks jm_jdl_attribute_hooks;

/* Leave out of JDL the requests that PATCH replaces, so that a fault in one does not count. */
void jm_jdl_drop_replaced(struct jm_jdl *jdl, const struct jm_patch *patch);

#endif

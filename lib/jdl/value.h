/* Single values, as DIRAC reads them. */
#ifndef JM_JDL_VALUE_H
#define JM_JDL_VALUE_H

#include "base/arena.h"
#include "base/buf.h"
#include "job/job.h"

/* The characters that the server's tables hold of a name, a job group, and a tag, site or CE. */
enum { JM_LONGEST_JOB_NAME = 128, JM_LONGEST_JOB_GROUP = 32, JM_LONGEST_QUEUE_VALUE = 64 };

/* Whether TEXT is an integer to DIRAC: a sign, leading zeros and 1_000 are, 3600.0 is not. */
bool jm_jdl_integer(struct jm_str text, int64_t *value);

/* Whether TEXT is y, yes, true or 1, in any case. */
bool jm_jdl_is_yes(struct jm_str text);

/* Whether TEXT is one of DIRAC's log levels, in any case. */
bool jm_jdl_is_log_level(struct jm_str text);

/* Whether TEXT is a logical file name of VO (NULL for any), with or without LFN: before it. */
bool jm_jdl_is_lfn(struct jm_str text, const char *vo);

/* N, if TAG is "<N>UNIT" as DIRAC would write it, in any case; else JM_UNSET. */
int64_t jm_tag_count(const char *tag, const char *unit);

/* The value of a variable in ExecutionEnvironment, where %20 is a blank. NULL if it holds %00. */
const char *jm_jdl_percent_decode(struct jm_str text, struct jm_arena *arena);

/* Add TEXT in that form. Placeholders such as %j stay as they are. */
void jm_jdl_percent_encode(struct jm_buf *buf, const char *text);

/* Read "8", "9", "v8" or a full version such as "9.0.14"; false if TEXT is none of these. Up to
 * 9.0.14, the rules for memory are those of 8. */
bool jm_jdl_version_parse(const char *text, struct jm_version *version);

/* TEXT less its blanks, which DIRAC deletes from the names of platforms. */
const char *jm_without_blanks(const char *text, struct jm_arena *arena);

#endif

/* Single values, as DIRAC reads them. */
#ifndef JM_JDL_VALUE_H
#define JM_JDL_VALUE_H

#include "base/arena.h"
#include "base/buf.h"

/* Whether TEXT is an integer to DIRAC: a sign, leading zeros and 1_000 are, 3600.0 is not. */
bool jm_jdl_integer(struct jm_str text, int64_t *value);

/* Whether TEXT is y, yes, true or 1, in any case. */
bool jm_jdl_is_yes(struct jm_str text);

/* The value of a variable in ExecutionEnvironment, where %20 is a blank. NULL if it holds %00. */
const char *jm_jdl_percent_decode(struct jm_str text, struct jm_arena *arena);

/* Add TEXT in that form. Placeholders such as %j stay as they are. */
void jm_jdl_percent_encode(struct jm_buf *buf, const char *text);

#endif

/* Single values, as DIRAC reads them. */
#ifndef JM_JDL_VALUE_H
#define JM_JDL_VALUE_H

#include "base/str.h"

/* Whether TEXT is an integer to DIRAC: a sign, leading zeros and 1_000 are, 3600.0 is not. */
bool jm_jdl_integer(struct jm_str text, int64_t *value);

/* Whether TEXT is y, yes, true or 1, in any case. */
bool jm_jdl_is_yes(struct jm_str text);

#endif

/* Python's printed dictionaries, which DIRAC's commands and logs show in place of JSON. */
#ifndef JM_RECORD_PYTHON_H
#define JM_RECORD_PYTHON_H

#include <jansson.h>

#include "base/str.h"

/* A new reference to the dictionary that *TEXT starts with, which is taken off it. NULL if it is
 * malformed, too deep or cut; *TEXT is then empty if it was cut. */
json_t *jm_python_dictionary(struct jm_str *text);

#endif

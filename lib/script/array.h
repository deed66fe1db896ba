/* The indices of a job array: "1,4-9,20-40:5". */
#ifndef JM_SCRIPT_ARRAY_H
#define JM_SCRIPT_ARRAY_H

#include "script/script.h"

/* The highest index that jm takes, and the usual limit of a site. */
enum { JM_MAX_ARRAY_INDEX = 4000000, JM_USUAL_ARRAY_INDEX = 1000 };

/* Check INDICES, the part of DIRECTIVE's value that lists them; none may be below LEAST. */
void jm_array_check(struct jm_script *script, struct jm_directive *directive, struct jm_str indices,
                    int64_t least);

/* Set the array and copies of SCRIPT's job. The INDICES have passed that check. At most CAP tasks
 * run at once, if that is above 0. */
void jm_array_set(struct jm_script *script, struct jm_str indices, int64_t cap);

#endif

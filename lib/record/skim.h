/* Reading a few keys out of large JSON, one object at a time. The other keys are passed over
 * unparsed, which is what makes it fast; jansson reads what is left. */
#ifndef JM_RECORD_SKIM_H
#define JM_RECORD_SKIM_H

#include <jansson.h>

#include "base/input.h"
#include "base/map.h"

/* Start with {.in = INPUT}, name the keys, and finish with jm_skim_release(). */
struct jm_skim {
    struct jm_input *in;
    size_t line;     /* where the last object began */
    bool is_wrapper; /* it holds the keys before, or after, a list */

    bool in_array, in_wrapper;
    struct jm_map keys;
    struct jm_arena arena;
    struct jm_buf kept;
};

/* Keep KEY, at any depth. */
void jm_skim_keep(struct jm_skim *skim, const char *key);

/* Where an outermost object has an array under KEY, give that array's objects one by one. */
void jm_skim_unwrap(struct jm_skim *skim, const char *key);

/* A new reference to the next object: one of a stream, of an array, or of a wrapper's list. NULL
 * at the end, and after a fault that leaves no way to go on. */
json_t *jm_skim_next(struct jm_skim *skim);

void jm_skim_release(struct jm_skim *skim);

#endif

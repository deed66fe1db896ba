/* Running pilots, as they describe themselves: in JSON, in their own log or in the Matcher's. */
#ifndef JM_DIRAC_PILOT_H
#define JM_DIRAC_PILOT_H

#include <jansson.h>

#include "dirac/description.h"

/* A new reference to an array of the descriptions in IN, each an object whose PilotReference is
 * FILE:LINE if it had none. Of one pilot's requests the last counts. An input with none is a fault.
 */
json_t *jm_pilots_read(struct jm_input *in);

/* Set *VERSION, unless it is known, to the first that one of the PILOTS states. */
void jm_pilots_version(json_t *pilots, struct jm_version *version);

/* Describe PILOT (borrowed) as the Matcher would, in ARENA. BANNED lists sites. */
void jm_pilot_describe(struct jm_description *description, json_t *pilot, struct jm_grid *grid,
                       const struct jm_list *banned, struct jm_arena *arena);

#endif

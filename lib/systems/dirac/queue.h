/* The queues of a grid as the SiteDirector describes them, and the pilots that run there. */
#ifndef JM_SYSTEMS_DIRAC_QUEUE_H
#define JM_SYSTEMS_DIRAC_QUEUE_H

#include <jansson.h>

#include "systems/dirac/description.h"

/* The longest maxCPUTime that counts, in minutes. */
enum { JM_MOST_QUEUE_MINUTES = 1080000 };

enum { JM_SI00_IN_DB12 = 250 };

/* What the configuration does not hold. */
struct jm_circumstances {
    struct jm_list banned; /* sites */
    bool check_platform;   /* an option of version 8's SiteDirector */
};

struct jm_queue {
    const char *name; /* SITE/CE/QUEUE */
    struct jm_cfg *site, *ce, *section;
    struct jm_description advertised; /* decides whether a pilot is sent */
    struct jm_description pilot;   /* decides which jobs it may be given, as far as one can tell */
    const struct jm_cfg *cause;    /* the option or section behind advertised.fault, if any */
    bool stops_all;                /* that fault stops the whole SiteDirector */
    bool is_drained;               /* that fault is intended: it has no slots */
    const struct jm_queue *repeat; /* the next with its CE and name, at another site; or NULL */
    bool in_process;               /* version 9's pilots then offer one core and no memory */
};

struct jm_queues {
    struct jm_queue *items; /* in the file's order, so those of one CE are neighbours */
    size_t count;
};

/* All queues of GRID, in its arena. */
struct jm_queues jm_queues_of(struct jm_grid *grid, const struct jm_circumstances *circumstances);

/* Describe QUEUE again, after its options have changed. */
void jm_queue_describe(struct jm_queue *queue, struct jm_grid *grid,
                       const struct jm_circumstances *circumstances, struct jm_arena *arena);

/* The option NAME that QUEUE has or inherits, or NULL. */
const struct jm_cfg *jm_queue_option(const struct jm_queue *queue, const struct jm_grid *grid,
                                     const char *name);

/* The work in MINUTES on a CPU of SI00, with DIRAC's own rounding. */
int64_t jm_queue_work(double minutes, double si00);

/* Running pilots, as they describe themselves: in JSON, in their own log or in the Matcher's. */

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

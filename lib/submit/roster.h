/* The jobs that jm-status, jm-output or jm-kill is about, each with its open target. */
#ifndef JM_SUBMIT_ROSTER_H
#define JM_SUBMIT_ROSTER_H

#include "submit/batch.h"

/* Start with {0}. */
struct jm_roster {
    struct jm_tracked *jobs; /* in the order asked */
    size_t count, room;
    struct jm_opened *opened;
    struct jm_arena arena;
};

/* A target that the roster closes. */
struct jm_opened {
    struct jm_target target;
    bool failed; /* to open */
    struct jm_opened *next;
};

/* Add JOB, whose text must last, as JM_UNKNOWN. The result is good until the next one. */
struct jm_tracked *jm_roster_add(struct jm_roster *roster, struct jm_tracked job);

/* Add the jobs of BATCH that were sent to TARGET, or only those whose job group is among GROUPS. */
int jm_roster_add_batch(struct jm_roster *roster, const struct jm_batch *batch,
                        struct jm_target *target, const struct jm_list *groups,
                        struct jm_error *err);

typedef bool jm_pick_fn(const struct jm_tracked *job);
typedef int jm_ask_fn(struct jm_target *target, struct jm_query *query, void *context,
                      struct jm_error *err);

/* Call ASK once for each target, with those of its jobs that have no fault and that PICK (if not
 * NULL) takes. A failure is said, and becomes their fault, JM_SAID. */
enum jm_status jm_roster_ask(struct jm_roster *roster, jm_pick_fn *pick, jm_ask_fn *ask,
                             void *context);
extern const char JM_SAID[];

void jm_roster_release(struct jm_roster *roster);

#endif

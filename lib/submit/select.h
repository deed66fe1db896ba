/* The jobs that jm-status, jm-output or jm-kill is about, each with its open target. */
#ifndef JM_SUBMIT_SELECT_H
#define JM_SUBMIT_SELECT_H

#include "submit/batch.h"

/* What the command line asks for. With no ids, files, groups or recent: standard input. */
struct jm_choice {
    struct jm_list ids, id_files, groups;
    bool recent;
    const char *target;         /* may be NULL */
    struct jm_list assignments; /* to its settings */
    json_t *config;             /* borrowed */
};

/* Start with {0}. A job whose target could not be opened has a fault. */
struct jm_selection {
    struct jm_tracked *jobs; /* in the order asked */
    size_t count, room;
    struct jm_map targets;
    struct jm_opened *opened;
    struct jm_arena arena;
};

/* Add the jobs of CHOICE. Faults are said, the rest go on, and the worst status is returned. */
enum jm_status jm_select(struct jm_selection *selection, const struct jm_choice *choice);

/* Add the jobs of BATCH that were sent to TARGET, or only those whose job group is among GROUPS. */
int jm_select_batch(struct jm_selection *selection, const struct jm_batch *batch,
                    struct jm_target *target, const struct jm_list *groups, struct jm_error *err);

typedef bool jm_pick_fn(const struct jm_tracked *job);
typedef int jm_ask_fn(struct jm_target *target, struct jm_query *query, void *context,
                      struct jm_error *err);

/* Call ASK once for each target, with those of its jobs that have no fault and that PICK (if not
 * NULL) takes. A failure is said, and becomes their fault, JM_SAID. */
enum jm_status jm_selection_ask(struct jm_selection *selection, jm_pick_fn *pick, jm_ask_fn *ask,
                                void *context);
extern const char JM_SAID[];

void jm_selection_release(struct jm_selection *selection);

#endif

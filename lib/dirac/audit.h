/* What is wrong with the configuration of a grid's queues. */
#ifndef JM_DIRAC_AUDIT_H
#define JM_DIRAC_AUDIT_H

#include "dirac/queue.h"

struct jm_flaw {
    const char *rule;
    bool is_error; /* DIRAC does not do what is written; else it is probably not what was meant */
    const struct jm_cfg *node;
    const char *message;
};

/* Start with {.grid = GRID}. All lives in the grid's arena. */
struct jm_audit {
    struct jm_grid *grid;
    struct jm_flaw *flaws; /* at most one for a rule and a node */
    size_t count;
    struct jm_map seen;
};

/* Look at QUEUE, and at the options of the sections that hold it. */
void jm_audit_queue(struct jm_audit *audit, const struct jm_queue *queue);

/* Look at the options of every site and CE, even those in which DIRAC finds no queue. */
void jm_audit_sites(struct jm_audit *audit);

#endif

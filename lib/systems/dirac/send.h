/* How the target dirac sends: one call of dirac-wms-job-submit, with a file for each set of like
 * jobs. Each job carries the send's mark and its place in the send as the attribute JmMark. */
#ifndef JM_SYSTEMS_DIRAC_SEND_H
#define JM_SYSTEMS_DIRAC_SEND_H

#include "systems/dirac/fold.h"
#include "systems/dirac/grid.h"
#include "systems/dirac/sandbox.h"
#include "target/target.h"

/* The target's state. */
struct jm_dirac_sender {
    struct jm_grid *grid;
    struct jm_pool *pool; /* of its queues, once it was asked for */
    struct jm_store store;
    struct jm_map uploads; /* see jm_gridjob_upload() */
    struct jm_fold *files; /* of the send that was prepared */
    struct jm_list links;  /* for that send: by turns a path in its JDL, and the snapshot's file */
    int64_t last_id;       /* from the last send; a later one gets higher ones */
};

/* Its hooks. */
int jm_dirac_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                  struct jm_error *err);
int jm_dirac_prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_dirac_send(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_dirac_find(struct jm_target *target, struct jm_send *send, struct jm_error *err);

#endif

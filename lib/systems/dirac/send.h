/* How the target dirac sends: one call of dirac-wms-job-submit, with a file for each set of like
 * jobs. Each job carries the send's mark and its place in the send as the attribute JmMark. */
#ifndef JM_SYSTEMS_DIRAC_SEND_H
#define JM_SYSTEMS_DIRAC_SEND_H

#include "systems/dirac/fold.h"
#include "systems/dirac/setup.h"
#include "target/target.h"

/* The target's state. */
struct jm_dirac_sender {
    struct jm_dirac_server server;
    struct jm_pool *pool;  /* of its queues, once it was asked for */
    bool has_jobs;         /* one has been admitted, or refused */
    struct jm_map uploads; /* see jm_gridjob_upload() */
    struct jm_fold *files; /* of the send that was prepared */
    struct jm_list links;  /* for that send: by turns a path in its JDL, and the snapshot's file */
    int64_t last_id;       /* from the last send; a later one gets higher ones */
};

/* Its hooks, in admit.c. */
int jm_dirac_open(struct jm_target *target, struct jm_error *err);
void jm_dirac_close(struct jm_target *target);
struct jm_pool *jm_dirac_queues(struct jm_target *target, struct jm_error *err);
int jm_dirac_admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                   struct jm_buf *group, struct jm_error *err);

/* And in send.c. */
int jm_dirac_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                  struct jm_error *err);
int jm_dirac_prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_dirac_send(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_dirac_find(struct jm_target *target, struct jm_send *send, struct jm_error *err);

#endif

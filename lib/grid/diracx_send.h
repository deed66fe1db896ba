/* How the target diracx sends: jobs of one job group, in one request that makes all or none. */
#ifndef JM_GRID_DIRACX_SEND_H
#define JM_GRID_DIRACX_SEND_H

#include "target/target.h"

/* Its hooks. */
int jm_diracx_admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                    struct jm_buf *group, struct jm_error *err);
int jm_diracx_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                   struct jm_error *err);
int jm_diracx_prepare(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_diracx_send(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_diracx_find(struct jm_target *target, struct jm_send *send, struct jm_error *err);

#endif

/* The kinds of target that jm has. */
#ifndef JM_SUBMIT_TARGETS_H
#define JM_SUBMIT_TARGETS_H

#include "target/target.h"

/* Close TARGET afterwards, even if this fails. */
int jm_target_open(struct jm_target *target, struct jm_error *err);

#endif

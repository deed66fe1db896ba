/* Giving a job more of what it ran out of. */
#ifndef JM_SUBMIT_RAISE_H
#define JM_SUBMIT_RAISE_H

#include "target/target.h"
#include "usage/suggest.h"

/* What JOB's next attempt on TARGET is to ask for after it FAILED: the limit that ended it, raised
 * as far as a queue offers. The other amounts are JM_UNSET. Fail with JM_NO if it cannot be raised.
 */
int jm_raise_limit(struct jm_target *target, const struct jm_job *job,
                   const struct jm_tracked *failed, struct jm_suggestion *raised,
                   struct jm_arena *arena, struct jm_error *err);

/* Whether a target of TYPE can be asked for a time. The grid takes only work, and a time can be
 * turned into that only if the CPUs' power is known. */
static inline bool jm_takes_wall_time(const struct jm_target_type *type, bool knows_power)
{
    return type->has_directories || knows_power;
}

/* Make JOB ask for the amounts of SUGGESTION that are set. */
void jm_job_ask_for(struct jm_job *job, struct jm_suggestion suggestion, struct jm_arena *arena);

#endif

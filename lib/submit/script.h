/* Making the jobs of a user's own script or submit file fit for a target. */
#ifndef JM_SUBMIT_SCRIPT_H
#define JM_SUBMIT_SCRIPT_H

#include "target/script.h"

/* The tasks of an array, one by one. */
struct jm_tasks {
    const struct jm_job *array;
    struct jm_str rest, throttle;
    int64_t next, last, stride;
    int64_t whole[JM_SCRIPT_VALUES]; /* the values that describe all of it */
};

/* Fail with JM_NO if ARRAY's indices are malformed, or too many. */
int jm_tasks_start(struct jm_tasks *tasks, const struct jm_job *array, struct jm_error *err);
bool jm_tasks_next(struct jm_tasks *tasks, struct jm_job *task, struct jm_arena *arena);

/* Settle where JOB runs; and if its file was written for another system than TARGET's, translate
 * it. Fail with JM_NO for what would lose its meaning. */
int jm_script_adapt(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                    struct jm_error *err);

/* Note in JOB what directives its script has now. Fail if it had others when it was first sent,
 * since the scheduler would read the new ones, and jm would go by the old. */
int jm_script_pin(struct jm_job *job, struct jm_arena *arena, struct jm_error *err);

#endif

/* What the two ways to reach Slurm share. */
#ifndef JM_SYSTEMS_SLURM_TARGET_H
#define JM_SYSTEMS_SLURM_TARGET_H

#include "target/answers.h"
#include "target/scheduler.h"

enum { JM_SLURM_USUAL_ARRAY = 1000, JM_SLURM_USUAL_TIMEOUT_S = 10, JM_SLURM_USUAL_MEMORY_S = 300 };

extern const struct jm_id_form jm_slurm_ids;
bool jm_slurm_is_id(const char *id);

/* The batch script of SEND, and the pattern for the file that takes Slurm's own messages. */
const char *jm_slurm_script(const struct jm_send *send);
const char *jm_slurm_log_pattern(const struct jm_send *send);

/* JOB's platforms as a constraint, or NULL. */
const char *jm_slurm_constraint(const struct jm_target *target, const struct jm_job *job,
                                struct jm_arena *arena);

/* Add the tasks of the array NUMBER that RANGES ("0-3,7%2") name. */
void jm_slurm_add_tasks(struct jm_answers *answers, struct jm_str number, struct jm_str ranges,
                        const struct jm_row *row);

/* The hook read_logs. */
void jm_slurm_read_logs(struct jm_query *query);

/* For the target slurm: what scontrol shows of the site's settings, or "" if it does not answer;
 * and the hooks that ask about jobs. */
const char *jm_slurm_site_config(struct jm_target *target);
int jm_slurm_status(struct jm_target *target, struct jm_query *query, struct jm_error *err);
int jm_slurm_find(struct jm_target *target, struct jm_send *send, struct jm_error *err);

#endif

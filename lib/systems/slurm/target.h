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

/* Up to this many jobs are asked for by their ids. */
enum { JM_SLURM_MOST_PICKED = 100 };

/* If JOB has failed, and the end of the file LOG shows that it was killed for its memory, note
 * that. */
void jm_slurm_read_cause(struct jm_tracked *job, const char *log, struct jm_arena *arena);

/* Add to JOB's status what the accounting's record of it, USED, tells. Its memory was sampled every
 * PERIOD_S. */
void jm_slurm_take_use(struct jm_tracked *job, const struct jm_job_status *used, int64_t period_s);

extern const struct jm_script_terms jm_slurm_scripts;

/* The flags that make an sbatch script ask for what its JOB now does. */
struct jm_list jm_slurm_script_request(const struct jm_job *job, struct jm_arena *arena);

/* The part of a job's LOG that its last run wrote. */
struct jm_str jm_slurm_last_run(struct jm_str log);

/* The hook read_logs. */
void jm_slurm_read_logs(struct jm_query *query);

/* The rest is for the target slurm alone. */

struct jm_slurm_state {
    const char *config; /* what scontrol shows, once it was asked; "" if it failed */
    bool asked_for_partitions;
    struct jm_pool *partitions;      /* NULL if they cannot be had */
    struct jm_map startable;         /* the requests that were found to fit */
    struct jm_slurm_rows *full_rows; /* the listings with requests so far, the newest first */
    bool has_all_own;                /* one of those has all the user's jobs */
};

/* As jm_scheduler_ask(), for a query to the controller. An id that it does not know is no failure.
 */
const char *jm_slurm_ask_controller(struct jm_target *target, const char *const *argv,
                                    struct jm_arena *arena, struct jm_error *err);

/* What scontrol shows of the site's settings, or "" if it does not answer. */
const char *jm_slurm_site_config(struct jm_target *target);

bool jm_slurm_has_accounting(struct jm_target *target);

/* The option of squeue and sacct that chooses the user's jobs. */
const char *jm_slurm_user_option(struct jm_arena *arena);

/* The hooks that have these names. */
int jm_slurm_status(struct jm_target *target, struct jm_query *query, struct jm_error *err);
int jm_slurm_list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                      struct jm_arena *arena, struct jm_error *err);
void jm_slurm_measure(struct jm_target *target, struct jm_query *query);
int jm_slurm_read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                          struct jm_error *err);
void jm_slurm_find_streams(struct jm_target *target, struct jm_query *query,
                           struct jm_streams *streams);
int jm_slurm_find(struct jm_target *target, struct jm_send *send, struct jm_error *err);

#endif

/* The hooks of the target htcondor that ask about jobs. */
#ifndef JM_SYSTEMS_HTCONDOR_TARGET_H
#define JM_SYSTEMS_HTCONDOR_TARGET_H

#include "target/answers.h"
#include "target/scheduler.h"

int jm_htcondor_status(struct jm_target *target, struct jm_query *query, struct jm_error *err);
int jm_htcondor_list_own(struct jm_target *target, int64_t since, struct jm_answers *answers,
                         struct jm_arena *arena, struct jm_error *err);
int jm_htcondor_read_waiting(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                             struct jm_error *err);
void jm_htcondor_find_streams(struct jm_target *target, struct jm_query *query,
                              struct jm_streams *streams);
const char *jm_htcondor_log_of(const struct jm_tracked *job, struct jm_arena *arena);
void jm_htcondor_read_logs(struct jm_query *query);

#endif

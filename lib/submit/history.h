/* --mem auto and --time auto: sizing jobs by the user's earlier ones of the same name. */
#ifndef JM_SUBMIT_HISTORY_H
#define JM_SUBMIT_HISTORY_H

#include "submit/submit.h"

/* Start with {SUBMISSION}. The earlier jobs are looked up when the first is needed. */
struct jm_histories {
    const struct jm_submission *submission;
    bool is_read;
    struct jm_selection earlier;
    struct jm_map by_stem;
};

/* Give JOB what the submission leaves to its history, and ATTEMPT its steps. Fail with JM_NO if
 * there is no history, and the job has no request of its own. */
int jm_histories_size(struct jm_histories *histories, struct jm_job *job,
                      struct jm_attempt *attempt, struct jm_arena *arena, struct jm_error *err);

void jm_histories_release(struct jm_histories *histories);

#endif

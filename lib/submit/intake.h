/* Making a new batch: checking its jobs and keeping them, until all are known to be sound. */
#ifndef JM_SUBMIT_INTAKE_H
#define JM_SUBMIT_INTAKE_H

#include "submit/history.h"
#include "submit/sender.h"
#include "submit/submit.h"

struct jm_intake {
    const struct jm_submission *submission;
    struct jm_sender sender;
    double power;
    struct jm_buf records; /* not yet in the spool */
    bool has_inputs;       /* some job has files for a snapshot */
    bool has_retries;
    struct jm_histories histories;
    const char *pinned_script,
        *pinned_header; /* the last script that was read, and its directives */

    /* For jobs that go again: the ends of their earlier batch; and for a retry, the first batch. */
    struct jm_ends *earlier;
    const char *root;
};

/* Fill in INTAKE's first member, and the last two if they apply. Release it even if this fails. */
int jm_intake_open(struct jm_intake *intake, struct jm_campaign *campaign, struct jm_error *err);

/* Check JOB, as it was asked, and keep it. An array becomes a job for each task. Fails as a
 * jm_job_fn. */
int jm_intake_take(struct jm_intake *intake, struct jm_job *job, struct jm_attempt attempt,
                   struct jm_arena *arena, struct jm_error *err);

/* The same for a retry: its files have been checked, and it has the form in which it was SENT. */
int jm_intake_take_checked(struct jm_intake *intake, struct jm_job *sent,
                           const struct jm_job *asked, const struct jm_attempt *attempt,
                           struct jm_arena *arena, struct jm_error *err);

/* Send the jobs, or show them in a dry run. Failures are said. */
enum jm_status jm_intake_send(struct jm_intake *intake);

void jm_intake_release(struct jm_intake *intake);

#endif

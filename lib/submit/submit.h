/* jm-submit. Failures are said as they are met, and the worst status is returned. */
#ifndef JM_SUBMIT_SUBMIT_H
#define JM_SUBMIT_SUBMIT_H

#include <jansson.h>

#include "job/stream.h"
#include "record/table.h"
#include "submit/select.h"

struct jm_submission {
    struct jm_job_source source;
    const char *target;
    json_t *settings, *config; /* borrowed */

    const char *workdir, *id_file; /* may be NULL */
    bool dry_run, wait;
    int64_t retries;
    struct jm_output output;
};

/* Read and check all jobs; if all are sound, send them. */
enum jm_status jm_submit(const struct jm_submission *submission);

/* Send again each job of REQUEST whose latest attempt failed. SUBMISSION has no jobs of its own,
 * and a target and settings only if they are to go elsewhere; else the ASSIGNMENTS change their
 * settings. */
enum jm_status jm_submit_again(const struct jm_submission *submission,
                               const struct jm_selection_request *request,
                               const struct jm_list *assignments);

enum jm_recovery {
    JM_RESUME = 1, /* send what is provably unsent */
    JM_RESEND,     /* and what cannot be told */
    JM_ABANDON,    /* send nothing more */
};

struct jm_recovery_options {
    enum jm_recovery how;
    const char *batch;          /* NULL: each unfinished one */
    struct jm_list assignments; /* to its settings */
    json_t *config;             /* borrowed */
    struct jm_output output;
};

enum jm_status jm_recover(const struct jm_recovery_options *options);

#endif

/* jm-submit. Failures are said as they are met, and the worst status is returned. */
#ifndef JM_SUBMIT_SUBMIT_H
#define JM_SUBMIT_SUBMIT_H

#include <jansson.h>

#include "job/stream.h"
#include "record/table.h"

struct jm_submission {
    struct jm_job_source source;
    const char *target;
    json_t *settings; /* borrowed */

    const char *workdir, *id_file; /* may be NULL */
    bool dry_run, wait;
    struct jm_output output;
};

/* Read and check all jobs; if all are sound, send them. */
enum jm_status jm_submit(const struct jm_submission *submission);

enum jm_recovery {
    JM_RESUME = 1, /* send what is provably unsent */
    JM_RESEND,     /* and what cannot be told */
    JM_ABANDON,    /* send nothing more */
};

struct jm_recovery_options {
    enum jm_recovery how;
    const char *batch;          /* NULL: each unfinished one */
    struct jm_list assignments; /* to its settings */
    struct jm_output output;
};

enum jm_status jm_recover(const struct jm_recovery_options *options);

#endif

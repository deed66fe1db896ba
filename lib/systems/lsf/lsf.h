/* LSF's requests, listings and states, and what differs from one site to the next. */
#ifndef JM_SYSTEMS_LSF_LSF_H
#define JM_SYSTEMS_LSF_LSF_H

#include <jansson.h>

#include "base/arena.h"
#include "base/common.h"
#include "job/request.h"
#include "job/status.h"
#include "listing/listing.h"

enum jm_lsf_reserve { JM_LSF_RESERVE_UNKNOWN, JM_LSF_PER_HOST, JM_LSF_PER_TASK };

/* The settings reserve, enforce and unit. */
struct jm_lsf_site {
    enum jm_lsf_reserve reserve; /* what rusage[mem=] is multiplied by */
    bool multiplies_limit;       /* -M is multiplied by the tasks, even with -hl */
    int64_t reserve_unit;        /* of a bare number in rusage; 0 if not known */
    int64_t limit_unit;          /* of a bare number after -M; 0 if not known */
};

/* The site that the checked SETTINGS (borrowed; may be NULL) describe. */
struct jm_lsf_site jm_lsf_site(const json_t *settings);

/* Each flag is one word: "-R", "span[hosts=1] rusage[mem=500]". LSF reserves the job's need (else
 * its ceiling) and kills at the larger. */
jm_request_fn jm_lsf_request;

/* The same for a JOB from a #BSUB script, with flags only for what was overridden. Fail with JM_NO
 * if its memory cannot be divided among its hosts. */
int jm_lsf_script_request(const struct jm_job *job, const json_t *settings,
                          struct jm_request *request, struct jm_arena *arena, struct jm_error *err);

enum jm_lsf_field {
    JM_LSF_ID = 1,
    JM_LSF_INDEX,
    JM_LSF_SLOTS,
    JM_LSF_SLOTS_ASKED,
    JM_LSF_HOST_COUNT,
    JM_LSF_MAX_MEM,
    JM_LSF_MEMLIMIT,
    JM_LSF_NAME,
    JM_LSF_USER,
    JM_LSF_PROJECT,
    JM_LSF_QUEUE,
    JM_LSF_STATE,
    JM_LSF_HOSTS,
    JM_LSF_EFFECTIVE,
    JM_LSF_COMBINED,
    JM_LSF_RUN_TIME,
    JM_LSF_CPU_TIME,
    JM_LSF_EXIT_REASON,
};

extern const struct jm_listing_dialect jm_lsf_listing;

/* bjobs -l and -UF, bhist -l and bacct -l: whether LINE starts a job there, and their reader. */
bool jm_lsf_is_long_form(struct jm_str line);
void jm_lsf_read_long_form(struct jm_listing *listing);

/* Set JOB's state and cause by its STATE, such as "EXIT", and the REASON for its end. */
void jm_lsf_read_state(struct jm_str state, struct jm_str reason, struct jm_job_status *job);

/* For bjobs -json -o. */
#define JM_LSF_STATE_FIELDS                                                                   \
    "stat exit_code exit_reason pend_reason max_mem memlimit runtimelimit run_time cpu_used " \
    "slots queue job_name user"

/* The job that RECORD, with those fields, describes. Text is copied to ARENA. */
struct jm_job_status jm_lsf_job_status(const json_t *record, struct jm_arena *arena);

#endif

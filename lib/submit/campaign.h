/* What one jm-submit does once its jobs have gone: waiting for them, retrying them, and reporting.
 */
#ifndef JM_SUBMIT_CAMPAIGN_H
#define JM_SUBMIT_CAMPAIGN_H

#include "submit/selector.h"
#include "submit/submit.h"

struct jm_campaign {
    struct jm_selection selection; /* the latest attempt at each job */
    struct jm_selector selector;
    const struct jm_output *output;
    bool waits;
    bool ran_here; /* its jobs did, and have ended, so they are reported in any case */
    double power;

    struct jm_list roots; /* the batches whose jobs it retries */
    int *locks;           /* one for each */
};

/* REQUEST and OUTPUT are borrowed. */
void jm_campaign_start(struct jm_campaign *campaign, const struct jm_selection_request *request,
                       const struct jm_output *output, bool waits);

/* Add the jobs of BATCH that were sent. Failures are said, here and below. */
enum jm_status jm_campaign_add_batch(struct jm_campaign *campaign, const struct jm_batch *batch);

/* Write down that the jobs of the batch NAME, which is about to be made, are to be retried. */
int jm_campaign_add_root(struct jm_campaign *campaign, const char *name, struct jm_error *err);

/* Go on with the retries of the batch NAME, whose jm-submit has gone; or ABANDON them. */
enum jm_status jm_campaign_take_over(struct jm_campaign *campaign, const char *name, bool abandon);

/* Wait, retry and report, unless the sending, which had this STATUS, went wrong. Release CAMPAIGN,
 * and return the worst status. */
enum jm_status jm_campaign_finish(struct jm_campaign *campaign, enum jm_status status);

/* Send again the jobs of SELECTOR that are wanted, which have failed, and add the new attempts to
 * CAMPAIGN. With no SUBMISSION, they are retries: see jm_submit_again() for the rest. */
enum jm_status jm_send_again(struct jm_campaign *campaign, struct jm_selector *selector,
                             const struct jm_submission *submission,
                             const struct jm_list *assignments);

#endif

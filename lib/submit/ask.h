/* Finding out how jobs stand. The scheduler's word counts first, then an end that was written down,
 * then the traces in the job's directory. Every end that is seen is written down. */
#ifndef JM_SUBMIT_ASK_H
#define JM_SUBMIT_ASK_H

#include "submit/selection.h"

/* Set the status of the jobs that PICK takes, or of all. */
enum jm_status jm_ask_status(struct jm_selection *selection, jm_pick_fn *pick);

/* The same for all, again and again until each has ended, is held or is not known. */
enum jm_status jm_await_ends(struct jm_selection *selection);

/* Write down the ends among the jobs of QUERY, and the revivals. */
void jm_record_ends(struct jm_selection *selection, const struct jm_query *query);

#endif

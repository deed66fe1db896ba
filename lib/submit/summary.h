/* How many jobs are in each state, and what made them fail. */
#ifndef JM_SUBMIT_SUMMARY_H
#define JM_SUBMIT_SUMMARY_H

#include "record/table.h"
#include "submit/selection.h"

struct jm_state_counts {
    int64_t of[JM_CANCELLED + 1];
};

enum jm_color jm_state_color(enum jm_state state);

/* Add "296 done, 4 failed". */
void jm_state_counts_write(struct jm_buf *buf, const struct jm_state_counts *counts, bool color);

/* Print the counts of SELECTION's jobs, as a line or a record; and WITH_FAILURES also those, by
 * cause and queue. Jobs that have a fault count as unknown. */
void jm_summary_print(const struct jm_selection *selection, const struct jm_output *output,
                      bool with_failures);

#endif

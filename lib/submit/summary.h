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

/* Whether TABLE (may be NULL), with a row for each of so many JOBS, is followed by counts. */
bool jm_ends_in_counts(const struct jm_table *table, const struct jm_output *output, size_t jobs);

/* How many jobs had each result in jm-output or jm-kill. Start with {0}. */
struct jm_results {
    struct {
        const char *word;
        size_t jobs;
    } of[8];
    size_t jobs;
};

/* WORD must last. */
void jm_results_count(struct jm_results *results, const char *word);

/* Close TABLE (may be NULL), and on a terminal add a line like "40 jobs: 38 killed, 2 spared". */
void jm_results_close(const struct jm_results *results, struct jm_table *table,
                      const struct jm_output *output);

#endif

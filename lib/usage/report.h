/* What the reports on jobs and on their sums share. */
#ifndef JM_USAGE_REPORT_H
#define JM_USAGE_REPORT_H

#include "base/units.h"
#include "usage/usage.h"

/* Jobs added up, without taking what is unknown for zero. Start with {0}. An amount is JM_UNSET
 * once a row has lacked it. */
struct jm_memory_sum {
    int64_t jobs; /* a waiting remainder counts as its tasks */
    int64_t unknown_rows;
    int64_t cpus;
    int64_t low_bytes, high_bytes; /* equal while all totals are known */

    int64_t timed_jobs, held_mib_s;
    int64_t measured_jobs, measured_mib_s, unused_mib_s; /* of those that have a peak too */
};

/* Return whether JOB's share is known exactly. */
bool jm_memory_sum_add(struct jm_memory_sum *sum, const struct jm_job_status *job);

/* SUM as if it were one job: its CPUs, and its total or bounds. */
struct jm_job_status jm_memory_sum_figures(const struct jm_memory_sum *sum);

/* The rows that have no exact total, by what would tell it. Start with {0}. */
struct jm_missing_totals {
    size_t rows; /* all, which the caller counts */
    struct {
        const char *advice;
        size_t rows;
    } kinds[8];
};

void jm_missing_totals_add(struct jm_missing_totals *missing, const char *advice);

/* JM_NO if there are any. */
enum jm_status jm_missing_totals_say(const struct jm_missing_totals *missing);

/* For people: the bounds of JOB's total, which is not known, in UNITs. The text is in BUF. */
struct jm_cell jm_bounds_cell(const struct jm_job_status *job, int64_t unit, struct jm_buf *buf);

/* Cells are filled in place: passing them by value took a fifth of the time for a row. */
static inline void jm_cell_set_text(struct jm_cell *cell, struct jm_str text)
{
    cell->text.p = text.n ? text.p : NULL;
    cell->text.n = text.n;
}

static inline struct jm_str jm_basis_name(const struct jm_job_status *job)
{
    static const struct jm_str names[] = {
        [JM_ALLOCATED] = {"allocated", 9},
        [JM_REQUESTED] = {"requested", 9},
        [JM_DERIVED] = {"derived", 7},
    };
    bool has_figure = job->memory_bytes != JM_UNSET || job->low_bytes != JM_UNSET;

    return names[has_figure ? job->basis : JM_BASIS_UNKNOWN];
}

/* Memory times time, for people: "12.5 GiB h". */
struct jm_label jm_held_label(double mib_s);

enum { JM_BAR_WIDTH = 5 };

#endif

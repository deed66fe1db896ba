/* Adding jobs up, without taking what is unknown for zero. */
#ifndef JM_MEMORY_SUM_H
#define JM_MEMORY_SUM_H

#include "job/listing.h"

/* Start with {0}. An amount is JM_UNSET once a row has lacked it. */
struct jm_memory_sum {
    int64_t jobs; /* a waiting remainder counts as its tasks */
    int64_t unknown_rows;
    int64_t cpus;
    int64_t low_bytes, high_bytes; /* equal while all totals are known */
};

/* Return whether JOB's share is known exactly. */
bool jm_memory_sum_add(struct jm_memory_sum *sum, const struct jm_job_status *job);

/* SUM as if it were one job: its CPUs, and its total or bounds. */
struct jm_job_status jm_memory_sum_figures(const struct jm_memory_sum *sum);

#endif

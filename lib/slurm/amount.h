/* What the sizes in Slurm's listings stand for, when they may be cut or rounded. *ROUNDS starts
 * false for a listing, and is set once one of its sizes shows that sacct was given --units. */
#ifndef JM_SLURM_AMOUNT_H
#define JM_SLURM_AMOUNT_H

#include "job/listing.h"

/* The least and the most bytes, in whole MiB; JM_UNSET where nothing is told. */
struct jm_slurm_amount {
    int64_t low, high;
};

/* A SIZE that lacks its unit was cut. 0 stands for whole nodes, and one too large for "unknown". */
struct jm_slurm_amount jm_slurm_amount(struct jm_str size, bool *rounds);

/* That of the mem= in TRES. */
struct jm_slurm_amount jm_slurm_tres_amount(struct jm_str tres, bool *rounds);

/* That of JOB's ReqMem, which before 21.08 is for each CPU ("700Mc") or node ("1.50Gn"). */
struct jm_slurm_amount jm_slurm_requested_amount(struct jm_str size,
                                                 const struct jm_job_status *job, bool *rounds);

/* The whole, exact mem= of TRES, in bytes; else JM_UNSET. */
int64_t jm_slurm_tres_bytes(struct jm_str tres);

/* TEXT without the plus that ends it if sacct cut it. */
static inline struct jm_str jm_slurm_before_cut(struct jm_str text)
{
    text.n -= jm_str_ends(text, "+");
    return text;
}

#endif

/* Folding like jobs into parametric sets, which DIRAC takes ten times as fast as single jobs.
 * Jobs are alike if their JDLs differ only in words that a list of parameters leaves intact. */
#ifndef JM_SYSTEMS_DIRAC_FOLD_H
#define JM_SYSTEMS_DIRAC_FOLD_H

#include "base/list.h"

/* One JDL, and the places among the input of the jobs that DIRAC makes of it, in that order. */
struct jm_fold {
    const char *jdl;
    size_t *members, count;
    struct jm_fold *next;
};

/* Fold the JDLS, each as jm_jdl_write() wrote it, into sets of at most MOST. One that is marked in
 * ALONE stays as it is. The result lives in ARENA, and is in the order of the first members. */
struct jm_fold *jm_fold(const struct jm_list *jdls, const bool *alone, size_t most,
                        struct jm_arena *arena);

#endif

/* The questions that jm-match answers. Each reads the jobs, prints, and returns the exit status. */
#ifndef JM_MATCH_MATCH_H
#define JM_MATCH_MATCH_H

#include "job/stream.h"
#include "match/pool.h"
#include "record/table.h"

struct jm_match {
    struct jm_pool *pool;
    struct jm_pool *old; /* for jm_match_against() */
    struct jm_job_source source;
    struct jm_output output;
    bool explain;
};

extern const struct jm_column jm_match_columns[], jm_load_columns[];

/* Where does each job fit, and why not? */
enum jm_status jm_match_jobs(const struct jm_match *match);

/* Pass on the records of the jobs that fit. */
enum jm_status jm_match_select(const struct jm_match *match);

/* Which jobs gain or lose a queue? JM_NO if one loses its last. */
enum jm_status jm_match_against(const struct jm_match *match);

/* How many jobs fit each resource? The pool should keep the resources that are not chosen. */
enum jm_status jm_match_load(const struct jm_match *match);

#endif

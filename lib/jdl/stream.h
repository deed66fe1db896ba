/* The jobs of a command line: from JDL or records, files or standard input, or options alone. */
#ifndef JM_JDL_STREAM_H
#define JM_JDL_STREAM_H

#include "jdl/overrides.h"

struct jm_job_source {
    struct jm_list files;   /* none: standard input */
    struct jm_list command; /* --exec: the words of one job, in place of files */
    bool is_new;            /* --new: one job from the overrides alone */
    struct jm_version version;
    bool literal;
    struct jm_overrides overrides;
    bool relay_faults; /* write an error record for each fault, as tools that write records do */
};

/* Take one job, which the callee may change; it and ARENA are reset afterwards. Fail with JM_NO
 * to have the message said at the job's source and go on, with another status to stop. */
typedef int jm_job_fn(struct jm_job *job, struct jm_arena *arena, void *context,
                      struct jm_error *err);

/* Call EACH for every sound job, in order, with the overrides applied. Faults are said with their
 * place, and the rest go on. Return the worst status. */
enum jm_status jm_jobs_read(const struct jm_job_source *source, jm_job_fn *each, void *context);

#endif

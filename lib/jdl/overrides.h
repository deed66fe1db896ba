/* What the options change in each job. */
#ifndef JM_JDL_OVERRIDES_H
#define JM_JDL_OVERRIDES_H

#include "jdl/document.h"
#include "job/job.h"

/* An amount of 0 was not given. */
struct jm_overrides {
    int64_t memory_bytes, cpus, wall_time_s;
    int64_t gpus;
    bool has_gpus;
    double power;
    struct jm_list platforms, tags;
    struct jm_list assignments; /* --set: "Attribute=value" */
};

/* The overrides, made ready: the assignments as a job. */
struct jm_patch {
    const struct jm_overrides *overrides;
    struct jm_jdl jdl;
    struct jm_job job;
};

/* Fail with JM_USAGE if an assignment is faulty. PATCH lives in ARENA. */
int jm_patch_prepare(struct jm_patch *patch, const struct jm_overrides *overrides,
                     struct jm_version version, struct jm_arena *arena, struct jm_error *err);

/* Leave out of JDL the requests that the options replace, so that a fault in one does not count. */
void jm_patch_waive(const struct jm_patch *patch, struct jm_jdl *jdl);

void jm_patch_apply(const struct jm_patch *patch, struct jm_job *job, struct jm_arena *arena);

#endif

/* What the options change in each job. */
#ifndef JM_JOB_OVERRIDES_H
#define JM_JOB_OVERRIDES_H

#include "job/job.h"

/* As they were typed. An amount of 0 was not given. */
struct jm_overrides {
    int64_t memory_bytes, cpus, wall_time_s;
    int64_t gpus;
    bool has_gpus;
    double power;
    bool sizes_memory, sizes_time; /* auto, which only jm-submit can act on */
    const char *name, *job_group;
    const char *directory;
    struct jm_list platforms, tags;
    struct jm_list ignored;                      /* the ids of rules */
    struct jm_list assignments;                  /* --set: "Attribute=value" */
    const struct jm_attribute_hooks *attributes; /* needed if any of these is given */
};

/* The overrides, parsed once so that they can be applied to many jobs. */
struct jm_patch {
    const struct jm_overrides *overrides;
    struct jm_job job; /* the new values, and the attributes to put in extra */
    uint64_t replaced; /* a bit for each field that a job takes from that one, set or not */
};

/* The parts of this that need JDL, the language of --set and of a job's extra attributes. */
struct jm_attribute_hooks {
    /* Put the assignments into PATCH, in ARENA. A faulty one fails with JM_USAGE. */
    int (*read)(struct jm_patch *patch, struct jm_version version, struct jm_arena *arena,
                struct jm_error *err);
    /* Remove the extra attributes of JOB that set the same things as PATCH. */
    void (*make_way)(const struct jm_patch *patch, struct jm_job *job);
};

/* Fail with JM_USAGE if an assignment is faulty, or two overrides give one field different values.
 * PATCH lives in ARENA. */
int jm_patch_prepare(struct jm_patch *patch, const struct jm_overrides *overrides,
                     struct jm_version version, struct jm_arena *arena, struct jm_error *err);

/* The bit of the field at OFFSET in a job, and of its MEMBER. */
uint64_t jm_field_bit(size_t offset);
#define JM_FIELD_BIT(member) jm_field_bit(offsetof(struct jm_job, member))

/* Make JOB ask for BYTES in all, and drop what it said of each node, CPU or GPU, or work that out
 * anew. */
void jm_job_set_memory(struct jm_job *job, int64_t bytes, struct jm_arena *arena);

/* Note that JOB's request for WHAT ("time") is no longer that of its script, if it has one. */
void jm_job_note_override(struct jm_job *job, const char *what, struct jm_arena *arena);

void jm_patch_apply(const struct jm_patch *patch, struct jm_job *job, struct jm_arena *arena);

#endif

/* The Key=Value records of scontrol show job, node and partition, on many lines or on one (-o). */
#ifndef JM_SYSTEMS_SLURM_SCONTROL_H
#define JM_SYSTEMS_SLURM_SCONTROL_H

#include "base/arena.h"
#include "base/input.h"

/* Start with {.in = INPUT, .keys = KEYS}; finish with jm_scontrol_release(). */
struct jm_scontrol {
    struct jm_input *in;
    const char *const *keys; /* the wanted ones; NULL ends them */

    /* Of the last record, until the next: a value for each key, {NULL, 0} where it has none. A NUL
     * follows each. A value is one word, but for a job's name, comment and paths. */
    struct jm_str *values;
    size_t line;          /* where it began */
    const char *repeated; /* a key that came again, or NULL */

    struct jm_arena arena;
    size_t key_count;
    uint64_t lengths[32]; /* of the keys that matter, by first letter: most need no comparing */
};

/* Read the next record that has any of the keys; false at the end. A record starts at a line that
 * starts with JobId=, NodeName= or PartitionName=. Of a repeated key, the first counts. */
bool jm_scontrol_next(struct jm_scontrol *reader);

void jm_scontrol_release(struct jm_scontrol *reader);

#endif

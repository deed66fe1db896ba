/* Single values as Slurm prints them, in text and in JSON. */
#ifndef JM_SLURM_VALUE_H
#define JM_SLURM_VALUE_H

#include <jansson.h>

#include "base/str.h"

/* UNLIMITED, infinite. */
#define JM_SLURM_UNLIMITED INT64_MAX

/* Whether TEXT is one of the ways to print "nothing": empty, (null), N/A, n/a, NONE, None. */
bool jm_slurm_is_missing(struct jm_str text);

/* The bytes in "1.50G", in "2000" (MiB, as in partitions and nodes) or in "UNLIMITED". JM_UNSET if
 * TEXT is none of these. */
int64_t jm_slurm_size(struct jm_str text);

/* The seconds in a time limit: M, M:S, H:M:S, D-H, D-H:M, D-H:M:S or "UNLIMITED". JM_UNSET if TEXT
 * is none of these. */
int64_t jm_slurm_time(struct jm_str text);

/* The value of NAME ("mem", "gres/gpu") in TRES, "cpu=8,mem=64G"; {NULL, 0} if it has none. */
struct jm_str jm_slurm_tres(struct jm_str tres, const char *name);

/* A number of any version of the JSON: plain, {"set":..,"infinite":..,"number":..} or "Infinity".
 * JM_UNSET if VALUE (borrowed) is NULL, null, not set, or no number. */
int64_t jm_slurm_json_number(const json_t *value);

/* What the controller's JSON and the accounting's tell of a job under different keys. */
enum jm_slurm_member {
    JM_SLURM_JSON_ARRAY,
    JM_SLURM_JSON_TASK,
    JM_SLURM_JSON_WAITING_TASKS,
    JM_SLURM_JSON_LEADER,
    JM_SLURM_JSON_OFFSET,
    JM_SLURM_JSON_USER,
    JM_SLURM_JSON_STATE,
    JM_SLURM_JSON_REASON,
    JM_SLURM_JSON_COMMENT,
    JM_SLURM_JSON_DIRECTORY,
    JM_SLURM_JSON_SUBMITTED,
    JM_SLURM_JSON_MINUTES,
};

/* That MEMBER of JOB, borrowed; may be NULL. */
const json_t *jm_slurm_json_member(const json_t *job, enum jm_slurm_member member);

/* The same as text. Of several, as newer versions give for the state, the first. */
struct jm_str jm_slurm_json_text(const json_t *job, enum jm_slurm_member member);

#endif

/* A job, in exact units: what was asked, with no server's default filled in.
 * Its text and lists live in an arena that whoever made the job owns. */
#ifndef JM_JOB_JOB_H
#define JM_JOB_JOB_H

#include <jansson.h>

#include "base/error.h"
#include "base/list.h"

/* The max_cpus of a job that takes as many as it is given. */
enum { JM_NO_CPU_BOUND = -1 };

/* The version of the system by whose rules a job file is read. {0} is "not known". */
struct jm_version {
    int major;
    int memory; /* the major version whose rules for memory hold */
};

/* The variable that tells a running job its number of cores, on every target. */
#define JM_CORES_VARIABLE "DIRAC_PROCESSORS"

/* In a job's ignore: all of its fields. */
#define JM_ANY_FIELD "*"

/* A variable of the environment (one value), or an attribute that has no key of its own. */
struct jm_pair {
    const char *name;
    struct jm_list values;
    bool is_list; /* else there is exactly one value */
};

struct jm_pairs {
    struct jm_pair *items;
    size_t count;
};

/* Text that was not given is NULL, and an amount JM_UNSET. jm-records(5) describes each field. */
struct jm_job {
    const char *name, *executable;
    const char *arguments; /* shell text */
    const char *std_out, *std_err;
    const char *job_type, *job_group;
    const char *owner, *group, *vo;
    const char *source; /* FILE:LINE */
    const char *id;     /* of a job that its scheduler holds already */
    const char *header; /* stands for the directives of its script, as they were when it was sent */
    bool appends;       /* to its output files, if they are there */
    const char *directory; /* where it runs, with nothing copied; else it gets one of its own */

    /* What batch scripts, submit files and waiting jobs add. */
    const char *scheduler; /* the system in whose terms the members of this block are written */
    const char *script;    /* the path of the file */
    const char *queue, *account, *qos;
    struct jm_list overridden; /* the requests that differ from that file, such as "memory" */
    const char *constraint;    /* on the features of its nodes */
    const char *array;         /* "2-8:3,20%2": ranges of indices, and how many may run at once */
    int64_t copies;            /* how many jobs this one stands for; JM_UNSET means one */
    int64_t tasks, nodes;      /* JM_UNSET means one; but with several tasks, any number of nodes */
    int64_t max_nodes;         /* JM_UNSET means exactly nodes */
    int64_t tasks_per_node, cpus_per_task, gpus_per_node;
    int64_t memory_per_node_bytes, memory_per_cpu_bytes, memory_per_gpu_bytes;
    struct jm_pairs directives; /* those with no member here, as the scheduler writes them */

    int64_t cpus;               /* the least; JM_UNSET means one */
    int64_t max_cpus;           /* JM_UNSET means exactly cpus */
    int64_t memory_bytes;       /* the need */
    int64_t memory_limit_bytes; /* the ceiling */
    int64_t cpu_work;           /* seconds times DB12 power */
    int64_t wall_time_s;
    int64_t gpus;
    int64_t priority;
    bool whole_node;

    struct jm_list platforms, sites, banned_sites, ces, tags;
    struct jm_list input_sandbox, output_sandbox, input_data;
    struct jm_pairs environment, extra;
    struct jm_pairs ignore; /* the ids of the rules that are lifted, for each field */

    /* Not part of its record. A literal job is judged exactly as written, with no objection or
     * rounding of jm's: it was read with --literal, or copied from the server. */
    bool literal;
    struct jm_pairs spellings; /* the names under which its file has a field, if not the usual */
    size_t set_number;         /* its place, from 1, in a parametric set; else 0 */
};

enum jm_field_type { JM_FIELD_TEXT, JM_FIELD_AMOUNT, JM_FIELD_FLAG, JM_FIELD_LIST, JM_FIELD_PAIRS };

/* A key of the job record, and where the job keeps it. */
struct jm_field {
    const char *key; /* NULL ends the table */
    enum jm_field_type type;
    size_t offset;
    int64_t least; /* of an amount */
};

extern const struct jm_field jm_job_fields[];

static inline void *jm_job_at(const struct jm_job *job, size_t offset)
{
    return (char *)job + offset;
}

/* A job that asks for nothing. */
void jm_job_init(struct jm_job *job);

/* Make TO a copy of FROM that lives wholly in ARENA. */
void jm_job_copy(struct jm_job *to, const struct jm_job *from, struct jm_arena *arena);

/* The same for one FIELD. */
void jm_job_copy_field(struct jm_job *to, const struct jm_job *from, const struct jm_field *field,
                       struct jm_arena *arena);

/* Switch off the rule ID (borrowed) for FIELD. */
void jm_job_lift(struct jm_job *job, struct jm_arena *arena, const char *field, const char *id);

/* Whether the rule ID is switched off for FIELD, which may be NULL, or for all fields. */
bool jm_job_lifts(const struct jm_job *job, const char *field, const char *id);

/* Whether JOB was copied from a server, which gave it a JobID. */
bool jm_job_is_copied(const struct jm_job *job);

/* Whether the sandbox ITEM is on the grid already (LFN: or SB:), and not a local file. */
bool jm_is_remote_file(struct jm_str item);

/* The arguments, in ARENA, that give a program these WORDS as they are; NULL for none. */
const char *jm_job_arguments(const char *const *words, size_t count, struct jm_arena *arena);

/* What reports call the job: its name, else its source. */
const char *jm_job_label(const struct jm_job *job);

/* The one figure for a system that has only one: the larger of need and ceiling, or JM_UNSET. */
static inline int64_t jm_job_largest_memory(const struct jm_job *job)
{
    return JM_MAX(job->memory_bytes, job->memory_limit_bytes);
}

static inline int64_t jm_job_cpus(const struct jm_job *job)
{
    return job->cpus == JM_UNSET ? 1 : job->cpus;
}

static inline int64_t jm_job_copies(const struct jm_job *job)
{
    return job->copies == JM_UNSET ? 1 : JM_MIN(job->copies, INT32_MAX);
}

/* The value of JOB's directive NAME, its last if it has several; NULL if it has none. */
const char *jm_job_directive(const struct jm_job *job, const char *name);

/* The work of SECONDS on a CPU of POWER, and the seconds that WORK takes there; rounded up. */
int64_t jm_work_of(int64_t seconds, double power);
int64_t jm_seconds_of(int64_t work, double power);

/* Work out whichever of cpu_work and wall_time_s is missing. A POWER of 0 is unknown. */
void jm_job_apply_power(struct jm_job *job, double power);

/* Whether all that JOB asks for is in UTF-8, as a record must be. */
bool jm_job_is_utf8(const struct jm_job *job);

/* Fail with JM_NO if two of the job's requests contradict each other. */
int jm_job_check(const struct jm_job *job, struct jm_error *err);

struct jm_pair *jm_pairs_find(const struct jm_pairs *pairs, const char *name);

/* Add a pair with no value yet; NAME is borrowed and must be new. */
struct jm_pair *jm_pairs_add(struct jm_pairs *pairs, struct jm_arena *arena, const char *name);

/* Give NAME the one VALUE (both borrowed), in place of any other. */
void jm_pairs_set(struct jm_pairs *pairs, struct jm_arena *arena, const char *name,
                  const char *value);
void jm_pairs_remove(struct jm_pairs *pairs, const char *name);

/* Add JOB's record to BUF, as one line. */
void jm_job_write_record(struct jm_buf *buf, const struct jm_job *job);

/* Add only its keys, to a record that has been begun. */
void jm_job_write_keys(struct jm_buf *buf, const struct jm_job *job);

/* Add under KEY an object of the keys in which JOB differs from OTHER, with null for those that it
 * lacks; or nothing if there are none. */
void jm_job_write_differences(struct jm_buf *buf, const char *key, const struct jm_job *job,
                              const struct jm_job *other);

/* Fill JOB from RECORD (borrowed), with copies in ARENA. An unknown key, or a value of the wrong
 * shape, fails with JM_NO. */
int jm_job_from_record(struct jm_job *job, json_t *record, struct jm_arena *arena,
                       struct jm_error *err);

/* The same, faster, for the plain record that TEXT begins with; a NUL follows TEXT. Return where
 * the scan stopped: at the record's }, or before the first key that no job has. NULL if the record
 * is not plain. */
const char *jm_job_scan(struct jm_job *job, const char *text, struct jm_arena *arena);

#endif

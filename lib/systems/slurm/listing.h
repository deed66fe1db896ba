/* What the job listings of squeue, sacct and scontrol say about memory. */
#ifndef JM_SYSTEMS_SLURM_LISTING_H
#define JM_SYSTEMS_SLURM_LISTING_H

#include "base/list.h"
#include "job/stream.h"
#include "listing/listing.h"

enum jm_slurm_field {
    JM_SLURM_ID = 1,
    JM_SLURM_OTHER_ID,
    JM_SLURM_ARRAY_TASKS,
    JM_SLURM_NAME,
    JM_SLURM_USER,
    JM_SLURM_ACCOUNT,
    JM_SLURM_PARTITION,
    JM_SLURM_STATE,
    JM_SLURM_CPUS,
    JM_SLURM_NODES,
    JM_SLURM_HOSTS,
    JM_SLURM_THREADS,
    JM_SLURM_GRES,
    JM_SLURM_MIN_MEMORY, /* for each node or for each CPU */
    JM_SLURM_PER_NODE,
    JM_SLURM_PER_CPU,
    JM_SLURM_PER_GPU,
    JM_SLURM_TRES, /* the allocation, or the request while there is none */
    JM_SLURM_ALLOC_TRES,
    JM_SLURM_REQ_TRES,
    JM_SLURM_REQ_MEM,
    JM_SLURM_MAX_RSS,
    JM_SLURM_TASKS,
    JM_SLURM_REQ_CPUS,
    JM_SLURM_REQ_NODES,
    JM_SLURM_MAX_NODES,
    JM_SLURM_SHARING,
    JM_SLURM_EXCLUSIVE,
    JM_SLURM_USED_MAX, /* as TRES: by the largest task of a step, and by all its tasks */
    JM_SLURM_USED_TOTAL,
    JM_SLURM_ELAPSED,
    JM_SLURM_TIME_LIMIT,
    JM_SLURM_CPU_TIME,
    JM_SLURM_START,
    JM_SLURM_END,
    JM_SLURM_EXIT,
    JM_SLURM_QOS,
    JM_SLURM_FEATURES,
    JM_SLURM_CPUS_PER_TASK,
    JM_SLURM_TASKS_PER_NODE,
    JM_SLURM_RESERVATION,
    JM_SLURM_DEPENDENCY,
    JM_SLURM_TIME_MIN,
    JM_SLURM_REASON,
    JM_SLURM_JOB_GRES,
    JM_SLURM_TASK_GRES,
    JM_SLURM_SOCKET_GRES,
    JM_SLURM_DIRECTORY,
    JM_SLURM_OUTPUT,
    JM_SLURM_ERROR,
};

extern const struct jm_listing_dialect jm_slurm_listing;

#define JM_SLURM_ADD_TRES "add tres-alloc: to squeue -O, or run jm-mem --squeue"

/* Run squeue with the user's ARGUMENTS, as LISTING's input, and read all that it knows. */
enum jm_status jm_slurm_read_squeue(struct jm_listing listing, const struct jm_list *arguments);

/* The same for sacct. */
enum jm_status jm_slurm_read_sacct(struct jm_listing listing, const struct jm_list *arguments);

/* A query whose columns jm chooses: its command, and the way to take a row off what that prints. */
struct jm_slurm_column {
    const char *name;
    enum jm_slurm_field field;
};
struct jm_slurm_query {
    const struct jm_slurm_column *columns;
    size_t count;
    const char *separator;
    struct jm_list argv; /* the caller may add to it */
};
struct jm_slurm_query jm_squeue_query(const struct jm_slurm_column *columns, size_t count,
                                      struct jm_arena *arena);
struct jm_slurm_query jm_sacct_query(struct jm_arena *arena); /* for all that jobs have used */
bool jm_slurm_query_row(const struct jm_slurm_query *query, struct jm_str *rest,
                        struct jm_str *fields);

/* Whether the job gets its nodes whole. */
bool jm_slurm_is_exclusive(const struct jm_str *fields);

/* How many tasks the job with this ID stands for: 0 if its list of TASKS is cut, JM_UNSET if it is
 * one. */
int64_t jm_slurm_count_tasks(struct jm_str id, struct jm_str tasks, enum jm_state state);

/* The job that waits with these FIELDS, in ARENA. */
struct jm_job jm_slurm_waiting_job(const struct jm_str *fields, struct jm_arena *arena);
extern const struct jm_backlog_reader jm_slurm_backlog;

/* Call EACH with the fields of every job in IN, which scontrol show job printed. LISTING gives the
 * ids a buffer. */
typedef void jm_slurm_fields_fn(struct jm_listing *listing, const struct jm_str *fields,
                                size_t line);
void jm_slurm_read_job_fields(struct jm_listing *listing, jm_slurm_fields_fn *each);

/* Set FIELDS, in ARENA, to those of the controller's JSON for JOB (borrowed); all but its id. */
void jm_slurm_json_fields(const json_t *job, struct jm_str *fields, struct jm_arena *arena);

/* Set JOB's total or its bounds from the FIELDS of its row, and say what would tell more. JOB has
 * its state and its counts. */
void jm_slurm_find_total(struct jm_job_status *job, const struct jm_str *fields,
                         struct jm_listing *listing);

/* Whether FIELDS are sacct's, which has rows for steps. */
static inline bool jm_slurm_is_sacct(const struct jm_str *fields)
{
    return fields[JM_SLURM_REQ_MEM].p || fields[JM_SLURM_MAX_RSS].p ||
           fields[JM_SLURM_ALLOC_TRES].p || fields[JM_SLURM_REQ_TRES].p ||
           fields[JM_SLURM_USED_MAX].p || fields[JM_SLURM_USED_TOTAL].p;
}

/* What the FIELDS of the step NAME ("batch", "0"; may be empty) tell of its use. JOB is its job. */
struct jm_step jm_slurm_step(struct jm_str name, const struct jm_str *fields,
                             const struct jm_job_status *job);

/* The seconds in a run time or a CPU time, as a listing has it; JM_UNSET if TEXT is none, or cut.
 */
int64_t jm_slurm_seconds(struct jm_str text);

/* Without cgroups, a job that Slurm kills for its memory is only FAILED. Give JOB that cause if its
 * peak shows it. */
void jm_slurm_infer_cause(struct jm_job_status *job);

/* seff's report: whether LINE is part of it, and its reader. */
bool jm_slurm_is_seff(struct jm_str line);
void jm_slurm_read_seff(struct jm_listing *listing);

/* The id, in LISTING's buffer, of a task of ARRAY (TASKS is "3" or "3-7%2") or of the part OFFSET
 * of the heterogeneous job LEADER. If neither applies, it is NUMBER. */
struct jm_slurm_id {
    struct jm_str number, array, tasks, leader, offset;
};
struct jm_str jm_slurm_id(struct jm_listing *listing, struct jm_slurm_id parts);

/* The hook read_format. */
bool jm_slurm_read_format(struct jm_layout *layout, const char *format);

/* scontrol show job: whether LINE is part of it, and its reader. */
bool jm_slurm_is_job_text(struct jm_str line);
void jm_slurm_read_job_text(struct jm_listing *listing);

/* squeue --json, sacct --json and slurmrestd's replies, as struct jm_listing_dialect wants them. */
extern const char *const jm_slurm_json_keys[];
bool jm_slurm_read_json(struct jm_listing *listing, const json_t *object, size_t line);

/* Add to JOB what the accounting's OBJECT (borrowed) tells of its use. */
void jm_slurm_json_use(const json_t *object, struct jm_job_status *job);

/* What the sizes in Slurm's listings stand for, when they may be cut or rounded. *ROUNDS starts
 * false for a listing, and is set once one of its sizes shows that sacct was given --units. */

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

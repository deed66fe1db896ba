/* A job's own directory, on every target but the grid: its sandbox, the script that runs it, and
 * the traces that tell how it went when the scheduler no longer does. */
#ifndef JM_TARGET_JOBDIR_H
#define JM_TARGET_JOBDIR_H

#include "target/target.h"

/* jm's own files there. */
#define JM_OWN_PREFIX ".jm-"
#define JM_SCRIPT JM_OWN_PREFIX "run"    /* for /bin/sh, with the job's id as its argument */
#define JM_LOG JM_OWN_PREFIX "log"       /* what the scheduler has to say */
#define JM_TRACE_ID JM_OWN_PREFIX "id"   /* a line with the id for each run that has started */
#define JM_TRACE_END JM_OWN_PREFIX "end" /* "HOW EXIT_CODE", and for local more */

/* In the log, where a requeued job starts again. */
#define JM_NEW_RUN "jm: the job starts again"

static inline const char *jm_job_stdout(const struct jm_job *job)
{
    return job->std_out && *job->std_out ? job->std_out : "std.out";
}

static inline const char *jm_job_stderr(const struct jm_job *job)
{
    return job->std_err && *job->std_err ? job->std_err : "std.err";
}

/* The files that JOB writes to; NULL where its scheduler chooses. A name that is not absolute is in
 * its own directory, and a %j stands for its id. */
struct jm_streams jm_job_streams(const struct jm_job *job, struct jm_arena *arena);

/* Check that JOB can run off the grid, and say once what the target cannot honour. Its executable
 * becomes the path by which it runs in the directory; one that is found here is shipped if SHIP.
 * Work with no power becomes seconds. */
int jm_jobdir_admit(struct jm_target *target, struct jm_job *job, bool ship, struct jm_arena *arena,
                    struct jm_error *err);

/* Add the script that runs TASK to TEXT. */
void jm_jobdir_script(const struct jm_target *target, const struct jm_task *task,
                      struct jm_buf *text);

/* What the wrapper must know of a batch system. The first four are shell text. */
struct jm_wrapper_terms {
    const char *id, *task_id;
    const char *task_index;    /* from 0 */
    const char *array_index;   /* as the scheduler numbers the tasks */
    const char *fatal_signals; /* those with which it ends a job: "INT TERM" */
};

/* The script that a batch system runs for SEND, in its arena. */
const char *jm_jobdir_wrapper(const struct jm_send *send, const struct jm_wrapper_terms *terms);

/* Make the directories of SEND, each with its script. */
int jm_jobdir_make(const struct jm_target *target, const struct jm_send *send,
                   struct jm_error *err);

/* The first line of the file NAME in DIR, in ARENA; NULL if there is none. */
const char *jm_jobdir_trace(const char *dir, const char *name, struct jm_arena *arena);

/* How often the job in DIR has started, as text in ARENA; NULL if DIR is gone. */
const char *jm_jobdir_run(const char *dir, struct jm_arena *arena);

/* Leave word of how the job in DIR ended, unless there is some; and read it, if there is any. */
void jm_jobdir_write_end(const char *dir, const struct jm_job_status *status);
bool jm_jobdir_read_end(const char *dir, struct jm_job_status *status, struct jm_arena *arena);

/* A type's fetch: copy what each job's output sandbox names. */
int jm_jobdir_fetch(struct jm_target *target, struct jm_query *query, const char *folder,
                    struct jm_error *err);

#endif

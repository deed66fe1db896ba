/* Slurm's own words: single values in text and in JSON, rows, host lists, requests and states. */
#ifndef JM_SYSTEMS_SLURM_SLURM_H
#define JM_SYSTEMS_SLURM_SLURM_H

#include <jansson.h>

#include "base/arena.h"
#include "base/list.h"
#include "base/str.h"
#include "job/request.h"
#include "job/status.h"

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
    JM_SLURM_JSON_SHARING,
};

/* That MEMBER of JOB, borrowed; may be NULL. */
const json_t *jm_slurm_json_member(const json_t *job, enum jm_slurm_member member);

/* The same as text. Of several, as newer versions give for the state, the first. */
struct jm_str jm_slurm_json_text(const json_t *job, enum jm_slurm_member member);

/* The ranges of JOB's tasks that have not started; empty if it stands for one job. */
struct jm_str jm_slurm_json_tasks(const json_t *job, struct jm_arena *arena);

/* Rows of squeue and sacct whose columns jm chooses. A job's name, comment or directory may hold
 * any bytes, line ends too, and Slurm prints them as they are. So the cells are separated by a
 * random word, which no job can hold. The first and the last column must be ones that users do not
 * write, such as the id and the state. */

const char *jm_slurm_new_separator(struct jm_arena *arena);

/* The option of squeue that gives the comma-separated COLUMNS, uncut and with SEPARATOR. */
const char *jm_squeue_format(const char *columns, const char *separator, struct jm_arena *arena);

/* Take the next whole row, of COUNT CELLS, off *REST. False, with *REST as it was, if there is
 * none. */
bool jm_slurm_next_row(struct jm_str *rest, const char *separator, struct jm_str *cells,
                       size_t count);

/* Slurm's host lists: "a[08-11],b7", "r[1-2]n[1,3]-ib". Duplicates count twice, as in Slurm. */

enum { JM_MAX_HOSTS = 1 << 20 };

/* How many hosts TEXT names; -1 if it is malformed, cut inside brackets, or names more than
 * JM_MAX_HOSTS. Empty text, "(null)" and "n/a" name none. */
int64_t jm_hostlist_count(struct jm_str text);

/* Add their names to HOSTS, in order. False, with none added, where the count would be -1. */
bool jm_hostlist_expand(struct jm_str text, struct jm_list *hosts, struct jm_arena *arena);

/* One of the ranges between a pair of brackets: "4", "04-09", or for an array's tasks "0-40:5". */
struct jm_range {
    int64_t first, last, stride;
    int width; /* the lower bound sets the padding */
};
bool jm_range_read(struct jm_str text, struct jm_range *range);

/* How many numbers the RANGES stand for, as in "1,4-9"; -1 if they are malformed. */
int64_t jm_ranges_count(struct jm_str ranges);

/* Each flag is one word: "--mem=768M". Slurm has one memory figure, and gets the job's larger. */
jm_request_fn jm_slurm_request;

/* The figures in those flags, as Slurm keeps them; JM_UNSET if JOB does not ask. */
int64_t jm_slurm_request_mib(const struct jm_job *job);
int64_t jm_slurm_request_minutes(const struct jm_job *job);

/* Set JOB's state and cause by the state in a listing, which TEXT gives by its name or its code. */
void jm_slurm_read_state(struct jm_str text, struct jm_job_status *job);

/* The exit code that TEXT stands for: sacct's "CODE:SIGNAL", or squeue's status as from wait(). */
int64_t jm_slurm_exit_code(struct jm_str text);

/* A job in STATE ("CANCELLED by 0" will do) for REASON, whose script ended with EXIT_CODE. Text is
 * copied to ARENA. */
struct jm_job_status jm_slurm_job_status(struct jm_str state, struct jm_str reason,
                                         int64_t exit_code, struct jm_arena *arena);

/* Whether a job that waits for REASON will never start unless it is changed. */
bool jm_slurm_is_blocking(struct jm_str reason);

/* The accounting gives a refused job the exit code 1. Correct its STATUS by the HOSTS that it had.
 */
void jm_slurm_note_hosts(struct jm_job_status *status, struct jm_str hosts);

/* If LOG, what Slurm wrote to a run's output, tells that Slurm ended it, make that its STATUS. */
void jm_slurm_read_log(struct jm_str log, struct jm_job_status *status);

/* The words of a refusal that may be about the number of jobs, and those of a failure which leaves
 * it open that the controller took the job. A NULL ends each list. */
extern const char *const jm_slurm_too_many_jobs[], *const jm_slurm_lost_replies[];

/* The words with which a query fails if none of its ids is known; a NULL ends them. */
extern const char *const jm_slurm_no_such_job[];

/* Among the directives of a job that waits: the reason for which Slurm will never start it. */
#define JM_SLURM_BLOCKED "Reason"

/* gres.c. A LIST is like "gpu:a100:4,mps:400", in any of the forms that Slurm prints. */

/* How many GPUs of TYPE it has, or of all types if that is NULL. */
int64_t jm_gres_gpus(struct jm_str list, const char *type);

/* Its items that are not GPUs. */
struct jm_list jm_gres_others(struct jm_str list, struct jm_arena *arena);

/* The types of GPU that JOB's directives name. */
struct jm_list jm_slurm_gpu_types(const struct jm_job *job, struct jm_arena *arena);

/* COUNT as an option takes it for JOB: "2", or "a100:2" if the job names that one type. */
const char *jm_slurm_gpu_count(const struct jm_job *job, int64_t count, struct jm_arena *arena);

#endif

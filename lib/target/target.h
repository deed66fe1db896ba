/* What a kind of target must do. Each system defines one in its folder.
 *
 * The caller does all that targets share. It checks every job (admit), cuts jobs of one group
 * into sends, and for each send calls prepare, journals the intent, calls send, journals the
 * outcome and prints receipts. After a crash it calls find for each send that has no outcome.
 *
 * A hook that can fail returns -1: JM_NO for a refusal of the jobs, JM_IO for a failure of the
 * server or the way to it. Hooks that are marked optional may be NULL. */
#ifndef JM_TARGET_TARGET_H
#define JM_TARGET_TARGET_H

#include <jansson.h>

#include "base/file.h"
#include "base/map.h"
#include "base/process.h"
#include "job/job.h"
#include "job/status.h"

enum jm_purpose {
    JM_TO_SEND,
    JM_TO_SHOW, /* a dry run: it changes nothing, and works with no server */
    JM_TO_ASK,  /* status, output and kill */
};

/* Fill in the first block, zero the rest, and call jm_target_open(). */
struct jm_target {
    const char *name;
    json_t *settings; /* checked, and owned; journalled and put in receipts, so never a secret */
    enum jm_purpose purpose;
    struct jm_version version; /* {0} if nobody has said */

    const char *const *environment; /* of the scheduler's commands and the jobs; NULL: this one */
    const char *snapshot; /* the batch's input files, once they are no longer read in place */

    bool lists_requests; /* read_waiting is likely to follow status, so one query may serve both */

    const struct jm_target_type *type;
    struct jm_list secrets; /* how the variables that hold any system's token begin */
    bool located;           /* jm_target_locate() has succeeded */
    bool is_remote;         /* its place is not the one that its commands reach by themselves */
    void *state;            /* the type's own */
    struct jm_arena arena;  /* lasts until the target is closed */
    struct jm_map notes, files, relayed, matched;
    size_t misfits; /* jobs that were warned of */
};

enum jm_send_state {
    JM_UNSENT,   /* provably: it will never run, so it may be sent again */
    JM_DOUBTFUL, /* it may have arrived */
    JM_SENT,
    JM_WITHDRAWN, /* unsent, and killed before it could go; never the state of a task */
};

/* One job of a send. */
struct jm_task {
    struct jm_job job; /* a copy, which the hooks may change */
    const char *dir;   /* its own directory, if the type has them */
    enum jm_send_state state;
    const char *id; /* with JM_SENT */
};

#define JM_MARK_PREFIX "jm"

/* Whether TEXT, which may be NULL, has the form of a mark. */
bool jm_is_mark(const char *text);

/* The mark that a job's COMMENT or else its directory DIR shows, in ARENA; NULL if neither does. */
const char *jm_mark_in(struct jm_str comment, struct jm_str dir, struct jm_arena *arena);

/* The name of the directory of the send MARK. */
static inline const char *jm_mark_directory(const char *mark)
{
    return mark + strlen(JM_MARK_PREFIX);
}

/* Jobs of one group that go together, in the order of the input. */
struct jm_send {
    const char *mark; /* unique: "jm" and ten lower-case letters and digits */
    struct jm_task *tasks;
    size_t count;
    const char *dir; /* a lone task's directory, else the one that holds them as 0, 1, 2 ... */
    int64_t time;    /* of the intent, in Unix seconds */
    json_t *note;    /* what prepare wants find to know, or NULL; the caller frees it */
    int lock;        /* the batch's; see jm_send_run() */
    bool too_large;  /* set by send: it was refused, and fewer jobs might be taken */
    struct jm_arena *arena; /* lasts as long as the send */
};

/* What a job was sent with. 0 is not known. */
struct jm_asked {
    int64_t cpus, memory_bytes, wall_time_s, cpu_work;
};

/* Its place among the attempts at one job. A first attempt that is not to be retried is {0}. */
struct jm_attempt {
    int64_t number;
    const char *of_id, *of_mark; /* the attempt before */
    int64_t retries;             /* how many more may follow by themselves */
    bool is_throttled;           /* it is of an array that may run only so many tasks at once */
    int64_t steps[4];            /* the sizes of memory to try, rising; 0 where there are no more */
};

/* A job that was sent. What a receipt or the journal did not tell is NULL, empty or 0. */
struct jm_tracked {
    const char *id, *name, *dir;
    const char *mark, *batch; /* of its send, and the name of its batch */
    const char *directory;    /* where it runs, if that is not dir */
    int64_t submit_time;
    struct jm_asked asked;
    struct jm_attempt attempt;
    struct jm_list output_sandbox;
    const char *target_name;
    struct jm_target *target; /* shared by all jobs of one place */
    const char *array_id;     /* the id that was asked for, if that is its whole array's */
    struct jm_job_status status;
    bool is_fresh;       /* that status has only just been listed, so the next look need not ask */
    bool is_listed;      /* the scheduler knew this very job at the last look */
    bool is_wanted;      /* by the step at hand */
    bool awaits_figures; /* it has ended, and the accounting has yet to tell what it used */
    int looks;           /* since it was last seen under way, in a wait */
    bool was_alive;      /* when jm-kill first looked */
    bool is_fetched;     /* by this jm-output */
    bool id_is_reused;   /* the scheduler has another job under its id */
    const char *fault;   /* why nothing more is done with this one job */
};

/* Where a job writes its standard output and error; either may be NULL. */
struct jm_streams {
    const char *out, *err;
};

struct jm_answers;
struct jm_pool;
struct jm_script_terms;

/* The jobs that one call is about. Two may have the same id. Text for them goes in ARENA. */
struct jm_query {
    struct jm_tracked **jobs;
    size_t count;
    struct jm_arena *arena;
};

struct jm_target_type {
    const char *name;

    /* Jobs run in directories that the caller makes (jobdir.h). That also gives the checks for
     * running off the grid, fetch, and the state of jobs that the scheduler has forgotten. */
    bool has_directories;
    enum jm_links links;   /* what its jobs get for a link in a sandbox directory */
    bool takes_any_job;    /* also one that nothing in its pool can run */
    bool finds_by_name;    /* find may take the jobs of another send for its own */
    const char *command;   /* whose presence shows that this system is installed here */
    const char *directive; /* how its own lines in a script begin */
    const struct jm_script_terms
        *scripts;          /* of its system's own job files, if it takes them as they are */
    const char *place_key; /* the setting that names its place: "cluster" */
    const struct jm_batch_commands *scheduler; /* if it is reached by commands: scheduler.h */

    /* Optional. Called before any job is read, so it may settle TARGET's version. It may add to
     * the settings what a later command must know, such as an address from the environment.
     * Close follows even if open fails. */
    int (*open)(struct jm_target *target, struct jm_error *err);
    void (*close)(struct jm_target *target);

    /* Optional. The place that its commands or its address lead to, in the target's arena. */
    const char *(*here)(struct jm_target *target, struct jm_error *err);

    /* Optional. Fail unless the target's place, which is not that one, can be reached too. */
    int (*reach)(struct jm_target *target, struct jm_error *err);

    /* Optional. The note that a journal of version 1 has for a send made from here; or NULL. */
    const char *(*version_1_note)(struct jm_target *target);

    /* Fail with JM_NO if JOB cannot go as it is. Else add to GROUP a key: only jobs with the same
     * key share a send. JOB has an executable, and its work and time are converted if a power is
     * known. It is journalled with any change made here, and is admitted again by --resume. */
    int (*admit)(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err);

    /* The most jobs in one send; at least 1. */
    size_t (*most_jobs)(struct jm_target *target);

    /* For a dry run: add to TEXT exactly what would be sent. Prepare has not been called. */
    int (*show)(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                struct jm_error *err);

    /* Optional. Do all that is harmless to repeat: log in, upload, set the note. */
    int (*prepare)(struct jm_target *target, struct jm_send *send, struct jm_error *err);

    /* Optional. Wait until SEND, whose intent is journalled, may go, or an interrupt comes. */
    void (*await_turn)(struct jm_target *target, const struct jm_send *send);

    /* Send. Each task comes as JM_DOUBTFUL; settle those that the reply settles, also when failing.
     * Return 0 only if all were sent. A failure stops the batch. */
    int (*send)(struct jm_target *target, struct jm_send *send, struct jm_error *err);

    /* Look up what became of the tasks that are JM_DOUBTFUL, and settle what can be proved. No
     * submit command of this batch is still running. If any stays doubtful, fail and say why. */
    int (*find)(struct jm_target *target, struct jm_send *send, struct jm_error *err);

    /* Optional: jobs run in this program's foreground. Wait until fewer of them run than did,
     * and return how many still do. */
    size_t (*await)(struct jm_target *target);

    /* Whether ID has the form of this type's ids. No other id reaches the hooks below. */
    bool (*is_id)(const char *id);

    /* Set the status of each job that is known, with few requests; each comes as JM_UNKNOWN. */
    int (*status)(struct jm_target *target, struct jm_query *query, struct jm_error *err);

    /* Optional. The jobs have left the scheduler, and stand as their traces tell. Correct that by
     * what the scheduler wrote in their logs. */
    void (*read_logs)(struct jm_query *query);

    /* Optional. Add to the status of the jobs, which run or have ended, what they have used and
     * what ended them, as far as that can be told. */
    void (*measure)(struct jm_target *target, struct jm_query *query);

    /* Optional. Set the run, name, user and submit time in the status of the jobs, where status
     * does not, as far as the server tells. */
    void (*tell_details)(struct jm_query *query);

    /* Optional: add to ANSWERS the user's jobs that are alive and, unless SINCE is JM_UNSET, those
     * that have ended since that Unix time. Text goes in ARENA. Without it, the journal tells. */
    int (*list_own)(struct jm_target *target, int64_t since, struct jm_answers *answers,
                    struct jm_arena *arena, struct jm_error *err);

    /* Optional. The resources as they now are, for as long as the target is open. With the purpose
     * JM_TO_ASK, that takes in all that the server tells of their state. */
    struct jm_pool *(*pool)(struct jm_target *target, struct jm_error *err);

    /* With that hook. Fill in JOBS, one for each of QUERY's, which wait, as the scheduler holds
     * them. One that it no longer has gets no id. */
    int (*read_waiting)(struct jm_target *target, struct jm_query *query, struct jm_job *jobs,
                        struct jm_error *err);

    /* Optional. The path of the log of JOB, which has a directory, if that is not the usual one. */
    const char *(*log_of)(const struct jm_tracked *job, struct jm_arena *arena);

    /* Optional. Set STREAMS, one for each job of QUERY, as far as the scheduler tells. */
    void (*find_streams)(struct jm_target *target, struct jm_query *query,
                         struct jm_streams *streams);

    /* Optional, for a type without directories. The last lines that the running JOB has written. */
    const char *(*peek)(const struct jm_tracked *job, struct jm_arena *arena, struct jm_error *err);

    /* Optional: add the ids of the user's jobs in GROUP to IDS. Without it, the journal tells. */
    int (*list_group)(struct jm_target *target, const char *group, struct jm_list *ids,
                      struct jm_arena *arena, struct jm_error *err);

    /* For a type without directories. Put each job's output sandbox in FOLDER/ID/, which does not
     * exist yet, or set its fault. FOLDER is new, empty and absolute. The jobs have ended. After a
     * failure, all that was fetched by the call is dropped. */
    int (*fetch)(struct jm_target *target, struct jm_query *query, const char *folder,
                 struct jm_error *err);

    /* Kill the jobs, which had not ended when status was asked just now. For each, set the
     * status if the reply proves it, or the fault; status is asked again about the others. */
    int (*kill)(struct jm_target *target, struct jm_query *query, struct jm_error *err);
};

void jm_target_close(struct jm_target *target);

/* The cluster, schedd, installation or host of TARGET's jobs; NULL if that is not known. */
const char *jm_target_place(const struct jm_target *target);

/* Make sure that TARGET's calls go to its place; fail with JM_NO if they cannot. A target with no
 * place takes the one that it is at, if that can be told. */
int jm_target_locate(struct jm_target *target, struct jm_error *err);

/* A copy of TARGET's environment, less each variable that starts as one of DROPPED (up to a NULL)
 * does, and always less its secrets. */
struct jm_list jm_target_environment(const struct jm_target *target, const char *const *dropped,
                                     struct jm_arena *arena);

/* The variable NAME there; NULL if it is unset or empty. */
const char *jm_target_getenv(const struct jm_target *target, const char *name);

/* The setting KEY if it is a string, else NULL. */
const char *jm_target_setting(const struct jm_target *target, const char *key);

/* The same, but else the job's OWN choice, which may be NULL. */
static inline const char *jm_target_choice(const struct jm_target *target, const char *key,
                                           const char *own)
{
    const char *setting = jm_target_setting(target, key);

    return setting ? setting : own;
}

/* Say something once, however many jobs give cause: later notes with this FORMAT are dropped. */
void jm_target_note(struct jm_target *target, const char *format, ...) JM_PRINTF(2, 3);

/* Warn, with the advice, if JOB fits nowhere in TARGET's pool. */
void jm_target_warn_unless_fits(struct jm_target *target, const struct jm_job *job,
                                struct jm_arena *arena);

/* Fail with JM_NO unless each item of JOB's input sandbox is a file or directory that can be read,
 * with a name of its own there; take out what it lists twice. Items on the grid stay as they are.
 */
int jm_target_check_sandbox(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                            struct jm_error *err);

/* The name that the sandbox item PATH has in the job; and PATH without a leading "./". */
struct jm_str jm_sandbox_name(const char *path);
const char *jm_without_dot(const char *path);

/* Whether ID has FORM, in which # stands for a number and all else for itself: "#_#". */
bool jm_id_has_form(const char *id, const char *form);

/* Run a submit command, as jm_run() does, in its arena. It inherits the batch's lock, since it can
 * outlive this program, and Ctrl-C does not reach it. If it cannot be started, all of SEND is
 * unsent. */
int jm_send_run(struct jm_send *send, struct jm_command command, struct jm_outcome *outcome,
                struct jm_error *err);

/* After a failure that concerned JOB alone: a refusal becomes its fault, and 0 is returned. */
int jm_tracked_fault(struct jm_tracked *job, struct jm_arena *arena, struct jm_error *err);

/* Settle as unsent each task that is doubtful. */
void jm_send_unsent(struct jm_send *send);

/* ID must last as long as the send. */
static inline void jm_task_sent(struct jm_task *task, const char *id)
{
    task->state = JM_SENT;
    task->id = id;
}

/* Where jm keeps its journal, in ARENA; it may not exist yet. */
const char *jm_state_directory(struct jm_arena *arena, struct jm_error *err);

/* A snapshot: a copy of a batch's input files, taken before any job is sent. Every job gets these
 * files, whatever becomes of the originals. Each sandbox item has a folder of its own there. */

/* Where the sandbox item PATH is kept in SNAPSHOT, in ARENA. It keeps its base name. */
const char *jm_snapshot_path(const char *snapshot, const char *path, struct jm_arena *arena);

/* Copy to SNAPSHOT those of JOB's input files that it lacks. */
int jm_snapshot_add(const char *snapshot, const struct jm_job *job, enum jm_links links,
                    struct jm_arena *arena, struct jm_error *err);

/* The items of JOB's input sandbox that are on this machine, not on the grid. */
struct jm_list jm_local_inputs(const struct jm_job *job, struct jm_arena *arena);

#endif

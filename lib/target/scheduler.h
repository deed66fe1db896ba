/* What the batch systems share. A send is one job or one array, and so has one number; the id of
 * a task is that number and its place. */
#ifndef JM_TARGET_SCHEDULER_H
#define JM_TARGET_SCHEDULER_H

#include "target/target.h"

/* How the tasks of an array are told apart: {"_", "", 0} gives 7_0, 7_1 ... */
struct jm_id_form {
    const char *open, *close;
    size_t first;
    bool always; /* a lone job has such an id too */
};

bool jm_scheduler_is_id(const char *id, const struct jm_id_form *form);

/* Give each task of SEND its id under NUMBER. */
void jm_scheduler_sent(struct jm_send *send, struct jm_str number, const struct jm_id_form *form);

/* The setting max_array, else SITE_LIMIT if that is known, else USUAL. */
size_t jm_scheduler_most_jobs(const struct jm_target *target, int64_t site_limit, size_t usual);

/* One name for SEND: its job's, or the start that its jobs' names share, else "jm". Besides
 * letters and digits, it may hold the ALLOWED characters, or with NULL any that are printable. */
const char *jm_scheduler_job_name(const struct jm_send *send, const char *allowed);

/* A native flag that would clash with what jm asks for. A table of these ends with {0}. */
struct jm_clash {
    const char *names; /* between blanks */
    enum { JM_ALWAYS, JM_IF_MEMORY, JM_IF_TIME, JM_IF_GPUS, JM_IF_PLATFORM } when;
    const char *instead; /* the option to use, or NULL if the flag is jm's own */
};

/* Fail with JM_NO if NAME, that of the NATIVE flag, clashes for JOB. Case counts only in flags that
 * start with a dash, and a "--" flag may be cut short. */
int jm_scheduler_check_native(const struct jm_target *target, const struct jm_job *job,
                              const char *native, struct jm_str name,
                              const struct jm_clash *clashes, struct jm_error *err);

/* Add the words of the NATIVE flag, "-P x" or "--qos=x", to WORDS. Fail if it is no flag. */
int jm_scheduler_native_words(const char *native, struct jm_list *words, struct jm_arena *arena,
                              struct jm_error *err);

/* A scheduler that is reached by its commands. Its type takes JM_SCHEDULER_HOOKS. */
struct jm_batch_commands {
    const char *kill_command;   /* takes ids */
    const char *unreachable[3]; /* words of a refusal that is the server's fault, not the job's */
    const char *place_option;   /* with which each of its commands goes to another place */
    const struct jm_id_form *ids;

    /* Lists that end with a NULL. */
    const char *const *too_many_jobs;  /* words of a refusal that may be about the number of jobs */
    const char *const *not_for_jobs;   /* variables that would change what a submission means */
    const char *const *not_in_queries; /* those that would hide jobs, or change a query's form */
    const char *const *in_queries;     /* those that a query needs */

    /* Queries then get TZ: without it, the C library looks at /etc/localtime for every time that it
     * prints, which can be a third of the work of a listing. */
    bool prints_many_times;

    /* Set the argv and input of COMMAND, which submits SEND from SEND's directory, or a script from
     * this one. */
    int (*describe)(struct jm_target *target, const struct jm_send *send,
                    struct jm_command *command, struct jm_error *err);

    /* The send's number, if this LINE of the command's output has it. */
    struct jm_str (*number_in)(struct jm_str line);

    /* Whether a command that failed with this OUTCOME, and gave no number, made no job. */
    bool (*is_refusal)(const struct jm_outcome *outcome);
};

int jm_scheduler_show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                      struct jm_error *err);
int jm_scheduler_send(struct jm_target *target, struct jm_send *send, struct jm_error *err);
int jm_scheduler_kill(struct jm_target *target, struct jm_query *query, struct jm_error *err);

#define JM_SCHEDULER_HOOKS                                                         \
    .has_directories = true, .show = jm_scheduler_show, .send = jm_scheduler_send, \
    .kill = jm_scheduler_kill

/* ARGV, with the option that takes it to TARGET's place if that is needed; in ARENA. */
const char *const *jm_scheduler_route(const struct jm_target *target, const char *const *argv,
                                      struct jm_arena *arena);

/* Pass on what a submit command that succeeded said in TEXT, unless an earlier one said it. */
void jm_scheduler_relay(struct jm_target *target, struct jm_str text);

/* The command that puts the query ARGV to TARGET's place, in ARENA. */
struct jm_command jm_scheduler_query(const struct jm_target *target, const char *const *argv,
                                     struct jm_arena *arena);

/* What that prints, as from jm_ask(). A dry run waits only a moment. */
const char *jm_scheduler_ask(const struct jm_target *target, const char *const *argv,
                             const char *const *harmless, struct jm_arena *arena,
                             struct jm_error *err);

/* The value of NAME in a LISTING of "NAME = value" lines, which may be NULL; as a word, {0} if it
 * is missing, or as a number, then FALLBACK. */
struct jm_str jm_scheduler_parameter(const char *listing, const char *name);
int64_t jm_scheduler_number(const char *listing, const char *name, int64_t fallback);

/* How to look a send up. */
struct jm_lookup {
    /* Set *NUMBER if the scheduler has SEND; fail if it does not answer. */
    int (*look)(struct jm_target *target, struct jm_send *send, struct jm_lookup *lookup,
                struct jm_str *number, struct jm_error *err);
    const struct jm_id_form *form;
    int64_t patience_s; /* how long a request may wait for its turn */
    int64_t memory_s;   /* how long it knows a job that has ended; 0 for ever */
    bool archived;      /* set by look: records that reach further back were searched too */
};

/* A type's find. */
int jm_scheduler_find(struct jm_target *target, struct jm_send *send, struct jm_lookup lookup,
                      struct jm_error *err);

/* The part of LIST from AT on that fits one command line; its count is 0 at the end. */
struct jm_list jm_scheduler_part(const struct jm_list *list, size_t at);

#endif

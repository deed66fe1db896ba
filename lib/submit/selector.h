/* The state of one jm_select(). select_input.c reads what names the jobs, recall.c looks them up in
 * the journal, and select.c gives each its target. */
#ifndef JM_SUBMIT_SELECTOR_H
#define JM_SUBMIT_SELECTOR_H

#include "submit/select.h"

/* The journal's newest job with some id at one place; or all the tasks of its array. */
struct jm_candidate {
    struct jm_tracked *jobs;
    size_t count;
    size_t batch_number; /* tells apart the batches that were searched */
    bool is_usual;       /* it went to the configured target */
    bool is_here;        /* its target, as it is set up now, leads to the same place */
    struct jm_candidate *next;
};

/* A job as the input names it. Only the id is always there. */
struct jm_named {
    struct jm_tracked job;
    const char *place;
    const char *shown_mark; /* what the scheduler shows for it, which may only look like a mark */
    bool is_bare;           /* an id and nothing else */
    bool is_settled;        /* no further batch can change the answer */
    struct jm_candidate *candidates; /* the newest first */
    struct jm_named *same_id;
};

#define JM_NOT_IN_JOURNAL \
    "the journal does not hold it, since jm did not send it, or did so over a month ago"

struct jm_selector {
    struct jm_selection *selection;
    const struct jm_selection_request *request;
    struct jm_arena *arena;
    const char *usual;     /* the configuration's target, or NULL */
    const char *unnamed;   /* that of a job which the journal does not know, or NULL */
    struct jm_map targets; /* by what was asked for, and by what they connect to */
    struct jm_map listed;  /* the jobs that receipts gave */
    struct jm_named *named;
    size_t named_count, named_room;
    struct jm_map later;         /* the attempts that follow others */
    struct jm_map later_batches; /* the batches that were read for those */
    size_t refusals;
    enum jm_status status;
    struct jm_error err;
};

void jm_selector_start(struct jm_selector *selector, struct jm_selection *selection,
                       const struct jm_selection_request *request);

/* The work of jm_select(). SELECTOR then still serves to open targets and follow attempts. */
enum jm_status jm_selector_run(struct jm_selector *selector);

/* Say the selector's error. */
void jm_selector_fault(struct jm_selector *selector);

/* The open target for jobs that went to NAME, with SETTINGS (borrowed; NULL for the
 * configuration's) and at PLACE (NULL for that of the settings). --option is applied to both. All
 * that reach one place in one way share a target, which is a struct jm_opened. */
struct jm_target *jm_selector_target(struct jm_selector *selector, const char *name,
                                     json_t *settings, const char *place);

/* Where the target NAME leads now, as configured; NULL if that cannot be told. */
const char *jm_selector_place(struct jm_selector *selector, const char *name);

/* The result is good until the next call. */
struct jm_named *jm_selector_name(struct jm_selector *selector, const char *id);

/* Name the jobs in an operand, or in the file PATH. */
void jm_read_ids(struct jm_selector *selector, const char *operand);
void jm_read_id_file(struct jm_selector *selector, const char *path);

/* Find the candidates of each named job that is not settled. */
void jm_recall_named(struct jm_selector *selector);

/* Add the journal's jobs of the last DAYS, or only those in GROUPS. */
void jm_recall_jobs(struct jm_selector *selector, int days, const struct jm_list *groups);

/* How many days of the journal REQUEST is about. */
int jm_days_of(const struct jm_selection_request *request);

/* Name the user's jobs on the request's target. */
void jm_name_own_jobs(struct jm_selector *selector);

/* Move the named jobs to the selection. */
void jm_selector_resolve(struct jm_selector *selector);

/* Whether TARGET is open. If not, that is said once. */
bool jm_selector_is_open(struct jm_selector *selector, struct jm_target *target);

/* The attempt that follows JOB, or NULL. One that has no id waits in an unfinished batch. */
const struct jm_tracked *jm_later_attempt(struct jm_selector *selector,
                                          const struct jm_tracked *job);

/* The place in its batch of an attempt that jm_later_attempt() gave. */
size_t jm_place_of_later(const struct jm_tracked *later);

/* Two commands must not both find that a job has no later attempt. Return a locked file, or -1. */
int jm_lock_attempts(struct jm_arena *arena, struct jm_error *err);

/* Forget which attempts were read, since another process may have sent more. */
void jm_forget_attempts(struct jm_selector *selector);

/* Put the latest attempt at each job from FIRST on in its place, and keep each job once. */
void jm_take_latest(struct jm_selector *selector, size_t first);

/* The same, but also keep each earlier attempt that someone has started again. */
void jm_take_latest_and_alive(struct jm_selector *selector, size_t first);

/* For jm-kill: keep --retry from sending the selected jobs again. */
void jm_stop_retries(struct jm_selector *selector);

/* Whether JOB, which has its status, is among those that REQUEST narrows the choice to. */
bool jm_request_takes(const struct jm_selection_request *request, const struct jm_tracked *job);

/* Keep the jobs in GROUPS that have not been sent from ever going. Return how many there are. */
size_t jm_withdraw_groups(struct jm_selector *selector, const struct jm_list *groups);

/* The jobs in the request's groups that have no id, and so cannot be selected. */
struct jm_unsent {
    size_t coming;     /* their jm-submit is still at work */
    size_t stranded;   /* they wait for --resume */
    bool is_retried;   /* a jm-submit --retry is at work on some that were sent */
    bool awaits_retry; /* one was, and only --resume goes on with that */
};
struct jm_unsent jm_unsent_in_groups(struct jm_selector *selector);

#endif

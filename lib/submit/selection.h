/* The jobs that jm-status, jm-output or jm-kill is about, each with its open target. */
#ifndef JM_SUBMIT_SELECTION_H
#define JM_SUBMIT_SELECTION_H

#include "submit/ends.h"

/* Start with {0}. */
struct jm_selection {
    struct jm_tracked *jobs; /* in the order asked */
    size_t count, room;
    struct jm_opened *opened;
    struct jm_map ends_by_batch;
    struct jm_ends *ends; /* the same, as a list */
    bool measures;        /* a look at the jobs also asks what they have used */
    struct jm_arena arena;
};

/* A target that the selection closes. */
struct jm_opened {
    struct jm_target target;
    bool failed;         /* to open */
    struct jm_error err; /* why, until that is said */
    bool place_is_set;   /* by the settings, not by where this program runs */
    struct jm_opened *next;
};

/* Add JOB, whose text must last; as JM_UNKNOWN, unless its status is fresh. */
void jm_selection_add(struct jm_selection *selection, struct jm_tracked job);

/* Add the job at INDEX of BATCH, which was sent to TARGET. */
int jm_selection_add_sent(struct jm_selection *selection, const struct jm_batch *batch,
                          size_t index, struct jm_target *target, struct jm_error *err);

/* The ends of the jobs of the batch NAME. */
struct jm_ends *jm_selection_ends(struct jm_selection *selection, const char *name);

typedef bool jm_pick_fn(const struct jm_tracked *job);
typedef int jm_ask_fn(struct jm_target *target, struct jm_query *query, void *context,
                      struct jm_error *err);

/* Call ASK once for each target, with those of its jobs that have no fault and that PICK (if not
 * NULL) takes. A failure is said, and becomes their fault, JM_SAID. */
enum jm_status jm_selection_ask(struct jm_selection *selection, jm_pick_fn *pick, jm_ask_fn *ask,
                                void *context);
extern const char JM_SAID[];

/* Call EACH once for every batch of the jobs that are wanted, with those jobs and their PLACES in
 * it. For jobs that the journal does not hold, BATCH is NULL. EACH must not add to the selection.
 */
typedef void jm_entries_fn(struct jm_batch *batch, struct jm_query *jobs, const size_t *places,
                           void *context);
void jm_selection_entries(struct jm_selection *selection, jm_entries_fn *each, void *context);

static inline bool jm_is_wanted(const struct jm_tracked *job)
{
    return job->is_wanted;
}

/* Whether a kill would still find JOB in its scheduler. */
static inline bool jm_is_alive(const struct jm_tracked *job)
{
    return job->status.stays_queued || jm_is_active(job->status.state);
}

/* Whether JOB has failed in a way that --retry mends, and has retries left. */
bool jm_deserves_retry(const struct jm_tracked *job);

/* "MARK ID", which tells JOB from all others; in ARENA. */
struct jm_str jm_job_key(const char *mark, const char *id, struct jm_arena *arena);

/* Make the tasks of each array that was asked for as a whole one job again. */
void jm_selection_fold_arrays(struct jm_selection *selection);

void jm_selection_release(struct jm_selection *selection);

/* Finding out how jobs stand. The scheduler's word counts first, then an end that was written down,
 * then the traces in the job's directory. Every end that is seen is written down. */

/* Set the status of the jobs that PICK takes, or of all. */
enum jm_status jm_ask_status(struct jm_selection *selection, jm_pick_fn *pick);

/* One such look at QUERY, for a wait: what running jobs have used so far is not asked. */
int jm_look_briefly(struct jm_selection *selection, struct jm_target *target,
                    struct jm_query *query, struct jm_error *err);

/* Add to it what costs a query of its own: see the hook tell_details. */
void jm_ask_details(struct jm_selection *selection, jm_pick_fn *pick);

/* Set the status of all, again and again until each has ended, is held or is not known; or until
 * one that has ended meets ENOUGH, unless that is NULL. */
enum jm_status jm_await_ends(struct jm_selection *selection, jm_pick_fn *enough);

/* Whether such a wait is not yet over for JOB. */
bool jm_is_awaited(const struct jm_tracked *job);

/* Write down the ends among the jobs of QUERY, and the revivals. */
void jm_record_ends(struct jm_selection *selection, const struct jm_query *query);

#endif

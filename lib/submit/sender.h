/* Bringing a batch to its target: sorting its jobs into sends, and making each under the journal.
 * A first run and --resume share this. */
#ifndef JM_SUBMIT_SENDER_H
#define JM_SUBMIT_SENDER_H

#include "record/table.h"
#include "submit/ends.h"

#define JM_BLANK_MARK "jmxxxxxxxxxx"

struct jm_campaign;

/* Jobs that may share a send, as places in the batch. */
struct jm_group {
    size_t *jobs, count;
    struct jm_group *next;
};

/* Start with {.batch.fd = -1, .presence = -1, .guard = -1}, then open the target and fill the
 * batch. */
struct jm_sender {
    struct jm_batch batch;
    struct jm_ends ends; /* tells which jobs were withdrawn */
    int presence;        /* see jm_journal_create() */
    struct jm_target target;
    struct jm_campaign *campaign; /* gets the jobs that were sent */
    int guard;                    /* a lock to be given up once the journal exists; or -1 */
    bool ships;      /* an executable with a bare name goes with the job, if it is found here */
    bool is_checked; /* the jobs have the form in which they are sent, and their files are in a
                        snapshot */
    bool resumes;    /* the batch is from the journal */

    struct jm_map groups; /* of the jobs to be sent, by key */
    struct jm_group *first, *last;
    size_t most_jobs; /* in one send, once a larger one was refused; else 0 */
    struct jm_buf key;
    size_t scripts; /* how many have been admitted */
    const char *last_script;
    int64_t last_index;
    struct jm_arena arena; /* of the send at hand */
};

/* Check JOB, whose place in the batch is INDEX, and have it sent by jm_sender_run(). */
int jm_sender_admit(struct jm_sender *sender, struct jm_job *job, size_t index,
                    struct jm_arena *arena, struct jm_error *err);

/* Call EACH for the JOBS of every send, until it fails or an interrupt comes. If it returns
 * JM_TRY_AGAIN, those jobs are cut into sends anew. */
enum { JM_TRY_AGAIN = 1 };
typedef int jm_send_fn(struct jm_sender *sender, const size_t *jobs, size_t count, void *context,
                       struct jm_error *err);
int jm_sender_each(struct jm_sender *sender, jm_send_fn *each, void *context, struct jm_error *err);

/* Fill SEND with the COUNT JOBS, which ends the last send. A MARK of NULL asks for the next. */
int jm_sender_load(struct jm_sender *sender, struct jm_send *send, const char *mark,
                   const size_t *jobs, size_t count, struct jm_error *err);

/* Ask the target about the jobs of INTENT that are in doubt, and journal what it proves. */
int jm_sender_find(struct jm_sender *sender, const struct jm_intent *intent, struct jm_error *err);

/* Print what would be sent. */
int jm_sender_show(struct jm_sender *sender, struct jm_error *err);

/* Send those of the COUNT JOBS that were not withdrawn, under the journal. As a jm_send_fn. */
int jm_sender_send(struct jm_sender *sender, const size_t *jobs, size_t count,
                   struct jm_error *err);

/* File the batch as finished, and remove what only its unsent jobs needed. */
int jm_sender_finish(struct jm_sender *sender, struct jm_error *err);

/* Send the admitted jobs until something stops that, print the missing receipts, and either file
 * the batch as finished or say how to go on. Failures are said. */
enum jm_status jm_sender_run(struct jm_sender *sender);

/* "3 jobs (a, b, c)": those of STATE. */
const char *jm_sender_name_jobs(struct jm_sender *sender, enum jm_send_state state);

void jm_sender_release(struct jm_sender *sender);

#endif

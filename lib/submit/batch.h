/* The jobs of one jm-submit and what has become of each, and their form in the journal, which
 * jm-records(5) describes. The jobs themselves stay in the file, so memory is a few words each. */
#ifndef JM_SUBMIT_BATCH_H
#define JM_SUBMIT_BATCH_H

#include <sys/types.h>

#include "target/target.h"

/* A send whose intent is in the journal. */
struct jm_intent {
    const char *mark;
    int64_t time;
    const char *note; /* JSON text, or NULL */
    json_t *settings; /* those that it was made with; borrowed from the batch */
    size_t *jobs, count;
    struct jm_intent *earlier;
};

struct jm_entry {
    off_t offset; /* of the job's record, from the first */
    uint32_t length;
    uint32_t task; /* its place in the send */
    enum jm_send_state state;
    uint8_t set_place; /* in a parametric set: 1 for its first job, 2 for the others; else 0 */
    bool withdrawn;    /* its group was killed, so it must not go, or not stay */
    bool printed;      /* its receipt was */
    const struct jm_intent *intent; /* the last send that it was in */
    const char *id;
};

/* Start with {.fd = -1}. */
struct jm_batch {
    json_t *head;             /* the batch record: target, settings, directories */
    json_t *settings;         /* the head's, or the last that --resume gave; borrowed */
    json_t *changed_settings; /* a list that owns the latter */
    struct jm_entry *entries;
    size_t count, room;
    struct jm_intent *last_intent;

    size_t intent_count;
    bool is_unfinished;
    const char *path; /* of its journal; NULL until it has one */
    int fd;           /* the journal, locked if it is written; before that, a spool of the jobs */
    off_t jobs_start; /* where their records begin there */
    off_t size;       /* up to the end of the last whole line */
    struct jm_arena arena;
};

enum { JM_JOURNAL_VERSION = 2 };

const char *jm_batch_name(const struct jm_batch *batch);

/* Marks follow from the batch, so that its journal knows a send's directory before that is made. */
const char *jm_batch_next_mark(const struct jm_batch *batch, struct jm_arena *arena);

/* Add a job whose record has LENGTH bytes and follows the last one's. */
void jm_batch_add(struct jm_batch *batch, size_t length);

/* A target's checks change a job: they add its executable to its sandbox, and the like. */
enum jm_job_form { JM_AS_ASKED, JM_AS_SENT };

/* Add the journal's line for a job to TEXT. ASKED may be NULL if that form is not needed. */
void jm_batch_write_job(struct jm_buf *text, const struct jm_job *sent, const struct jm_job *asked,
                        const struct jm_attempt *attempt);

/* Read the job at INDEX back, into ARENA. */
int jm_batch_job(const struct jm_batch *batch, size_t index, enum jm_job_form form,
                 struct jm_job *job, struct jm_arena *arena, struct jm_error *err);

/* The same for its place among the attempts at that job. */
int jm_batch_attempt(const struct jm_batch *batch, size_t index, struct jm_attempt *attempt,
                     struct jm_arena *arena, struct jm_error *err);

/* The batch whose snapshot and environment the jobs get: for a retry the first, else this one. */
const char *jm_batch_root(const json_t *head);

static inline enum jm_send_state jm_entry_state(const struct jm_entry *entry)
{
    return entry->state == JM_UNSENT && entry->withdrawn ? JM_WITHDRAWN : entry->state;
}

size_t jm_batch_count(const struct jm_batch *batch, enum jm_send_state state);

/* The directory of the send MARK, and of one of its COUNT tasks; NULL if the batch has none. */
const char *jm_batch_send_dir(const struct jm_batch *batch, const char *mark,
                              struct jm_arena *arena);
const char *jm_batch_task_dir(const struct jm_batch *batch, const char *mark, size_t task,
                              size_t count, struct jm_arena *arena);

/* What a receipt says of the sent job at INDEX, in ARENA. */
int jm_batch_track(const struct jm_batch *batch, size_t index, struct jm_tracked *tracked,
                   struct jm_arena *arena, struct jm_error *err);

/* New references to the records that follow the jobs. JOBS are places in the batch, rising. */
json_t *jm_intent_record(const struct jm_send *send, const size_t *jobs);
json_t *jm_outcome_record(const struct jm_send *send);
json_t *jm_settings_record(const struct jm_target *target);
json_t *jm_jobs_record(const char *kind, const size_t *jobs, size_t count);

/* Change BATCH as one such RECORD says. False if it is malformed. */
bool jm_batch_apply(struct jm_batch *batch, json_t *record);

/* Fill BATCH from the text of a journal. A last line with no end was cut short, and is left out;
 * any other fault fails with JM_IO. */
int jm_batch_parse(struct jm_batch *batch, FILE *journal, struct jm_error *err);

/* This also gives up the lock. */
void jm_batch_release(struct jm_batch *batch);

#endif

/* What a batch system tells of some jobs, and which of its rows belong to which job. A number
 * alone proves nothing: numbers start again, and every cluster has the same ones. */
#ifndef JM_TARGET_ANSWERS_H
#define JM_TARGET_ANSWERS_H

#include "target/target.h"

/* One row of a scheduler's answer. What it does not show is empty, or 0. */
struct jm_row {
    struct jm_job_status status;
    struct jm_str comment, dir; /* either may show the mark */
    bool is_users;
    int64_t submit_time;
    int64_t array_size; /* how many tasks its array was sent with */
};

/* Whether a job with this COMMENT, or in this directory DIR, is of the send MARK. */
bool jm_shows_mark(const char *mark, struct jm_str comment, struct jm_str dir);

/* Start with {0}, and release the arena at the end. */
struct jm_answers {
    struct jm_map rows;   /* by id */
    struct jm_map arrays; /* the rows of the tasks, by number */
    struct jm_list ids;   /* in the order of their first rows */
    struct jm_arena arena;
};

/* A copy of ROW that lasts as long as ANSWERS. The text of its status is not copied. */
const struct jm_row *jm_answers_keep(struct jm_answers *answers, const struct jm_row *row);

/* Add a ROW that was kept. Of two rows for one job the first counts, so add the queue's before the
 * history's. */
void jm_answers_add(struct jm_answers *answers, struct jm_str id, const struct jm_row *row);

/* The first row of the job ID, which has one. */
const struct jm_row *jm_answers_row(const struct jm_answers *answers, const char *id);

/* Give each job of QUERY that is JM_UNKNOWN its own row, if it has one. */
void jm_answers_give(const struct jm_answers *answers, struct jm_query *query);

/* Once all rows are in: give each id of a whole array the status of its tasks. The scheduler may
 * have forgotten a task MEMORY_S after the array was sent; with 0 it has forgotten none. */
void jm_answers_give_arrays(const struct jm_answers *answers, struct jm_query *query,
                            int64_t memory_s);

/* The numbers of the jobs of QUERY that WANTS takes (with NULL, of all), each once. */
typedef bool jm_wants_fn(const struct jm_tracked *job, const void *context);
struct jm_list jm_query_numbers(const struct jm_query *query, jm_wants_fn *wants,
                                const void *context, struct jm_arena *arena);

/* Those of the jobs that are JM_UNKNOWN. */
struct jm_list jm_unanswered_numbers(const struct jm_query *query, struct jm_arena *arena);

#endif

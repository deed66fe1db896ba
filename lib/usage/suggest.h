/* What to ask for, from what earlier jobs used. jm-mem --suggest, jm-status's ASK FOR, and
 * jm-submit's --again, --retry and auto all take their figures from here. */
#ifndef JM_USAGE_SUGGEST_H
#define JM_USAGE_SUGGEST_H

#include "job/status.h"

enum { JM_MOST_STEPS = 4 };

/* The jobs whose peaks round up to one size. */
struct jm_peak_class {
    int64_t mib, jobs;
    double seconds;
};

/* What is known of the need for one resource; 0 where no job has told. */
struct jm_demand {
    int64_t most_used; /* by any job, however it ended */
    int64_t too_small; /* the largest limit at which a job was ended */
    bool is_measured;  /* some job finished, and so showed all that it needs */
};

/* Jobs of one kind. Start with {0}. Its size does not grow with their number. */
struct jm_history {
    int64_t jobs;
    struct jm_demand memory, time, work;
    struct jm_peak_class *classes; /* rising */
    size_t class_count;
    double held_byte_s, held_s; /* of the finished jobs whose memory is known */
};

/* A job that still runs is not counted, but the suggestion covers what it has used so far. */
void jm_history_add(struct jm_history *history, const struct jm_job_status *job,
                    struct jm_arena *arena);

/* Each amount covers every job seen, with a margin; JM_UNSET if the history does not tell it. */
struct jm_suggestion {
    int64_t memory_bytes, wall_time_s, work;
};

struct jm_suggestion jm_suggest(const struct jm_history *history);

/* The same from one JOB. */
struct jm_suggestion jm_suggest_after(const struct jm_job_status *job);

/* Fill STEPS with the rising sizes, in bytes, that would have wasted the least if each job had
 * tried them in turn. The last is the suggestion. Return their number. */
size_t jm_suggest_steps(const struct jm_history *history, int64_t steps[JM_MOST_STEPS]);

/* The options of jm-submit that ask for SUGGESTION, in ARENA; NULL if it is empty. */
const char *jm_suggestion_options(struct jm_suggestion suggestion, struct jm_arena *arena);

/* What jobs of one kind have in common: NAME without its last number and the separators before
 * that. */
struct jm_str jm_name_stem(struct jm_str name);

#endif

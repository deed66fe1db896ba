/* Parametric sets, expanded one job at a time. */
#ifndef JM_JDL_SET_H
#define JM_JDL_SET_H

#include "base/map.h"
#include "jdl/document.h"

enum jm_term { JM_START, JM_STEP, JM_FACTOR, JM_TERM_COUNT };

/* A list of values, or a progression: each value is the last one times Factor, plus Step. */
struct jm_sequence {
    const struct jm_statement *list;
    const struct jm_statement *terms[JM_TERM_COUNT]; /* NULL for a default */
    bool is_real;
    int64_t whole[JM_TERM_COUNT]; /* JM_START moves on with the jobs */
    double real[JM_TERM_COUNT];
    struct jm_value value; /* the current job's */
    struct jm_sequence *next;
};

struct jm_set {
    struct jm_jdl *jdl;
    bool parametric;
    size_t count; /* of jobs: 1 if it is not parametric, 0 if it is faulty */
    size_t done;
    struct jm_sequence *sequences;
    struct jm_map by_name; /* the sequence of %s has the empty name */
    struct jm_template *templates;
    size_t template_count;
};

/* Work out which jobs JDL stands for, and flag what is wrong with its set. */
void jm_set_plan(struct jm_set *set, struct jm_jdl *jdl);

/* Give the JDL's statements the next job's values, made in ARENA. After the last job, or one that
 * grew too large, put back what was written and return false. */
bool jm_set_next(struct jm_set *set, struct jm_arena *arena);

/* The length of the placeholder %n, %s or %(NAME)s that TEXT starts with; 0 if there is none. */
size_t jm_placeholder_length(struct jm_str text);

/* The sequence that PLACEHOLDER stands for; NULL for %n or an unknown name. */
struct jm_sequence *jm_set_sequence(const struct jm_set *set, struct jm_str placeholder);

#endif

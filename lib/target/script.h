/* Users' own job files on their way to a target: scripts with directives, and submit files.
 *
 * A job that still has its scheduler is going to that very system, and its file says most of what
 * it needs. One that has only its script has been translated, and runs that file. */
#ifndef JM_TARGET_SCRIPT_H
#define JM_TARGET_SCRIPT_H

#include "target/target.h"

/* What a variable, or a pattern in a file's name, stands for. Those from COUNT on describe a whole
 * array. */
enum jm_script_value {
    JM_VALUE_ID,
    JM_VALUE_ARRAY_ID,
    JM_VALUE_INDEX,
    JM_VALUE_NAME,
    JM_VALUE_USER,
    JM_VALUE_HOST,
    JM_VALUE_DIRECTORY,
    JM_VALUE_CPUS,
    JM_VALUE_TASK_CPUS,
    JM_VALUE_TASKS,
    JM_VALUE_ONE,
    JM_VALUE_MIB,
    JM_VALUE_COUNT,
    JM_VALUE_FIRST,
    JM_VALUE_LAST,
    JM_VALUE_STEP,
    JM_SCRIPT_VALUES,
};

/* NULL where a job has none. */
struct jm_script_values {
    const char *of[JM_SCRIPT_VALUES];
};

struct jm_script_name {
    const char *name; /* NULL ends a list */
    enum jm_script_value value;
    const char *fixed; /* in place of a value: what a pattern always stands for in a batch script */
};

/* What a system's job files can count on. Lists of names have commas between them. */
struct jm_script_terms {
    const char *system;
    const char *directive; /* how its lines in a script begin; NULL if its files are no scripts */
    bool ends_at_command;  /* directives after the first command do not count */
    bool has_backslash;    /* one in the name of a file switches all patterns off, and is dropped */
    const struct jm_script_name *variables, *patterns; /* the latter each follow a % */
    const char *output,
        *array_output;     /* the files of a job that names none; NULL to keep nothing apart */
    const char *no_index;  /* in the name of a file, for a job that is no task */
    const char *directory; /* the directive that says where it runs */
    const char *launchers; /* commands that work only under this system */
    const char *binding;   /* directives that no other system can honour */
    const char *refused;   /* those that would keep jm from following the job */
    bool (*appends)(const struct jm_job *job); /* to its output files; optional */
    const char *expressed; /* those that say nothing beyond the members of the job */
};

/* The index of a JOB that is one task of its script's array; else JM_UNSET. */
int64_t jm_task_index(const struct jm_job *job);

/* Whether JOB runs under jm's wrapper. A submit file on its own system does not. */
static inline bool jm_has_wrapper(const struct jm_target *target, const struct jm_job *job)
{
    return !job->scheduler || target->type->scripts->directive;
}

/* The file that PATTERN names, or with NULL the usual one; in ARENA. */
const char *jm_script_file(const struct jm_script_terms *terms, const char *pattern,
                           const struct jm_script_values *values, struct jm_arena *arena);

/* The indices of SEND's tasks, as "2-4,8%2", in its arena; NULL if its job is no task. */
const char *jm_script_array(const struct jm_send *send);

/* A word that stands for the directives in the file PATH, in ARENA; NULL if it cannot be read. */
const char *jm_script_header(const struct jm_script_terms *terms, const char *path,
                             struct jm_arena *arena);

/* WRAPPER, with the directives of SEND's script after its first line if it has one. NULL on
 * failure. */
const char *jm_script_with_directives(const struct jm_target *target, const struct jm_send *send,
                                      const char *wrapper, struct jm_error *err);

#endif

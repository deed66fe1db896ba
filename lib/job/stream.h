/* The jobs of a command line: from job files or records, files or standard input, or options alone.
 */
#ifndef JM_JOB_STREAM_H
#define JM_JOB_STREAM_H

#include "base/input.h"
#include "finding/finding.h"
#include "job/overrides.h"

/* One input in some language. Set the first block and clear the rest; release the arena at the end.
 */
struct jm_reader {
    struct jm_input *in;
    struct jm_version version;
    bool literal;
    const struct jm_patch *patch; /* a fault in what it replaces does not count; NULL for lint */
    size_t count;                 /* of pieces so far */

    void *piece;           /* the language's own form of the last one */
    struct jm_arena arena; /* of that piece */
};

/* A language of job files. */
struct jm_language {
    /* Whether START, an input's first bytes, are in it. The one with NULL takes all other input. */
    bool (*begins)(struct jm_str start);

    /* The next piece that stands for jobs of its own, until the next call; NULL at the end. */
    struct jm_source *(*next)(struct jm_reader *reader);

    /* Make that piece's next job, in ARENA; false after the last. It may add findings. */
    bool (*next_job)(struct jm_reader *reader, struct jm_job *job, struct jm_arena *arena);

    /* Optional, and in place of that: add every finding that the system's check has about the
     * piece's jobs at SITE. Return how many jobs there are. */
    size_t (*lint)(struct jm_reader *reader, void *site, struct jm_arena *scratch);

    /* Optional: where that piece sets the KEY of the job record; else where its job begins. */
    struct jm_str (*place)(struct jm_reader *reader, const char *key);

    bool needs_whole; /* only a file's whole text tells, so begins() is given that */
};

/* The one of LANGUAGES, which end with a NULL, that an input with this START is in. */
const struct jm_language *jm_language_of(const struct jm_language *const *languages,
                                         struct jm_str start);

/* The same for IN, which is read as far as it takes to tell. Nothing is taken. */
const struct jm_language *jm_language_of_input(const struct jm_language *const *languages,
                                               struct jm_input *in);

/* Takes a waiting job, which began at LINE. The arena that it lives in is then reset. */
typedef void jm_waiting_fn(void *context, struct jm_job *job, size_t line);

/* A form in which a scheduler prints the jobs that wait. */
struct jm_backlog_reader {
    /* Whether IN has this form. Nothing is taken off it. */
    bool (*begins)(struct jm_input *in);
    void (*read)(struct jm_input *in, struct jm_arena *arena, jm_waiting_fn *take, void *context);

    /* Optional: why IN cannot be read under that VERSION, or NULL. */
    const char *(*refusal)(struct jm_input *in, struct jm_version version);
};

struct jm_job_source {
    const struct jm_language *const *languages;
    struct jm_list files;   /* none: standard input */
    struct jm_str text;     /* if it is set, the content of that */
    struct jm_list command; /* --exec: the words of one job, in place of files */
    bool is_new;            /* --new: one job from the overrides alone */
    struct jm_version version;
    bool literal;
    struct jm_overrides overrides;
    bool has_history;  /* the tool can size jobs by earlier ones */
    const char *each;  /* --each: a file with a line for each job of the command; or NULL */
    bool relay_faults; /* write an error record for each fault, as tools that write records do */

    /* For a tool that takes waiting jobs. Each of these may be NULL. */
    const struct jm_backlog_reader *const *backlogs; /* a NULL ends them */
    bool *found_backlog; /* set once an input is one, even if no job in it waits */
    /* Why an input that has this START, and is no backlog, cannot be used; or NULL. */
    const char *(*refusal)(struct jm_str start);
};

/* Take one job, which the callee may change; it and ARENA are reset afterwards. Fail with JM_NO
 * to have the message said at the job's source and go on, with another status to stop. */
typedef int jm_job_fn(struct jm_job *job, struct jm_arena *arena, void *context,
                      struct jm_error *err);

/* Call EACH for every sound job, in order, with the overrides applied. Faults are said with their
 * place, and the rest go on. Return the worst status. */
enum jm_status jm_jobs_read(const struct jm_job_source *source, jm_job_fn *each, void *context);

#endif

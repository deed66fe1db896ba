/* One question, put to each job of the input. jobs.c reads the jobs and keeps the answers. */
#ifndef JM_MATCH_RUN_H
#define JM_MATCH_RUN_H

#include "match/classes.h"
#include "match/match.h"
#include "match/result.h"

struct jm_match_run;

struct jm_question {
    const char *kind; /* of its records */
    /* Add to TEXT the answer for all jobs like JOB, and return their verdict; -1 on failure. */
    int (*answer)(struct jm_match_run *run, const struct jm_job *job, struct jm_arena *arena,
                  struct jm_buf *text, struct jm_error *err);
    void (*print)(struct jm_match_run *run, const struct jm_job *job, const struct jm_class *class);
};

struct jm_match_run {
    const struct jm_match *match;
    struct jm_question question;
    bool records;
    struct jm_table *table;
    struct jm_classes classes;
    struct jm_classes entries; /* of a report: by their text, with the first names of their jobs */
    struct jm_buf text;
    int64_t jobs, answered, verdicts[JM_VERDICTS];
    bool headed;
};

/* Put RUN's question to all jobs. JM_NO unless each verdict is JM_FITS. */
enum jm_status jm_match_ask(struct jm_match_run *run);

/* The usual way to print: as a record, or as an entry of a report. An empty answer is not shown. */
void jm_match_print_answer(struct jm_match_run *run, const struct jm_job *job,
                           const struct jm_class *class);

#endif

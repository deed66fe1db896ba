/* The linter: files in, findings or fixed files out. */
#ifndef JM_LINT_LINT_H
#define JM_LINT_LINT_H

#include "finding/finding.h"
#include "job/stream.h"
#include "record/table.h"

enum jm_lint_mode { JM_LINT_REPORT, JM_LINT_FIX, JM_LINT_DIFF };

struct jm_pool;

struct jm_lint_options {
    void *site; /* for the languages' hook lint */
    struct jm_version version;
    struct jm_output output;
    enum jm_lint_mode mode;
    bool unsafe_fixes;
    bool strict;                /* a warning fails too */
    struct jm_list ignored;     /* the ids of rules */
    const char *stdin_name;     /* NULL for <stdin> */
    struct jm_pool *partitions; /* NULL if scripts are checked against none */
};

/* Lint FILES, or with none standard input, and print the findings and a summary. */
enum jm_status jm_lint_files(const struct jm_lint_options *options, const struct jm_list *files);

/* Add to SOURCE, which READER has just given, what keeps its job out of the PARTITIONS. */
void jm_lint_fit(struct jm_pool *partitions, const struct jm_language *language,
                 struct jm_reader *reader, struct jm_source *source, struct jm_arena *scratch);

/* Fix TEXT as the file NAME would be, but print no finding. Return how many fixes there were. */
size_t jm_lint_fix(const struct jm_lint_options *options, const char *name, struct jm_buf *text);

#endif

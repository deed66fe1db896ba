/* The linter: files in, findings or fixed files out. */
#ifndef JM_LINT_LINT_H
#define JM_LINT_LINT_H

#include "finding/finding.h"
#include "job/stream.h"
#include "record/table.h"

enum jm_lint_mode { JM_LINT_REPORT, JM_LINT_FIX, JM_LINT_DIFF };

struct jm_lint_options {
    void *site; /* for the languages' hook lint */
    struct jm_version version;
    struct jm_output output;
    enum jm_lint_mode mode;
    bool unsafe_fixes;
    bool strict;            /* a warning fails too */
    struct jm_list ignored; /* the ids of rules */
    const char *stdin_name; /* NULL for <stdin> */
};

/* Lint FILES, or with none standard input, and print the findings and a summary. */
enum jm_status jm_lint_files(const struct jm_lint_options *options, const struct jm_list *files);

/* Fix TEXT as the file NAME would be, but print no finding. Return how many fixes there were. */
size_t jm_lint_fix(const struct jm_lint_options *options, const char *name, struct jm_buf *text);

#endif

/* Showing what fixes would change. */
#ifndef JM_LINT_DIFF_H
#define JM_LINT_DIFF_H

#include "base/error.h"
#include "base/str.h"

/* Print a unified diff of the file NAME from OLD to NEW. */
int jm_print_diff(const char *name, struct jm_str old, struct jm_str new, bool terminal, bool color,
                  struct jm_error *err);

#endif

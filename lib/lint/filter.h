/* Which findings count: --ignore, and the file's own "# jm-lint disable=RULE" comments. */
#ifndef JM_LINT_FILTER_H
#define JM_LINT_FILTER_H

#include "jdl/document.h"

/* Put JDL's findings in the order of their places, without those that are switched off. */
void jm_filter_findings(struct jm_jdl *jdl, const bool ignored[JM_RULE_COUNT]);

#endif

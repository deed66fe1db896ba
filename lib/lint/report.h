/* Findings and rules, for people and for programs. */
#ifndef JM_LINT_REPORT_H
#define JM_LINT_REPORT_H

#include "jdl/document.h"
#include "record/table.h"

/* Add FINDING, about JDL of the file NAME, to BUF: as an excerpt, a gcc line or a record. */
void jm_report_finding(struct jm_buf *buf, const struct jm_output *output, const char *name,
                       const struct jm_jdl *jdl, const struct jm_finding *finding);

/* Print what RULE is about, with its examples; JM_NO_RULE prints a line for each rule. */
void jm_explain_rule(enum jm_rule_id rule, const struct jm_output *output);

static inline enum jm_color jm_severity_color(enum jm_severity severity)
{
    return severity == JM_ERROR ? JM_RED : severity == JM_WARNING ? JM_YELLOW : JM_CYAN;
}

#endif

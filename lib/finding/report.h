/* Findings and rules, for people and for programs. */
#ifndef JM_FINDING_REPORT_H
#define JM_FINDING_REPORT_H

#include "base/error.h"
#include "base/str.h"
#include "finding/finding.h"
#include "record/table.h"

/* Add FINDING, about SOURCE of the file NAME, to BUF: as an excerpt, a gcc line or a record. One
 * with no span has its line and field in place of an excerpt. */
void jm_report_finding(struct jm_buf *buf, const struct jm_output *output, const char *name,
                       const struct jm_source *source, const struct jm_finding *finding);

/* Print what RULE is about, with its examples; or a line for each of RULES, up to a NULL. */
void jm_explain_rule(const struct jm_rule *rule, const struct jm_output *output);
void jm_list_rules(const struct jm_rule *const *rules, const struct jm_output *output);

/* The name of EFFECT in records; NULL for JM_HARMLESS. */
const char *jm_effect_name(enum jm_effect effect);

static inline enum jm_color jm_severity_color(enum jm_severity severity)
{
    static const enum jm_color colors[] = {JM_CYAN, JM_YELLOW, JM_RED};

    return colors[severity];
}

/* Print a unified diff of the file NAME from OLD to NEW. */
int jm_print_diff(const char *name, struct jm_str old, struct jm_str new, bool terminal, bool color,
                  struct jm_error *err);

#endif

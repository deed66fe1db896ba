/* A result as a record, and as text for people. Neither names the job, so equal jobs share them. */
#ifndef JM_MATCH_REPORT_H
#define JM_MATCH_REPORT_H

#include "match/result.h"

/* Add the keys of a match record, from "verdict" on. With EXPLAIN, every check is among them. */
void jm_result_write_keys(struct jm_buf *buf, struct jm_match_result *result, bool explain);

/* Add what follows the job's name and a colon. With EXPLAIN, it has the table of checks. */
void jm_result_write_text(struct jm_buf *buf, struct jm_match_result *result, bool explain,
                          bool color);

/* Add that table. */
void jm_result_write_table(struct jm_buf *buf, struct jm_match_result *result, bool color);

/* Why the job does not fit, in one line; NULL if it fits. */
const char *jm_result_reason(const struct jm_match_result *result);

/* Add "DIRAC 9, grid.cfg: 5 queues" as a line. */
void jm_pool_write_heading(struct jm_buf *buf, const struct jm_pool *pool, bool color);

/* Add "9 jobs: 6 fit, 2 nowhere, 1 refused" as a line. */
void jm_verdicts_write(struct jm_buf *buf, const int64_t counts[JM_VERDICTS]);

#endif

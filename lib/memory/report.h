/* Jobs' memory on standard output: a row for each, or their sums. */
#ifndef JM_MEMORY_REPORT_H
#define JM_MEMORY_REPORT_H

#include "job/listing.h"
#include "record/table.h"

extern const struct jm_column jm_memory_columns[];

/* What sums can be by. "job" joins the tasks of an array and the parts of a heterogeneous job. */
#define JM_SUM_KEYS "user,account,partition,state,name,basis,job"
enum { JM_NO_SUMS = -1 };

struct jm_memory_report;

/* SUM_BY is a place among JM_SUM_KEYS. OUTPUT is borrowed. Fails as jm_table_open() does. */
struct jm_memory_report *jm_memory_report_open(const struct jm_output *output, int sum_by,
                                               struct jm_error *err);

/* Add JOB to the report that CONTEXT is. It serves as a reader's emit. */
void jm_memory_report_add(void *context, const struct jm_job_status *job);

/* Print the sums, say what would tell the totals that are missing, and free REPORT. JM_NO if any
 * are. */
enum jm_status jm_memory_report_close(struct jm_memory_report *report);

#endif

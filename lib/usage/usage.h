/* What jm-mem prints: a row for each job or their sums, single sizes, and flags. */
#ifndef JM_USAGE_USAGE_H
#define JM_USAGE_USAGE_H

#include "base/input.h"
#include "job/request.h"
#include "listing/listing.h"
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

/* Adding jobs up, without taking what is unknown for zero. */

/* Start with {0}. An amount is JM_UNSET once a row has lacked it. */
struct jm_memory_sum {
    int64_t jobs; /* a waiting remainder counts as its tasks */
    int64_t unknown_rows;
    int64_t cpus;
    int64_t low_bytes, high_bytes; /* equal while all totals are known */
};

/* Return whether JOB's share is known exactly. */
bool jm_memory_sum_add(struct jm_memory_sum *sum, const struct jm_job_status *job);

/* SUM as if it were one job: its CPUs, and its total or bounds. */
struct jm_job_status jm_memory_sum_figures(const struct jm_memory_sum *sum);

/* Single sizes in, plain numbers out. */

struct jm_sizes {
    int64_t bare_unit;              /* of a number that has none; 0 makes that a fault */
    const struct jm_output *output; /* its size_unit, and whether records were asked for */
};

/* Print TEXT, a size or Slurm's TRES, on a line. If it is neither, the line is empty and the
 * result is why, as from jm_size_parse(). */
const char *jm_sizes_print(const struct jm_sizes *sizes, struct jm_str text);

/* The same for each line of IN. A blank line stays blank. */
void jm_sizes_read(const struct jm_sizes *sizes, struct jm_input *in);

/* jm-mem --flags-for and --learn. */

/* Print the flags that ask the target with SETTINGS (borrowed) for JOB's resources: quoted for the
 * shell, or AS_RECORD. Fails with JM_USAGE for a kind of target that takes none. */
int jm_flags_print(const struct jm_job *job, const json_t *settings, bool as_record,
                   struct jm_error *err);

/* Print the settings that the LSF job reports in FILES tell, as the configuration of the target
 * NAME, or AS_RECORD.
 * BSUB_FLAGS override those in the reports. JM_NO, with a probe job, if a setting stays open. */
enum jm_status jm_flags_learn(const char *name, const struct jm_list *files, const char *bsub_flags,
                              bool as_record);

#endif

/* What jm-mem prints: a row for each job, their sums or suggestions; single sizes; and flags. */
#ifndef JM_USAGE_USAGE_H
#define JM_USAGE_USAGE_H

#include "base/input.h"
#include "job/request.h"
#include "listing/listing.h"
#include "record/table.h"

extern const struct jm_column jm_memory_columns[];

/* The columns of a sum, which follow those that it is by. */
extern const struct jm_column jm_sum_columns[];

/* What sums can be by. "job" joins the tasks of an array and the parts of a heterogeneous job. */
#define JM_SUM_KEYS "user,account,partition,state,name,basis,job"

/* A report on the jobs of listings: its add() serves as a reader's emit, with the report as the
 * context. Its close() prints what is left, says what would tell the figures that are missing, and
 * frees it; the result is JM_NO if any are. */
struct jm_usage_report {
    void (*add)(void *report, const struct jm_job_status *job);
    enum jm_status (*close)(void *report);
};

/* OUTPUT is borrowed. Each fails as jm_table_open() does. KEYS are among JM_SUM_KEYS. */
struct jm_usage_report *jm_report_jobs(const struct jm_output *output, struct jm_error *err);
struct jm_usage_report *jm_report_sums(const struct jm_output *output, const struct jm_list *keys,
                                       struct jm_error *err);
struct jm_usage_report *jm_report_suggestions(const struct jm_output *output, struct jm_error *err);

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

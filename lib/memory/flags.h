/* jm-mem --flags-for and --learn. */
#ifndef JM_MEMORY_FLAGS_H
#define JM_MEMORY_FLAGS_H

#include "job/request.h"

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

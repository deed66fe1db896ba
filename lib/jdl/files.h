/* Writing jobs as JDL for users: one to standard output, or a file each in a directory. */
#ifndef JM_JDL_FILES_H
#define JM_JDL_FILES_H

#include "jdl/stream.h"

/* Write the jobs of SOURCE that CHECK, given CONTEXT, passes. With no DIRECTORY, a second job is
 * bad usage and nothing is written. */
enum jm_status jm_jdl_write_files(const struct jm_job_source *source, const char *directory,
                                  jm_job_fn *check, void *context);

#endif

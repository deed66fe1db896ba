/* A line on standard error, if that is a terminal, that shows how far a long task has come. */
#ifndef JM_SUBMIT_PROGRESS_H
#define JM_SUBMIT_PROGRESS_H

#include "base/common.h"

/* Show "[###...] 3/10 WHAT". Clear it before printing anything else. */
void jm_progress(size_t done, size_t total, const char *what);
void jm_progress_clear(void);

#endif

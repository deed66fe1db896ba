/* Changing the content of a user's file, and nothing else about it. */
#ifndef JM_BASE_REWRITE_H
#define JM_BASE_REWRITE_H

#include <sys/stat.h>

#include "base/error.h"
#include "base/str.h"

/* Give the file that PATH leads to the content TEXT. Its owner, mode, ACL and hard links stay.
 * SEEN is the file as it was before it was read: if it has changed since, fail with JM_NO. */
int jm_file_rewrite(const char *path, const struct stat *seen, struct jm_str text,
                    struct jm_error *err);

#endif

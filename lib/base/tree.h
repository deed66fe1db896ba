/* Copying and removing files and whole directories. */
#ifndef JM_BASE_TREE_H
#define JM_BASE_TREE_H

#include "base/error.h"

/* Add all of the file FROM to the file TO, at TO's position; -1 with errno set on failure. */
int jm_copy_bytes(int from, int to);

/* Copy the file or directory FROM to the new path TO, following links. Files keep their
 * permissions, as far as the umask allows. A directory that holds itself, or holds TO, is an
 * error, and so is a pipe or a device. */
int jm_tree_copy(const char *from, const char *to, struct jm_error *err);

/* Remove PATH and all below it, as far as that is possible. Links are not followed. */
void jm_tree_remove(const char *path);

#endif

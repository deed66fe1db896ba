/* Copying and removing files and whole directories. */
#ifndef JM_BASE_TREE_H
#define JM_BASE_TREE_H

#include "base/error.h"

/* Add all of the file FROM to the file TO, at TO's position; -1 with errno set on failure. */
int jm_copy_bytes(int from, int to);

/* What becomes of the symbolic links inside a directory. */
enum jm_links { JM_FOLLOW_LINKS, JM_KEEP_LINKS };

/* Copy the file or directory FROM to the new path TO, with its times and the permissions that
 * jm_copy_permissions() allows. A fault of the source is JM_NO: what cannot be read, a pipe or a
 * device, a link that is to be followed and leads nowhere, or a directory that holds itself or TO.
 */
int jm_tree_copy(const char *from, const char *to, enum jm_links links, struct jm_error *err);

/* Fail as jm_tree_copy() would for a fault of the source. */
int jm_tree_check(const char *from, enum jm_links links, struct jm_error *err);

/* Remove PATH and all below it, as far as that is possible. Links are not followed. */
void jm_tree_remove(const char *path);

#endif

/* Files and directories: writing, copying and removing them, and who may read a copy. */
#ifndef JM_BASE_FILE_H
#define JM_BASE_FILE_H

#include <sys/stat.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/buf.h"
#include "base/error.h"
#include "base/str.h"

/* Write all of TEXT; on failure return -1 with errno set. */
int jm_write_all(int fd, struct jm_str text);

/* Make the directory PATH and those above it that are missing. */
int jm_make_directories(const char *path, mode_t mode, struct jm_error *err);

/* Make a new file that holds TEXT. One that exists is an error; a failure leaves nothing. */
int jm_file_create(const char *path, struct jm_str text, mode_t mode, struct jm_error *err);

/* Add all of the file PATH to TEXT; on failure return -1 with errno set. */
int jm_file_read(const char *path, struct jm_buf *text);

/* The first bytes of the file PATH, at most ROOM, read into BYTES; none if it cannot be read. */
struct jm_str jm_file_head(const char *path, char *bytes, size_t room);

/* The last bytes of the regular file PATH, at most MOST, in ARENA; {NULL, 0} if there is no such
 * file. */
struct jm_str jm_file_end(const char *path, size_t most, struct jm_arena *arena);

/* Whether HEAD begins a script whose Windows line end would spoil its interpreter's name. */
bool jm_is_crlf_script(struct jm_str head);

/* What comes before the last slash of PATH, which has one; in ARENA. */
const char *jm_directory_of(const char *path, struct jm_arena *arena);

/* What follows the last slash of PATH. */
static inline const char *jm_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* The permission bits that COPY, which exists, may have if it holds what SOURCE does. Those of the
 * group and of others are left out unless all of these people can get at SOURCE too. The umask is
 * applied. */
mode_t jm_copy_permissions(const char *source, const char *copy);

mode_t jm_umask(void);

/* Give the file that PATH leads to the content TEXT. Its owner, mode, ACL and hard links stay.
 * SEEN is the file as it was before it was read: if it has changed since, fail with JM_NO. */
int jm_file_rewrite(const char *path, const struct stat *seen, struct jm_str text,
                    struct jm_error *err);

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

/* PATH from the root, in ARENA if it is not so already. */
const char *jm_absolute_path(const char *path, struct jm_arena *arena);

#endif

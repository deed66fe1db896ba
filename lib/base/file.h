/* Writing files, and looking into scripts. */
#ifndef JM_BASE_FILE_H
#define JM_BASE_FILE_H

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

#endif

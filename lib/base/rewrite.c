/* The new text goes into a draft beside the file. If the draft can be made like the file in every
 * way, it takes the file's place all at once. If not, the file is overwritten, and the draft is
 * what a crash would leave to recover from. */
#include "base/file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/buf.h"

static bool is_unchanged(const char *path, const struct stat *seen)
{
    struct stat now;

    return stat(path, &now) == 0 && now.st_dev == seen->st_dev && now.st_ino == seen->st_ino &&
           now.st_size == seen->st_size && now.st_ctim.tv_sec == seen->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == seen->st_ctim.tv_nsec;
}

/* An ACL is one of the extended attributes. */
static bool copy_attributes(const char *path, int draft)
{
    static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t length = listxattr(path, names, sizeof names);

    fremovexattr(draft, "system.posix_acl_access"); /* which it may have from its directory */
    for (const char *name = names; name < names + JM_MAX(length, 0); name += strlen(name) + 1) {
        ssize_t size = getxattr(path, name, value, sizeof value);
        if (size < 0 || fsetxattr(draft, name, value, (size_t)size, 0) < 0)
            return false;
    }
    return true;
}

static bool make_alike(const char *path, const struct stat *old, int draft)
{
    return old->st_nlink == 1 && fchown(draft, old->st_uid, old->st_gid) == 0 &&
           copy_attributes(path, draft) && fchmod(draft, old->st_mode & ALLPERMS) == 0;
}

static int overwrite(const char *path, struct jm_str text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);

    if (fd < 0)
        return -1;
    bool written =
        jm_write_all(fd, text) == 0 && ftruncate(fd, (off_t)text.n) == 0 && fsync(fd) == 0;
    return close(fd) == 0 && written ? 0 : -1;
}

/* REAL is PATH without links. The file DRAFT, open as FD, holds TEXT. */
static int replace(const char *path, const char *real, const struct stat *seen, const char *draft,
                   int fd, struct jm_str text, struct jm_error *err)
{
    bool alike = make_alike(real, seen, fd);

    if (!is_unchanged(real, seen))
        jm_fail(err, JM_NO, "'%s' changed while it was being fixed, so no fix was saved", path);
    else if (alike && rename(draft, real) < 0)
        jm_fail_errno(err, "cannot rewrite '%s'", path);
    else if (!alike && overwrite(real, text) < 0)
        return jm_fail_errno(err, "cannot rewrite '%s', whose new text is in '%s'", path, draft);
    unlink(draft);
    return err->status ? -1 : 0;
}

int jm_file_rewrite(const char *path, const struct stat *seen, struct jm_str text,
                    struct jm_error *err)
{
    char *real = realpath(path, NULL);
    struct jm_buf draft = {0};
    int fd = -1, result;

    if (real && access(real, W_OK) == 0) {
        jm_buf_printf(&draft, "%.*s.jm-XXXXXX", (int)(jm_base_name(real) - real), real);
        fd = mkostemp(jm_buf_cstr(&draft), O_CLOEXEC);
    }
    if (fd >= 0 && jm_write_all(fd, text) == 0 && fsync(fd) == 0) {
        result = replace(path, real, seen, draft.p, fd, text, err);
    } else {
        result = jm_fail_errno(err, "cannot rewrite '%s'", path);
        if (fd >= 0)
            unlink(draft.p);
    }
    if (fd >= 0)
        close(fd);
    jm_buf_release(&draft);
    free(real);
    return result;
}

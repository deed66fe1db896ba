#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/buf.h"

enum { COPY_STEP = 1 << 30, OPEN_DIRECTORIES = 16 };

int jm_copy_bytes(int from, int to)
{
    off_t offset = 0;
    ssize_t copied;

    do
        copied = sendfile(to, from, &offset, COPY_STEP);
    while (copied > 0 || (copied < 0 && errno == EINTR));
    return (int)copied;
}

/* Why ENTRY cannot be copied, or NULL. TOP is the copy's own first directory, once that is made. */
static const char *fault_of(const FTSENT *entry, enum jm_links links, const struct stat *top)
{
    const struct stat *info = entry->fts_statp;

    switch (entry->fts_info) {
    case FTS_F:
        return access(entry->fts_path, R_OK) < 0 ? strerror(errno) : NULL;
    case FTS_D:
        if (info->st_dev == top->st_dev && info->st_ino == top->st_ino)
            return "the destination is inside it";
        return NULL;
    case FTS_DP:
    case FTS_SL:
        return NULL;
    case FTS_DC:
        return "it is a link to a directory above it";
    case FTS_SLNONE:
        return "it is a link that leads nowhere";
    case FTS_DEFAULT:
        return links == JM_KEEP_LINKS ? NULL : "it is neither a file nor a directory";
    default:
        return strerror(entry->fts_errno);
    }
}

static int copy_file(const char *from, const char *to)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int result = out < 0 ? -1 : jm_copy_bytes(in, out);

    if (out >= 0 && close(out) < 0)
        result = -1;
    if (in >= 0)
        close(in);
    return result;
}

static int copy_link(const char *from, const char *to)
{
    char destination[PATH_MAX] = {0};

    return readlink(from, destination, sizeof destination - 1) < 0 ? -1 : symlink(destination, to);
}

/* A copy is private until it has its permissions. A directory keeps the set-group-id bit that it
 * was made with, and stays writable so that it can be filled and removed. */
static int copy_entry(const FTSENT *entry, const char *to)
{
    mode_t mode = entry->fts_statp->st_mode;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, entry->fts_statp->st_mtim};
    struct stat made;

    switch (entry->fts_info) {
    case FTS_F:
        if (copy_file(entry->fts_path, to) < 0 || utimensat(AT_FDCWD, to, times, 0) < 0)
            return -1;
        return chmod(to, mode & jm_copy_permissions(entry->fts_path, to));
    case FTS_D:
        if (mkdir(to, S_IRWXU) < 0 || stat(to, &made) < 0)
            return -1;
        mode &= jm_copy_permissions(entry->fts_path, to);
        return chmod(to, mode | S_IRWXU | (made.st_mode & S_ISGID));
    case FTS_DP:
        return utimensat(AT_FDCWD, to, times, 0);
    case FTS_SL:
        return copy_link(entry->fts_path, to);
    default:
        return 0;
    }
}

/* With no TO, only look. */
static int walk(const char *from, const char *to, enum jm_links links, struct jm_error *err)
{
    int options = links == JM_KEEP_LINKS ? FTS_PHYSICAL | FTS_COMFOLLOW : FTS_LOGICAL;
    FTS *tree = fts_open((char *[]){(char *)from, NULL}, options | FTS_NOCHDIR, NULL);
    struct jm_buf path = {0};
    struct stat top = {0};
    int result = 0;

    if (!tree)
        return jm_fail_errno(err, "cannot copy '%s'", from);
    for (const FTSENT *entry; result == 0 && (entry = fts_read(tree));) {
        const char *below = entry->fts_path + strlen(from), *fault = fault_of(entry, links, &top);
        if (fault)
            result = jm_fail(err, JM_NO, "cannot copy '%s': %s", entry->fts_path, fault);
        if (fault || !to)
            continue;
        path.n = 0;
        jm_buf_printf(&path, "%s%s%s", to, *below && *below != '/' ? "/" : "", below);
        if (copy_entry(entry, jm_buf_cstr(&path)) < 0)
            result = jm_fail_errno(err, "cannot copy '%s' to '%s'", entry->fts_path, path.p);
        else if (entry->fts_level == FTS_ROOTLEVEL)
            stat(to, &top);
    }
    fts_close(tree);
    jm_buf_release(&path);
    return result;
}

int jm_tree_copy(const char *from, const char *to, enum jm_links links, struct jm_error *err)
{
    return walk(from, to, links, err);
}

int jm_tree_check(const char *from, enum jm_links links, struct jm_error *err)
{
    return walk(from, NULL, links, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    remove(path);
    return 0;
}

void jm_tree_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

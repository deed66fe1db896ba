#include "base/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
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

static int copy_file(const char *from, const char *to, mode_t mode)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & ACCESSPERMS);
    int result = out < 0 ? -1 : jm_copy_bytes(in, out);

    if (out >= 0 && close(out) < 0)
        result = -1;
    if (in >= 0)
        close(in);
    return result;
}

/* TOP is the copy's own first directory, once that is made. */
static int copy_entry(const FTSENT *entry, const char *to, struct stat *top)
{
    const struct stat *from = entry->fts_statp;

    switch (entry->fts_info) {
    case FTS_F:
        return copy_file(entry->fts_path, to, from->st_mode);
    case FTS_DP:
        return 0;
    case FTS_D:
        if (entry->fts_level == FTS_ROOTLEVEL)
            return mkdir(to, ACCESSPERMS) < 0 ? -1 : stat(to, top);
        if (from->st_dev != top->st_dev || from->st_ino != top->st_ino)
            return mkdir(to, ACCESSPERMS);
        /* fall through */
    case FTS_DC:
        errno = ELOOP;
        return -1;
    case FTS_SLNONE:
        errno = ENOENT;
        return -1;
    default:
        errno = entry->fts_errno ? entry->fts_errno : ENOTSUP;
        return -1;
    }
}

int jm_tree_copy(const char *from, const char *to, struct jm_error *err)
{
    FTS *walk = fts_open((char *[]){(char *)from, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    struct jm_buf path = {0};
    struct stat top = {0};
    int result = 0;

    if (!walk)
        return jm_fail_errno(err, "cannot copy '%s'", from);
    for (const FTSENT *entry; result == 0 && (entry = fts_read(walk));) {
        const char *below = entry->fts_path + strlen(from);
        path.n = 0;
        jm_buf_printf(&path, "%s%s%s", to, *below && *below != '/' ? "/" : "", below);
        if (copy_entry(entry, jm_buf_cstr(&path), &top) < 0)
            result = jm_fail_errno(err, "cannot copy '%s' to '%s'", entry->fts_path, path.p);
    }
    fts_close(walk);
    jm_buf_release(&path);
    return result;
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

#include "systems/dirac/sandbox.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"

enum {
    BLOCK = 1 << 16,
    HEADER_BYTES = 2048,   /* at most, with a long name and padding */
    FIXED_TIME = 946684800 /* 2000-01-01: a zip file cannot hold times before 1980 */
};

/* With no writer, a walk only measures. */
struct packing {
    struct jm_store store;
    struct archive *writer;
    struct jm_buf *archive;
    int64_t bytes;
};

static la_ssize_t take_bytes(struct archive *writer, void *archive, const void *bytes, size_t count)
{
    (void)writer;
    jm_buf_add(archive, (struct jm_str){bytes, count});
    return (la_ssize_t)count;
}

/* These return 0 or an errno. */
static int add_content(struct packing *packing, const FTSENT *file)
{
    int fd = open(file->fts_path, O_RDONLY | O_CLOEXEC), failure = fd < 0 ? errno : 0;
    char block[BLOCK];

    for (int64_t left = file->fts_statp->st_size; !failure && packing->writer && left > 0;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block));
        if (got <= 0)
            failure = got ? errno : ENODATA;
        else if (archive_write_data(packing->writer, block, (size_t)got) != got)
            failure = EAGAIN; /* it grew */
        else if ((int64_t)packing->archive->n > packing->store.largest)
            break;
        left -= got;
    }
    if (fd >= 0)
        close(fd);
    return failure;
}

static int add_member(struct packing *packing, const FTSENT *file, const char *name)
{
    bool is_directory = file->fts_info == FTS_D;

    if (packing->store.keeps_links && (file->fts_info == FTS_SL || file->fts_info == FTS_DEFAULT))
        return 0; /* it would be a mere header */
    if (file->fts_info == FTS_DC || file->fts_info == FTS_SLNONE)
        return file->fts_info == FTS_DC ? ELOOP : ENOENT;
    if (!is_directory && file->fts_info != FTS_F)
        return file->fts_errno ? file->fts_errno : ENOTSUP;
    int64_t size = is_directory ? 0 : file->fts_statp->st_size;
    packing->bytes += size + HEADER_BYTES;
    if (packing->writer) {
        struct archive_entry *entry = jm_must(archive_entry_new());
        bool runs = is_directory || file->fts_statp->st_mode & S_IXUSR;
        mode_t mode = runs ? 0755 : 0644;
        if (!(file->fts_statp->st_mode & S_IROTH))
            mode &= S_IRWXU;
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, (is_directory ? AE_IFDIR : AE_IFREG) | mode);
        archive_entry_set_size(entry, size);
        archive_entry_set_mtime(entry, FIXED_TIME, 0);
        int written = archive_write_header(packing->writer, entry);
        archive_entry_free(entry);
        if (written < ARCHIVE_WARN)
            return EINVAL;
    }
    return is_directory ? 0 : add_content(packing, file);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int check_size(const struct packing *packing, struct jm_error *err)
{
    if (!packing->archive || (int64_t)packing->archive->n <= packing->store.largest)
        return 0;
    return jm_fail(err, JM_NO,
                   "the input sandbox is above %s when packed; put large files on grid storage, "
                   "and name them as LFN:/...",
                   jm_size_label(packing->store.largest).text);
}

static int walk(struct packing *packing, const struct jm_list *paths, struct jm_error *err)
{
    int links = packing->store.keeps_links ? FTS_PHYSICAL | FTS_COMFOLLOW : FTS_LOGICAL;
    int result = 0;

    for (size_t i = 0; result == 0 && i < paths->count; i++) {
        char *top = (char *)paths->items[i];
        FTS *tree = fts_open((char *[]){top, NULL}, links | FTS_NOCHDIR, by_name);
        if (!tree)
            return jm_fail_errno(err, "cannot pack '%s'", top);
        for (const FTSENT *file; result == 0 && (file = fts_read(tree));) {
            const char *name = file->fts_path + (jm_base_name(top) - top);
            int failure = file->fts_info == FTS_DP ? 0 : add_member(packing, file, name);
            result = failure ? jm_fail(err, JM_NO, "cannot pack '%s' into the sandbox: %s",
                                       file->fts_path, strerror(failure))
                             : check_size(packing, err);
        }
        fts_close(tree);
    }
    return result;
}

int jm_sandbox_pack(const struct jm_list *paths, struct jm_store store, struct jm_buf *archive,
                    struct jm_error *err)
{
    struct packing packing = {store, jm_must(archive_write_new()), archive};
    struct archive *writer = packing.writer;

    /* GNU's format takes a name's bytes as they are, whatever the locale. */
    bool opened = archive_write_set_format_gnutar(writer) == ARCHIVE_OK &&
                  archive_write_add_filter_bzip2(writer) >= ARCHIVE_WARN &&
                  archive_write_set_bytes_in_last_block(writer, 1) == ARCHIVE_OK &&
                  archive_write_open(writer, archive, NULL, take_bytes, NULL) == ARCHIVE_OK;
    int result = opened ? walk(&packing, paths, err) : 0;
    if (result < 0)
        archive_write_fail(writer); /* or it would pad the unfinished member to its end */
    if ((!opened || archive_write_close(writer) != ARCHIVE_OK) && result == 0)
        result = jm_fail(err, JM_IO, "cannot pack a sandbox: %s", archive_error_string(writer));
    archive_write_free(writer);
    return result < 0 ? -1 : check_size(&packing, err);
}

int jm_sandbox_check(const struct jm_list *paths, struct jm_store store, struct jm_error *err)
{
    struct packing measure = {store};
    struct jm_buf archive = {0};
    int result = walk(&measure, paths, err);

    /* bzip2 adds at most a hundredth. */
    if (result == 0 && measure.bytes + measure.bytes / 50 > store.largest)
        result = jm_sandbox_pack(paths, store, &archive, err);
    jm_buf_release(&archive);
    return result;
}

/* Whether PATH, which may be NULL, stays inside from the directory of the member FROM. It may climb
 * only at its start, since any later step could be a link. */
static bool stays_inside(const char *path, const char *from)
{
    struct jm_str rest = jm_str_of(from), step;
    int depth = -1; /* its own name is no directory */

    while (jm_str_cut(&rest, '/', &step))
        depth += step.n && !jm_str_is(step, ".");
    for (rest = jm_str_of(path); jm_str_cut(&rest, '/', &step);) {
        if (!jm_str_is(step, ".."))
            depth = 0;
        else if (--depth < 0)
            return false;
    }
    return !path || *path != '/';
}

static int unpack_member(struct archive *reader, struct archive_entry *entry, const char *folder,
                         struct jm_arena *arena, struct jm_error *err)
{
    const int safely = ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT;
    const char *name = jm_arena_strdup(arena, archive_entry_pathname(entry));
    const char *twin = archive_entry_hardlink(entry);
    mode_t type = archive_entry_filetype(entry);
    struct stat info;

    if (!name || !stays_inside(name, "") || !stays_inside(twin, "") ||
        !stays_inside(archive_entry_symlink(entry), name))
        return jm_fail(err, JM_NO, "'%s' in its sandbox leads outside", name ? name : "");
    twin = twin ? jm_arena_printf(arena, "%s/%s", folder, twin) : NULL;
    /* A second name for a link would lead somewhere else than the first. */
    if (twin ? lstat(twin, &info) < 0 || !S_ISREG(info.st_mode)
             : type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK)
        return jm_fail(err, JM_NO, "'%s' in its sandbox is not a file", name);
    archive_entry_set_pathname(entry, jm_arena_printf(arena, "%s/%s", folder, name));
    if (twin)
        archive_entry_set_hardlink(entry, twin);
    archive_entry_set_perm(entry, archive_entry_perm(entry) | (type == AE_IFDIR ? S_IRWXU : 0));
    if (archive_read_extract(reader, entry, safely) == ARCHIVE_OK)
        return 0;
    int cause = archive_errno(reader);
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        return jm_fail(err, JM_IO, "cannot unpack '%s': %s", name, strerror(cause));
    return jm_fail(err, JM_NO, "cannot unpack '%s': %s", name, archive_error_string(reader));
}

int jm_sandbox_unpack(struct jm_str archive, const char *folder, struct jm_error *err)
{
    struct archive *reader = jm_must(archive_read_new());
    struct archive_entry *entry;
    struct jm_arena arena = {0};
    int result = 0;

    archive_read_support_format_tar(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_zstd(reader);
    int step = archive_read_open_memory(reader, archive.p, archive.n);
    while (result == 0 && (step == ARCHIVE_OK || step == ARCHIVE_WARN)) {
        /* A warning is about a name that the locale cannot spell; its bytes are kept. */
        step = archive_read_next_header(reader, &entry);
        if (step == ARCHIVE_OK || step == ARCHIVE_WARN)
            result = unpack_member(reader, entry, folder, &arena, err);
        jm_arena_reset(&arena);
    }
    if (result == 0 && step != ARCHIVE_EOF)
        result = jm_fail(err, JM_NO, "its sandbox is damaged: %s", archive_error_string(reader));
    archive_read_free(reader);
    jm_arena_release(&arena);
    return result;
}

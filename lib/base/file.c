#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int jm_write_all(int fd, struct jm_str text)
{
    while (text.n) {
        ssize_t written = write(fd, text.p, text.n);
        if (written < 0 && errno != EINTR)
            return -1;
        text = jm_str_after(text, written < 0 ? 0 : (size_t)written);
    }
    return 0;
}

int jm_make_directories(const char *path, mode_t mode, struct jm_error *err)
{
    char *prefix = jm_must(strdup(path));
    size_t end = 0;
    int result = 0;

    do {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");
        prefix[end] = '\0';
        if (mkdir(prefix, mode) < 0 && errno != EEXIST)
            result = jm_fail_errno(err, "cannot make the directory '%s'", prefix);
        prefix[end] = path[end];
    } while (result == 0 && path[end]);
    free(prefix);
    return result;
}

int jm_file_create(const char *path, struct jm_str text, mode_t mode, struct jm_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

    if (fd < 0)
        return jm_fail_errno(err, "cannot create '%s'", path);
    int written = jm_write_all(fd, text);
    if (close(fd) == 0 && written == 0)
        return 0;
    jm_fail_errno(err, "cannot write '%s'", path);
    unlink(path);
    return -1;
}

int jm_file_read(const char *path, struct jm_buf *text)
{
    enum { BLOCK = 1 << 16 };
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got;

    if (fd < 0)
        return -1;
    while ((got = TEMP_FAILURE_RETRY(read(fd, jm_buf_reserve(text, BLOCK), BLOCK))) > 0)
        text->n += (size_t)got;
    close(fd);
    return (int)got;
}

struct jm_str jm_file_head(const char *path, char *bytes, size_t room)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t got = fd < 0 ? 0 : read(fd, bytes, room);

    if (fd >= 0)
        close(fd);
    return (struct jm_str){bytes, (size_t)JM_MAX(got, 0)};
}

bool jm_is_crlf_script(struct jm_str head)
{
    struct jm_str line;

    return jm_str_starts(head, "#!") && jm_str_cut(&head, '\n', &line) && jm_str_ends(line, "\r");
}

const char *jm_directory_of(const char *path, struct jm_arena *arena)
{
    return jm_arena_copy(arena, jm_str_range(path, strrchr(path, '/')));
}

struct jm_str jm_file_end(const char *path, size_t most, struct jm_arena *arena)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct jm_str text = {0};
    struct stat info;

    if (fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode)) {
        size_t size = JM_MIN((size_t)info.st_size, most);
        char *bytes = jm_arena_alloc(arena, size + 1);
        ssize_t got = pread(fd, bytes, size, info.st_size - (off_t)size);
        text = (struct jm_str){bytes, (size_t)JM_MAX(got, 0)};
    }
    if (fd >= 0)
        close(fd);
    return text;
}

const char *jm_absolute_path(const char *path, struct jm_arena *arena)
{
    char *cwd = *path == '/' ? NULL : getcwd(NULL, 0);

    if (cwd)
        path = strcmp(path, ".") == 0 ? jm_arena_strdup(arena, cwd)
                                      : jm_arena_printf(arena, "%s/%s", cwd, path);
    free(cwd);
    return path;
}

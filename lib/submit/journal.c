#include "submit/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/out.h"
#include "base/process.h"
#include "base/units.h"
#include "record/read.h"
#include "record/write.h"

#define UNFINISHED "unfinished-"
#define SUFFIX ".jsonl"
#define ENDS "ends"
#define DAY_FOLDER "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
#define DRAFT "draft-"

enum { LOCK_POLL_MS = 50, QUIET_WAIT_MS = 1000 };

int jm_journal_spool(struct jm_batch *batch, struct jm_error *err)
{
    char *path = jm_arena_printf(&batch->arena, "%s/jm-XXXXXX", jm_getenv("TMPDIR", "/tmp"));

    if ((batch->fd = mkostemp(path, O_CLOEXEC)) < 0)
        return jm_fail_errno(err, "cannot create '%s' (TMPDIR chooses the place)", path);
    unlink(path);
    return 0;
}

static const char *unfinished_path(const char *state, const char *name, struct jm_arena *arena)
{
    return jm_arena_printf(arena, "%s/" UNFINISHED "%s" SUFFIX, state, name);
}

const char *jm_journal_name_in(const char *path, struct jm_arena *arena)
{
    const char *name = strrchr(path, '-') + 1;

    return jm_arena_copy(arena, (struct jm_str){name, strcspn(name, ".")});
}

const char *jm_journal_ends_path(const char *name, struct jm_arena *arena, struct jm_error *err)
{
    const char *state = jm_state_directory(arena, err);

    return state ? jm_arena_printf(arena, "%s/" ENDS "/%s" SUFFIX, state, name) : NULL;
}

/* Each jm-submit locks one byte of the file "senders", at a place that its batch's name gives.
 * Open that file, and set LOCK to the byte. */
static int open_senders(const struct jm_batch *batch, struct flock *lock)
{
    enum { LETTERS_AND_DIGITS = 36 };
    struct jm_arena arena = {0};
    struct jm_error ignored = {0};
    const char *state = jm_state_directory(&arena, &ignored);
    int fd = state ? open(jm_arena_printf(&arena, "%s/senders", state),
                          O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)
                   : -1;

    *lock = (struct flock){.l_type = F_WRLCK, .l_len = 1};
    lock->l_start = strtoll(jm_batch_name(batch), NULL, LETTERS_AND_DIGITS) % INT32_MAX;
    jm_error_clear(&ignored);
    jm_arena_release(&arena);
    return fd;
}

bool jm_journal_is_attended(const struct jm_batch *batch)
{
    struct flock lock;
    int fd = open_senders(batch, &lock);
    bool attended = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

    if (fd >= 0)
        close(fd);
    return attended;
}

static int write_line(int fd, const json_t *record, off_t *size)
{
    struct jm_buf line = {0};

    jm_json_value(&line, record);
    jm_buf_putc(&line, '\n');
    int result = jm_write_all(fd, jm_buf_str(&line));
    *size += (off_t)line.n;
    jm_buf_release(&line);
    return result;
}

static void sync_directory(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0) {
        fsync(fd); /* not every file system can */
        close(fd);
    }
}

/* The file gets its name only when it is whole and locked. */
int jm_journal_create(struct jm_batch *batch, int *presence, struct jm_error *err)
{
    const char *state = jm_state_directory(&batch->arena, err);
    struct flock lock;
    off_t start = 0;

    if (!state || jm_make_directories(state, S_IRWXU, err) < 0)
        return -1;
    if ((*presence = open_senders(batch, &lock)) >= 0)
        fcntl(*presence, F_SETLK, &lock); /* without it, the same jobs are merely refused sooner */
    const char *path = unfinished_path(state, jm_batch_name(batch), &batch->arena);
    char *draft = jm_arena_printf(&batch->arena, "%s/" DRAFT "XXXXXX", state);
    int fd = mkostemp(draft, O_CLOEXEC);
    bool made = fd >= 0 && flock(fd, LOCK_EX) == 0 && write_line(fd, batch->head, &start) == 0 &&
                jm_copy_bytes(batch->fd, fd) == 0 && fdatasync(fd) == 0 && link(draft, path) == 0;
    if (!made)
        jm_fail_errno(err, "cannot write the journal in '%s'", state);
    if (fd < 0)
        return -1;
    unlink(draft);
    close(made ? batch->fd : fd);
    if (!made)
        return -1;
    batch->is_unfinished = true;
    batch->path = path;
    batch->fd = fd;
    batch->jobs_start = start;
    batch->size = lseek(fd, 0, SEEK_END);
    return 0;
}

static int append(struct jm_batch *batch, const json_t *record, bool sync, struct jm_error *err)
{
    off_t size = batch->size;
    int fd = batch->fd;

    /* What lies past the last whole line was cut short. */
    if ((lseek(fd, 0, SEEK_END) == size ||
         (ftruncate(fd, size) == 0 && lseek(fd, size, SEEK_SET) == size)) &&
        write_line(fd, record, &size) == 0 && (!sync || fdatasync(fd) == 0)) {
        batch->size = size;
        return 0;
    }
    return jm_fail_errno(err, "cannot write the journal '%s'", batch->path);
}

int jm_journal_add(struct jm_batch *batch, json_t *record, bool sync, struct jm_error *err)
{
    int result = append(batch, record, sync, err);

    if (sync && !batch->last_intent) /* the journal's name must be safe before the first send */
        sync_directory(jm_directory_of(batch->path, &batch->arena));
    if (result == 0 || strcmp(jm_json_get_text(record, "kind"), "intent") != 0)
        jm_batch_apply(batch, record);
    json_decref(record);
    return result;
}

/* Add the paths of what in FOLDER matches PATTERN, in order. */
static int list(const char *folder, const char *pattern, struct jm_list *paths,
                struct jm_arena *arena, struct jm_error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);

    if (count < 0)
        return errno == ENOENT ? 0 : jm_fail_errno(err, "cannot read the journal in '%s'", folder);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, 0) == 0)
            jm_list_add(paths, arena, jm_arena_printf(arena, "%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return 0;
}

/* The name of the folder for the day that was DAYS ago. */
static struct jm_label day_name(int days)
{
    time_t then = time(NULL) - (time_t)days * JM_DAY_S;
    struct jm_label name;
    struct tm parts;

    strftime(name.text, sizeof name.text, "%Y-%m-%d", gmtime_r(&then, &parts));
    return name;
}

static time_t change_time(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 ? info.st_mtime : 0;
}

/* Remove the days that have grown old, the ends of their jobs, and drafts that a crash has left. */
static void prune(const char *state, struct jm_arena *arena)
{
    struct jm_list days = {0}, drafts = {0}, ends = {0};
    struct jm_error ignored = {0};
    time_t now = time(NULL);

    list(state, DAY_FOLDER, &days, arena, &ignored);
    for (size_t i = 0; i < days.count; i++)
        if (strcmp(jm_base_name(days.items[i]), day_name(JM_JOURNAL_DAYS).text) < 0)
            jm_tree_remove(days.items[i]);
    list(state, DRAFT "*", &drafts, arena, &ignored);
    for (size_t i = 0; i < drafts.count; i++)
        if (change_time(drafts.items[i]) < now - JM_DAY_S)
            unlink(drafts.items[i]);
    list(jm_arena_printf(arena, "%s/" ENDS, state), "*" SUFFIX, &ends, arena, &ignored);
    for (size_t i = 0; i < ends.count; i++) {
        const char *batch =
            jm_arena_printf(arena, "%s/" UNFINISHED "%s", state, jm_base_name(ends.items[i]));
        if (change_time(ends.items[i]) < now - (time_t)(JM_JOURNAL_DAYS + 1) * JM_DAY_S &&
            access(batch, F_OK) < 0)
            unlink(ends.items[i]);
    }
    jm_error_clear(&ignored);
}

int jm_journal_finish(struct jm_batch *batch, struct jm_error *err)
{
    const char *state = jm_state_directory(&batch->arena, err);
    struct timespec now;

    if (!state)
        return -1;
    const char *day = jm_arena_printf(&batch->arena, "%s/%s", state, day_name(0).text);
    clock_gettime(CLOCK_REALTIME, &now);
    const char *path = jm_arena_printf(&batch->arena, "%s/%" PRId64 ".%09ld-%s" SUFFIX, day,
                                       (int64_t)now.tv_sec, now.tv_nsec, jm_batch_name(batch));
    if (access(day, F_OK) < 0) /* once a day is enough */
        prune(state, &batch->arena);
    if (jm_make_directories(day, S_IRWXU, err) < 0)
        return -1;
    if (rename(batch->path, path) < 0)
        return jm_fail_errno(err, "cannot move the journal '%s'", batch->path);
    batch->path = path;
    batch->is_unfinished = false;
    return 0;
}

static int by_age(const void *a, const void *b)
{
    time_t first = change_time(*(const char *const *)a);
    time_t second = change_time(*(const char *const *)b);

    return (first > second) - (first < second);
}

int jm_journal_unfinished(struct jm_list *paths, struct jm_arena *arena, struct jm_error *err)
{
    const char *state = jm_state_directory(arena, err);
    size_t before = paths->count;

    if (!state || list(state, UNFINISHED "*" SUFFIX, paths, arena, err) < 0)
        return -1;
    if (paths->count > before)
        qsort(paths->items + before, paths->count - before, sizeof *paths->items, by_age);
    return 0;
}

/* Add the finished batches of the last DAYS whose file matches PATTERN, oldest first. */
static int list_finished(int days, const char *pattern, struct jm_list *paths,
                         struct jm_arena *arena, struct jm_error *err)
{
    const char *state = jm_state_directory(arena, err);
    struct jm_list folders = {0};

    if (!state || list(state, DAY_FOLDER, &folders, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < folders.count; i++)
        if (strcmp(jm_base_name(folders.items[i]), day_name(days).text) >= 0 &&
            list(folders.items[i], pattern, paths, arena, err) < 0)
            return -1;
    return 0;
}

const char *jm_journal_finished(const char *name, struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    struct jm_list paths = {0};

    list_finished(JM_JOURNAL_DAYS, jm_arena_printf(arena, "*-%s" SUFFIX, name), &paths, arena,
                  &ignored);
    jm_error_clear(&ignored);
    return paths.count ? paths.items[paths.count - 1] : NULL;
}

/* The unfinished are listed first, so a batch that is finished meanwhile is seen twice, not never.
 */
int jm_journal_recent(int days, struct jm_list *paths, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list unfinished = {0};

    if (jm_journal_unfinished(&unfinished, arena, err) < 0 ||
        list_finished(days, "*" SUFFIX, paths, arena, err) < 0)
        return -1;
    for (size_t i = 0, finished = paths->count; i < unfinished.count; i++) {
        bool seen = false;
        for (size_t k = 0; k < finished; k++)
            seen |= jm_str_ends(jm_str_of(paths->items[k]), strrchr(unfinished.items[i], '-'));
        if (!seen)
            jm_list_add(paths, arena, unfinished.items[i]);
    }
    return 0;
}

/* Return 1 with the lock, or 0 if its holder has finished the batch meanwhile. */
static int take_lock(int fd, const char *path, struct jm_error *err)
{
    struct stat ours, named;

    for (int waited = 0; flock(fd, LOCK_EX | LOCK_NB) < 0; waited += LOCK_POLL_MS) {
        if (errno != EWOULDBLOCK)
            return jm_fail_errno(err, "cannot lock '%s'", path);
        if (waited == QUIET_WAIT_MS)
            jm_say("waiting for the command that is still sending %s", jm_base_name(path));
        if (waited / 1000 >= jm_timeout_s() || !jm_pause(LOCK_POLL_MS))
            return jm_fail(err, JM_IO, "another command is still sending %s; try again later",
                           jm_base_name(path));
    }
    return fstat(fd, &ours) == 0 && stat(path, &named) == 0 && ours.st_ino == named.st_ino;
}

int jm_journal_open(struct jm_batch *batch, const char *path, bool lock, struct jm_error *err)
{
    *batch = (struct jm_batch){.fd = open(path, (lock ? O_RDWR : O_RDONLY) | O_CLOEXEC)};
    batch->is_unfinished = jm_str_starts(jm_str_of(jm_base_name(path)), UNFINISHED);
    if (batch->fd < 0 && errno == ENOENT && batch->is_unfinished && !lock) {
        path = jm_journal_finished(jm_journal_name_in(path, &batch->arena), &batch->arena);
        if (!path)
            return 0;
        batch->fd = open(path, O_RDONLY | O_CLOEXEC);
        batch->is_unfinished = false;
    }
    if (batch->fd < 0)
        return errno == ENOENT ? 0 : jm_fail_errno(err, "cannot open the journal '%s'", path);
    int result = lock ? take_lock(batch->fd, path, err) : 1;
    if (result <= 0)
        return result;
    FILE *text = fdopen(fcntl(batch->fd, F_DUPFD_CLOEXEC, 0), "r");
    if (!text)
        return jm_fail_errno(err, "cannot read the journal '%s'", path);
    batch->path = jm_arena_strdup(&batch->arena, path);
    if (jm_batch_parse(batch, text, err) < 0)
        result = jm_fail_within(err, "%s", path);
    fclose(text);
    return result;
}

int jm_journal_open_named(struct jm_batch *batch, const char *name, struct jm_error *err)
{
    struct jm_arena arena = {0};
    const char *state = jm_state_directory(&arena, err);
    int result = -1;

    *batch = (struct jm_batch){.fd = -1};
    if (state)
        result = jm_journal_open(batch, unfinished_path(state, name, &arena), false, err);
    jm_arena_release(&arena);
    return result;
}

const char *jm_journal_root(const char *name, struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    struct jm_batch batch;
    const char *root = NULL;

    if (jm_journal_open_named(&batch, name, &ignored) > 0)
        root = jm_arena_strdup(arena, jm_batch_root(batch.head));
    jm_batch_release(&batch);
    jm_error_clear(&ignored);
    return root;
}

bool jm_journal_has(const char *name)
{
    struct jm_error ignored = {0};
    struct jm_batch batch;
    int opened = jm_journal_open_named(&batch, name, &ignored);

    jm_batch_release(&batch);
    jm_error_clear(&ignored);
    return opened != 0;
}

bool jm_journal_holds(const json_t *settings, const char *id, struct jm_arena *arena)
{
    struct jm_error ignored = {0}; /* a batch that cannot be read holds nothing */
    struct jm_list paths = {0};
    struct jm_batch batch;
    bool held = false;

    jm_journal_recent(JM_JOURNAL_DAYS, &paths, arena, &ignored);
    for (size_t i = 0; i < paths.count && !held; i++) {
        bool same_server =
            jm_journal_open(&batch, paths.items[i], false, &ignored) > 0 &&
            json_equal(json_object_get(batch.settings, "url"), json_object_get(settings, "url"));
        for (size_t job = 0; same_server && job < batch.count; job++)
            held |= batch.entries[job].id && strcmp(batch.entries[job].id, id) == 0;
        jm_batch_release(&batch);
    }
    jm_error_clear(&ignored);
    return held;
}

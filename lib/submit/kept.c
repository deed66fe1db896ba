#include "submit/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/process.h"
#include "record/read.h"
#include "target/target.h"

#define SNAPSHOT_PREFIX "input-"
#define UNFINISHED_SUFFIX ".part"
#define RETRYING "retrying-"
#define ENVIRONMENT \
    "environment-" /* its variables each end in a NUL, and an empty one ends the file */

/* The file in jm's state that holds WHAT of the batch NAME; "" if there can be none. */
static const char *state_file(const char *what, const char *name, struct jm_arena *arena)
{
    struct jm_error ignored = {0};
    const char *state = jm_state_directory(arena, &ignored);

    jm_error_clear(&ignored);
    return state ? jm_arena_printf(arena, "%s/%s%s", state, what, name) : "";
}

static bool is_retried(const char *name, struct jm_arena *arena)
{
    return access(state_file(RETRYING, name, arena), F_OK) == 0;
}

int jm_keep_environment(struct jm_batch *batch, const struct jm_target *target,
                        struct jm_error *err)
{
    struct jm_list variables = jm_target_environment(target, NULL, &batch->arena);
    const char *path = state_file(ENVIRONMENT, jm_batch_name(batch), &batch->arena);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct jm_buf text = {0};

    for (size_t i = 0; i < variables.count; i++)
        if (*variables.items[i])
            jm_buf_add(&text, (struct jm_str){variables.items[i], strlen(variables.items[i]) + 1});
    jm_buf_putc(&text, '\0');
    bool kept = fd >= 0 && jm_write_all(fd, jm_buf_str(&text)) == 0 && fdatasync(fd) == 0;
    if (!kept)
        jm_fail_errno(err, "cannot write '%s'", path);
    if (fd >= 0)
        close(fd);
    jm_buf_release(&text);
    return kept ? 0 : -1;
}

const char *const *jm_kept_environment(const char *name, struct jm_arena *arena)
{
    struct jm_list variables = jm_list_empty(arena);
    struct jm_buf text = {0};
    struct jm_str variable;

    jm_file_read(state_file(ENVIRONMENT, name, arena), &text);
    struct jm_str rest = jm_buf_str(&text);
    while (jm_str_cut(&rest, '\0', &variable) && variable.n)
        jm_list_add(&variables, arena, jm_arena_copy(arena, variable));
    jm_buf_release(&text);
    return rest.p ? variables.items : NULL; /* without its end, it was cut short */
}

/* Jobs in directories read it when they start, so there it lies beside them. */
const char *jm_snapshot_for(const json_t *head, struct jm_arena *arena, struct jm_error *err)
{
    const char *folder = jm_json_get_text(head, "workdir");

    if (!folder && !(folder = jm_state_directory(arena, err)))
        return NULL;
    return jm_arena_printf(arena, "%s/" SNAPSHOT_PREFIX "%s", folder, jm_batch_root(head));
}

/* Fill FOLDER, which is made when the first job needs it. */
static int copy_inputs(const struct jm_batch *batch, const char *folder, enum jm_links links,
                       bool *made, struct jm_error *err)
{
    struct jm_arena arena = {0};
    struct jm_job job;
    int result = 0;

    for (size_t i = 0; result == 0 && i < batch->count; i++, jm_arena_reset(&arena)) {
        if (jm_interrupted())
            result = jm_fail(err, JM_NO, "interrupted");
        if (result < 0 || (result = jm_batch_job(batch, i, JM_AS_SENT, &job, &arena, err)) < 0 ||
            !jm_local_inputs(&job, &arena).count)
            continue;
        /* On the grid only this user reads it. */
        mode_t mode = jm_json_get_text(batch->head, "workdir") ? ACCESSPERMS : S_IRWXU;
        if ((!*made && jm_make_directories(folder, mode, err) < 0) ||
            jm_snapshot_add(folder, &job, links, &arena, err) < 0)
            result = -1;
        *made = true;
    }
    jm_arena_release(&arena);
    return result;
}

/* It gets its name only when it is whole. */
int jm_keep_snapshot(struct jm_batch *batch, struct jm_target *target, struct jm_error *err)
{
    const char *path = target->snapshot = jm_snapshot_for(batch->head, &batch->arena, err);
    bool made = false;

    if (!path)
        return -1;
    if (json_is_null(json_object_get(batch->head, "snapshot")) || access(path, F_OK) == 0)
        return 0;
    const char *cwd = jm_json_get_text(batch->head, "cwd");
    if (chdir(cwd) < 0)
        return jm_fail_errno(err, "its input files are in '%s'; put that back, or use --abandon",
                             cwd);
    const char *draft = jm_arena_printf(&batch->arena, "%s" UNFINISHED_SUFFIX, path);
    jm_tree_remove(draft);
    int result = copy_inputs(batch, draft, target->type->links, &made, err);
    if (result == 0 && made && rename(draft, path) < 0)
        result = jm_fail_errno(err, "cannot make '%s'", path);
    if (result < 0)
        jm_tree_remove(draft);
    else if (made && batch->last_intent)
        jm_say("note: batch %s has no copy of its input files, so they are taken as they now are",
               jm_batch_name(batch));
    return result;
}

/* A job on the grid has its files once it is sent, and one in a directory once it has started. */
static bool needs_snapshot(const struct jm_batch *batch, struct jm_ends *ends)
{
    if (!jm_json_get_text(batch->head, "workdir"))
        return false;
    jm_ends_read(ends, NULL);
    for (const struct jm_entry *entry = batch->entries; entry < batch->entries + batch->count;
         entry++) {
        if (entry->state == JM_UNSENT)
            continue;
        const struct jm_job_status *end =
            entry->id ? jm_ends_find(ends, entry->intent->mark, entry->id) : NULL;
        if (!end || !jm_has_ended(end->state))
            return true;
    }
    return false;
}

static void drop_snapshot(struct jm_batch *batch, struct jm_ends *ends)
{
    struct jm_error ignored = {0};
    const char *path = jm_snapshot_for(batch->head, &batch->arena, &ignored);

    /* A retry shares the snapshot, which goes when all retries are over. */
    if (path && !json_object_get(batch->head, "root") &&
        !is_retried(jm_batch_name(batch), &batch->arena) && !needs_snapshot(batch, ends)) {
        jm_tree_remove(path);
        jm_tree_remove(jm_arena_printf(&batch->arena, "%s" UNFINISHED_SUFFIX, path));
    }
    jm_error_clear(&ignored);
}

void jm_drop_unannounced(struct jm_batch *batch)
{
    const char *dir =
        jm_batch_send_dir(batch, jm_batch_next_mark(batch, &batch->arena), &batch->arena);

    if (dir)
        jm_tree_remove(dir);
}

void jm_drop_kept(struct jm_batch *batch)
{
    struct jm_ends ends = {jm_batch_name(batch)};

    if (!is_retried(jm_batch_name(batch), &batch->arena))
        unlink(state_file(ENVIRONMENT, jm_batch_name(batch), &batch->arena));
    jm_drop_unannounced(batch);
    drop_snapshot(batch, &ends);
    jm_ends_release(&ends);
}

void jm_drop_snapshot_after(const struct jm_tracked *job, struct jm_ends *ends)
{
    const char *name = job->dir ? strstr(job->dir, jm_mark_directory(job->mark)) : NULL;
    struct jm_batch batch = {.fd = -1};
    struct jm_error ignored = {0};
    struct jm_arena arena = {0};

    /* Finding the journal costs more than seeing that there is no snapshot. */
    if (name && access(jm_arena_printf(&arena, "%.*s" SNAPSHOT_PREFIX "%s", (int)(name - job->dir),
                                       job->dir, job->batch),
                       F_OK) == 0) {
        const char *path = jm_journal_finished(job->batch, &arena);
        if (path && jm_journal_open(&batch, path, false, &ignored) > 0)
            drop_snapshot(&batch, ends);
    }
    jm_batch_release(&batch);
    jm_error_clear(&ignored);
    jm_arena_release(&arena);
}

int jm_retries_begin(const char *name, struct jm_error *err)
{
    struct jm_arena arena = {0};
    const char *state = jm_state_directory(&arena, err), *path = state_file(RETRYING, name, &arena);
    int fd = -1;

    if (state && jm_make_directories(state, S_IRWXU, err) == 0 &&
        (fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) < 0)
        jm_fail_errno(err, "cannot write '%s'", path);
    /* Unlike flock(), this lock does not pass to the processes that watch local jobs. */
    if (fd >= 0 && lockf(fd, F_TLOCK, 0) < 0 && (errno == EACCES || errno == EAGAIN)) {
        close(fd);
        fd = -1;
    }
    jm_arena_release(&arena);
    return fd;
}

bool jm_retries_are_attended(const char *name)
{
    struct jm_arena arena = {0};
    int fd = open(state_file(RETRYING, name, &arena), O_WRONLY | O_CLOEXEC);
    bool is_locked = fd >= 0 && lockf(fd, F_TEST, 0) < 0;

    if (fd >= 0)
        close(fd);
    jm_arena_release(&arena);
    return is_locked;
}

void jm_retries_end(const char *name, bool all_ended)
{
    struct jm_error ignored = {0};
    struct jm_arena arena = {0};
    struct jm_batch batch;

    unlink(state_file(RETRYING, name, &arena));
    int opened = jm_journal_open_named(&batch, name, &ignored);
    if (opened == 0 || (opened > 0 && !batch.is_unfinished))
        unlink(state_file(ENVIRONMENT, name, &arena));
    if (opened > 0 && !batch.is_unfinished && all_ended) {
        struct jm_ends ends = {name};
        drop_snapshot(&batch, &ends);
        jm_ends_release(&ends);
    }
    jm_batch_release(&batch);
    jm_error_clear(&ignored);
    jm_arena_release(&arena);
}

void jm_retries_list(struct jm_list *names, struct jm_arena *arena)
{
    DIR *folder = opendir(state_file("", "", arena));

    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (jm_str_starts(jm_str_of(entry->d_name), RETRYING))
            jm_list_add(names, arena, jm_arena_strdup(arena, entry->d_name + strlen(RETRYING)));
    if (folder)
        closedir(folder);
}

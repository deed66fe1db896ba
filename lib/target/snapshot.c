#include "target/target.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/digest.h"

struct jm_list jm_local_inputs(const struct jm_job *job, struct jm_arena *arena)
{
    struct jm_list files = {0};

    for (size_t i = 0; i < job->input_sandbox.count; i++)
        if (!jm_is_remote_file(jm_str_of(job->input_sandbox.items[i])))
            jm_list_add(&files, arena, job->input_sandbox.items[i]);
    return files;
}

static const char *folder_of(const char *snapshot, const char *path, struct jm_arena *arena)
{
    return jm_arena_printf(arena, "%s/%s", snapshot, jm_word_for(jm_without_dot(path)).text);
}

const char *jm_snapshot_path(const char *snapshot, const char *path, struct jm_arena *arena)
{
    struct jm_str name = jm_sandbox_name(path);

    return jm_arena_printf(arena, "%s/%.*s", folder_of(snapshot, path, arena), JM_STR_ARG(name));
}

/* If the job's executable is in FOLDER, let all run it who may read it. */
static void make_runnable(const char *folder, const struct jm_job *job, struct jm_arena *arena)
{
    const char *program = jm_arena_printf(arena, "%s/%s", folder, job->executable);
    struct stat info;

    if (jm_str_starts(jm_str_of(job->executable), "./") && !strstr(job->executable, "/../") &&
        lstat(program, &info) == 0 && S_ISREG(info.st_mode) && !(info.st_mode & S_IXUSR))
        chmod(program, info.st_mode | (info.st_mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2);
}

int jm_snapshot_add(const char *snapshot, const struct jm_job *job, enum jm_links links,
                    struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list files = jm_local_inputs(job, arena);

    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i], *folder = folder_of(snapshot, path, arena);
        bool is_new = mkdir(folder, ACCESSPERMS) == 0;
        if (!is_new && errno != EEXIST)
            return jm_fail_errno(err, "cannot make the directory '%s'", folder);
        if (is_new && jm_tree_copy(path, jm_snapshot_path(snapshot, path, arena), links, err) < 0)
            return -1;
        make_runnable(folder, job, arena);
    }
    return 0;
}

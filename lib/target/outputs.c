/* Fetching a job's output sandbox from its directory. */
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "target/jobdir.h"

/* The path of ITEM, with the job's id in place of %j. With AS_PATTERN it is for glob(), which must
 * take neither the directory's name nor the id for a pattern. */
static const char *path_of(const struct jm_tracked *job, const char *item, bool as_pattern,
                           struct jm_arena *arena)
{
    struct jm_buf text = {0}, id = {0};

    for (const char *c = job->dir; *item != '/' && *c; c++)
        jm_buf_printf(&text, "%s%c", as_pattern && strchr("*?[\\", *c) ? "\\" : "", *c);
    if (*item != '/')
        jm_buf_putc(&text, '/');
    jm_buf_replaced(&id, jm_str_of(job->id), "[", jm_str_of(as_pattern ? "\\[" : "["));
    jm_buf_replaced(&text, jm_str_of(item), "%j", jm_buf_str(&id));
    const char *path = jm_arena_copy(arena, jm_buf_str(&text));
    jm_buf_release(&text);
    jm_buf_release(&id);
    return path;
}

/* Whether PATH ends in "." or "..", or is one of jm's own files. No pattern means those. */
static bool is_no_output(const char *path)
{
    struct jm_str name = jm_sandbox_name(path);

    return jm_str_is(name, ".") || jm_str_is(name, "..") || jm_str_starts(name, JM_OWN_PREFIX);
}

/* "out/." is the directory out, and "." stands for all that the job's own directory holds. */
static const char *without_last_dot(const char *item, struct jm_arena *arena)
{
    struct jm_str path = jm_str_without_slash(jm_str_of(item));

    while (jm_str_ends(path, "/.") && path.n > strlen("/."))
        path = jm_str_without_slash((struct jm_str){path.p, path.n - 1});
    return jm_str_is(path, ".") ? "*" : jm_arena_copy(arena, path);
}

/* The files that ITEM names. The name of a file, such as "run[1].log", is not a pattern; but a
 * file called "*.log", as a shell may leave one, does not hide the others. */
static struct jm_list find_files(const struct jm_tracked *job, const char *item,
                                 struct jm_arena *arena)
{
    const char *path = path_of(job, item, false, arena);
    struct jm_list files = {0};
    glob_t found = {0};
    struct stat info;

    if (lstat(path, &info) == 0 && !is_no_output(path))
        jm_list_add(&files, arena, path);
    if (!files.count || strpbrk(item, "*?"))
        glob(path_of(job, item, true, arena), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!is_no_output(found.gl_pathv[i]))
            jm_list_add(&files, arena, jm_arena_strdup(arena, found.gl_pathv[i]));
    globfree(&found);
    return files;
}

/* Copy what ITEM names to INTO, under base names. COPIED tells where each name came from. */
static int fetch_item(const struct jm_tracked *job, const char *item, const char *into,
                      struct jm_map *copied, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_list files = find_files(job, without_last_dot(item, arena), arena);

    if (!files.count)
        jm_say("note: job %s left no '%s'", job->id, item);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        struct jm_str name = jm_sandbox_name(path);
        void **origin = jm_map_slot(copied, arena, name);
        if (*origin && strcmp(*origin, path) != 0)
            return jm_fail(err, JM_NO, "two of its outputs are named '%.*s'; take them from %s",
                           JM_STR_ARG(name), job->dir);
        if (*origin)
            continue;
        *origin = (void *)path;
        if (jm_tree_copy(path, jm_arena_printf(arena, "%s/%.*s", into, JM_STR_ARG(name)),
                         JM_FOLLOW_LINKS, err) < 0)
            return -1;
    }
    return 0;
}

static int fetch_job(const struct jm_tracked *job, const char *folder, struct jm_arena *arena,
                     struct jm_error *err)
{
    const char *into = jm_arena_printf(arena, "%s/%s", folder, job->id);
    struct jm_map copied = {0};

    if (!job->dir)
        return jm_fail(err, JM_NO, "its directory is not known; pipe its receipt in");
    if (job->directory && !job->output_sandbox.count)
        return jm_fail(err, JM_NO, "it ran in %s, and its files are there; --tail shows its output",
                       job->directory);
    if (access(job->dir, X_OK) < 0)
        return jm_fail(err, JM_NO, "its directory '%s' is gone", job->dir);
    if (jm_make_directories(into, ACCESSPERMS, err) < 0)
        return -1;
    for (size_t i = 0; i < job->output_sandbox.count; i++)
        if (fetch_item(job, job->output_sandbox.items[i], into, &copied, arena, err) < 0)
            return -1;
    return copied.count ? 0 : jm_fail(err, JM_NO, "it left no output in %s", job->dir);
}

int jm_jobdir_fetch(struct jm_target *target, struct jm_query *query, const char *folder,
                    struct jm_error *err)
{
    (void)target;
    for (size_t i = 0; i < query->count; i++)
        if (fetch_job(query->jobs[i], folder, query->arena, err) < 0 &&
            jm_tracked_fault(query->jobs[i], query->arena, err) < 0)
            return -1;
    return 0;
}

/* Checking an input sandbox, for any target. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "target/target.h"

enum { MOST_REMEMBERED_FILES = 10000 };

struct jm_str jm_sandbox_name(const char *path)
{
    struct jm_str whole = jm_str_without_slash(jm_str_of(path));
    const char *slash = memrchr(whole.p, '/', whole.n);
    return slash ? jm_str_range(slash + 1, jm_str_end(whole)) : whole;
}

const char *jm_without_dot(const char *path)
{
    while (jm_str_starts(jm_str_of(path), "./"))
        path += 1 + strspn(path + 1, "/");
    return path;
}

/* Answers are remembered, since the jobs of a set share their files. */
static int check_file(struct jm_target *target, const char *path, struct jm_error *err)
{
    struct stat info;

    if (target->snapshot || jm_map_get(&target->files, jm_str_of(path)))
        return 0;
    if (stat(path, &info) < 0 || access(path, R_OK) < 0) {
        const char *hint = *path == '/' ? "" : " (paths start at the current directory)";

        if (strpbrk(path, "*?~$"))
            hint = " (patterns and variables are not expanded)";
        return jm_fail(err, JM_NO, "cannot read the sandbox file '%s': %s%s", path, strerror(errno),
                       hint);
    }
    if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode))
        return jm_fail(err, JM_NO, "the sandbox item '%s' is neither a file nor a directory", path);
    if (S_ISDIR(info.st_mode) && jm_tree_check(path, target->type->links, err) < 0)
        return -1;
    if (target->files.count < MOST_REMEMBERED_FILES)
        *jm_map_slot(&target->files, &target->arena, jm_str_of(path)) = target;
    return 0;
}

int jm_target_check_sandbox(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                            struct jm_error *err)
{
    struct jm_list kept = {0};
    struct jm_map origins = {0};

    for (size_t i = 0; i < job->input_sandbox.count; i++) {
        const char *item = job->input_sandbox.items[i];
        struct jm_str name = jm_sandbox_name(item);
        if (jm_is_remote_file(jm_str_of(item))) {
            jm_list_add(&kept, arena, item);
            continue;
        }
        if (check_file(target, item, err) < 0)
            return -1;
        if (!name.n || jm_str_is(name, ".") || jm_str_is(name, ".."))
            return jm_fail(err, JM_NO, "the sandbox item '%s' has no name; list its files", item);
        void **origin = jm_map_slot(&origins, arena, name);
        if (*origin && strcmp(jm_without_dot(*origin), jm_without_dot(item)) != 0)
            return jm_fail(err, JM_NO,
                           "'%s' and '%s' would have one name in the sandbox; rename one",
                           (const char *)*origin, item);
        if (!*origin)
            jm_list_add(&kept, arena, item);
        *origin = (void *)item;
    }
    job->input_sandbox = kept;
    return 0;
}

#include "systems/dirac/check.h"

#include "base/file.h"
#include "base/out.h"
#include "jdl/job.h"

enum { LONGEST_NAME = 60 };

struct files {
    const struct jm_job_source *source;
    const char *directory;
    jm_job_fn *check;
    void *context;
    struct jm_buf text;
    size_t count;
    mode_t mode; /* of the files, from the first on */
};

/* Numbered, so that the files sort in the order of the jobs; then what is harmless of the name. */
static const char *path_for(const struct files *files, const struct jm_job *job,
                            struct jm_arena *arena)
{
    char *name = jm_arena_printf(arena, "%.*s", LONGEST_NAME, job->name ? job->name : "");

    for (char *c = name; *c; c++)
        if (!jm_is_letter(*c) && !jm_is_digit(*c) && *c != '-' && *c != '.')
            *c = '_';
    return jm_arena_printf(arena, "%s/%08zu%s%s.jdl", files->directory, files->count,
                           *name ? "-" : "", name);
}

/* A job's variables may be secret, so its file is no more open than any file that was read. */
static int create(struct files *files, const char *path, struct jm_error *err)
{
    const struct jm_list *sources = &files->source->files;

    if (jm_file_create(path, jm_buf_str(&files->text),
                       files->mode ? files->mode : S_IRUSR | S_IWUSR, err) < 0)
        return -1;
    if (files->mode)
        return 0;
    files->mode = DEFFILEMODE & ~jm_umask();
    for (size_t i = 0; i < sources->count; i++)
        if (strcmp(sources->items[i], "-") != 0)
            files->mode &= jm_copy_permissions(sources->items[i], path);
    return chmod(path, files->mode) < 0 ? jm_fail_errno(err, "cannot write '%s'", path) : 0;
}

static int write_job(struct jm_job *job, struct jm_arena *arena, void *context,
                     struct jm_error *err)
{
    struct files *files = context;

    if (files->count++ && !files->directory)
        return jm_fail(err, JM_USAGE,
                       "there are several jobs, which DIRAC would merge if they shared a file: "
                       "give -D DIR for a file each");
    files->text.n = 0;
    if (jm_pairs_find(&job->extra, "Parameters"))
        return jm_fail(err, JM_NO, "a record is one job, so it cannot have Parameters in 'extra'");
    if (jm_job_is_copied(job)) /* it is only the server's record of the attributes above */
        jm_pairs_remove(&job->extra, "JobRequirements");
    if (files->check(job, arena, files->context, err) < 0 ||
        jm_jdl_write(&files->text, job, files->source->version, true, err) < 0)
        return -1;
    if (!files->directory)
        return 0;
    return create(files, path_for(files, job, arena), err);
}

enum jm_status jm_jdl_write_files(const struct jm_job_source *source, const char *directory,
                                  jm_job_fn *check, void *context)
{
    struct files files = {source, directory, check, context};
    struct jm_error err = {0};

    if (directory && jm_make_directories(directory, 0777, &err) < 0)
        return jm_say_error(&err);
    enum jm_status status = jm_jobs_read(source, write_job, &files);
    if (!directory && status != JM_USAGE)
        jm_buf_add(&jm_out, jm_buf_str(&files.text));
    jm_buf_release(&files.text);
    return status;
}

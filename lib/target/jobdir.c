#include "target/jobdir.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/tree.h"

enum { LONGEST_TRACE = 1024 };

/* Add WORD for the shell, in quotes, with the script's argument in place of each %j. */
static void add_word(struct jm_buf *text, struct jm_str word)
{
    jm_buf_putc(text, '\'');
    for (const char *c = word.p; c < jm_str_end(word); c++) {
        if (*c == '\'') {
            jm_buf_puts(text, "'\\''");
        } else if (*c == '%' && c + 1 < jm_str_end(word) && c[1] == 'j') {
            jm_buf_puts(text, "'\"$1\"'");
            c++;
        } else {
            jm_buf_putc(text, *c);
        }
    }
    jm_buf_putc(text, '\'');
}

static void add_redirection(struct jm_buf *text, const char *operator, const char * name)
{
    const char *slash = strrchr(name, '/');

    if (slash && slash > name) {
        jm_buf_puts(text, "mkdir -p -- ");
        add_word(text, jm_str_range(name, slash));
        jm_buf_putc(text, '\n');
    }
    jm_buf_puts(text, operator);
    add_word(text, jm_str_of(name));
    jm_buf_putc(text, '\n');
}

/* Whether the shell would only split TEXT into words. */
static bool is_plain(const char *text)
{
    while (jm_is_letter(*text) || jm_is_digit(*text) || (*text && strchr(" _-+./:=@,", *text)))
        text++;
    return !*text;
}

/* Add the words that start JOB, for exec. Arguments that are more than words get a shell of their
 * own, which keeps them away from the script's. */
static void add_command(struct jm_buf *text, const struct jm_job *job)
{
    const char *program = job->executable, *arguments = job->arguments ? job->arguments : "";
    struct jm_buf start = {0};

    if (*program != '-' && is_plain(arguments)) {
        jm_buf_shell_word(text, program);
        jm_buf_puts(text, *arguments ? " " : "");
        jm_buf_puts(text, arguments);
        return;
    }
    /* A bare name is a program on PATH, never the shell's own echo or time. */
    if (!strchr(program, '/'))
        jm_buf_puts(&start, strchr(program, '=') ? "command " : "/usr/bin/env -- ");
    jm_buf_shell_word(&start, program);
    jm_buf_putc(&start, ' ');
    jm_buf_puts(text, "/bin/sh -c -- ");
    jm_buf_shell_word(text, jm_buf_cstr(&start));
    add_word(text, jm_str_of(arguments));
    jm_buf_release(&start);
}

void jm_jobdir_script(const struct jm_target *target, const struct jm_task *task,
                      struct jm_buf *text)
{
    const struct jm_job *job = &task->job;

    jm_buf_puts(text, "cd ");
    jm_buf_shell_word(text, task->dir);
    jm_buf_puts(text, " || exit\necho \"$1\" >" JM_TRACE_ID "\n");
    add_redirection(text, "exec </dev/null >", jm_job_stdout(job));
    if (strcmp(jm_job_stdout(job), jm_job_stderr(job)) == 0)
        jm_buf_puts(text, "exec 2>&1\n");
    else
        add_redirection(text, "exec 2>", jm_job_stderr(job));
    jm_buf_puts(text, "export JOBID=\"$1\" DIRAC_PROCESSORS=");
    jm_buf_int(text, jm_job_cpus(job));
    for (size_t i = 0; i < job->environment.count; i++) {
        jm_buf_putc(text, ' ');
        jm_buf_puts(text, job->environment.items[i].name);
        jm_buf_putc(text, '=');
        add_word(text, jm_str_of(job->environment.items[i].values.items[0]));
    }
    if (target->type->signals_one_process) {
        jm_buf_puts(text, "\nexec ");
        add_command(text, job);
        jm_buf_putc(text, '\n');
        return;
    }
    /* The trap runs only when the command has ended, which so keeps its time to clean up. */
    jm_buf_puts(text, "\ntrap exit INT TERM USR2\n(exec ");
    add_command(text, job);
    jm_buf_puts(text, ")\ncode=$?\necho \"ended $code\" >" JM_TRACE_END "\nexit $code\n");
}

static int fill(const struct jm_target *target, const struct jm_task *task, struct jm_arena *arena,
                struct jm_error *err)
{
    const struct jm_job *job = &task->job;
    struct jm_buf script = {0};
    struct stat info;

    for (size_t i = 0; i < job->input_sandbox.count; i++) {
        const char *item = job->input_sandbox.items[i];
        struct jm_str name = jm_sandbox_name(item);
        if (jm_tree_copy(item, jm_arena_printf(arena, "%s/%.*s", task->dir, JM_STR_ARG(name)),
                         err) < 0)
            return -1;
    }
    if (jm_str_starts(jm_str_of(job->executable), "./")) {
        const char *program = jm_arena_printf(arena, "%s/%s", task->dir, job->executable);
        if (stat(program, &info) == 0 && !(info.st_mode & S_IXUSR))
            chmod(program, info.st_mode |
                               (info.st_mode & (S_IRUSR | S_IRGRP | S_IROTH)) >> 2); /* r gives x */
    }
    jm_jobdir_script(target, task, &script);
    int result = jm_file_create(jm_arena_printf(arena, "%s/" JM_SCRIPT, task->dir),
                                jm_buf_str(&script), DEFFILEMODE, err);
    jm_buf_release(&script);
    return result;
}

int jm_jobdir_make(const struct jm_target *target, const struct jm_send *send, struct jm_error *err)
{
    if (jm_make_directories(send->dir, ACCESSPERMS, err) < 0)
        return -1;
    for (const struct jm_task *task = send->tasks; task < send->tasks + send->count; task++) {
        if (send->count > 1 && mkdir(task->dir, ACCESSPERMS) < 0)
            return jm_fail_errno(err, "cannot make the directory '%s'", task->dir);
        if (fill(target, task, send->arena, err) < 0)
            return -1;
    }
    return 0;
}

const char *jm_jobdir_trace(const char *dir, const char *name, struct jm_arena *arena)
{
    char line[LONGEST_TRACE];
    int fd = dir ? open(jm_arena_printf(arena, "%s/%s", dir, name), O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return NULL;
    ssize_t got = read(fd, line, sizeof line);
    const char *end = got > 0 ? memchr(line, '\n', (size_t)got) : NULL;
    close(fd);
    return end ? jm_arena_copy(arena, jm_str_range(line, end)) : NULL;
}

void jm_jobdir_write_end(const char *dir, const struct jm_standing *standing)
{
    const int64_t figures[] = {standing->exit_code, standing->peak_bytes, standing->elapsed_s,
                               standing->memory_bytes, standing->wall_time_s};
    struct jm_buf path = {0}, line = {0};
    struct jm_error ignored = {0};

    jm_buf_puts(&line, standing->state == JM_CANCELLED        ? "cancelled"
                       : standing->shortage == JM_OUT_OF_TIME ? "timeout"
                                                              : "ended");
    for (size_t i = 0; i < JM_LENGTH(figures); i++)
        if (figures[i] == JM_UNSET)
            jm_buf_puts(&line, " -");
        else
            jm_buf_printf(&line, " %" PRId64, figures[i]);
    jm_buf_putc(&line, '\n');
    jm_buf_printf(&path, "%s/" JM_TRACE_END, dir);
    jm_file_create(jm_buf_cstr(&path), jm_buf_str(&line), DEFFILEMODE, &ignored);
    jm_error_clear(&ignored);
    jm_buf_release(&path);
    jm_buf_release(&line);
}

bool jm_jobdir_read_end(const char *dir, struct jm_standing *standing, struct jm_arena *arena)
{
    int64_t *figures[] = {&standing->exit_code, &standing->peak_bytes, &standing->elapsed_s,
                          &standing->memory_bytes, &standing->wall_time_s};
    struct jm_str rest = jm_str_of(jm_jobdir_trace(dir, JM_TRACE_END, arena)), how, word;

    if (!rest.p || !jm_str_word(&rest, &how))
        return false;
    *standing = jm_standing_of(JM_FAILED);
    for (size_t i = 0; i < JM_LENGTH(figures) && jm_str_word(&rest, &word); i++)
        if (!jm_str_int(word, figures[i]) || *figures[i] < 0)
            *figures[i] = JM_UNSET;
    if (jm_str_is(how, "cancelled"))
        standing->state = JM_CANCELLED;
    else if (jm_str_is(how, "timeout"))
        standing->shortage = JM_OUT_OF_TIME;
    else if (standing->exit_code == 0)
        standing->state = JM_DONE;
    return true;
}

/* ITEM as a pattern for glob(), which must not take the directory's name for one. */
static const char *pattern_of(const struct jm_tracked *job, const char *item, struct jm_buf *text)
{
    struct jm_buf plain = {0};

    text->n = 0;
    for (const char *c = job->dir; *item != '/' && *c; c++)
        jm_buf_printf(text, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    if (*item != '/')
        jm_buf_putc(text, '/');
    jm_buf_replaced(&plain, jm_str_of(job->id), "[", jm_str_of("\\["));
    jm_buf_replaced(text, jm_str_of(item), "%j", jm_buf_str(&plain));
    jm_buf_release(&plain);
    return jm_buf_cstr(text);
}

/* Copy what ITEM names to INTO, under base names. COPIED tells where each name came from. */
static int fetch_item(const struct jm_tracked *job, const char *item, const char *into,
                      struct jm_map *copied, struct jm_arena *arena, struct jm_error *err)
{
    struct jm_buf pattern = {0};
    glob_t found = {0};
    int result = 0;

    if (glob(pattern_of(job, item, &pattern), 0, NULL, &found) != 0)
        jm_say("note: job %s left no '%s'", job->id, item);
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        struct jm_str name = jm_sandbox_name(path);
        void **origin = jm_map_slot(copied, arena, name);
        if (!*origin) {
            *origin = jm_arena_strdup(arena, path);
            result =
                jm_tree_copy(path, jm_arena_printf(arena, "%s/%.*s", into, JM_STR_ARG(name)), err);
        } else if (strcmp(*origin, path) != 0) {
            result = jm_fail(err, JM_NO, "two of its outputs are named '%.*s'; take them from %s",
                             JM_STR_ARG(name), job->dir);
        }
    }
    globfree(&found);
    jm_buf_release(&pattern);
    return result;
}

static int fetch_job(const struct jm_tracked *job, const char *folder, struct jm_arena *arena,
                     struct jm_error *err)
{
    const char *into = jm_arena_printf(arena, "%s/%s", folder, job->id);
    struct jm_map copied = {0};

    if (!job->dir)
        return jm_fail(err, JM_NO,
                       "its directory is not known; name single jobs, or pipe their receipts in");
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

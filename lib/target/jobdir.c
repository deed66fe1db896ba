#include "target/jobdir.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "target/script.h"

enum { LONGEST_TRACE = 1024 };

/* Only the owner may read the script: it holds the job's variables and arguments. */
static int write_script(const struct jm_target *target, const struct jm_task *task,
                        struct jm_arena *arena, struct jm_error *err)
{
    struct jm_buf script = {0};

    jm_jobdir_script(target, task, &script);
    int result = jm_file_create(jm_arena_printf(arena, "%s/" JM_SCRIPT, task->dir),
                                jm_buf_str(&script), S_IRUSR | S_IWUSR, err);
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
        if (jm_has_wrapper(target, &task->job) && write_script(target, task, send->arena, err) < 0)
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

const char *jm_jobdir_run(const char *dir, struct jm_arena *arena)
{
    struct jm_buf ids = {0};
    bool told = dir && (jm_file_read(jm_arena_printf(arena, "%s/" JM_TRACE_ID, dir), &ids) == 0 ||
                        (errno == ENOENT && access(dir, X_OK) == 0));
    size_t starts = jm_str_lines(jm_buf_str(&ids));

    jm_buf_release(&ids);
    return told ? jm_arena_printf(arena, "%zu", starts) : NULL;
}

void jm_jobdir_write_end(const char *dir, const struct jm_job_status *status)
{
    const int64_t figures[] = {status->exit_code,    status->peak_bytes,  status->elapsed_s,
                               status->memory_bytes, status->wall_time_s, status->cpu_s};
    struct jm_buf path = {0}, line = {0};
    struct jm_error ignored = {0};

    if (status->state == JM_CANCELLED)
        jm_buf_puts(&line, "cancelled");
    else
        jm_buf_puts(&line, status->cause == JM_CAUSE_TIME ? "timeout" : "ended");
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

bool jm_jobdir_read_end(const char *dir, struct jm_job_status *status, struct jm_arena *arena)
{
    int64_t *figures[] = {&status->exit_code,    &status->peak_bytes,  &status->elapsed_s,
                          &status->memory_bytes, &status->wall_time_s, &status->cpu_s};
    struct jm_str rest = jm_str_of(jm_jobdir_trace(dir, JM_TRACE_END, arena)), how, word;

    if (!rest.p || !jm_str_word(&rest, &how))
        return false;
    *status = jm_job_status_of(JM_FAILED);
    for (size_t i = 0; i < JM_LENGTH(figures) && jm_str_word(&rest, &word); i++)
        if (!jm_str_int(word, figures[i]) || *figures[i] < 0)
            *figures[i] = JM_UNSET;
    if (jm_str_is(how, "cancelled"))
        status->state = JM_CANCELLED;
    else if (jm_str_is(how, "timeout"))
        status->cause = JM_CAUSE_TIME;
    else if (jm_str_is(how, "ended") && status->exit_code == 0)
        status->state = JM_DONE;
    if (jm_str_is(how, "signalled")) {
        status->cause = JM_CAUSE_SIGNAL;
        status->reason = "it was sent the signal to end, as for a time limit or a kill";
    }
    return true;
}

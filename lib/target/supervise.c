#include "target/supervise.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"
#include "target/jobdir.h"

enum {
    FIRST_SAMPLE_MS = 100, /* later ones come at a tenth of the time so far */
    SLOWEST_SAMPLE_MS = 2000,
    GRACE_MS = 3000, /* between SIGTERM and SIGKILL */
    NOT_STARTED = 127,
};

/* The memory that the processes of GROUP hold now. The kernel's own peak is of one process. */
static int64_t resident_bytes(pid_t group)
{
    enum { GROUP_FIELD = 3, PAGES_FIELD = 22 }; /* of /proc/PID/stat, counted after the name */
    DIR *processes = opendir("/proc");
    struct jm_arena arena = {0};
    int64_t pages = 0;

    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        if (!jm_is_digit(entry->d_name[0]))
            continue;
        const char *line =
            jm_jobdir_trace("/proc", jm_arena_printf(&arena, "%s/stat", entry->d_name), &arena);
        struct jm_str rest = jm_str_of(line ? strrchr(line, ')') : NULL), word;
        int64_t fields[PAGES_FIELD + 1] = {0};
        for (size_t i = 0; rest.p && i < JM_LENGTH(fields) && jm_str_word(&rest, &word); i++)
            jm_str_int(word, &fields[i]);
        pages += fields[GROUP_FIELD] == group ? fields[PAGES_FIELD] : 0;
        jm_arena_reset(&arena);
    }
    if (processes)
        closedir(processes);
    jm_arena_release(&arena);
    return pages * sysconf(_SC_PAGESIZE);
}

/* Without reaping PID, so that its number still names its group. */
static bool has_exited(pid_t pid)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

/* Wait for PID, and note in STANDING its peak and whether it had to be stopped. */
static void watch(pid_t pid, int64_t start, sigset_t signals, struct jm_standing *standing)
{
    int64_t limit_s =
        standing->wall_time_s > 0 ? JM_MIN(standing->wall_time_s, INT32_MAX) : INT32_MAX;
    int64_t deadline = start + limit_s * 1000;
    bool stopping = false;

    sigaddset(&signals, SIGCHLD);
    while (!has_exited(pid)) {
        int64_t now = jm_now_ms(),
                step = JM_MIN(FIRST_SAMPLE_MS + (now - start) / 10, SLOWEST_SAMPLE_MS);
        step = JM_MAX(JM_MIN(step, deadline - now), 0);
        int got =
            sigtimedwait(&signals, NULL, &(struct timespec){step / 1000, step % 1000 * 1000000});
        bool late = jm_now_ms() >= deadline, asked = got > 0 && got != SIGCHLD;
        if (got == SIGCHLD)
            continue;
        int64_t resident = resident_bytes(pid);
        standing->peak_bytes = JM_MAX(standing->peak_bytes, resident);
        if (stopping && late)
            return;
        if (stopping || !(asked || late))
            continue;
        if (asked)
            standing->state = JM_CANCELLED;
        else
            standing->shortage = JM_OUT_OF_TIME;
        stopping = true;
        deadline = jm_now_ms() + GRACE_MS;
        kill(-pid, SIGTERM);
    }
}

void jm_supervise(const struct jm_task *task, const sigset_t *stop, struct jm_arena *arena)
{
    const char *argv[] = {"/bin/sh", jm_arena_printf(arena, "%s/" JM_SCRIPT, task->dir), task->id,
                          NULL};
    int log = open(jm_arena_printf(arena, "%s/" JM_LOG, task->dir), O_WRONLY | O_CREAT | O_CLOEXEC,
                   DEFFILEMODE);
    struct jm_standing standing = jm_standing_of(JM_FAILED);
    struct jm_error err = {0};
    struct rusage usage = {0};
    int64_t start = jm_now_ms();
    int status = 0;

    standing.memory_bytes = jm_job_largest_memory(&task->job);
    standing.wall_time_s = task->job.wall_time_s;
    unsetenv("SLURM_JWT");
    pid_t pid =
        jm_spawn(&(struct jm_command){argv, .own_group = true}, (int[]){-1, log, log}, &err);
    if (pid < 0) {
        dprintf(log, "%s\n", err.message);
        standing.exit_code = NOT_STARTED;
    } else {
        watch(pid, start, *stop, &standing);
        kill(-pid, SIGKILL); /* as on a cluster, nothing of a job outlives it */
        wait4(pid, &status, 0, &usage);
        standing.exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        standing.peak_bytes = JM_MAX(standing.peak_bytes, usage.ru_maxrss * JM_KIB);
        standing.elapsed_s = JM_MAX((jm_now_ms() - start + 500) / 1000, 1);
    }
    jm_jobdir_write_end(task->dir, &standing);
}

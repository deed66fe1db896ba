#include "systems/local/supervise.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "target/jobdir.h"

enum {
    FIRST_SAMPLE_MS = 100, /* later ones come at a tenth of the time so far */
    SLOWEST_SAMPLE_MS = 2000,
    GRACE_MS = 3000, /* between SIGTERM and SIGKILL */
    NOT_STARTED = 127,
};

struct process {
    pid_t pid, parent;
    int64_t pages;
};

struct processes {
    struct process *items;
    size_t count, room;
};

static struct processes all_processes(void)
{
    enum { PARENT_FIELD = 2, PAGES_FIELD = 22 }; /* of /proc/PID/stat, counted after the name */
    DIR *folder = opendir("/proc");
    struct processes all = {0};

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char path[sizeof "/proc//stat" + NAME_MAX], bytes[1024];
        int64_t pid, fields[PAGES_FIELD + 1] = {0};
        if (!jm_str_int(jm_str_of(entry->d_name), &pid))
            continue;
        snprintf(path, sizeof path, "/proc/%s/stat", entry->d_name);
        struct jm_str rest = jm_file_head(path, bytes, sizeof bytes), word;
        const char *name_end = memrchr(rest.p, ')', rest.n);
        if (!name_end)
            continue;
        rest = jm_str_range(name_end, jm_str_end(rest));
        for (size_t i = 0; i < JM_LENGTH(fields) && jm_str_word(&rest, &word); i++)
            jm_str_int(word, &fields[i]);
        all.items = jm_grow(all.items, all.count, &all.room, sizeof *all.items);
        all.items[all.count++] =
            (struct process){(pid_t)pid, (pid_t)fields[PARENT_FIELD], fields[PAGES_FIELD]};
    }
    if (folder)
        closedir(folder);
    return all;
}

/* This process adopts the job's orphans, so its descendants are the whole job, whatever groups and
 * sessions they are in. The caller frees the items. */
static struct processes job_processes(void)
{
    struct processes all = all_processes();
    size_t found = 0;

    /* Move the children of each process that was found, starting with this one, to the front. */
    for (size_t done = 0; done <= found; done++) {
        pid_t parent = done ? all.items[done - 1].pid : getpid();
        for (size_t i = found; i < all.count; i++) {
            struct process process = all.items[i];
            if (process.parent != parent)
                continue;
            all.items[i] = all.items[found];
            all.items[found++] = process;
        }
    }
    all.count = found;
    return all;
}

/* PROCESS's share of the memory: a page that it has in common with others counts in part. */
static int64_t share_of(const struct process *process)
{
    char path[sizeof "/proc/2147483647/smaps_rollup"], bytes[1024];
    int64_t kib;

    snprintf(path, sizeof path, "/proc/%d/smaps_rollup", (int)process->pid);
    struct jm_str text = jm_file_head(path, bytes, sizeof bytes), word;
    const char *line = jm_str_find(text, "\nPss:");
    text = line ? jm_str_range(line + strlen("\nPss:"), jm_str_end(text)) : jm_str_of("");
    return jm_str_word(&text, &word) && jm_str_int(word, &kib)
               ? kib * JM_KIB
               : process->pages * sysconf(_SC_PAGESIZE);
}

/* The memory that the job holds now. The kernel keeps the peak of each process by itself, so this
 * matters only while there are several. */
static int64_t resident_bytes(void)
{
    struct processes job = job_processes();
    int64_t bytes = 0;

    for (size_t i = 0; i < job.count; i++)
        bytes +=
            job.count > 1 ? share_of(&job.items[i]) : job.items[i].pages * sysconf(_SC_PAGESIZE);
    free(job.items);
    return bytes;
}

/* Return how many processes took the signal. */
static size_t signal_job(int number)
{
    struct processes job = job_processes();
    size_t signalled = 0;

    for (size_t i = 0; i < job.count; i++)
        signalled += kill(job.items[i].pid, number) == 0;
    free(job.items);
    return signalled;
}

/* As on a cluster, nothing of a job outlives it. What belongs to another user cannot be ended. */
static void end_leftovers(void)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (!reaped && (!signal_job(SIGKILL) || wait(NULL) < 0))
            return;
}

/* Reap the orphans that have ended, but leave PID for waitpid(). */
static bool has_exited(pid_t pid)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid == pid)
            return true;
        if (!info.si_pid)
            return false;
        waitpid(info.si_pid, NULL, 0);
    }
}

/* Wait for PID, and note in STATUS its peak and whether it had to be stopped. */
static void watch(pid_t pid, int64_t start, sigset_t signals, struct jm_job_status *status)
{
    int64_t limit_s = status->wall_time_s > 0 ? JM_MIN(status->wall_time_s, INT32_MAX) : INT32_MAX;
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
        if (has_exited(pid) && !asked)
            return;
        if (got == SIGCHLD && !late)
            continue;
        int64_t resident = resident_bytes();
        status->peak_bytes = JM_MAX(status->peak_bytes, resident);
        if (stopping && late)
            return;
        if (stopping || !(asked || late))
            continue;
        if (asked)
            status->state = JM_CANCELLED;
        else
            status->cause = JM_CAUSE_TIME;
        stopping = true;
        deadline = jm_now_ms() + GRACE_MS;
        signal_job(SIGTERM);
    }
}

void jm_supervise(const struct jm_task *task, const char *const *environment, const sigset_t *stop,
                  struct jm_arena *arena)
{
    const char *argv[] = {"/bin/sh", jm_arena_printf(arena, "%s/" JM_SCRIPT, task->dir), task->id,
                          NULL};
    int log = open(jm_arena_printf(arena, "%s/" JM_LOG, task->dir), O_WRONLY | O_CREAT | O_CLOEXEC,
                   DEFFILEMODE);
    struct jm_job_status status = jm_job_status_of(JM_FAILED);
    struct jm_error err = {0};
    struct rusage usage = {0};
    int64_t start = jm_now_ms();
    int wait_status = 0;

    status.memory_bytes = jm_job_largest_memory(&task->job);
    status.wall_time_s = task->job.wall_time_s;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t pid = jm_spawn(&(struct jm_command){argv, environment, .own_group = true},
                         (int[]){-1, log, log}, &err);
    if (pid < 0) {
        dprintf(log, "%s\n", err.message);
        status.exit_code = NOT_STARTED;
    } else {
        watch(pid, start, *stop, &status);
        kill(pid, SIGKILL);
        waitpid(pid, &wait_status, 0);
        end_leftovers();
        getrusage(RUSAGE_CHILDREN, &usage);
        status.cpu_s = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
                       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec + 500000) / 1000000;
        status.exit_code =
            WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
        status.peak_bytes = JM_MAX(status.peak_bytes, usage.ru_maxrss * JM_KIB);
        status.elapsed_s = JM_MAX((jm_now_ms() - start + 500) / 1000, 1);
    }
    jm_jobdir_write_end(task->dir, &status);
}

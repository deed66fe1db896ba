/* The target local. Each job is a send of its own, watched by a copy of this program. That copy
 * holds a lock on the job's pid file, so other commands can tell that the job runs. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/units.h"
#include "systems/local/supervise.h"
#include "target/jobdir.h"

#define PID_FILE JM_OWN_PREFIX "pid" /* "PID HOST" */

struct share {
    int64_t cpus, memory_bytes;
    pid_t pid;
};

struct local {
    struct share machine, used;
    struct share *running; /* room for a job on each core */
    size_t count;
    struct utsname system;
};

static int open_local(struct jm_target *target, struct jm_error *err)
{
    struct local *local = target->state = jm_arena_array(&target->arena, 1, sizeof *local);
    cpu_set_t cpus;

    (void)err;
    local->machine.cpus = sched_getaffinity(0, sizeof cpus, &cpus) == 0
                              ? CPU_COUNT(&cpus)
                              : sysconf(_SC_NPROCESSORS_ONLN);
    local->machine.memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    local->running =
        jm_arena_array(&target->arena, (size_t)local->machine.cpus, sizeof *local->running);
    uname(&local->system);
    return 0;
}

static const char *here(struct jm_target *target, struct jm_error *err)
{
    (void)err;
    return ((const struct local *)target->state)->system.nodename;
}

/* Any host that has a job's directory can tell that it has ended, and fetch its output. */
static int reach(struct jm_target *target, struct jm_error *err)
{
    return target->purpose == JM_TO_ASK ? 0 : jm_fail(err, JM_NO, "jobs start only on this host");
}

static bool fits(const struct local *local, const struct jm_job *job)
{
    return jm_job_cpus(job) <= local->machine.cpus &&
           jm_job_largest_memory(job) <= local->machine.memory_bytes;
}

static struct share share_of(const struct local *local, const struct jm_job *job)
{
    if (job->whole_node || !fits(local, job))
        return local->machine;
    return (struct share){jm_job_cpus(job), JM_MAX(jm_job_largest_memory(job), 0)};
}

static int admit(struct jm_target *target, struct jm_job *job, struct jm_arena *arena,
                 struct jm_buf *group, struct jm_error *err)
{
    const struct local *local = target->state;

    (void)arena, (void)group;
    if (*job->executable == '/' && access(job->executable, X_OK) < 0)
        return jm_fail(err, JM_NO, "cannot run '%s': %s%s", job->executable, strerror(errno),
                       strchr(job->executable, ' ') ? "; its arguments belong in Arguments" : "");
    if (!fits(local, job))
        jm_target_note(target,
                       "%s asks for more than this machine's %" PRId64
                       " cores and %s, so it runs alone",
                       jm_job_label(job), local->machine.cpus,
                       jm_size_label(local->machine.memory_bytes).text);
    if (job->gpus > 0)
        jm_target_note(target, "GPUs are not shared out here: each job sees all that there are");
    return 0;
}

static size_t most_jobs(struct jm_target *target)
{
    (void)target;
    return 1;
}

static int show(struct jm_target *target, struct jm_send *send, struct jm_buf *text,
                struct jm_error *err)
{
    (void)target, (void)err;
    jm_buf_puts(text, "/bin/sh ");
    jm_buf_shell_word(text, jm_arena_printf(send->arena, "%s/" JM_SCRIPT, send->dir));
    jm_buf_puts(text, " ID\n");
    return 0;
}

static size_t await(struct jm_target *target)
{
    struct local *local = target->state;
    size_t before = local->count;

    while (local->count && local->count == before) {
        for (size_t i = 0; jm_interrupted() && i < local->count; i++)
            kill(local->running[i].pid, SIGTERM);
        pid_t pid = wait(NULL);
        bool none_left = pid < 0 && errno == ECHILD;
        for (size_t i = local->count; i-- > 0;) {
            if (local->running[i].pid != pid && !none_left)
                continue;
            local->used.cpus -= local->running[i].cpus;
            local->used.memory_bytes -= local->running[i].memory_bytes;
            local->running[i] = local->running[--local->count];
        }
    }
    return local->count;
}

/* Count on from the last id that any jm-submit of this user gave. */
static int take_id(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    const char *state = jm_state_directory(send->arena, err);
    int64_t last = 0;

    (void)target;
    if (!state || jm_make_directories(state, S_IRWXU, err) < 0)
        return -1;
    const char *path = jm_arena_printf(send->arena, "%s/last-local-id", state);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool taken = fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0;
    if (taken) {
        jm_str_int(jm_str_of(jm_jobdir_trace(state, "last-local-id", send->arena)), &last);
        send->note = json_sprintf("%" PRId64, JM_MIN(JM_MAX(last, 0), INT64_MAX - 1) + 1);
        taken = dprintf(fd, "%s\n", json_string_value(send->note)) > 0;
    }
    if (!taken)
        jm_fail_errno(err, "cannot write '%s'", path);
    if (fd >= 0)
        close(fd);
    return taken ? 0 : -1;
}

/* Waiting this late lets a job's directory and intent be written while the jobs before it run. */
static void await_turn(struct jm_target *target, const struct jm_send *send)
{
    const struct local *local = target->state;
    struct share share = share_of(local, &send->tasks->job);

    while (local->used.cpus + share.cpus > local->machine.cpus ||
           local->used.memory_bytes + share.memory_bytes > local->machine.memory_bytes)
        await(target);
}

/* Both processes write the same line, so it is there whichever of them is asked or is killed. */
static bool write_pid(int fd, pid_t pid, const struct local *local, struct jm_arena *arena)
{
    const char *line = jm_arena_printf(arena, "%d %s\n", (int)pid, local->system.nodename);

    return pwrite(fd, line, strlen(line), 0) > 0;
}

static _Noreturn void supervise(const struct jm_target *target, struct jm_send *send, int pid_file,
                                const sigset_t *stop)
{
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (!write_pid(pid_file, getpid(), target->state, send->arena))
        _exit(1);
    close(send->lock);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    jm_supervise(send->tasks, jm_target_environment(target, NULL, send->arena).items, stop,
                 send->arena);
    _exit(0);
}

static int send_job(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    struct local *local = target->state;
    struct share share = share_of(local, &send->tasks->job);
    sigset_t stop = jm_interrupt_signals(), blocked, before;

    int fd = open(jm_arena_printf(send->arena, "%s/" PID_FILE, send->dir),
                  O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    sigaddset(&stop, SIGTERM);
    blocked = stop;
    sigaddset(&blocked, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    jm_task_sent(send->tasks, json_string_value(send->note));
    share.pid = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 ? fork() : -1;
    if (share.pid == 0)
        supervise(target, send, fd, &stop);
    if (share.pid < 0) {
        send->tasks->state = JM_UNSENT;
        jm_fail_errno(err, "cannot start a job in '%s'", send->dir);
    } else {
        write_pid(fd, share.pid, local, send->arena);
        local->running[local->count++] = share;
        local->used.cpus += share.cpus;
        local->used.memory_bytes += share.memory_bytes;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (fd >= 0)
        close(fd);
    return share.pid < 0 ? -1 : 0;
}

static int find(struct jm_target *target, struct jm_send *send, struct jm_error *err)
{
    (void)target;
    if (access(send->dir, X_OK) < 0 || !json_is_string(send->note))
        return jm_fail(err, JM_IO, "the directory '%s', which would tell, is gone", send->dir);
    if (jm_jobdir_trace(send->dir, PID_FILE, send->arena))
        jm_task_sent(send->tasks, json_string_value(send->note));
    jm_send_unsent(send);
    return 0;
}

static bool is_id(const char *id)
{
    return jm_id_has_form(id, "#");
}

static bool is_running(const struct jm_tracked *job, struct jm_arena *arena)
{
    int fd = open(jm_arena_printf(arena, "%s/" PID_FILE, job->dir), O_RDONLY | O_CLOEXEC);
    bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;

    if (fd >= 0)
        close(fd);
    return locked;
}

/* The end trace tells about those that do not run. Another host's lock may not be seen here. */
static int status(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    (void)err;
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        struct stat start;
        if (job->dir && is_running(job, query->arena)) {
            job->status.state = JM_RUNNING;
            if (stat(jm_arena_printf(query->arena, "%s/" PID_FILE, job->dir), &start) == 0)
                job->status.elapsed_s = JM_MAX(time(NULL) - start.st_mtime, 0);
        } else if (target->is_remote) {
            job->status.reason = jm_arena_printf(query->arena, "it started on %s; ask there",
                                                 jm_target_place(target));
        }
    }
    return 0;
}

static int kill_jobs(struct jm_target *target, struct jm_query *query, struct jm_error *err)
{
    const struct local *local = target->state;

    (void)err;
    for (size_t i = 0; i < query->count; i++) {
        struct jm_tracked *job = query->jobs[i];
        struct jm_str host = jm_str_of(jm_jobdir_trace(job->dir, PID_FILE, query->arena)), number;
        int64_t pid = 0;
        if (!jm_str_cut(&host, ' ', &number) || !host.p || !jm_str_int(number, &pid) || pid <= 1)
            job->fault = "its process is not known";
        else if (strcmp(host.p, local->system.nodename) != 0)
            job->fault = jm_arena_printf(query->arena, "it runs on %s; kill it there", host.p);
        else if (is_running(job, query->arena) && kill((pid_t)pid, SIGTERM) < 0 && errno != ESRCH)
            job->fault = strerror(errno);
    }
    return 0;
}

const struct jm_target_type jm_local_target = {
    .name = "local",
    .has_directories = true,
    .place_key = "host",
    .open = open_local,
    .here = here,
    .reach = reach,
    .admit = admit,
    .most_jobs = most_jobs,
    .show = show,
    .prepare = take_id,
    .await_turn = await_turn,
    .send = send_job,
    .find = find,
    .await = await,
    .is_id = is_id,
    .status = status,
    .kill = kill_jobs,
};

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { CHUNK = 1 << 16 };

pid_t jm_spawn(const struct jm_command *command, const int fds[3], struct jm_error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, pipe_signal;
    pid_t pid;

    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        if (fds[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);
    if (command->directory)
        posix_spawn_file_actions_addchdir_np(&actions, command->directory);

    /* What this program blocks or ignores for its own sake must not rub off. */
    sigemptyset(&none);
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &pipe_signal);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (command->own_group ? POSIX_SPAWN_SETPGROUP : 0));

    int failure =
        posix_spawnp(&pid, command->argv[0], &actions, &attributes, (char *const *)command->argv,
                     command->environment ? (char *const *)command->environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure == ENOENT && !strchr(command->argv[0], '/'))
        return jm_fail(err, JM_IO, "cannot run %s: it is not on PATH", command->argv[0]);
    errno = failure;
    return failure ? jm_fail_errno(err, "cannot run %s", command->argv[0]) : pid;
}

int jm_wait(pid_t pid)
{
    int status = 0;

    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Read both pipes to their ends; false if TIMEOUT_S passes first. */
static bool collect(int out, int err, int timeout_s, struct jm_outcome *outcome)
{
    struct pollfd pipes[] = {{.fd = out, .events = POLLIN}, {.fd = err, .events = POLLIN}};
    struct jm_buf *texts[] = {&outcome->out, &outcome->err};
    int64_t deadline = jm_now_ms() + timeout_s * 1000;

    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        int64_t left = deadline - jm_now_ms();
        if (timeout_s && left <= 0)
            return false;
        if (poll(pipes, JM_LENGTH(pipes), timeout_s ? (int)left : -1) <= 0)
            continue;
        for (size_t i = 0; i < JM_LENGTH(pipes); i++) {
            if (!pipes[i].revents)
                continue;
            ssize_t got = read(pipes[i].fd, jm_buf_reserve(texts[i], CHUNK), CHUNK);
            if (got > 0)
                texts[i]->n += (size_t)got;
            else
                pipes[i].fd = -1;
        }
    }
    return true;
}

static void close_all(const int *fds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

int jm_run(const struct jm_command *command, struct jm_outcome *outcome, struct jm_error *err)
{
    /* Input comes from a file in memory: the command gets all of it even if this program dies. */
    int input = memfd_create("input", MFD_CLOEXEC), out[2] = {-1, -1}, messages[2] = {-1, -1};
    bool ready = input >= 0 && jm_write_all(input, command->input) == 0 &&
                 lseek(input, 0, SEEK_SET) == 0 && pipe2(out, O_CLOEXEC) == 0 &&
                 pipe2(messages, O_CLOEXEC) == 0;
    const int theirs[] = {input, out[1], messages[1]}, ours[] = {out[0], messages[0]};
    pid_t pid = ready ? jm_spawn(command, theirs, err)
                      : jm_fail_errno(err, "cannot run %s", command->argv[0]);

    *outcome = (struct jm_outcome){0};
    close_all(theirs, JM_LENGTH(theirs));
    if (pid > 0) {
        outcome->timed_out = !collect(ours[0], ours[1], command->timeout_s, outcome);
        if (outcome->timed_out)
            kill(command->own_group ? -pid : pid, SIGKILL);
        outcome->code = jm_wait(pid);
    }
    close_all(ours, JM_LENGTH(ours));
    return pid > 0 ? 0 : -1;
}

void jm_outcome_release(struct jm_outcome *outcome)
{
    jm_buf_release(&outcome->out);
    jm_buf_release(&outcome->err);
}

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/out.h"
#include "base/units.h"

#define USUAL_TIMEOUT "60s"

enum { CHUNK = 1 << 16, LONGEST_MESSAGE = 1000 };

int jm_timeout_s(void)
{
    static int64_t seconds;

    if (!seconds) {
        struct jm_str text = jm_str_of(jm_getenv("JM_TIMEOUT", USUAL_TIMEOUT));
        bool is_read = jm_str_int(text, &seconds) || !jm_duration_parse(text, &seconds);
        if (!is_read || seconds < 1) {
            jm_say("JM_TIMEOUT is not a duration such as 90s or 5m; using " USUAL_TIMEOUT);
            jm_duration_parse(jm_str_of(USUAL_TIMEOUT), &seconds);
        }
    }
    return (int)JM_MIN(seconds, JM_DAY_S);
}

struct jm_list jm_environment_without(const char *const *environment, const char *const *dropped,
                                      struct jm_arena *arena)
{
    struct jm_list kept = jm_list_empty(arena);

    if (!environment)
        environment = (const char *const *)environ;
    for (; *environment; environment++) {
        bool drops = false;

        for (const char *const *start = dropped; start && *start; start++)
            drops |= jm_str_starts(jm_str_of(*environment), *start);
        if (!drops)
            jm_list_add(&kept, arena, *environment);
    }
    return kept;
}

pid_t jm_spawn(const struct jm_command *command, const int fds[3], struct jm_error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, ignored;
    pid_t pid;

    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        if (fds[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);
    if (command->directory)
        posix_spawn_file_actions_addchdir_np(&actions, command->directory);

    /* The child must not inherit the signals that this program blocks or ignores. */
    sigemptyset(&none);
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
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
static bool collect(int out, int err, int timeout_s, struct jm_buf texts[2])
{
    struct pollfd pipes[] = {{.fd = out, .events = POLLIN}, {.fd = err, .events = POLLIN}};
    int64_t deadline = jm_now_ms() + timeout_s * INT64_C(1000);

    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        int64_t left = deadline - jm_now_ms();
        if (left <= 0)
            return false;
        if (poll(pipes, JM_LENGTH(pipes), (int)left) <= 0)
            continue;
        for (size_t i = 0; i < JM_LENGTH(pipes); i++) {
            if (!pipes[i].revents)
                continue;
            ssize_t got = read(pipes[i].fd, jm_buf_reserve(&texts[i], CHUNK), CHUNK);
            if (got > 0)
                texts[i].n += (size_t)got;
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

static struct jm_str keep(struct jm_buf *text, struct jm_arena *arena)
{
    struct jm_str kept = jm_arena_str(arena, jm_buf_str(text));

    jm_buf_release(text);
    return kept;
}

int jm_run(struct jm_command command, struct jm_outcome *outcome, struct jm_arena *arena,
           struct jm_error *err)
{
    /* Input comes from a file in memory: the command gets all of it even if this program dies. */
    int input = memfd_create("input", MFD_CLOEXEC), out[2] = {-1, -1}, messages[2] = {-1, -1};
    bool ready = input >= 0 && jm_write_all(input, command.input) == 0 &&
                 lseek(input, 0, SEEK_SET) == 0 && pipe2(out, O_CLOEXEC) == 0 &&
                 pipe2(messages, O_CLOEXEC) == 0;
    const int theirs[] = {input, out[1], messages[1]}, ours[] = {out[0], messages[0]};
    pid_t pid = ready ? jm_spawn(&command, theirs, err)
                      : jm_fail_errno(err, "cannot run %s", command.argv[0]);
    int timeout_s = command.timeout_s ? command.timeout_s : jm_timeout_s();
    struct jm_buf texts[2] = {0};

    *outcome = (struct jm_outcome){jm_arena_strdup(arena, command.argv[0])};
    close_all(theirs, JM_LENGTH(theirs));
    if (pid > 0) {
        outcome->timed_out = !collect(ours[0], ours[1], timeout_s, texts);
        if (outcome->timed_out)
            kill(command.own_group ? -pid : pid, SIGKILL);
        outcome->code = jm_wait(pid);
    }
    close_all(ours, JM_LENGTH(ours));
    outcome->out = keep(&texts[0], arena);
    outcome->err = keep(&texts[1], arena);
    return pid > 0 ? 0 : -1;
}

const char *jm_one_line(struct jm_str text, struct jm_arena *arena)
{
    struct jm_list lines = {0};
    struct jm_str line;

    text.n = JM_MIN(text.n, LONGEST_MESSAGE);
    while (jm_str_cut(&text, '\n', &line))
        if (jm_str_trim(line).n)
            jm_list_add_once(&lines, arena, jm_arena_copy(arena, jm_str_trim(line)));
    return jm_list_join(&lines, arena, "; ");
}

int jm_outcome_fail(const struct jm_outcome *outcome, enum jm_status status, struct jm_error *err)
{
    struct jm_arena arena = {0};
    const char *command = outcome->command;
    const char *words = jm_one_line(outcome->err.n ? outcome->err : outcome->out, &arena);

    if (outcome->timed_out)
        jm_fail(err, status, "%s did not answer in time (see JM_TIMEOUT)%s%s", command,
                *words ? ": " : "", words);
    else if (!*words)
        jm_fail(err, status, "%s failed with exit status %d and printed no message", command,
                outcome->code);
    else if (jm_str_starts(jm_str_of(words), command))
        jm_fail(err, status, "%s", words);
    else
        jm_fail(err, status, "%s: %s", command, words);
    jm_arena_release(&arena);
    return -1;
}

const char *jm_ask(struct jm_command command, const char *const *harmless, struct jm_arena *arena,
                   struct jm_error *err)
{
    struct jm_outcome outcome;

    if (jm_run(command, &outcome, arena, err) < 0)
        return NULL;
    if (outcome.code == 0 || (!outcome.timed_out && (jm_str_has_any(outcome.err, harmless) ||
                                                     jm_str_has_any(outcome.out, harmless))))
        return outcome.out.p;
    jm_outcome_fail(&outcome, JM_IO, err);
    return NULL;
}

const char *jm_find_program(const char *name, struct jm_arena *arena)
{
    for (struct jm_str rest = jm_str_of(getenv("PATH")), folder; jm_str_cut(&rest, ':', &folder);) {
        const char *path = JM_JOIN(arena, folder.n ? jm_arena_copy(arena, folder) : ".", "/", name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

bool jm_is_installed(const char *name)
{
    struct jm_arena arena = {0};
    bool is_found = jm_find_program(name, &arena);

    jm_arena_release(&arena);
    return is_found;
}

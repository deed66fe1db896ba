/* Other programs. They are started with an argument vector, looked up on PATH, never by a shell. */
#ifndef JM_BASE_PROCESS_H
#define JM_BASE_PROCESS_H

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

struct jm_command {
    const char *const *argv;
    const char *const *environment; /* NULL: this program's */
    const char *directory;          /* NULL: this program's */
    struct jm_str input;            /* for jm_run() */
    int timeout_s;                  /* for jm_run(); 0: none */
    bool own_group;                 /* in a process group of its own, which Ctrl-C does not reach */
};

struct jm_outcome {
    int code;       /* the exit status, or 128 plus the signal that ended it */
    bool timed_out; /* it was killed for that */
    struct jm_buf out, err;
};

/* Start COMMAND with FDS as its standard input, output and error; -1 leaves it this program's.
 * It also inherits each descriptor that lacks FD_CLOEXEC. Return its pid, or -1. */
pid_t jm_spawn(const struct jm_command *command, const int fds[3], struct jm_error *err);

/* Wait for PID, and return a code as in struct jm_outcome. */
int jm_wait(pid_t pid);

/* Run COMMAND to its end and keep what it prints. Fail only if it could not be started. Either
 * way, release OUTCOME afterwards. */
int jm_run(const struct jm_command *command, struct jm_outcome *outcome, struct jm_error *err);
void jm_outcome_release(struct jm_outcome *outcome);

#endif

/* Other programs. They are started with an argument vector, looked up on PATH, never by a shell. */
#ifndef JM_BASE_PROCESS_H
#define JM_BASE_PROCESS_H

#include <signal.h>
#include <sys/types.h>

#include "base/common.h"
#include "base/error.h"
#include "base/list.h"

struct jm_command {
    const char *const *argv;
    const char *const *environment; /* NULL: this program's */
    const char *directory;          /* NULL: this program's */
    struct jm_str input;            /* for jm_run() */
    int timeout_s;                  /* for jm_run(); 0: jm_timeout_s() */
    bool own_group;                 /* in a process group of its own, which Ctrl-C does not reach */
};

struct jm_outcome {
    const char *command;
    int code;               /* the exit status, or 128 plus the signal that ended it */
    bool timed_out;         /* it was killed for that */
    struct jm_str out, err; /* a NUL follows each */
};

/* How long to wait for a server or another program: $JM_TIMEOUT, else 60. */
int jm_timeout_s(void);

/* A copy of ENVIRONMENT (NULL: this program's) in ARENA, less each variable that starts as one of
 * DROPPED does. DROPPED ends with a NULL, or is NULL. */
struct jm_list jm_environment_without(const char *const *environment, const char *const *dropped,
                                      struct jm_arena *arena);

/* Start COMMAND with FDS as its standard input, output and error; -1 leaves it this program's.
 * It also inherits each descriptor that lacks FD_CLOEXEC. Return its pid, or -1. */
pid_t jm_spawn(const struct jm_command *command, const int fds[3], struct jm_error *err);

/* Where PATH has the program NAME, in ARENA; or NULL. */
const char *jm_find_program(const char *name, struct jm_arena *arena);

/* Whether the program NAME is on PATH. */
bool jm_is_installed(const char *name);

/* Wait for PID, and return a code as in struct jm_outcome. */
int jm_wait(pid_t pid);

/* Run COMMAND to its end, and keep what it prints in ARENA. Fail only if it cannot be started. */
int jm_run(struct jm_command command, struct jm_outcome *outcome, struct jm_arena *arena,
           struct jm_error *err);

/* Fail with STATUS and the message that the command with this OUTCOME printed. */
int jm_outcome_fail(const struct jm_outcome *outcome, enum jm_status status, struct jm_error *err);

/* What COMMAND prints, in ARENA. If it fails, NULL with JM_IO, unless its output holds one of the
 * HARMLESS (which end with a NULL, or are NULL). */
const char *jm_ask(struct jm_command command, const char *const *harmless, struct jm_arena *arena,
                   struct jm_error *err);

/* The start of a command's TEXT as one line, in ARENA. */
const char *jm_one_line(struct jm_str text, struct jm_arena *arena);

/* Stopping at a safe point when the user asks for it: Ctrl-C, SIGTERM or SIGHUP. */

/* Those of the three signals that the program was not told to ignore, as nohup does. */
sigset_t jm_interrupt_signals(void);

/* From now on, only note such a signal. A second one of its kind ends the program at once. */
void jm_interrupt_defer(void);

bool jm_interrupted(void);

/* Sleep for MILLISECONDS; false if an interrupt came before or during that. */
bool jm_pause(int64_t milliseconds);

/* End the program by the signal that was noted, if any, so that a calling shell stops too. */
void jm_interrupt_deliver(void);

#endif

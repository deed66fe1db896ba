/* Running one job on this machine, and measuring it. */
#ifndef JM_SYSTEMS_LOCAL_SUPERVISE_H
#define JM_SYSTEMS_LOCAL_SUPERVISE_H

#include <signal.h>

#include "target/target.h"

/* Run TASK's script to its end, or end it at its wall time or on one of the signals in STOP; then
 * write its end trace. For a process of its own, in which STOP and SIGCHLD are blocked. */
void jm_supervise(const struct jm_task *task, const char *const *environment, const sigset_t *stop,
                  struct jm_arena *arena);

#endif

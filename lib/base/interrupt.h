/* Stopping at a safe point when the user asks for it: Ctrl-C, SIGTERM or SIGHUP. */
#ifndef JM_BASE_INTERRUPT_H
#define JM_BASE_INTERRUPT_H

#include <signal.h>

#include "base/common.h"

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

/* Standard output and standard error. All results are added to jm_out, never printed directly. */
#ifndef JM_BASE_OUT_H
#define JM_BASE_OUT_H

#include "base/buf.h"
#include "base/error.h"

extern struct jm_buf jm_out;

/* With blocks of 64 KiB, jm-mem takes 5 to 8% longer to write a large listing to a file. */
enum { JM_OUT_BLOCK = 256 << 10 };

/* Write jm_out. Return 0, or the errno of the first write that ever failed: the tool reports that
 * when it exits, so callers look at it only to stop early. */
int jm_out_flush(void);

/* Call after each record or row: it writes jm_out once that holds a block. */
static inline int jm_out_step(void)
{
    return jm_out.n >= JM_OUT_BLOCK ? jm_out_flush() : 0;
}

/* Name what holds finished results outside jm_out, as a table does to line its rows up. RELEASE
 * adds them to jm_out; it is called when input pauses. NULL ends that. */
void jm_out_hold(void (*release)(void *holder), void *holder);

/* Call before reading FD: if that would wait, write all finished results first. */
int jm_out_before_reading(int fd);

/* Write one line to standard error, after the program's name, with control characters made
 * visible. Results that came before it are written first. */
void jm_say(const char *format, ...) JM_PRINTF(1, 2);

/* Say ERR's message, clear ERR, and return what its status was. */
enum jm_status jm_say_error(struct jm_error *err);

#endif

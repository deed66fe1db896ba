/* One input, read in blocks: a file, standard input, a command's output, or text in memory.
 *
 * Faults are said as they are met, with their place, so that reading can go on; closing returns
 * the worst status. An input that cannot be opened is an empty one with a fault. */
#ifndef JM_BASE_INPUT_H
#define JM_BASE_INPUT_H

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"
#include "base/process.h"

/* Told each fault that is said, to pass it on. */
typedef void jm_fault_fn(const char *message);

struct jm_input {
    const char *name; /* borrowed; for places */
    size_t line;      /* how many lines were taken: the number of the last jm_input_line() */
    enum jm_status status;
    size_t faults;
    bool ended;  /* nothing more will come than what is pending */
    bool broken; /* it was cut short by a fault, and nothing is pending */

    struct jm_buf data; /* a NUL always follows it */
    size_t start;       /* where the pending bytes begin */
    char line_end;
    int fd;
    pid_t child;
    jm_fault_fn *relay;
};

/* PATH "-" is standard input, named <stdin>. RELAY may be NULL. */
void jm_input_open(struct jm_input *in, const char *path, jm_fault_fn *relay);

/* Read a copy of TEXT. */
void jm_input_open_text(struct jm_input *in, const char *name, struct jm_str text);

/* Read what COMMAND prints. Its failure, or a silence of jm_timeout_s(), is a fault with status
 * JM_IO. */
void jm_input_open_command(struct jm_input *in, struct jm_command command);

enum jm_status jm_input_close(struct jm_input *in);

/* What has been read and not yet taken. It stays in place until more is read. */
static inline struct jm_str jm_input_pending(const struct jm_input *in)
{
    return jm_str_after(jm_buf_str(&in->data), in->start);
}

/* Take COUNT pending bytes, which hold LINES line ends. */
static inline void jm_input_take(struct jm_input *in, size_t count, size_t lines)
{
    in->start += count;
    in->line += lines;
}

/* Take the pending bytes before END. */
static inline void jm_input_take_until(struct jm_input *in, const char *end)
{
    struct jm_str taken = jm_str_range(jm_input_pending(in).p, end);

    jm_input_take(in, taken.n, jm_str_lines(taken));
}

/* Read more after the pending bytes; false if no more came. Large amounts double, so a reader
 * that starts an unfinished item again stays linear. If LIMIT bytes are pending already, the input
 * is refused: WHAT ("line", "record") is too long. */
bool jm_input_more(struct jm_input *in, size_t limit, const char *what);

/* Take the next line, without its end (LF, CRLF or CR) or a byte-order mark. */
bool jm_input_line(struct jm_input *in, struct jm_str *line);

/* Read all the rest, up to the limit for a document, into the pending bytes. False on a fault. */
bool jm_input_all(struct jm_input *in);

/* The pending bytes from the first that is neither blank nor a byte-order mark: at least a whole
 * line of them, or WANTED, if the input has them. Nothing is taken. */
struct jm_str jm_input_peek(struct jm_input *in, size_t wanted);

/* Say "NAME:LINE:COLUMN: ..." and make the status at least JM_NO. A LINE or COLUMN of 0 is left
 * out. After JM_MAX_MESSAGES, faults are only counted. */
void jm_input_fault(struct jm_input *in, size_t line, size_t column, const char *format, ...)
    JM_PRINTF(4, 5);

/* Give up on the rest, after a fault that leaves no way to go on. */
void jm_input_abandon(struct jm_input *in);

#endif

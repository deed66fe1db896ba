#include "base/out.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/file.h"
#include "base/term.h"

/* A writer that pauses for less than this does not cut a table in two. */
enum { PAUSE_MS = 300 };

struct jm_buf jm_out;

static int write_errno;
static struct {
    void (*release)(void *holder);
    void *holder;
} held;

int jm_out_flush(void)
{
    if (!write_errno && jm_write_all(STDOUT_FILENO, jm_buf_str(&jm_out)) < 0)
        write_errno = errno;
    jm_out.n = 0;
    return write_errno;
}

void jm_out_hold(void (*release)(void *holder), void *holder)
{
    held.release = release;
    held.holder = holder;
}

int jm_out_before_reading(int fd)
{
    struct pollfd input = {.fd = fd, .events = POLLIN};

    if ((!jm_out.n && !held.release) || poll(&input, 1, 0) > 0)
        return write_errno;
    if (held.release && poll(&input, 1, PAUSE_MS) == 0)
        held.release(held.holder);
    return jm_out_flush();
}

void jm_say(const char *format, ...)
{
    struct jm_buf message = {0}, line = {0};
    va_list args;

    va_start(args, format);
    jm_buf_vprintf(&message, format, args);
    va_end(args);
    jm_buf_printf(&line, "%s: ", program_invocation_short_name);
    jm_buf_visible(&line, jm_buf_str(&message));
    jm_buf_putc(&line, '\n');
    jm_out_flush();
    jm_write_all(STDERR_FILENO, jm_buf_str(&line));
    jm_buf_release(&message);
    jm_buf_release(&line);
}

enum jm_status jm_say_error(struct jm_error *err)
{
    enum jm_status status = err->status;

    jm_say("%s", err->message);
    jm_error_clear(err);
    return status;
}

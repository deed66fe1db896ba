#include "base/term.h"

#include <unistd.h>

#include "base/file.h"

#define CLEAR_LINE "\x1b[K"

enum { BAR_WIDTH = 20 };

static bool shown;

void jm_progress(size_t done, size_t total, const char *what)
{
    const char *term = getenv("TERM");
    struct jm_buf line = {0};

    if (!term || strcmp(term, "dumb") == 0 || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    jm_buf_putc(&line, '[');
    jm_buf_bar(&line, (double)done / (double)total, BAR_WIDTH);
    /* The cursor goes back to the start, so that a message that comes meanwhile covers the line. */
    jm_buf_printf(&line, "] %zu/%zu %s" CLEAR_LINE "\r", done, total, what);
    jm_write_all(STDERR_FILENO, jm_buf_str(&line));
    jm_buf_release(&line);
    shown = true;
}

void jm_progress_clear(void)
{
    if (shown)
        jm_write_all(STDERR_FILENO, jm_str_of(CLEAR_LINE));
    shown = false;
}

#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/out.h"
#include "base/units.h"

enum { BLOCK = 1 << 16, DOUBLING_WAIT_MS = 50, LONGEST_MESSAGE = 600 };

void jm_input_fault(struct jm_input *in, size_t line, size_t column, const char *format, ...)
{
    struct jm_buf message = {0};
    va_list args;

    in->status = jm_worse(in->status, JM_NO);
    if (++in->faults > JM_MAX_MESSAGES)
        return;
    jm_buf_puts(&message, in->name);
    if (line)
        jm_buf_printf(&message, ":%zu", line);
    if (line && column)
        jm_buf_printf(&message, ":%zu", column);
    jm_buf_puts(&message, ": ");
    size_t longest = message.n + LONGEST_MESSAGE;
    va_start(args, format);
    jm_buf_vprintf(&message, format, args);
    va_end(args);
    if (message.n > longest) {
        message.n = longest;
        jm_buf_puts(&message, "...");
    }
    jm_say("%s", jm_buf_cstr(&message));
    if (in->relay)
        in->relay(message.p);
    jm_buf_release(&message);
}

void jm_input_abandon(struct jm_input *in)
{
    in->start = in->data.n;
    in->ended = in->broken = true;
}

/* Refuse the input if its bytes from the offset FRESH on hold a NUL. */
static void refuse_binary(struct jm_input *in, size_t fresh)
{
    struct jm_str pending = jm_input_pending(in);
    const char *nul = jm_str_chr(jm_str_after(jm_buf_str(&in->data), fresh), '\0');

    if (!nul)
        return;
    if (jm_str_starts(pending, "\xFF\xFE") || jm_str_starts(pending, "\xFE\xFF"))
        jm_input_fault(in, 1, 0, "this is UTF-16 text, which has NUL bytes; save it as UTF-8");
    else
        jm_input_fault(in, in->line + 1 + jm_str_lines(jm_str_range(pending.p, nul)), 0,
                       "a NUL byte: this is not a text file, or not UTF-8");
    jm_input_abandon(in);
}

void jm_input_open(struct jm_input *in, const char *path, jm_fault_fn *relay)
{
    bool standard = strcmp(path, "-") == 0;
    struct stat about;

    *in = (struct jm_input){.name = standard ? "<stdin>" : path, .relay = relay};
    in->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
    if (in->fd < 0)
        jm_input_fault(in, 0, 0, "cannot open: %s", strerror(errno));
    else if (fstat(in->fd, &about) == 0 && S_ISDIR(about.st_mode))
        jm_input_fault(in, 0, 0, "is a directory; name a file in it");
    if (in->faults)
        jm_input_abandon(in);
}

void jm_input_open_text(struct jm_input *in, const char *name, struct jm_str text)
{
    *in = (struct jm_input){.name = name, .fd = -1, .ended = true};
    jm_buf_add(&in->data, text);
    jm_buf_cstr(&in->data);
    refuse_binary(in, 0);
}

void jm_input_open_command(struct jm_input *in, struct jm_command command)
{
    struct jm_error err = {0};
    int ends[2];

    *in = (struct jm_input){.name = command.argv[0], .fd = -1};
    if (pipe2(ends, O_CLOEXEC) < 0) {
        jm_fail_errno(&err, "cannot run %s", command.argv[0]);
    } else {
        in->fd = ends[0];
        in->child = jm_spawn(&command, (int[]){-1, ends[1], -1}, &err);
        close(ends[1]);
    }
    if (err.status) {
        in->status = jm_say_error(&err);
        jm_input_abandon(in);
    }
}

enum jm_status jm_input_close(struct jm_input *in)
{
    if (in->fd >= 0)
        close(in->fd);
    int code = in->child > 0 ? jm_wait(in->child) : 0;
    if (code && !in->broken) {
        jm_input_fault(in, 0, 0, "the command failed with status %d", code);
        in->status = JM_IO;
    }
    if (in->faults > JM_MAX_MESSAGES)
        jm_say("%s: %zu more faults are not shown", in->name, in->faults - JM_MAX_MESSAGES);
    jm_buf_release(&in->data);
    return in->status;
}

static void read_once(struct jm_input *in, size_t size)
{
    struct pollfd source = {.fd = in->fd, .events = POLLIN};
    ssize_t got;

    if (in->child > 0 && poll(&source, 1, jm_timeout_s() * 1000) == 0) {
        kill(in->child, SIGKILL);
        jm_input_fault(in, 0, 0, "it did not answer in time (see JM_TIMEOUT)");
        in->status = JM_IO;
        jm_input_abandon(in);
        return;
    }
    do
        got = read(in->fd, jm_buf_reserve(&in->data, size), size);
    while (got < 0 && errno == EINTR);
    if (got < 0) {
        jm_input_fault(in, 0, 0, "cannot read: %s", strerror(errno));
        in->status = JM_IO;
        jm_input_abandon(in);
    }
    in->data.n += got > 0 ? (size_t)got : 0;
    in->ended |= got == 0;
    jm_buf_cstr(&in->data);
}

bool jm_input_more(struct jm_input *in, size_t limit, const char *what)
{
    struct pollfd source = {.fd = in->fd, .events = POLLIN};
    size_t kept = jm_input_pending(in).n;

    if (kept > limit) {
        jm_input_fault(in, in->line + 1, 0, "this %s is larger than the limit of %s", what,
                       jm_size_label((int64_t)limit).text);
        jm_input_abandon(in);
    }
    if (in->ended)
        return false;
    if (jm_out_before_reading(in->fd)) { /* standard output cannot be written */
        in->status = JM_IO;
        jm_input_abandon(in);
        return false;
    }
    if (in->start)
        memmove(in->data.p, in->data.p + in->start, kept);
    in->data.n = kept;
    in->start = 0;

    size_t goal = JM_MIN(JM_MAX(2 * kept, BLOCK), limit + 1);
    do
        read_once(in, goal - in->data.n);
    while (kept >= BLOCK && !in->ended && in->data.n < goal &&
           poll(&source, 1, DOUBLING_WAIT_MS) > 0);
    if (!in->broken)
        refuse_binary(in, kept);
    return !in->broken && in->data.n > kept;
}

/* The first line tells whether lines end in a lone CR. False until enough of it has been read. */
static bool learn_line_end(struct jm_input *in)
{
    struct jm_str pending = jm_input_pending(in);
    const char *at = pending.p + strcspn(pending.p, "\r\n");

    at += strspn(at, "\r");
    if (!*at && !in->ended)
        return false;
    in->line_end = *at == '\n' ? '\n' : '\r';
    return true;
}

bool jm_input_line(struct jm_input *in, struct jm_str *line)
{
    const char *end = NULL;

    while (!in->line_end && !learn_line_end(in))
        jm_input_more(in, JM_MAX_ITEM_BYTES, "line");
    do
        end = jm_str_chr(jm_input_pending(in), in->line_end);
    while (!end && jm_input_more(in, JM_MAX_ITEM_BYTES, "line"));
    *line = jm_input_pending(in);
    if (!line->n)
        return false;
    if (end)
        *line = jm_str_range(line->p, end);
    jm_input_take(in, line->n + (end != NULL), 1);
    while (line->n && line->p[line->n - 1] == '\r')
        line->n--;
    if (jm_str_starts(*line, JM_BOM)) /* on any line: files get joined with cat */
        *line = jm_str_after(*line, strlen(JM_BOM));
    return true;
}

bool jm_input_all(struct jm_input *in)
{
    struct stat about;

    if (!in->ended && fstat(in->fd, &about) == 0 && about.st_size > JM_MAX_DOCUMENT_BYTES) {
        jm_input_fault(in, 0, 0, "this file is larger than the limit of %s",
                       jm_size_label(JM_MAX_DOCUMENT_BYTES).text);
        jm_input_abandon(in);
    }
    while (jm_input_more(in, JM_MAX_DOCUMENT_BYTES, "file"))
        continue;
    return !in->broken;
}

struct jm_str jm_input_peek(struct jm_input *in, size_t wanted)
{
    for (bool more = true;; more = jm_input_more(in, JM_MAX_ITEM_BYTES, "blank space")) {
        struct jm_str text = jm_input_pending(in);
        if (jm_str_starts(text, JM_BOM))
            text = jm_str_after(text, strlen(JM_BOM));
        while (text.n && jm_is_space(text.p[0]))
            text = jm_str_after(text, 1);
        if (!more || text.n >= JM_MAX(wanted, strlen(JM_BOM)) || jm_str_chr(text, '\n'))
            return text;
    }
}

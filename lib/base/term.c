#include "base/term.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, WIDEST_PROSE = 100 };

const char *jm_color_code(enum jm_color color, bool enabled)
{
    static const char *const codes[] = {
        [JM_PLAIN] = "\033[0m",   [JM_BOLD] = "\033[1m",   [JM_DIM] = "\033[2m",
        [JM_RED] = "\033[1;31m",  [JM_GREEN] = "\033[32m", [JM_YELLOW] = "\033[1;33m",
        [JM_BLUE] = "\033[1;34m", [JM_CYAN] = "\033[36m",
    };
    return enabled ? codes[color] : "";
}

/* The length of the harmless character that TEXT starts with; 0 if it is not harmless. */
static size_t harmless_length(struct jm_str text)
{
    unsigned char c = (unsigned char)text.p[0];

    if (c < 0x80)
        return c >= ' ' && c != 0x7F;
    size_t length = jm_utf8_length(text);
    bool c1_control = length == 2 && c == 0xC2 && (unsigned char)text.p[1] < 0xA0;
    return c1_control ? 0 : length;
}

void jm_buf_visible(struct jm_buf *buf, struct jm_str text)
{
    while (text.n) {
        size_t run = 0, length;
        while (run < text.n && (length = harmless_length(jm_str_after(text, run))))
            run += length;
        jm_buf_add(buf, (struct jm_str){text.p, run});
        if (run == text.n)
            return;
        char c = text.p[run];
        if (c == '\n' || c == '\t')
            jm_buf_puts(buf, c == '\n' ? "\\n" : "\\t");
        else
            jm_buf_printf(buf, "\\x%02x", (unsigned char)c);
        text = jm_str_after(text, run + 1);
    }
}

void jm_buf_colored(struct jm_buf *buf, const char *text, enum jm_color color, bool enabled)
{
    enabled &= color != JM_PLAIN;
    jm_buf_puts(buf, jm_color_code(color, enabled));
    jm_buf_visible(buf, jm_str_of(text));
    jm_buf_puts(buf, jm_color_code(JM_PLAIN, enabled));
}

void jm_buf_filled(struct jm_buf *buf, const char *text, size_t filled, size_t indent, size_t width)
{
    size_t column = filled;
    struct jm_str rest = jm_str_of(text), word;

    for (bool first = true; jm_str_cut(&rest, ' ', &word); first = false) {
        if (!first && column + 1 + jm_text_width(word) > width) {
            jm_buf_putc(buf, '\n');
            jm_buf_repeat(buf, " ", column = indent);
        } else if (!first) {
            jm_buf_putc(buf, ' ');
            column++;
        }
        jm_buf_visible(buf, word);
        column += jm_text_width(word);
    }
}

void jm_buf_folded(struct jm_buf *buf, const char *text, size_t filled, size_t indent)
{
    jm_buf_filled(buf, text, filled, indent, JM_MIN(jm_term_width(), WIDEST_PROSE));
    jm_buf_putc(buf, '\n');
}

void jm_buf_bar(struct jm_buf *buf, double share, size_t width)
{
    size_t filled = share > 0 ? (size_t)(JM_MIN(share, 1) * (double)width + 0.5) : 0;

    filled += share > 0 && !filled; /* a little must not look like nothing */
    jm_buf_repeat(buf, "#", filled);
    jm_buf_repeat(buf, ".", width - filled);
}

size_t jm_text_width(struct jm_str text)
{
    size_t width = 0;

    for (size_t i = 0; i < text.n; i++)
        width += (text.p[i] & 0xC0) != 0x80;
    return width;
}

size_t jm_term_width(void)
{
    static size_t width;
    struct winsize window;
    int64_t columns;

    if (width)
        return width;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
        return width = window.ws_col;
    if (jm_str_int(jm_str_of(getenv("COLUMNS")), &columns) && columns > 0)
        return width = (size_t)columns;
    return width = USUAL_WIDTH;
}

#include "base/buf.h"

void jm_buf_grow(struct jm_buf *buf, size_t more)
{
    buf->room = JM_MAX(buf->room * 2, buf->n + more + 128);
    buf->p = jm_must(realloc(buf->p, buf->room));
}

void jm_buf_int(struct jm_buf *buf, int64_t value)
{
    /* Two digits a step, and one copy of fixed size: this runs several times for each row. */
    static const char pairs[] = "0001020304050607080910111213141516171819202122232425262728293031"
                                "3233343536373839404142434445464748495051525354555657585960616263"
                                "6465666768697071727374757677787980818283848586878889909192939495"
                                "96979899";
    enum { WIDTH = 24 };
    char digits[2 * WIDTH] = "", *at = digits + WIDTH;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do {
        at -= 2;
        memcpy(at, pairs + rest % 100 * 2, 2);
    } while ((rest /= 100) > 0);
    at += *at == '0';
    if (value < 0)
        *--at = '-';
    memcpy(jm_buf_reserve(buf, WIDTH), at, WIDTH);
    buf->n += (size_t)(digits + WIDTH - at);
}

void jm_buf_repeat(struct jm_buf *buf, const char *text, size_t times)
{
    while (times--)
        jm_buf_puts(buf, text);
}

void jm_buf_vprintf(struct jm_buf *buf, const char *format, va_list args)
{
    char *text;

    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    jm_buf_puts(buf, jm_must(text));
    free(text);
}

void jm_buf_printf(struct jm_buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    jm_buf_vprintf(buf, format, args);
    va_end(args);
}

void jm_buf_replaced(struct jm_buf *buf, struct jm_str text, const char *from, struct jm_str to)
{
    for (const char *at; (at = jm_str_find(text, from));) {
        jm_buf_add(buf, jm_str_range(text.p, at));
        jm_buf_add(buf, to);
        text = jm_str_range(at + strlen(from), jm_str_end(text));
    }
    jm_buf_add(buf, text);
}

void jm_buf_shell_word(struct jm_buf *buf, const char *word)
{
    const char *c = word;

    while (*c && (jm_is_letter(*c) || jm_is_digit(*c) || strchr("_-+./:=@,", *c)))
        c++;
    if (!*c && *word && *word != '=') {
        jm_buf_puts(buf, word);
        return;
    }
    jm_buf_putc(buf, '\'');
    jm_buf_replaced(buf, jm_str_of(word), "'", jm_str_of("'\\''"));
    jm_buf_putc(buf, '\'');
}

char *jm_buf_detach(struct jm_buf *buf)
{
    char *text = jm_buf_cstr(buf);

    *buf = (struct jm_buf){0};
    return text;
}

void jm_buf_release(struct jm_buf *buf)
{
    free(buf->p);
    *buf = (struct jm_buf){0};
}

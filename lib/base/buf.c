#include "base/buf.h"

void jm_buf_grow(struct jm_buf *buf, size_t more)
{
    buf->room = JM_MAX(buf->room * 2, buf->n + more + 128);
    buf->p = jm_must(realloc(buf->p, buf->room));
}

void jm_buf_int(struct jm_buf *buf, int64_t value)
{
    const char *end = jm_put_int(jm_buf_reserve(buf, JM_INT_ROOM), value);

    buf->n = (size_t)(end - buf->p);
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

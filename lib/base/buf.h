/* The one growable string. Start with {0}; finish with jm_buf_release() or jm_buf_detach(). */
#ifndef JM_BASE_BUF_H
#define JM_BASE_BUF_H

#include "base/str.h"

struct jm_buf {
    char *p;
    size_t n; /* set it lower to cut the text */
    size_t room;
};

void jm_buf_grow(struct jm_buf *buf, size_t more);

/* Make room for MORE bytes and a NUL, and return where they go. */
static inline char *jm_buf_reserve(struct jm_buf *buf, size_t more)
{
    if (!buf->p || buf->room - buf->n <= more)
        jm_buf_grow(buf, more);
    return buf->p + buf->n;
}

static inline void jm_buf_add(struct jm_buf *buf, struct jm_str text)
{
    if (text.n) {
        memcpy(jm_buf_reserve(buf, text.n), text.p, text.n);
        buf->n += text.n;
    }
}

static inline void jm_buf_puts(struct jm_buf *buf, const char *text)
{
    jm_buf_add(buf, (struct jm_str){text, strlen(text)});
}

static inline void jm_buf_putc(struct jm_buf *buf, char c)
{
    *jm_buf_reserve(buf, 1) = c;
    buf->n++;
}

/* The text so far, until the buffer next grows. */
static inline struct jm_str jm_buf_str(const struct jm_buf *buf)
{
    return (struct jm_str){buf->p ? buf->p : "", buf->n};
}

static inline char *jm_buf_cstr(struct jm_buf *buf)
{
    *jm_buf_reserve(buf, 0) = '\0';
    return buf->p;
}

void jm_buf_int(struct jm_buf *buf, int64_t value);
void jm_buf_repeat(struct jm_buf *buf, const char *text, size_t times);
void jm_buf_printf(struct jm_buf *buf, const char *format, ...) JM_PRINTF(2, 3);
void jm_buf_vprintf(struct jm_buf *buf, const char *format, va_list args) JM_PRINTF(2, 0);

/* Add TEXT with each FROM in it changed to TO. */
void jm_buf_replaced(struct jm_buf *buf, struct jm_str text, const char *from, struct jm_str to);

/* Add WORD so that a POSIX shell reads it as that one word, in quotes only if it needs them. */
void jm_buf_shell_word(struct jm_buf *buf, const char *word);

/* Hand over the text, for free(), and leave the buffer empty. */
char *jm_buf_detach(struct jm_buf *buf);
void jm_buf_release(struct jm_buf *buf);

#endif

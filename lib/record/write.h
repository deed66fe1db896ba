/* Writing records. Flat keys go straight into a buffer; nested values are jansson's.
 * Keys and kinds are jm's own words and are not escaped. */
#ifndef JM_RECORD_WRITE_H
#define JM_RECORD_WRITE_H

#include <jansson.h>

#include "base/list.h"

/* Whether C stands for itself in a string. */
static inline bool jm_json_is_plain(char c)
{
    return (unsigned char)(c - ' ') < 0x7F - ' ' && c != '"' && c != '\\';
}

/* The same for eight bytes at once. Each term sets the top bit of a byte that is not plain. A
 * carry into the next byte comes only from such a byte, so it cannot change the answer. */
static inline bool jm_json_are_plain(uint64_t bytes)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t controls = bytes - ones * ' ', beyond_ascii = (bytes + ones) | bytes;
    uint64_t quotes = (bytes ^ ones * '"') - ones, backslashes = (bytes ^ ones * '\\') - ones;

    return !((controls | beyond_ascii | quotes | backslashes) & ones << 7);
}

/* Copy to TO the plain characters that TEXT starts with, and return their count. */
static inline size_t jm_json_copy_plain(char *to, struct jm_str text)
{
    size_t at = 0;

    for (uint64_t bytes; at + sizeof bytes <= text.n; at += sizeof bytes) {
        memcpy(&bytes, text.p + at, sizeof bytes);
        if (!jm_json_are_plain(bytes))
            break;
        memcpy(to + at, &bytes, sizeof bytes);
    }
    for (; at < text.n && jm_json_is_plain(text.p[at]); at++)
        to[at] = text.p[at];
    return at;
}

/* TEXT as a JSON string; malformed UTF-8 becomes U+FFFD. */
void jm_json_string(struct jm_buf *buf, struct jm_str text);
void jm_json_strings(struct jm_buf *buf, const struct jm_list *list);

/* VALUE (borrowed), on one line. */
void jm_json_value(struct jm_buf *buf, const json_t *value);

/* A new reference to TEXT, made well-formed as above, or to null if TEXT is NULL. */
json_t *jm_json_text(const char *text);

/* A new reference to an array of LIST's items. */
json_t *jm_json_array(const struct jm_list *list);

static inline void jm_record_begin(struct jm_buf *buf, const char *kind)
{
    jm_buf_puts(buf, "{\"kind\":\"");
    jm_buf_puts(buf, kind);
    jm_buf_putc(buf, '"');
}

/* The caller adds the value. */
static inline void jm_record_key(struct jm_buf *buf, const char *key)
{
    jm_buf_puts(buf, ",\"");
    jm_buf_puts(buf, key);
    jm_buf_puts(buf, "\":");
}

/* Each of these leaves the key out for NULL or JM_UNSET. */
void jm_record_text(struct jm_buf *buf, const char *key, const char *text);
void jm_record_int(struct jm_buf *buf, const char *key, int64_t value);
void jm_record_nested(struct jm_buf *buf, const char *key, json_t *stolen);

void jm_record_list(struct jm_buf *buf, const char *key, const struct jm_list *list);
void jm_record_bool(struct jm_buf *buf, const char *key, bool value);

static inline void jm_record_end(struct jm_buf *buf)
{
    jm_buf_puts(buf, "}\n");
}

/* Add an error record to standard output, so that the fault reaches the end of the pipe. */
void jm_record_error(const char *message);

/* A record's list of flat objects, written straight into a buffer. An object takes further keys as
 * a record does; the caller ends it with } and the list with ]. */

static inline void jm_items_begin(struct jm_buf *buf, const char *key)
{
    jm_record_key(buf, key);
    jm_buf_putc(buf, '[');
}

/* Start the list's next object, with its first key. */
static inline void jm_item_begin(struct jm_buf *buf, const char *key, const char *text)
{
    if (buf->p[buf->n - 1] != '[')
        jm_buf_putc(buf, ',');
    jm_buf_puts(buf, "{\"");
    jm_buf_puts(buf, key);
    jm_buf_puts(buf, "\":");
    jm_json_string(buf, jm_str_of(text));
}

#endif

/* A record's list of flat objects, written straight into a buffer. An object takes further keys as
 * a record does; the caller ends it with } and the list with ]. */
#ifndef JM_RECORD_ITEMS_H
#define JM_RECORD_ITEMS_H

#include "record/write.h"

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

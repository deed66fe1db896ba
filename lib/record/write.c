#include "record/write.h"

#include "base/out.h"

#define REPLACEMENT "\xEF\xBF\xBD"

/* Add the character that TEXT starts with, which is not plain, and return its length. */
static size_t add_special(struct jm_buf *buf, struct jm_str text)
{
    static const char named[] = "\"\\\n\t\r", letters[] = "\"\\ntr";
    const char *name = text.p[0] ? strchr(named, text.p[0]) : NULL;
    size_t length = jm_utf8_length(text);
    unsigned char last = (unsigned char)text.p[length ? length - 1 : 0];

    if (name) {
        jm_buf_putc(buf, '\\');
        jm_buf_putc(buf, letters[name - named]);
    } else if (length == 1 || (length == 2 && text.p[0] == '\xC2' && last < 0xA0)) {
        jm_buf_printf(buf, "\\u%04x", last); /* also DEL and C1: records reach terminals too */
    } else {
        jm_buf_add(buf, length ? (struct jm_str){text.p, length} : jm_str_of(REPLACEMENT));
    }
    return JM_MAX(length, 1);
}

void jm_json_string(struct jm_buf *buf, struct jm_str text)
{
    jm_buf_putc(buf, '"');
    while (text.n) {
        size_t run = jm_json_copy_plain(jm_buf_reserve(buf, text.n), text);
        buf->n += run;
        text = jm_str_after(text, run);
        if (text.n)
            text = jm_str_after(text, add_special(buf, text));
    }
    jm_buf_putc(buf, '"');
}

void jm_json_strings(struct jm_buf *buf, const struct jm_list *list)
{
    jm_buf_putc(buf, '[');
    for (size_t i = 0; i < list->count; i++) {
        if (i)
            jm_buf_putc(buf, ',');
        jm_json_string(buf, jm_str_of(list->items[i]));
    }
    jm_buf_putc(buf, ']');
}

static int add_dumped(const char *text, size_t size, void *buf)
{
    jm_buf_add(buf, (struct jm_str){text, size});
    return 0;
}

void jm_json_value(struct jm_buf *buf, const json_t *value)
{
    json_dump_callback(value, add_dumped, buf,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

json_t *jm_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    struct jm_buf quoted = {0};

    if (value)
        return value;
    jm_json_string(&quoted, jm_str_of(text));
    value = jm_must(json_loadb(quoted.p, quoted.n, JSON_DECODE_ANY, NULL));
    jm_buf_release(&quoted);
    return value;
}

json_t *jm_json_array(const struct jm_list *list)
{
    json_t *array = jm_must(json_array());

    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, jm_json_text(list->items[i]));
    return array;
}

void jm_record_text(struct jm_buf *buf, const char *key, const char *text)
{
    if (text) {
        jm_record_key(buf, key);
        jm_json_string(buf, jm_str_of(text));
    }
}

void jm_record_int(struct jm_buf *buf, const char *key, int64_t value)
{
    if (value != JM_UNSET) {
        jm_record_key(buf, key);
        jm_buf_int(buf, value);
    }
}

void jm_record_nested(struct jm_buf *buf, const char *key, json_t *stolen)
{
    if (stolen) {
        jm_record_key(buf, key);
        jm_json_value(buf, stolen);
        json_decref(stolen);
    }
}

void jm_record_list(struct jm_buf *buf, const char *key, const struct jm_list *list)
{
    jm_record_key(buf, key);
    jm_json_strings(buf, list);
}

void jm_record_bool(struct jm_buf *buf, const char *key, bool value)
{
    jm_record_key(buf, key);
    jm_buf_puts(buf, value ? "true" : "false");
}

void jm_record_error(const char *message)
{
    jm_record_begin(&jm_out, "error");
    jm_record_text(&jm_out, "message", message);
    jm_record_end(&jm_out);
}

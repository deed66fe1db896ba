#include "record/read.h"

#include "base/buf.h"

static const char *const words[][2] = {{"True", "true"}, {"False", "false"}, {"None", "null"}};

/* Rewrite the inside of the string that *TEXT starts with. */
static void add_string(struct jm_buf *json, struct jm_str *text)
{
    size_t i = 1;

    for (; i < text->n && text->p[i] != text->p[0]; i++) {
        bool escaped = text->p[i] == '\\' && i + 1 < text->n;
        i += escaped;
        char c = text->p[i];
        if (escaped && c == 'x') {
            jm_buf_puts(json, "\\u00");
            continue;
        }
        if (c == '"' || (escaped && c != '\''))
            jm_buf_putc(json, '\\');
        jm_buf_putc(json, c);
    }
    *text = jm_str_after(*text, JM_MIN(i + 1, text->n));
}

/* Rewrite the next token, which is not a string. Parentheses only group the parts of a string. */
static void add_token(struct jm_buf *json, struct jm_str *text)
{
    for (size_t i = 0; i < JM_LENGTH(words); i++) {
        if (jm_str_starts(*text, words[i][0])) {
            jm_buf_puts(json, words[i][1]);
            *text = jm_str_after(*text, strlen(words[i][0]));
            return;
        }
    }
    if (!jm_is_space(text->p[0]) && text->p[0] != '(' && text->p[0] != ')')
        jm_buf_putc(json, text->p[0]);
    *text = jm_str_after(*text, 1);
}

json_t *jm_python_dictionary(struct jm_str *text)
{
    struct jm_buf json = {0};
    int depth = 0;

    while (text->n && (depth || !json.n) && depth <= JM_MAX_DEPTH) {
        char c = text->p[0];
        if (c != '\'' && c != '"') {
            depth += (c == '{' || c == '[') - (c == '}' || c == ']');
            add_token(&json, text);
            continue;
        }
        if (json.n && json.p[json.n - 1] == '"')
            json.n--; /* a long string is printed as several in a row */
        else
            jm_buf_putc(&json, '"');
        add_string(&json, text);
        jm_buf_putc(&json, '"');
    }
    json_t *value = depth ? NULL : json_loads(jm_buf_cstr(&json), 0, NULL);
    jm_buf_release(&json);
    if (json_is_object(value))
        return value;
    json_decref(value);
    return NULL;
}

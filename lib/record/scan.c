#include "record/scan.h"

#include <jansson.h>

#include "record/write.h"

const char *jm_scan_string_end(const char *quote)
{
    const char *at = quote;

    while (at += 1 + strcspn(at + 1, "\"\\\n"), *at == '\\' && at[1])
        at++;
    return at + (*at == '\\');
}

static const char *plain_end(const char *at)
{
    while (jm_json_is_plain(*at))
        at++;
    return at;
}

bool jm_scan_key(const char **at, struct jm_str *key)
{
    if (!jm_scan_mark(at, '"'))
        return false;
    *key = jm_str_range(*at, plain_end(*at));
    *at += key->n;
    return *(*at)++ == '"' && jm_scan_mark(at, ':');
}

bool jm_scan_text(const char **at, const char **text, struct jm_arena *arena)
{
    if (!jm_scan_mark(at, '"'))
        return false;
    const char *quote = *at - 1, *end = plain_end(*at);

    if (*end == '"') {
        *text = jm_arena_copy(arena, jm_str_range(*at, end));
    } else {
        end = jm_scan_string_end(quote);
        json_t *value = json_loadb(quote, (size_t)(end + 1 - quote), JSON_DECODE_ANY, NULL);
        *text = jm_arena_strdup(arena, json_string_value(value));
        json_decref(value);
    }
    *at = end + 1;
    return *text;
}

bool jm_scan_texts(const char **at, struct jm_list *list, struct jm_arena *arena)
{
    const char *text;

    if (!jm_scan_mark(at, '['))
        return false;
    if (jm_scan_mark(at, ']'))
        return true;
    do {
        if (!jm_scan_text(at, &text, arena))
            return false;
        jm_list_add(list, arena, text);
    } while (jm_scan_mark(at, ','));
    return jm_scan_mark(at, ']');
}

bool jm_scan_integer(const char **at, int64_t *number)
{
    enum { MOST_DIGITS = 18 };
    const char *start = jm_scan_blanks(*at), *end = start;

    for (*number = 0; jm_is_digit(*end) && end - start < MOST_DIGITS; end++)
        *number = *number * 10 + (*end - '0');
    *at = end;
    return end > start && (*start != '0' || end == start + 1) && !jm_is_digit(*end) &&
           *end != '.' && jm_lower(*end) != 'e';
}

enum jm_extent jm_scan_extent(const char *text, const char **end)
{
    int depth = 0;
    char last = '{';

    for (const char *at = text;; at++) {
        char c = *at;
        *end = at;
        if (c == '"') {
            *end = at = jm_scan_string_end(at);
            if (*at != '"')
                return *at == '\n' ? JM_JSON_CUT : JM_JSON_UNFINISHED;
        } else if (c == '{' || c == '[') {
            if (depth && at[-1] == '\n' && !strchr(":,[", last))
                return JM_JSON_CUT;
            if (++depth > JM_MAX_DEPTH)
                return JM_JSON_TOO_DEEP;
        } else if ((c == '}' || c == ']') && --depth == 0) {
            ++*end;
            return JM_JSON_WHOLE;
        } else if (!c) {
            return JM_JSON_UNFINISHED;
        } else if (jm_is_space(c)) {
            continue;
        }
        last = c;
    }
}

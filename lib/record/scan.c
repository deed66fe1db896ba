#include "record/scan.h"

#include <jansson.h>

#include "record/write.h"

const char *jm_scan_string_end(const char *quote)
{
    for (const char *at = quote + 1;; at += 2) {
        at += strcspn(at, "\"\\\n");
        if (*at != '\\')
            return at;
        if (!at[1])
            return at + 1;
    }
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

/* Whether the BRACKET starts a line where no value can start. It then begins the next record, and
 * the one before it was cut short. An earlier bracket must be open. */
static bool starts_next_record(const char *bracket)
{
    const char *before = bracket - 1;

    if (*before != '\n')
        return false;
    while (jm_is_space(*before))
        before--;
    return !strchr(":,[", *before);
}

/* Move *AT past the string that it points to. */
static inline enum jm_extent skip_string(const char **at)
{
    *at = jm_scan_string_end(*at);
    if (**at != '"')
        return **at == '\n' ? JM_JSON_CUT : JM_JSON_UNFINISHED;
    ++*at;
    return JM_JSON_WHOLE;
}

/* Move *AT past the next object or array, which lies inside OUTER others. */
static enum jm_extent skip_brackets(const char **at, int outer)
{
    for (int depth = outer;;) {
        if (**at == ':' || **at == ',') /* in compact JSON, this spares most of the searches */
            ++*at;
        if (**at != '"')
            *at += strcspn(*at, "\"{}[]");
        char c = **at;
        if (!c)
            return JM_JSON_UNFINISHED;
        if (c == '"') {
            enum jm_extent extent = skip_string(at);
            if (extent != JM_JSON_WHOLE)
                return extent;
            continue;
        }
        bool opens = c == '{' || c == '[';
        if (opens && depth > 0 && starts_next_record(*at))
            return JM_JSON_CUT;
        depth += opens ? 1 : -1;
        if (depth > JM_MAX_DEPTH)
            return JM_JSON_TOO_DEEP;
        ++*at;
        if (!opens && depth == outer)
            return JM_JSON_WHOLE;
    }
}

enum jm_extent jm_scan_extent(const char *text, const char **end)
{
    *end = text;
    return skip_brackets(end, 0);
}

enum jm_extent jm_scan_skip_value(const char **at, int depth)
{
    enum jm_extent extent = JM_JSON_WHOLE;

    while (extent == JM_JSON_WHOLE) {
        if (**at != ',') /* as it is after most strings and brackets */
            *at += strcspn(*at, "\"{}[],");
        if (**at == '"')
            extent = skip_string(at);
        else if (**at == '{' || **at == '[')
            extent = skip_brackets(at, depth);
        else
            return **at ? JM_JSON_WHOLE : JM_JSON_UNFINISHED;
    }
    return extent;
}

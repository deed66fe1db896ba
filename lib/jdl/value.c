#include "jdl/value.h"

#include <ctype.h>

bool jm_jdl_integer(struct jm_str text, int64_t *value)
{
    char digits[64];
    size_t count = 0;

    text = jm_str_trim(text);
    if (jm_str_int(text, value))
        return true;
    for (size_t i = 0; i < text.n && text.n <= sizeof digits; i++) {
        bool between_digits =
            i && i + 1 < text.n && jm_is_digit(text.p[i - 1]) && jm_is_digit(text.p[i + 1]);
        if (text.p[i] != '_' || !between_digits)
            digits[count++] = text.p[i];
    }
    return count && jm_str_int((struct jm_str){digits, count}, value);
}

bool jm_jdl_is_yes(struct jm_str text)
{
    text = jm_str_trim(text);
    return jm_str_is(text, "1") || jm_str_is_nocase(text, "y") || jm_str_is_nocase(text, "yes") ||
           jm_str_is_nocase(text, "true");
}

bool jm_jdl_is_log_level(struct jm_str text)
{
    static const char *const levels[] = {"DEBUG", "VERBOSE", "INFO",   "NOTICE",
                                         "WARN",  "ERROR",   "ALWAYS", "FATAL"};

    for (size_t i = 0; i < JM_LENGTH(levels); i++)
        if (jm_str_is_nocase(text, levels[i]))
            return true;
    return false;
}

bool jm_jdl_is_lfn(struct jm_str text, const char *vo)
{
    struct jm_str rest = jm_str_after(text, jm_str_starts(text, "LFN:") ? strlen("LFN:") : 0), top;

    if (!jm_str_starts(rest, "/") || jm_str_find(rest, "//"))
        return false;
    rest = jm_str_after(rest, 1);
    return !vo || (jm_str_cut(&rest, '/', &top) && rest.p && jm_str_is(top, vo));
}

int64_t jm_tag_count(const char *tag, const char *unit)
{
    size_t length = *tag == '-';
    int64_t count;

    while (jm_is_digit(tag[length]))
        length++;
    if (!length || *tag == '0' || strcasecmp(tag + length, unit) != 0)
        return JM_UNSET;
    return jm_str_int((struct jm_str){tag, length}, &count) ? count : JM_UNSET;
}

static bool starts_escape(struct jm_str text)
{
    return text.n >= 3 && text.p[0] == '%' && isxdigit((unsigned char)text.p[1]) &&
           isxdigit((unsigned char)text.p[2]);
}

const char *jm_jdl_percent_decode(struct jm_str text, struct jm_arena *arena)
{
    char *decoded = jm_arena_copy(arena, text), *to = decoded;

    while (text.n) {
        bool escape = starts_escape(text);
        *to = text.p[0];
        if (escape)
            *to = (char)strtol((char[]){text.p[1], text.p[2], '\0'}, NULL, 16);
        if (!*to++)
            return NULL;
        text = jm_str_after(text, escape ? 3 : 1);
    }
    *to = '\0';
    return decoded;
}

void jm_jdl_percent_encode(struct jm_buf *buf, const char *text)
{
    for (struct jm_str rest = jm_str_of(text); rest.n; rest = jm_str_after(rest, 1)) {
        unsigned char c = (unsigned char)rest.p[0];
        if (c <= ' ' || c >= 0x7F || strchr("=;,\"[]{}\\", c) || starts_escape(rest))
            jm_buf_printf(buf, "%%%02X", c);
        else
            jm_buf_putc(buf, (char)c);
    }
}

enum { LAST_WITH_OLD_MEMORY = 14 };

bool jm_jdl_version_parse(const char *text, struct jm_version *version)
{
    text += jm_lower(*text) == 'v';
    if ((text[0] != '8' && text[0] != '9') || (text[1] && text[1] != '.'))
        return false;
    bool early = strncmp(text, "9.0.", 4) == 0 && jm_is_digit(text[4]) &&
                 strtol(text + 4, NULL, 10) <= LAST_WITH_OLD_MEMORY;
    *version = (struct jm_version){text[0] - '0', early ? 8 : text[0] - '0'};
    return true;
}

const char *jm_without_blanks(const char *text, struct jm_arena *arena)
{
    if (!strchr(text, ' '))
        return text;
    char *copy = jm_arena_strdup(arena, text), *end = copy;
    for (; *text; text++)
        if (*text != ' ')
            *end++ = *text;
    *end = '\0';
    return copy;
}

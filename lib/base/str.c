#include "base/str.h"

#include <math.h>

bool jm_str_word(struct jm_str *rest, struct jm_str *word)
{
    size_t start = 0;

    while (start < rest->n && jm_is_space(rest->p[start]))
        start++;
    if (start == rest->n)
        return false;
    size_t end = start;
    while (end < rest->n && !jm_is_space(rest->p[end]))
        end++;
    *word = (struct jm_str){rest->p + start, end - start};
    *rest = jm_str_after(*rest, end);
    return true;
}

bool jm_str_int(struct jm_str s, int64_t *value)
{
    size_t i = s.n && (s.p[0] == '-' || s.p[0] == '+');
    int64_t total = 0;

    if (i == s.n)
        return false;
    for (; i < s.n; i++)
        if (!jm_is_digit(s.p[i]) || __builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, s.p[i] - '0', &total))
            return false;
    *value = s.p[0] == '-' ? -total : total;
    return true;
}

bool jm_str_double(struct jm_str s, double *value)
{
    char text[64] = "", *end;

    if (s.n == 0 || s.n >= sizeof text)
        return false;
    memcpy(text, s.p, s.n);
    *value = strtod(text, &end);
    return strspn(text, "0123456789+-.eE") == s.n && !*end && isfinite(*value);
}

size_t jm_utf8_length(struct jm_str s)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)s.p[0];

    if (first < 0x80)
        return 1;
    size_t length = 2U + (first >= 0xE0) + (first >= 0xF0);
    if (first < 0xC2 || first > 0xF4 || length > s.n)
        return 0;
    uint32_t code = first & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((s.p[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (s.p[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

size_t jm_str_lines(struct jm_str s)
{
    enum { STRETCH = 32 }; /* the compiler counts a fixed number of bytes in a few instructions */
    size_t count = 0, at = 0;

    for (; at + STRETCH <= s.n; at += STRETCH) {
        unsigned char found = 0;
        for (size_t i = 0; i < STRETCH; i++)
            found = (unsigned char)(found + (s.p[at + i] == '\n'));
        count += found;
    }
    for (; at < s.n; at++)
        count += s.p[at] == '\n';
    return count;
}

struct jm_str jm_leading_number(struct jm_str text)
{
    size_t length = 0;

    while (length < text.n && jm_is_digit(text.p[length]))
        length++;
    return (struct jm_str){text.p, length};
}

bool jm_str_has_any(struct jm_str s, const char *const *needles)
{
    for (; needles && *needles; needles++)
        if (jm_str_find(s, *needles))
            return true;
    return false;
}

struct jm_str jm_str_without_slash(struct jm_str s)
{
    while (jm_str_ends(s, "/"))
        s.n--;
    return s;
}

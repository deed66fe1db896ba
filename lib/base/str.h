/* A borrowed piece of text that need not end in a NUL. Letter case means ASCII's. */
#ifndef JM_BASE_STR_H
#define JM_BASE_STR_H

#include <strings.h>

#include "base/common.h"

struct jm_str {
    const char *p;
    size_t n;
};

/* The two arguments of a "%.*s". */
#define JM_STR_ARG(s) (int)(s).n, (s).p

#define JM_BOM "\xEF\xBB\xBF"

static inline bool jm_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool jm_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool jm_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char jm_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

/* NULL gives {NULL, 0}. */
static inline struct jm_str jm_str_of(const char *text)
{
    return (struct jm_str){text, text ? strlen(text) : 0};
}

static inline struct jm_str jm_str_range(const char *from, const char *to)
{
    return (struct jm_str){from, (size_t)(to - from)};
}

static inline const char *jm_str_end(struct jm_str s)
{
    return s.n ? s.p + s.n : s.p; /* C does not allow even 0 to be added to NULL */
}

/* S without its first N bytes, which it must have. */
static inline struct jm_str jm_str_after(struct jm_str s, size_t n)
{
    return (struct jm_str){n ? s.p + n : s.p, s.n - n};
}

static inline bool jm_str_same(struct jm_str a, struct jm_str b)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only empty text lacks a pointer */
    return a.n == b.n && (a.n == 0 || memcmp(a.p, b.p, a.n) == 0);
}

static inline bool jm_str_is(struct jm_str s, const char *text)
{
    return jm_str_same(s, jm_str_of(text));
}

static inline bool jm_str_is_nocase(struct jm_str s, const char *text)
{
    return s.n == strlen(text) && (s.n == 0 || strncasecmp(s.p, text, s.n) == 0);
}

static inline bool jm_str_starts(struct jm_str s, const char *prefix)
{
    return s.n >= strlen(prefix) && jm_str_is((struct jm_str){s.p, strlen(prefix)}, prefix);
}

static inline bool jm_str_ends(struct jm_str s, const char *suffix)
{
    return s.n >= strlen(suffix) && jm_str_is(jm_str_after(s, s.n - strlen(suffix)), suffix);
}

/* Where C, or NEEDLE, first stands in S; else NULL. */
static inline const char *jm_str_chr(struct jm_str s, char c)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): as above */
    return s.n ? memchr(s.p, c, s.n) : NULL;
}

static inline const char *jm_str_find(struct jm_str s, const char *needle)
{
    return s.n ? memmem(s.p, s.n, needle, strlen(needle)) : NULL;
}

static inline struct jm_str jm_str_trim(struct jm_str s)
{
    while (s.n && jm_is_space(s.p[0]))
        s = jm_str_after(s, 1);
    while (s.n && jm_is_space(s.p[s.n - 1]))
        s.n--;
    return s;
}

/* S up to its first C, or all of it. */
static inline struct jm_str jm_str_before(struct jm_str s, char c)
{
    const char *at = jm_str_chr(s, c);

    return at ? jm_str_range(s.p, at) : s;
}

/* Take the PIECE before the next SEPARATOR off *REST. False once all pieces, empty ones included,
 * have been taken; REST->p is NULL from the last one on. */
static inline bool jm_str_cut(struct jm_str *rest, char separator, struct jm_str *piece)
{
    *piece = *rest;
    if (!rest->p)
        return false;
    const char *at = jm_str_chr(*rest, separator);
    piece->n = at ? (size_t)(at - rest->p) : rest->n;
    *rest = at ? jm_str_range(at + 1, jm_str_end(*rest)) : (struct jm_str){0};
    return true;
}

/* Take the next run of non-blank characters off *REST; false if there is none. */
bool jm_str_word(struct jm_str *rest, struct jm_str *word);

/* Whether S holds one of the NEEDLES, which end with a NULL or are NULL. */
bool jm_str_has_any(struct jm_str s, const char *const *needles);

/* S without the slashes at its end. */
struct jm_str jm_str_without_slash(struct jm_str s);

/* The digits that TEXT starts with. */
struct jm_str jm_leading_number(struct jm_str text);

/* Whether S is a decimal integer, with an optional sign, that fits *VALUE. */
bool jm_str_int(struct jm_str s, int64_t *value);

/* Whether S is a finite decimal number. */
bool jm_str_double(struct jm_str s, double *value);

/* The length of the UTF-8 character that S (not empty) starts with; 0 if that is malformed. */
size_t jm_utf8_length(struct jm_str s);

/* How many line feeds S holds. */
size_t jm_str_lines(struct jm_str s);

/* Writing a number in place. It is inline since it runs several times for each row of a listing. */

enum { JM_INT_ROOM = 20 };

/* Write VALUE at TO, which has room for JM_INT_ROOM bytes, and return where it ends. */
static inline char *jm_put_int(char *to, int64_t value)
{
    static const char pairs[] = "0001020304050607080910111213141516171819202122232425262728293031"
                                "3233343536373839404142434445464748495051525354555657585960616263"
                                "6465666768697071727374757677787980818283848586878889909192939495"
                                "96979899";
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t length = 1;

    *to = '-';
    to += value < 0;
    for (uint64_t bound = 10; bound <= rest; bound *= 10)
        length++;
    for (char *at = to + length; rest >= 10; rest /= 100) {
        at -= 2;
        memcpy(at, pairs + rest % 100 * 2, 2);
    }
    if (length % 2)
        *to = (char)('0' + rest);
    return to + length;
}

#endif

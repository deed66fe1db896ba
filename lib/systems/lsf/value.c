#include "systems/lsf/value.h"

#include "base/units.h"

static bool parse_size(struct jm_str text, int64_t bare_unit, int64_t *bytes)
{
    text = jm_str_trim(text);
    if (text.n > strlen("bytes") &&
        jm_str_is_nocase(jm_str_after(text, text.n - strlen("bytes")), "bytes"))
        text.n -= strlen("ytes");
    return text.n && !jm_size_parse(text, bare_unit, bytes);
}

int64_t jm_lsf_size(struct jm_str text, int64_t bare_unit)
{
    int64_t bytes;

    return parse_size(text, bare_unit, &bytes) && bytes ? bytes : JM_UNSET;
}

bool jm_lsf_is_size(struct jm_str text)
{
    return parse_size(text, 1, &(int64_t){0});
}

int64_t jm_lsf_seconds(struct jm_str text)
{
    struct jm_str number;
    double seconds;
    int64_t whole;

    if (!text.n || !jm_str_word(&text, &number))
        return JM_UNSET;
    if (jm_str_chr(number, ':'))
        return jm_duration_parse(jm_str_before(number, '.'), &whole) ? JM_UNSET : whole;
    return jm_str_double(number, &seconds) && seconds >= 0 && seconds < INT32_MAX ? (int64_t)seconds
                                                                                  : JM_UNSET;
}

/* Take the letters, digits and dots that *REST starts with. */
static inline struct jm_str take_token(struct jm_str *rest)
{
    struct jm_str token = {rest->p, 0};

    while (token.n < rest->n && (jm_is_digit(token.p[token.n]) || jm_is_letter(token.p[token.n]) ||
                                 token.p[token.n] == '.' || token.p[token.n] == '_'))
        token.n++;
    *rest = jm_str_after(*rest, token.n);
    return token;
}

/* Take MARK and the blanks around it, if *REST starts with them. */
static inline bool take_mark(struct jm_str *rest, char mark)
{
    struct jm_str text = jm_str_trim(*rest);

    if (!text.n || text.p[0] != mark)
        return false;
    *rest = jm_str_trim(jm_str_after(text, 1));
    return true;
}

struct jm_lsf_rusage jm_lsf_rusage(struct jm_str requirement)
{
    struct jm_lsf_rusage rusage = {0};
    /* Braces hold requirements for parts of the job, or alternatives. */
    bool is_simple = !jm_str_chr(requirement, '{');

    for (struct jm_str items; (items = jm_lsf_between(requirement, "rusage[", "]")).p;) {
        requirement = jm_str_range(jm_str_end(items), jm_str_end(requirement));
        while (items.n) {
            struct jm_str name = take_token(&items);
            if (!name.n) {
                items = jm_str_after(items, 1);
            } else if (jm_str_is(name, "mem") && take_mark(&items, '=')) {
                is_simple &= !rusage.size.p;
                rusage.size = take_token(&items);
                if (take_mark(&items, '/'))
                    rusage.method = take_token(&items);
                items = jm_str_trim(items); /* anything else may be the rest of a broken number */
                is_simple &= !items.n || items.p[0] == ',' || items.p[0] == ':';
            }
        }
    }
    if (!is_simple)
        rusage.size.n = 0;
    return rusage;
}

void jm_lsf_count_hosts(struct jm_str list, struct jm_lsf_hosts *counts)
{
    struct jm_str last = jm_str_of("");

    while (list.n) {
        size_t n = 0;
        while (n < list.n && list.p[n] != ':' && list.p[n] != '<' && list.p[n] != '>' &&
               list.p[n] != ' ')
            n++;
        struct jm_str host = {list.p, n};
        const char *star = jm_str_chr(host, '*');
        int64_t slots = 1;
        list = jm_str_after(list, JM_MIN(n + 1, list.n));
        if (!n)
            continue;
        if (star && jm_str_int(jm_str_range(host.p, star), &slots))
            host = jm_str_range(star + 1, jm_str_end(host));
        counts->slots += slots > 0 && slots <= INT32_MAX ? slots : 1;
        counts->hosts += !jm_str_same(host, last);
        last = host;
    }
}

/* Telling which scheduler printed a listing, from its first bytes alone. */
#include "listing/layout.h"
#include "record/scan.h"

/* A date or a banner may come before a table's heading. */
enum { MOST_LINES = 5 };

static const struct jm_listing_dialect *
dialect_of_json(const struct jm_listing_dialect *const *dialects, const char *text)
{
    struct jm_str key;

    if (!jm_scan_mark(&text, '{') || !jm_scan_key(&text, &key) || !key.n)
        return NULL;
    for (; *dialects; dialects++)
        if (jm_str_is(key, (*dialects)->json_list) || jm_str_is(key, (*dialects)->json_first_key))
            return *dialects;
    return NULL;
}

const struct jm_listing_dialect *
jm_listing_dialect_of(const struct jm_listing_dialect *const *dialects, struct jm_str start)
{
    const struct jm_listing listing = {.dialects = dialects};
    struct jm_layout layout;
    struct jm_str line;

    if (jm_str_starts(start, "{"))
        return dialect_of_json(dialects, start.p);
    for (int i = 0; i < MOST_LINES && jm_str_cut(&start, '\n', &line); i++) {
        line = jm_str_trim(line);
        if (jm_str_starts(line, "#"))
            return NULL; /* only a job file has comments */
        if (!line.n || jm_listing_is_remark(&listing, line))
            continue;
        if (line.p[0] < 'A' || line.p[0] > 'Z' || jm_str_chr(line, '='))
            return NULL; /* neither a date nor a heading */
        if (jm_layout_from_heading(&layout, dialects, line))
            return layout.dialect;
    }
    return NULL;
}

/* Cutting a row into fields: by separator, by position or by words, whichever it agrees with. */
#include <endian.h>

#include "memory/shape.h"

static bool split_delimited(const struct jm_layout *layout, struct jm_str row,
                            struct jm_str *fields)
{
    const struct jm_place *place = layout->places, *last = place + layout->count - 1;
    const char *at = row.p, *end = jm_str_end(row), *stop;

    for (; place < last; place++, at = stop + 1) {
        if (!(stop = memchr(at, layout->separator, (size_t)(end - at))))
            return false;
        if (place->field)
            jm_place_store(place, jm_cell_trimmed(jm_str_range(at, stop)), false, fields);
    }
    jm_place_store(last, jm_cell_trimmed(jm_str_range(at, end)), false, fields);
    return !memchr(at, layout->separator, (size_t)(end - at));
}

static inline bool is_blank_at(struct jm_str row, size_t offset)
{
    return offset >= row.n || row.p[offset] == ' ';
}

/* Padding is most of a wide table, so it is passed eight blanks at a time. */
static inline size_t after_blanks(struct jm_str row, size_t from, size_t to)
{
    const uint64_t blanks = UINT64_C(0x2020202020202020);
    uint64_t bytes;

    for (; from < to && from + sizeof bytes <= row.n; from += sizeof bytes) {
        memcpy(&bytes, row.p + from, sizeof bytes);
        if (bytes != blanks)
            return JM_MIN(to, from + (size_t)__builtin_ctzll(le64toh(bytes ^ blanks)) / 8);
    }
    while (from < to && row.p[from] == ' ')
        from++;
    return JM_MIN(from, to);
}

/* What ROW has from the offset FROM to TO, without the padding. */
static inline struct jm_str slice(struct jm_str row, size_t from, size_t to)
{
    static const char blanks[] = "        ";
    enum { RUN = sizeof blanks - 1 };

    to = JM_MIN(to, row.n);
    from = after_blanks(row, from, to);
    while (to - from >= RUN && memcmp(row.p + to - RUN, blanks, RUN) == 0)
        to -= RUN;
    while (to > from && row.p[to - 1] == ' ')
        to--;
    return jm_str_range(row.p + from, row.p + to);
}

static bool split_ruled(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields)
{
    const struct jm_place *last = &layout->places[layout->count - 1];

    for (const struct jm_place *place = layout->places; place <= last; place++) {
        if (place < last && place[1].start > place->end && !is_blank_at(row, place->end))
            return false;
        if (!place->field)
            continue;
        struct jm_str cell = slice(row, place->start, place->end);
        if (!jm_shape_fits(place->shape, cell))
            return false;
        jm_place_store(place, cell, false, fields);
    }
    return !slice(row, last->end, row.n).n;
}

static bool split_words(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields)
{
    size_t at = 0;

    if (layout->slips && (row.p[0] == ' ' || jm_str_ends(row, " ") || jm_str_find(row, "  ")))
        return false;
    for (const struct jm_place *p = layout->places; p < layout->places + layout->count; p++) {
        size_t start = at = after_blanks(row, at, row.n);
        while (!is_blank_at(row, at))
            at++;
        struct jm_str word = jm_str_range(row.p + start, row.p + at);
        if (!word.n || !jm_shape_fits(p->shape, word))
            return false;
        jm_place_store(p, word, false, fields);
    }
    return after_blanks(row, at, row.n) == row.n;
}

/* How likely a value is to hold blanks. */
static int looseness(enum jm_shape shape)
{
    if (shape == JM_SHAPE_FREE || shape == JM_SHAPE_BRACKETS)
        return 2;
    return shape == JM_SHAPE_UNKNOWN || shape == JM_SHAPE_HOSTS;
}

/* Where, between the headings of PLACE and the next, ROW's value for PLACE ends. That value begins
 * no sooner than FROM. A heading does not show on which side its column is padded. */
static size_t find_boundary(const struct jm_layout *layout, const struct jm_place *place,
                            struct jm_str row, size_t from)
{
    size_t low = place->end, high = place[1].start, at;

    if (looseness(place->shape) <= looseness(place[1].shape)) {
        for (at = low; at < high && !is_blank_at(row, at - 1) && !is_blank_at(row, at);)
            at++;
    } else {
        for (at = high; at > low && !is_blank_at(row, at - 1) && !is_blank_at(row, at);)
            at--;
    }
    if (is_blank_at(row, at - 1) || is_blank_at(row, at))
        return at;
    /* The values touch: the first fills a column padded on the right, or the second one padded on
     * the left. */
    bool starts_at_heading = slice(row, from, low).p == row.p + place->start;
    return starts_at_heading && !(layout->places[0].start && is_blank_at(row, place[1].end)) ? high
                                                                                             : low;
}

/* Store CELL of ROW if it starts or ends where PLACE's heading does. */
static bool store_aligned(const struct jm_layout *layout, const struct jm_place *place,
                          struct jm_str row, struct jm_str cell, struct jm_str *fields)
{
    size_t start = (size_t)(cell.p - row.p), end = start + cell.n;
    bool left = start == place->start, right = end == place->end;
    bool reaches_left = place == layout->places ? !start : start <= place[-1].end + 1;
    bool reaches_right = place == &layout->places[layout->count - 1]
                             ? end == layout->width && end > place->end
                             : end + 1 >= place[1].start;

    if (cell.n ? !(left || right) || !jm_shape_fits(place->shape, cell)
               : place->shape == JM_SHAPE_ID)
        return false;
    jm_place_store(place, cell, cell.n && (!left || reaches_right) && (!right || reaches_left),
                   fields);
    return true;
}

/* Between which headings values may touch, by the blanks that stand there. A gap of one or two may
 * be all that follows an unpadded column, whose long value then only seems to touch the next. */
enum least_gap { ANY_GAP = 0, PADDED_GAP = 3, NO_GAP = INT32_MAX };

/* A shifted row can line up by chance. It then leaves a column empty, or two values in one. */
static bool is_doubtful(const struct jm_place *place, struct jm_str cell, enum least_gap touching)
{
    if (touching == NO_GAP)
        return !cell.n && place->shape != JM_SHAPE_HOSTS;
    if (touching == ANY_GAP)
        return false;
    if (place->shape == JM_SHAPE_FREE)
        return jm_str_chr(cell, '='); /* the end of the TRES before it */
    return place->shape == JM_SHAPE_UNKNOWN && jm_str_chr(cell, ' ');
}

static bool split_aligned(const struct jm_layout *layout, struct jm_str row,
                          enum least_gap touching, struct jm_str *fields)
{
    const struct jm_place *last = &layout->places[layout->count - 1];
    size_t from = 0;

    for (const struct jm_place *place = layout->places; place <= last; place++) {
        size_t to = place == last ? row.n : find_boundary(layout, place, row, from);
        if (!is_blank_at(row, to) && !is_blank_at(row, to - 1) &&
            place[1].start - place->end < touching)
            return false;
        if (place->field || touching != NO_GAP) {
            struct jm_str cell = slice(row, from, to);
            if (!store_aligned(layout, place, row, cell, fields) ||
                is_doubtful(place, cell, touching))
                return false;
        }
        if (touching != NO_GAP && place->shape == JM_SHAPE_HOSTS)
            fields[place->field] = (struct jm_str){0}; /* any piece of a name passes for a host */
        from = to;
    }
    return true;
}

bool jm_layout_split(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields)
{
    if (layout->separator != ' ')
        return (layout->separator && split_delimited(layout, row, fields)) ||
               jm_shape_search(layout, row, fields);
    if (layout->touches)
        return split_aligned(layout, row, NO_GAP, fields) ||
               split_aligned(layout, row, ANY_GAP, fields);
    if (layout->ruled || !layout->padded)
        return (layout->ruled && split_ruled(layout, row, fields)) ||
               split_words(layout, row, fields) || jm_shape_search(layout, row, fields);
    /* From the surest reading to the least sure. */
    return split_aligned(layout, row, NO_GAP, fields) || split_words(layout, row, fields) ||
           split_aligned(layout, row, PADDED_GAP, fields) || jm_shape_search(layout, row, fields) ||
           split_aligned(layout, row, ANY_GAP, fields);
}

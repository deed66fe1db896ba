/* Cutting a row into fields: by separator, by position or by words, whichever it agrees with. */
#include <endian.h>

#include "listing/shape.h"

static bool split_delimited(const struct jm_layout *layout, struct jm_str row,
                            struct jm_str *fields)
{
    const struct jm_layout_column *column = layout->columns, *last = column + layout->count - 1;
    const char *at = row.p, *end = jm_str_end(row), *stop;

    for (; column < last; column++, at = stop + 1) {
        bool is_empty =
            at < end && *at == layout->separator; /* as many cells of a job's steps are */
        if (!(stop = is_empty ? at : memchr(at, layout->separator, (size_t)(end - at))))
            return false;
        if (column->field)
            jm_cell_store(column, jm_cell_trimmed(jm_str_range(at, stop)), false, fields);
    }
    jm_cell_store(last, jm_cell_trimmed(jm_str_range(at, end)), false, fields);
    return !memchr(at, layout->separator, (size_t)(end - at));
}

static inline bool is_blank_at(struct jm_str row, size_t offset)
{
    return offset >= row.n || row.p[offset] == ' ';
}

#define BLANKS UINT64_C(0x2020202020202020)

/* Padding is most of a wide table, so it is passed eight blanks at a time. */
static inline size_t after_blanks(struct jm_str row, size_t from, size_t to)
{
    uint64_t bytes;

    for (; from < to && from + sizeof bytes <= row.n; from += sizeof bytes) {
        memcpy(&bytes, row.p + from, sizeof bytes);
        if (bytes != BLANKS)
            return JM_MIN(to, from + (size_t)__builtin_ctzll(le64toh(bytes ^ BLANKS)) / 8);
    }
    while (from < to && row.p[from] == ' ')
        from++;
    return JM_MIN(from, to);
}

static inline size_t before_blanks(struct jm_str row, size_t from, size_t to)
{
    uint64_t bytes;

    for (; from < to && to >= sizeof bytes; to -= sizeof bytes) {
        memcpy(&bytes, row.p + to - sizeof bytes, sizeof bytes);
        if (bytes != BLANKS)
            return JM_MAX(from, to - (size_t)__builtin_clzll(le64toh(bytes ^ BLANKS)) / 8);
    }
    while (from < to && row.p[to - 1] == ' ')
        to--;
    return JM_MAX(from, to);
}

/* What ROW has from the offset FROM to TO, without the padding. */
static inline struct jm_str slice(struct jm_str row, size_t from, size_t to)
{
    to = JM_MIN(to, row.n);
    from = after_blanks(row, from, to);
    return jm_str_range(row.p + from, row.p + before_blanks(row, from, to));
}

static bool split_ruled(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields)
{
    const struct jm_layout_column *last = &layout->columns[layout->count - 1];

    for (const struct jm_layout_column *column = layout->columns; column <= last; column++) {
        if (column < last && column[1].start > column->end && !is_blank_at(row, column->end))
            return false;
        if (!column->field)
            continue;
        struct jm_str cell = slice(row, column->start, column->end);
        if (!jm_shape_fits(column->shape, cell))
            return false;
        jm_cell_store(column, cell, false, fields);
    }
    return !slice(row, last->end, row.n).n;
}

static bool split_words(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields)
{
    size_t at = 0;

    if (layout->has_ambiguous_blanks &&
        (row.p[0] == ' ' || jm_str_ends(row, " ") || jm_str_find(row, "  ")))
        return false;
    for (const struct jm_layout_column *p = layout->columns; p < layout->columns + layout->count;
         p++) {
        size_t start = at = after_blanks(row, at, row.n);
        while (!is_blank_at(row, at))
            at++;
        struct jm_str word = jm_str_range(row.p + start, row.p + at);
        if (!word.n || !jm_shape_fits(p->shape, word))
            return false;
        /* In a padded row, a count as wide as its heading fills a column of that width. */
        bool is_full = p->shape == JM_SHAPE_COUNT && start == p->start && at == p->end &&
                       !layout->ruled && jm_str_find(row, "  ");
        jm_cell_store(p, word, is_full, fields);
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

/* Where, between the headings of COLUMN and the next, ROW's value for COLUMN ends. That value
 * begins no sooner than FROM. A heading does not show on which side its column is padded. */
static size_t find_boundary(const struct jm_layout *layout, const struct jm_layout_column *column,
                            struct jm_str row, size_t from)
{
    size_t low = column->end, high = column[1].start, at;

    if (looseness(column->shape) <= looseness(column[1].shape)) {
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
    bool starts_at_heading = slice(row, from, low).p == row.p + column->start;
    bool next_pads_left = layout->columns[0].start && is_blank_at(row, column[1].end);
    return starts_at_heading && !next_pads_left ? high : low;
}

/* Store CELL of ROW if it starts or ends where COLUMN's heading does. */
static bool store_aligned(const struct jm_layout *layout, const struct jm_layout_column *column,
                          struct jm_str row, struct jm_str cell, struct jm_str *fields)
{
    size_t start = (size_t)(cell.p - row.p), end = start + cell.n;
    bool left = start == column->start, right = end == column->end;
    bool reaches_left = column == layout->columns ? !start : start <= column[-1].end + 1;
    bool reaches_right = column == &layout->columns[layout->count - 1]
                             ? end == layout->width && end > column->end
                             : end + 1 >= column[1].start;

    if (!cell.n && column->shape == JM_SHAPE_ID)
        return false;
    if (cell.n && !((left || right) && jm_shape_fits(column->shape, cell)))
        return false;
    bool is_full = (!left || reaches_right) && (!right || reaches_left);
    /* A count as wide as its heading does not show on which side its column ends. */
    if (left && right && column->shape == JM_SHAPE_COUNT)
        is_full = reaches_left || reaches_right;
    jm_cell_store(column, cell, cell.n && is_full, fields);
    return true;
}

/* Between which headings values may touch, by the blanks that stand there. A gap of one or two may
 * be all that follows an unpadded column, whose long value then only seems to touch the next. */
enum least_gap { ANY_GAP = 0, PADDED_GAP = 3, NO_GAP = INT32_MAX };

/* A shifted row can line up by chance. It then leaves a column empty, or two values in one. */
static bool is_doubtful(const struct jm_layout_column *column, struct jm_str cell,
                        enum least_gap touching)
{
    if (touching == NO_GAP)
        return !cell.n && column->shape != JM_SHAPE_HOSTS;
    if (touching == ANY_GAP)
        return false;
    if (column->shape == JM_SHAPE_FREE)
        return jm_str_chr(cell, '='); /* the end of the TRES before it */
    return column->shape == JM_SHAPE_UNKNOWN && jm_str_chr(cell, ' ');
}

static bool split_aligned(const struct jm_layout *layout, struct jm_str row,
                          enum least_gap touching, struct jm_str *fields)
{
    const struct jm_layout_column *last = &layout->columns[layout->count - 1];
    size_t from = 0;

    for (const struct jm_layout_column *column = layout->columns; column <= last; column++) {
        size_t to = column == last ? row.n : find_boundary(layout, column, row, from);
        if (!is_blank_at(row, to) && !is_blank_at(row, to - 1) &&
            column[1].start - column->end < touching)
            return false;
        if (column->field || touching != NO_GAP) {
            struct jm_str cell = slice(row, from, to);
            if (!store_aligned(layout, column, row, cell, fields) ||
                is_doubtful(column, cell, touching))
                return false;
        }
        if (touching != NO_GAP && column->shape == JM_SHAPE_HOSTS)
            fields[column->field] = (struct jm_str){0}; /* any piece of a name passes for a host */
        from = to;
    }
    return true;
}

bool jm_layout_split(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields)
{
    if (*layout->delimiter || layout->opening.p)
        return jm_layout_split_at_text(layout, row, fields);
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

#include "listing/shape.h"

/* The search gives up after looking at this many bytes for each byte of the row. */
enum { EFFORT = 200 };

/* How far it looks for a closing bracket. */
enum { LONGEST_LIST = 512 };

static bool has_blank(struct jm_str cell)
{
    return jm_str_chr(cell, ' ');
}

/* 7, 7_[1,3%2], 7+1.batch: a comma stands only in brackets, and a letter only after a dot. */
static bool is_id(struct jm_str cell)
{
    bool inside = false, in_step = false;

    for (size_t i = 0; i < cell.n; i++) {
        char c = cell.p[i];
        if (jm_is_digit(c) || (in_step && jm_is_letter(c)))
            continue;
        inside = c == '[' || (inside && c != ']');
        in_step |= c == '.';
        if (!strchr(inside ? "[,-%:.+" : "]_+.-%", c))
            return false;
    }
    return jm_is_digit(cell.p[0]);
}

/* A number, then perhaps a unit or the mark of a cut. Only a unit may follow a blank. */
static bool is_number(struct jm_str cell, bool may_have_blank)
{
    size_t i = 0;

    while (i < cell.n && (jm_is_digit(cell.p[i]) || cell.p[i] == '.'))
        i++;
    if (!jm_is_digit(cell.p[0]))
        return false;
    if (i < cell.n && cell.p[i] == ' ') {
        struct jm_str rest = jm_str_after(cell, i + 2);
        return may_have_blank && strchr("KMGTP", cell.p[i + 1]) &&
               (!rest.n || jm_str_is(rest, "B") || jm_str_is_nocase(rest, "bytes"));
    }
    while (i < cell.n && (jm_is_letter(cell.p[i]) || cell.p[i] == '+' || cell.p[i] == '?'))
        i++;
    return i == cell.n;
}

static bool is_state(struct jm_str cell)
{
    size_t i = 0;

    while (i < cell.n && (jm_is_letter(cell.p[i]) || cell.p[i] == '_' || cell.p[i] == '+'))
        i++;
    struct jm_str rest = jm_str_after(cell, i);
    return !rest.n || jm_str_starts(rest, " by ") || jm_str_ends(rest, "+"); /* CANCELLED by 0 */
}

static bool is_hosts(struct jm_str cell)
{
    if (cell.p[0] == '(' || jm_str_is(cell, "None assigned"))
        return true;
    return !has_blank(cell) && !jm_str_chr(cell, '=') && !jm_str_chr(cell, '|');
}

static bool is_pairs(struct jm_str cell)
{
    return jm_is_letter(cell.p[0]) && !has_blank(cell) &&
           (jm_str_chr(cell, '=') || jm_str_ends(cell, "+"));
}

static bool is_bracketed(struct jm_str cell)
{
    const char *open = jm_str_chr(cell, '[');

    return open && !has_blank(jm_str_range(cell.p, open)) &&
           (jm_str_ends(cell, "]") || jm_str_ends(cell, "}"));
}

static bool is_value(enum jm_shape shape, struct jm_str cell)
{
    switch (shape) {
    case JM_SHAPE_STATE:
        return is_state(cell);
    case JM_SHAPE_ID:
        return is_id(cell);
    case JM_SHAPE_COUNT:
    case JM_SHAPE_SIZE:
        return is_number(cell, shape == JM_SHAPE_SIZE);
    case JM_SHAPE_HOSTS:
        return is_hosts(cell);
    case JM_SHAPE_PAIRS:
        return is_pairs(cell);
    case JM_SHAPE_BRACKETS:
        return is_bracketed(cell);
    default:
        return !has_blank(cell);
    }
}

bool jm_shape_check(enum jm_shape shape, struct jm_str cell)
{
    return is_value(shape, cell) || jm_field_is_placeholder(cell);
}

struct search {
    const struct jm_layout *layout;
    const char *end;
    bool lenient; /* words and unknown columns may hold separators too, and any text be empty */
    int64_t effort_left;
    size_t spare; /* how many separators may yet be inside values */
    struct jm_str trial[JM_MAX_FIELDS], *found;
    bool solved, ambiguous;
};

static void note_solution(struct search *search)
{
    const struct jm_layout *layout = search->layout;

    for (const struct jm_layout_column *p = layout->columns; p < layout->columns + layout->count;
         p++) {
        struct jm_str *found = &search->found[p->field];
        if (!search->solved)
            *found = search->trial[p->field];
        if (!p->field || jm_str_same(*found, search->trial[p->field]))
            continue;
        *found = (struct jm_str){0};
        search->ambiguous |= p->shape == JM_SHAPE_ID || p->shape == JM_SHAPE_COUNT ||
                             p->shape == JM_SHAPE_SIZE || p->shape == JM_SHAPE_PAIRS;
    }
    search->solved = true;
}

/* How many separators a value of COLUMN may hold. */
static size_t most_inside(const struct search *search, enum jm_shape shape, char separator)
{
    switch (shape) {
    case JM_SHAPE_UNKNOWN: /* features are written a|b */
        return search->lenient || separator == '|' ? SIZE_MAX : 0;
    case JM_SHAPE_TIME:
    case JM_SHAPE_WORD:
        return search->lenient ? SIZE_MAX : 0;
    case JM_SHAPE_COUNT:
        return 0;
    case JM_SHAPE_SIZE:
    case JM_SHAPE_STATE:
        return separator == ' ' ? 2 : 0;
    case JM_SHAPE_ID:
    case JM_SHAPE_PAIRS:
        return separator == ',' ? SIZE_MAX : 0;
    default:
        return SIZE_MAX;
    }
}

/* Whether REST starts inside a list of numbers in brackets. */
static bool is_in_brackets(struct jm_str rest)
{
    size_t i = 0;

    while (i < JM_MIN(rest.n, LONGEST_LIST) && strchr("0123456789,-:%", rest.p[i]))
        i++;
    return i < rest.n && rest.p[i] == ']';
}

/* Whether PAIR has the same key as the first of PAIRS. */
static bool repeats_first_key(struct jm_str pairs, struct jm_str pair)
{
    const char *sign = jm_str_chr(pairs, '=');
    size_t length = sign ? (size_t)(sign - pairs.p) + 1 : 0;

    return length && pair.n >= length && pair.p[0] == pairs.p[0] &&
           memcmp(pair.p, pairs.p, length) == 0;
}

/* Whether PAIRS hold nothing of their neighbours, such as a name with mem= in it. Only the last
 * pair may be cut. */
static bool is_one_run(struct jm_str pairs)
{
    int sizes = 0;

    for (struct jm_str rest = pairs, pair; jm_str_cut(&rest, ',', &pair);) {
        sizes += jm_str_starts(pair, "mem=");
        if (rest.p && (!jm_str_chr(pair, '=') || repeats_first_key(pairs, rest)))
            return false;
    }
    return sizes <= 1;
}

/* Whether the comma before REST can end CELL, a value of COLUMN. A run of pairs is one value, as
 * far as it goes, or until its first key comes again and starts the next column's. */
static bool ends_at_comma(const struct jm_layout_column *column, struct jm_str cell,
                          struct jm_str rest)
{
    const char *comma = memrchr(cell.p, ',', cell.n);
    bool ends_in_pair = jm_str_chr(comma ? jm_str_range(comma, jm_str_end(cell)) : cell, '=');
    struct jm_str next = {0};

    if (!cell.n || cell.p[0] == '"')
        return true;
    if (is_in_brackets(rest))
        return false;
    jm_str_cut(&rest, ',', &next);
    bool pair_follows = jm_str_chr(next, '=') && next.p[0] != '"';
    if (column->shape != JM_SHAPE_PAIRS)
        return !(ends_in_pair && pair_follows) || (column->shape == JM_SHAPE_FREE && !comma);
    return (ends_in_pair || !comma) &&
           (!pair_follows || !ends_in_pair ||
            (column[1].shape == JM_SHAPE_PAIRS && repeats_first_key(cell, next)));
}

static void match_from(struct search *search, size_t index, const char *at);

/* Go on with CELL as the value at INDEX, and the next value from NEXT. */
static void try_cell(struct search *search, size_t index, struct jm_str cell, const char *next)
{
    const struct jm_layout_column *column = &search->layout->columns[index];
    struct jm_str value = jm_cell_trimmed(cell);

    search->effort_left -= (int64_t)cell.n + 1;
    if (!jm_shape_fits(column->shape, value) ||
        (column->shape == JM_SHAPE_PAIRS && !is_one_run(value)) ||
        (column->separator == ',' && !ends_at_comma(column, cell, jm_str_range(next, search->end))))
        return;
    jm_cell_store(column, value, false, search->trial);
    match_from(search, index + 1, next);
}

/* Whether nothing but the last separator and blanks is left from AT on. */
static bool is_finished(const struct search *search, const char *at)
{
    while (at < search->end && (*at == ' ' || *at == search->layout->separator))
        at++;
    return at == search->end;
}

static void match_from(struct search *search, size_t index, const char *at)
{
    const struct jm_layout *layout = search->layout;
    const char *start = at, *end = search->end;

    if (index == layout->count) {
        if (is_finished(search, at))
            note_solution(search);
        return;
    }
    const struct jm_layout_column *column = &layout->columns[index];
    bool is_last = index + 1 == layout->count;
    char separator = is_last && index ? column[-1].separator : column->separator;
    while (start < end && *start == ' ')
        start++;
    search->effort_left -= start - at;
    if (separator == ' ') { /* an empty value leaves only one more blank */
        if ((start > at || start == end) && (column->shape == JM_SHAPE_HOSTS ||
                                             (search->lenient && column->shape <= JM_SHAPE_WORD)))
            try_cell(search, index, jm_str_range(at, at), at + (at < end));
        if (start == end)
            return;
    }
    const char *quote = NULL;
    if (separator != ' ' && start < end && *start == '"')
        quote = jm_str_chr(jm_str_range(start + 1, end), '"');
    const char *from = quote ? quote : start;
    size_t spare = search->spare, most = most_inside(search, column->shape, separator);
    for (size_t inside = 0; inside <= JM_MIN(most, spare) && search->effort_left > 0; inside++) {
        search->spare = spare - inside;
        const char *stop = jm_str_chr(jm_str_range(from, end), separator);
        if (stop || is_last || separator == ' ')
            try_cell(search, index, jm_str_range(start, stop ? stop : end), stop ? stop + 1 : end);
        search->spare = spare;
        if (!stop || (quote && stop[-1] == '"'))
            return;
        for (from = stop + 1; separator == ' ' && from < end && *from == ' ';)
            from++;
    }
}

bool jm_shape_search(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields)
{
    struct search search = {.layout = layout,
                            .end = jm_str_end(row),
                            .effort_left = EFFORT * (int64_t)JM_MIN(row.n + 16, 1 << 16),
                            .found = fields};

    search.spare = SIZE_MAX;
    if (layout->separator && layout->separator != ' ') {
        size_t pieces = jm_row_pieces(row, layout->separator);
        if (pieces < layout->count)
            return false;
        search.spare = pieces - layout->count;
    }
    match_from(&search, 0, row.p);
    search.lenient = true;
    if (!search.solved)
        match_from(&search, 0, row.p);
    return search.solved && !search.ambiguous && search.effort_left > 0;
}

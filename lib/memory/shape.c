#include "memory/shape.h"

/* The search gives up after looking at this many bytes for each byte of the row. */
enum { EFFORT = 200 };

static bool has_blank(struct jm_str cell)
{
    return jm_str_chr(cell, ' ');
}

/* 7, 7_[1,3%2], 7+1.batch: a comma stands only in brackets. */
static bool is_id(struct jm_str cell)
{
    bool inside = false;

    for (size_t i = 0; i < cell.n; i++) {
        char c = cell.p[i];
        inside = c == '[' || (inside && c != ']');
        if (!jm_is_digit(c) && !jm_is_letter(c) && !strchr(inside ? "[,-%:.+" : "]_+.-%", c))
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
               (!rest.n || jm_str_is(rest, "B") || jm_str_is(rest, "bytes"));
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
    return i == cell.n || (i && jm_str_starts(jm_str_after(cell, i), " b")); /* CANCELLED by 0 */
}

static bool is_hosts(struct jm_str cell)
{
    if (cell.p[0] == '(' || jm_str_starts(cell, "None "))
        return true;
    return !has_blank(cell) && !jm_str_chr(cell, '=') && !jm_str_chr(cell, '|');
}

/* Only the last pair may be cut. */
static bool is_pairs(struct jm_str cell)
{
    if (has_blank(cell) || !jm_is_letter(cell.p[0]))
        return false;
    for (struct jm_str pair; jm_str_cut(&cell, ',', &pair) && cell.p;)
        if (!jm_str_chr(pair, '='))
            return false;
    return true;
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

bool jm_shape_fits(enum jm_shape shape, struct jm_str cell)
{
    return shape <= JM_SHAPE_FREE || !cell.n || is_value(shape, cell) ||
           jm_field_is_placeholder(cell);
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

    for (const struct jm_place *p = layout->places; p < layout->places + layout->count; p++) {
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

/* How many separators a value of PLACE may hold. */
static size_t most_inside(const struct search *search, enum jm_shape shape, char separator)
{
    switch (shape) {
    case JM_SHAPE_UNKNOWN:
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

/* Between commas, pairs go on as far as there are any. */
static bool ends_pairs(struct jm_str cell, struct jm_str rest)
{
    const char *comma = memrchr(cell.p, ',', cell.n);
    struct jm_str next = {0};

    jm_str_cut(&rest, ',', &next);
    return !jm_str_chr(next, '=') &&
           (!comma || jm_str_chr(jm_str_range(comma, jm_str_end(cell)), '='));
}

static void match_from(struct search *search, size_t index, const char *at);

/* Go on with CELL as the value at INDEX, and the next value from NEXT. */
static void try_cell(struct search *search, size_t index, struct jm_str cell, const char *next)
{
    const struct jm_place *place = &search->layout->places[index];
    struct jm_str value = jm_cell_trimmed(cell);

    search->effort_left -= (int64_t)cell.n + 1;
    if (!jm_shape_fits(place->shape, value) ||
        (place->shape == JM_SHAPE_PAIRS && place->separator == ',' && !jm_str_starts(cell, "\"") &&
         !ends_pairs(cell, jm_str_range(next, search->end))))
        return;
    jm_place_store(place, value, false, search->trial);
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
    const struct jm_place *place = &layout->places[index];
    bool is_last = index + 1 == layout->count;
    char separator = is_last && index ? place[-1].separator : place->separator;
    while (start < end && *start == ' ')
        start++;
    search->effort_left -= start - at;
    if (separator == ' ') { /* an empty value leaves only one more blank */
        if ((start > at || start == end) &&
            (place->shape == JM_SHAPE_HOSTS || (search->lenient && place->shape <= JM_SHAPE_WORD)))
            try_cell(search, index, jm_str_range(at, at), at + (at < end));
        if (start == end)
            return;
    }
    const char *from = start, *quote = NULL;
    if (separator != ' ' && start < end && *start == '"')
        quote = jm_str_chr(jm_str_range(start + 1, end), '"');
    from = quote ? quote : from;
    size_t spare = search->spare, most = most_inside(search, place->shape, separator);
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

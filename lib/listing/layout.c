#include "listing/layout.h"

enum { LONGEST_HEADING = 1 << 16, MOST_TOUCHING = 8 };

/* A memory column says more about whose table this is than any number of other names. */
enum { SCORE_OF_MEMORY = 100 };

enum match { NO_MATCH, CUT, WHOLE };

void jm_layout_start(struct jm_layout *layout, const struct jm_listing_dialect *const *dialects)
{
    memset(layout, 0, offsetof(struct jm_layout, columns));
    layout->dialects = dialects;
}

bool jm_layout_add(struct jm_layout *layout, struct jm_str name, size_t width)
{
    if (layout->count == JM_MAX_COLUMNS)
        return false;
    layout->columns[layout->count++] = (struct jm_layout_column){
        .name = name, .start = layout->width, .end = layout->width + width, .separator = ' '};
    layout->width += width;
    return true;
}

bool jm_layout_add_literal(struct jm_layout *layout, char c)
{
    /* Two separators in a row have a column with no heading between them. */
    if (c != ' ' && (!layout->count || layout->columns[layout->count - 1].separator != ' ') &&
        !jm_layout_add(layout, jm_str_of(""), 0))
        return false;
    if (c != ' ')
        layout->columns[layout->count - 1].separator = c;
    layout->width++;
    return true;
}

static inline enum match match_name(const struct jm_heading *heading, struct jm_str name,
                                    bool may_be_cut)
{
    if (!may_be_cut && heading->option && jm_str_is_nocase(name, heading->option))
        return WHOLE;
    if (!name.n || jm_lower(name.p[0]) != jm_lower(heading->name[0]))
        return NO_MATCH;
    if (jm_str_is_nocase(name, heading->name))
        return WHOLE;
    bool is_cut = may_be_cut && heading->cut_to && name.n >= heading->cut_to &&
                  strncasecmp(name.p, heading->name, name.n) == 0;
    return is_cut ? CUT : NO_MATCH;
}

/* Give each column that has no heading yet the first of DIALECT's that matches as WANTED and
 * whose field is not TAKEN. Return how many got one. */
static size_t assign(struct jm_layout *layout, const struct jm_listing_dialect *dialect,
                     enum match wanted, bool may_be_cut, bool *taken)
{
    size_t count = 0;

    for (struct jm_layout_column *column = layout->columns;
         column < layout->columns + layout->count; column++) {
        for (const struct jm_heading *h = dialect->headings; h->name && !column->heading; h++) {
            if ((h->field && taken[h->field]) || match_name(h, column->name, may_be_cut) != wanted)
                continue;
            taken[h->field] = true;
            column->heading = h;
            count++;
        }
    }
    return count;
}

/* Read the names as DIALECT's. Return how many it knows; *SCORE counts whole names double. */
static size_t name_columns(struct jm_layout *layout, const struct jm_listing_dialect *dialect,
                           bool may_be_cut, size_t *score)
{
    bool taken[JM_MAX_FIELDS] = {0};

    for (size_t i = 0; i < layout->count; i++)
        layout->columns[i].heading = NULL;
    size_t whole = assign(layout, dialect, WHOLE, may_be_cut, taken);
    size_t cut = assign(layout, dialect, CUT, may_be_cut, taken);
    *score = 2 * whole + cut;
    for (size_t i = 0; i < layout->count; i++)
        if (layout->columns[i].heading && layout->columns[i].heading->shows_memory)
            *score += SCORE_OF_MEMORY;
    return whole + cut;
}

static void describe_column(struct jm_layout *layout, struct jm_layout_column *column,
                            bool may_be_cut)
{
    if (!column->heading)
        return;
    column->field = column->heading->field;
    column->shape = column->heading->shape;
    layout->shows_memory |= column->heading->shows_memory;
    if (match_name(column->heading, column->name, may_be_cut) != CUT)
        return;
    column->cut_at = column->name.n;
    if (column->shape == JM_SHAPE_COUNT) /* NODE may be NODELIST too */
        column->shape = JM_SHAPE_HOSTS;
}

static bool has_shape(const struct jm_layout *layout, enum jm_shape shape)
{
    for (size_t i = 0; i < layout->count; i++)
        if (layout->columns[i].shape == shape)
            return true;
    return false;
}

size_t jm_layout_finish(struct jm_layout *layout, bool may_be_cut)
{
    size_t best = 0, score;

    if (layout->count && layout->columns[layout->count - 1].separator != ' ')
        jm_layout_add(layout, jm_str_of(""), 0);
    for (size_t i = 0; layout->dialects[i]; i++) {
        if (name_columns(layout, layout->dialects[i], may_be_cut, &score) && score > best) {
            best = score;
            layout->dialect = layout->dialects[i];
        }
    }
    if (!best)
        return 0;
    size_t known = name_columns(layout, layout->dialect, may_be_cut, &score);
    layout->separator = layout->columns[0].separator;
    for (size_t i = 0; i < layout->count; i++) {
        describe_column(layout, &layout->columns[i], may_be_cut);
        if (i + 1 < layout->count && layout->columns[i].separator != layout->separator)
            layout->separator = '\0';
    }
    layout->has_ambiguous_blanks =
        has_shape(layout, JM_SHAPE_HOSTS) && has_shape(layout, JM_SHAPE_FREE);
    return known;
}

static bool is_name_character(char c)
{
    return jm_is_letter(c) || jm_is_digit(c) || (c && strchr("_-().", c)) || c & 0x80;
}

/* The heading that NAME is, or else is the start of; NULL if there is none. */
static const struct jm_heading *heading_of(const struct jm_layout *layout, struct jm_str name)
{
    const struct jm_heading *cut = NULL;

    for (size_t i = 0; layout->dialects[i]; i++) {
        for (const struct jm_heading *h = layout->dialects[i]->headings; h->name; h++) {
            enum match match = match_name(h, name, true);
            if (match == WHOLE)
                return h;
            if (match == CUT && !cut)
                cut = h;
        }
    }
    return cut;
}

/* A full column may touch the next, as in CPUSNODES. Return the length of WORD's first
 * name if it consists of at most MOST of DIALECT's, each as long as it can be; else 0. */
static size_t first_of_touching(const struct jm_listing_dialect *dialect, struct jm_str word,
                                int most)
{
    size_t longest = 0;

    for (const struct jm_heading *h = dialect->headings; most && h->name; h++) {
        size_t length = 0;
        while (length < word.n && word.p[length] == h->name[length])
            length++;
        if (h->cut_to && length >= h->cut_to && word.p[length - 1] != '_') /* not MIN_ and CPUS */
            longest = JM_MAX(longest, length);
    }
    if (!longest || longest == word.n)
        return longest;
    return first_of_touching(dialect, jm_str_after(word, longest), most - 1) ? longest : 0;
}

static bool is_delimiter_at(const struct jm_layout *layout, struct jm_str rest)
{
    return *layout->delimiter && jm_str_starts(rest, layout->delimiter);
}

/* Take the delimiter, or else the one character, that *REST starts with. */
static bool take_literal(struct jm_layout *layout, struct jm_str *rest)
{
    bool is_delimiter = is_delimiter_at(layout, *rest);
    char c = is_delimiter || rest->p[0] == '"' ? ' ' : rest->p[0];

    *rest = jm_str_after(*rest, is_delimiter ? strlen(layout->delimiter) : 1);
    return jm_layout_add_literal(layout, c);
}

/* Take the name that *REST starts with, and look up its *HEADING. */
static struct jm_str take_name(const struct jm_layout *layout, struct jm_str *rest,
                               const struct jm_heading **heading)
{
    struct jm_str name = {rest->p, 0};
    size_t first = 0;

    for (const struct jm_listing_dialect *const *each = layout->dialects; *each; each++)
        if ((*each)->odd_heading && jm_str_starts(*rest, (*each)->odd_heading))
            name.n = strlen((*each)->odd_heading);

    while (name.n < rest->n && is_name_character(name.p[name.n]) &&
           !is_delimiter_at(layout, jm_str_after(*rest, name.n)))
        name.n++;
    *heading = name.n ? heading_of(layout, name) : NULL;
    for (const struct jm_listing_dialect *const *each = layout->dialects; *each && !first; each++)
        if (name.n && !*heading && (*each)->headings_touch)
            first = first_of_touching(*each, name, MOST_TOUCHING);
    if (first) {
        name.n = first;
        *heading = heading_of(layout, name);
    }
    *rest = jm_str_after(*rest, name.n);
    return name;
}

/* A cut id is not enough, or "Job name" would be a heading. */
static bool has_id(const struct jm_layout *layout)
{
    for (size_t i = 0; i < layout->count; i++)
        if (layout->columns[i].shape == JM_SHAPE_ID && !layout->columns[i].cut_at)
            return true;
    return false;
}

bool jm_layout_from_heading(struct jm_layout *layout,
                            const struct jm_listing_dialect *const *dialects, struct jm_str line)
{
    bool promising = false; /* most lines that are asked about are prose, and can go quickly */

    if (line.n > LONGEST_HEADING || jm_str_find(line, " = "))
        return false;
    jm_layout_start(layout, dialects);
    struct jm_str delimiter = jm_delimiter_of_heading(line);
    snprintf(layout->delimiter, sizeof layout->delimiter, "%.*s", (int)delimiter.n,
             delimiter.n ? delimiter.p : "");
    layout->padded = jm_str_starts(line, " ") || jm_str_find(line, "  ");
    for (struct jm_str rest = line; rest.n;) {
        if (jm_is_digit(rest.p[0]))
            return false;
        const struct jm_heading *heading;
        struct jm_str name = take_name(layout, &rest, &heading);
        promising |= heading && (heading->shows_memory || heading->shape == JM_SHAPE_ID);
        bool is_added = name.n ? jm_layout_add(layout, name, name.n) : take_literal(layout, &rest);
        if (!is_added)
            return false;
        layout->touches |= name.n && rest.n && is_name_character(rest.p[0]);
    }
    size_t known = promising ? jm_layout_finish(layout, true) : 0;
    return layout->shows_memory || (known > 1 && has_id(layout));
}

void jm_layout_take_ruler(struct jm_layout *layout, struct jm_str line)
{
    struct jm_str rest = line, dashes;
    size_t count = 0;

    while (jm_str_word(&rest, &dashes) && count < layout->count) {
        const struct jm_layout_column *column = &layout->columns[count++];
        if (dashes.p[0] != '-' || line.p + column->start < dashes.p ||
            line.p + column->end > jm_str_end(dashes))
            return;
    }
    if (layout->separator != ' ' || count < layout->count)
        return;
    rest = line;
    for (size_t i = 0; i < count && jm_str_word(&rest, &dashes); i++) {
        layout->columns[i].start = (size_t)(dashes.p - line.p);
        layout->columns[i].end = layout->columns[i].start + dashes.n;
        layout->columns[i].cut_at = 0; /* in such a table, a cut value has a mark */
    }
    layout->ruled = true;
}

/* The one reader of the schedulers' text tables. */
#include "listing/layout.h"

enum { MOST_ROWS_AHEAD = 1000 };

struct reader {
    struct jm_listing *listing;
    struct jm_layout layout, candidate;
    struct jm_str fields[JM_MAX_FIELDS];
    struct jm_buf heading; /* its line, so that a repetition costs only a comparison */
    struct jm_buf odd_line;
    bool above_heading, said_no_memory, has_looked_ahead;
};

bool jm_rows_is_heading(const struct jm_listing *listing, struct jm_str line)
{
    struct jm_layout layout;

    return jm_layout_from_heading(&layout, listing->dialects, line);
}

/* Blank lines, rules, and a spreadsheet's empty rows. */
static inline bool has_no_text(struct jm_str line)
{
    for (size_t i = 0; i < line.n; i++)
        if (line.p[i] != ' ' && (jm_is_digit(line.p[i]) || jm_is_letter(line.p[i])))
            return false;
    return true;
}

static bool take_heading(struct reader *reader, struct jm_str line)
{
    if (!jm_layout_from_heading(&reader->candidate, reader->listing->dialects, line))
        return false;
    jm_listing_flush(reader->listing);
    reader->layout = reader->candidate;
    memset(reader->fields, 0, sizeof reader->fields);
    reader->heading.n = 0;
    jm_buf_add(&reader->heading, line);
    return true;
}

static bool heading_follows(const struct jm_listing *listing)
{
    struct jm_str rest = jm_input_peek(listing->in, SIZE_MAX), next;

    return jm_str_cut(&rest, '\n', &next) && jm_rows_is_heading(listing, jm_str_trim(next));
}

/* LINE is no row: BAD is its faulty field, or 0 if it could not be cut. */
static void refuse_row(struct reader *reader, struct jm_str line, int bad)
{
    struct jm_listing *listing = reader->listing;
    const struct jm_layout *layout = &reader->layout;
    struct jm_str text = jm_str_trim(line);

    if (jm_listing_is_remark(listing, text) || take_heading(reader, line))
        return;
    /* Looking ahead may move the input, so what the message needs is copied first. */
    reader->odd_line.n = 0;
    jm_buf_add(&reader->odd_line, bad ? reader->fields[bad] : text);
    if (!jm_is_digit(text.p[0]) && heading_follows(listing))
        return; /* a title, such as a date */
    reader->fields[bad] = jm_buf_str(&reader->odd_line);
    if (!layout->shows_memory) {
        if (!reader->said_no_memory)
            jm_input_fault(listing->in, 0, 0, "these columns show no memory; %s",
                           layout->dialect->advice);
        reader->said_no_memory = true;
    } else if (bad) {
        jm_listing_fault(listing, layout->dialect, reader->fields, bad, listing->in->line);
    } else {
        jm_input_fault(listing->in, listing->in->line, 0,
                       "cannot cut '%.*s' into the %zu columns; if it is a whole row, separate "
                       "them with |",
                       (int)JM_MIN(reader->odd_line.n, 60), reader->odd_line.p, layout->count);
    }
}

/* Whether the last row has something in a memory column. */
static bool has_size(const struct reader *reader)
{
    for (size_t i = 0; i < reader->layout.count; i++) {
        const struct jm_heading *heading = reader->layout.columns[i].heading;
        if (heading && heading->shows_memory && reader->fields[heading->field].n &&
            (heading->shape != JM_SHAPE_FREE || jm_is_digit(reader->fields[heading->field].p[0])))
            return true;
    }
    return false;
}

/* Show the dialect the rows that have arrived so far. Waiting for more would stall a stream. */
static void look_ahead(struct reader *reader)
{
    const struct jm_layout *layout = &reader->layout;
    struct jm_str rest = jm_input_pending(reader->listing->in), line, fields[JM_MAX_FIELDS] = {0};

    reader->has_looked_ahead = true;
    for (int rows = 0;
         layout->dialect->look_ahead && rows < MOST_ROWS_AHEAD && jm_str_cut(&rest, '\n', &line);
         rows++)
        if ((rest.p || reader->listing->in->ended) && !has_no_text(line) &&
            jm_layout_split(layout, jm_str_before(line, '\r'), fields))
            layout->dialect->look_ahead(reader->listing, fields);
}

static void read_row(struct reader *reader, struct jm_str line)
{
    struct jm_layout *layout = &reader->layout;
    int bad = 0;

    if (has_no_text(line)) {
        if (jm_str_starts(jm_str_trim(line), "-") && !reader->above_heading)
            jm_layout_take_ruler(layout, line);
        return;
    }
    if (jm_str_same(line, jm_buf_str(&reader->heading))) {
        reader->above_heading = false;
        return;
    }
    if (reader->above_heading) {
        if (jm_layout_split(layout, line, reader->fields) && has_size(reader))
            layout->dialect->read_row(reader->listing, reader->fields);
        return;
    }
    if (layout->guesses_separator) {
        reader->candidate = *layout; /* a warning may come before the first row */
        jm_layout_guess_separator(&reader->candidate, line);
        if (jm_layout_split(&reader->candidate, line, reader->fields))
            *layout = reader->candidate;
    }
    if (!reader->has_looked_ahead && !layout->guesses_separator)
        look_ahead(reader);
    if (!layout->shows_memory || layout->guesses_separator ||
        !jm_layout_split(layout, line, reader->fields) ||
        (bad = layout->dialect->read_row(reader->listing, reader->fields)))
        refuse_row(reader, line, bad);
}

void jm_rows_read(struct jm_listing *listing)
{
    const struct jm_layout *layout = listing->layout;
    struct reader *reader = jm_alloc(1, sizeof *reader);

    reader->listing = listing;
    reader->above_heading = !layout;
    if (layout)
        reader->layout = *layout;
    if (layout || take_heading(reader, listing->mark))
        for (struct jm_str line; jm_input_line(listing->in, &line);)
            read_row(reader, line);
    if (reader->above_heading && !listing->in->broken)
        jm_input_fault(listing->in, 0, 0,
                       "cannot read the heading; remove any extra characters before or after it");
    jm_buf_release(&reader->heading);
    jm_buf_release(&reader->odd_line);
    free(reader);
}

/* Rows whose values stand between pieces of text: a delimiter such as ^|^, or a template. */
#include "listing/shape.h"

enum { LONGEST = sizeof((struct jm_layout *)0)->delimiter - 1 };

static bool is_alphanumeric(char c)
{
    return jm_is_letter(c) || jm_is_digit(c);
}

/* Take the run of letters and digits, or of all else, that *REST starts with. */
static struct jm_str take_run(struct jm_str *rest, bool alphanumeric)
{
    struct jm_str run = {rest->p, 0};

    while (run.n < rest->n && is_alphanumeric(run.p[run.n]) == alphanumeric)
        run.n++;
    *rest = jm_str_after(*rest, run.n);
    return run;
}

struct jm_str jm_delimiter_of_heading(struct jm_str line)
{
    struct jm_str delimiter = {0};

    while (take_run(&line, true).n && line.n) {
        struct jm_str gap = jm_str_trim(take_run(&line, false));
        if (gap.n < 2 || jm_str_find(gap, "\xC2\xA0") /* padding, from a web page */ ||
            gap.n > LONGEST || (delimiter.n && !jm_str_same(gap, delimiter)))
            return (struct jm_str){0};
        delimiter = gap;
    }
    return delimiter;
}

static const char *find(struct jm_str text, struct jm_str needle)
{
    return text.p && needle.p ? memmem(text.p, text.n, needle.p, needle.n) : NULL;
}

/* Whether DELIMITER cuts ROW into COUNT values, and perhaps also ends it. */
static bool cuts_into(struct jm_str row, struct jm_str delimiter, size_t count)
{
    size_t found = 0;

    for (const char *at; found <= count && (at = find(row, delimiter)); found++)
        row = jm_str_range(at + delimiter.n, jm_str_end(row));
    return found + 1 == count || (found == count && !row.n);
}

/* Whether values are not known to start or end with C. */
static bool may_delimit(char c)
{
    return !is_alphanumeric(c) && !strchr(" \"()[]+", c);
}

struct jm_str jm_delimiter_of_row(struct jm_str row, size_t count)
{
    struct jm_str best = {0};

    /* The delimiter comes soon, unless the first value is a long one with no punctuation. */
    for (size_t at = 0, tried = 0; at < row.n && tried < 256; tried += may_delimit(row.p[at++])) {
        for (size_t n = 1; n <= LONGEST && at + n <= row.n && may_delimit(row.p[at + n - 1]); n++) {
            struct jm_str candidate = {row.p + at, n};
            bool is_in_values = n == 1 && strchr(":.,-_=/%", row.p[at]);
            /* Empty values make runs of the true delimiter. */
            bool repeats_best = best.n == 1 && n == 2 && candidate.p[0] == candidate.p[1];
            if (n > best.n && !is_in_values && !repeats_best && cuts_into(row, candidate, count))
                best = candidate;
        }
    }
    return best;
}

bool jm_layout_split_at_text(const struct jm_layout *layout, struct jm_str row,
                             struct jm_str *fields)
{
    const struct jm_layout_column *last = &layout->columns[layout->count - 1];
    struct jm_str delimiter = jm_str_of(layout->delimiter);

    if (!row.p)
        return false;
    if (layout->opening.n && find(row, layout->opening) != row.p)
        return false;
    row = jm_str_after(row, layout->opening.n);
    for (const struct jm_layout_column *column = layout->columns; column <= last; column++) {
        struct jm_str text = delimiter.n ? delimiter : column->text;
        while (jm_str_starts(text, " ") && jm_str_starts(row, " "))
            row = jm_str_after(row, 1); /* padding */
        const char *stop = text.n ? find(row, text) : NULL;
        if (!stop && (column < last || column->text.n))
            return false;
        struct jm_str cell = jm_str_trim(stop ? jm_str_range(row.p, stop) : row);
        if (!delimiter.n && !jm_shape_fits(column->shape, cell))
            return false;
        jm_cell_store(column, cell, false, fields);
        row = jm_str_range(stop ? stop + text.n : jm_str_end(row), jm_str_end(row));
    }
    return !jm_str_trim(row).n;
}

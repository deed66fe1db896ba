/* A table's layout from the format that its command was given. */
#include "listing/shape.h"

enum { WIDEST = 1 << 16 };

size_t jm_layout_take_width(struct jm_str *rest)
{
    size_t width = 0;

    if (jm_str_starts(*rest, ".") || jm_str_starts(*rest, "-"))
        *rest = jm_str_after(*rest, 1);
    for (; rest->n && jm_is_digit(rest->p[0]); *rest = jm_str_after(*rest, 1))
        width = JM_MIN(width * 10 + (size_t)(rest->p[0] - '0'), WIDEST);
    return width;
}

/* Names between commas or blanks, each perhaps with a width: JobID%20,ReqMem or jobid stat:5
 * delimiter='|'. Return the delimiter, if the format names one. */
static char add_names(struct jm_layout *layout, const char *format)
{
    char delimiter = '\0';

    while (*(format += strspn(format, ", \t"))) {
        struct jm_str name = {format, strcspn(format, ", \t:%=")};
        struct jm_str rest = {jm_str_end(name), strcspn(jm_str_end(name), ", \t")};
        if (jm_str_is(name, "delimiter") && rest.n > 1) {
            delimiter = rest.p[rest.p[1] == '\'' || rest.p[1] == '"' ? 2 : 1];
        } else {
            struct jm_str width = jm_str_after(rest, jm_str_starts(rest, "%") ? 1 : rest.n);
            jm_layout_add(layout, name, jm_layout_take_width(&width));
        }
        format = jm_str_end(rest);
    }
    return delimiter;
}

/* A column has its usual width unless the format gives another, and a blank after it. */
static void take_usual_widths(struct jm_layout *layout)
{
    size_t start = 0;

    layout->ruled = true;
    for (struct jm_layout_column *column = layout->columns;
         column < layout->columns + layout->count; column++) {
        size_t width = column->end - column->start;
        if (!width && column->heading)
            width = column->heading->width;
        layout->ruled &= width > 0;
        column->start = start;
        column->end = start + width;
        start = column->end + 1;
    }
}

static void set_separator(struct jm_layout *layout, char separator)
{
    for (size_t i = 0; i < layout->count; i++)
        layout->columns[i].separator = separator;
    layout->separator = separator;
    layout->ruled &= separator == ' ';
    layout->guesses_separator = false;
}

void jm_layout_guess_separator(struct jm_layout *layout, struct jm_str row)
{
    const char *separator = "|\t;^,";
    struct jm_str delimiter = jm_delimiter_of_row(row, layout->count);

    /* One of the usual separators is dealt with below, where values may hold it too. */
    bool is_unusual = delimiter.n > 1 || (delimiter.n && !strchr(separator, *delimiter.p));
    if (is_unusual && layout->count > 1 && (delimiter.n > 1 || !jm_str_chr(row, ' '))) {
        snprintf(layout->delimiter, sizeof layout->delimiter, "%.*s", JM_STR_ARG(delimiter));
        layout->guesses_separator = false;
        return;
    }

    for (; *separator; separator++) {
        size_t count = jm_row_pieces(row, *separator);
        /* Commas are also inside TRES, which then has a blank before it. */
        if (count > 1 && count >= layout->count &&
            (*separator != ',' || !jm_str_chr(row, ' ') || !jm_str_chr(row, '=')))
            break;
    }
    if (!*separator || layout->count == 1)
        separator = " ";
    else if (row.p[row.n - 1] == *separator && jm_row_pieces(row, *separator) == layout->count + 1)
        jm_layout_add(layout, jm_str_of(""), 0); /* each row ends with one */
    set_separator(layout, *separator);
}

int jm_layout_from_format(struct jm_layout *layout,
                          const struct jm_listing_dialect *const *dialects, const char *format,
                          struct jm_error *err)
{
    struct jm_buf examples = {0};
    bool is_read = false;

    jm_layout_start(layout, dialects);
    char delimiter = add_names(layout, format);
    jm_layout_finish(layout, false);
    for (size_t i = 0; dialects[i] && !is_read; i++)
        is_read = dialects[i]->read_format && dialects[i]->read_format(layout, format);
    if (!is_read) {
        take_usual_widths(layout);
        layout->guesses_separator = true;
        if (delimiter)
            set_separator(layout, delimiter);
    }
    if (layout->shows_memory)
        return 0;
    for (size_t i = 0; dialects[i]; i++)
        jm_buf_printf(&examples, "%s%s", i ? ", " : "", dialects[i]->memory_columns);
    jm_fail(err, JM_USAGE, "--columns: '%s' has no memory column, such as %s", format,
            jm_buf_cstr(&examples));
    jm_buf_release(&examples);
    return -1;
}

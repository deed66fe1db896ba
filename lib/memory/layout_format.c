/* A table's layout from the format that its command was given. */
#include "memory/shape.h"
#include "slurm/listing.h"

enum { SQUEUE_WIDTH = 20, WIDEST = 1 << 16 };

/* Take the number that *REST starts with; 0 if there is none. */
static size_t take_width(struct jm_str *rest)
{
    size_t width = 0;

    if (jm_str_starts(*rest, ".") || jm_str_starts(*rest, "-"))
        *rest = jm_str_after(*rest, 1);
    for (; rest->n && jm_is_digit(rest->p[0]); *rest = jm_str_after(*rest, 1))
        width = JM_MIN(width * 10 + (size_t)(rest->p[0] - '0'), WIDEST);
    return width;
}

static bool is_squeue_letters(struct jm_str format)
{
    for (const char *sign; (sign = jm_str_chr(format, '%'));) {
        format = jm_str_range(sign + 1, jm_str_end(format));
        take_width(&format);
        if (format.n && jm_is_letter(format.p[0]))
            return true;
    }
    return false;
}

static struct jm_str name_of_letter(char letter)
{
    const struct jm_heading *heading = jm_slurm_listing.headings;

    while (heading->name && heading->letter != letter)
        heading++;
    return jm_str_of(heading->name ? heading->name : "?");
}

/* squeue -o '%.12i %m|%C' */
static void add_letters(struct jm_layout *layout, struct jm_str format)
{
    while (format.n) {
        char c = format.p[0];
        format = jm_str_after(format, 1);
        if (c != '%') {
            jm_layout_add_literal(layout, c);
            continue;
        }
        size_t width = take_width(&format);
        if (!format.n)
            return;
        jm_layout_add(layout, name_of_letter(format.p[0]), width);
        format = jm_str_after(format, 1);
    }
}

/* squeue -O 'JobID:|,MinMemory:.12,NumCPUs' */
static void add_squeue_names(struct jm_layout *layout, struct jm_str format)
{
    for (struct jm_str item, name; jm_str_cut(&format, ',', &item);) {
        jm_str_cut(&item, ':', &name);
        jm_layout_add(layout, jm_str_trim(name), item.p ? take_width(&item) : SQUEUE_WIDTH);
        for (size_t i = 0; i < item.n; i++)
            jm_layout_add_literal(layout, item.p[i]);
    }
}

/* sacct -o JobID%20,ReqMem; bjobs -o "jobid stat:5 delimiter='|'"; condor_q -af ClusterId. Return
 * the delimiter, if the format names one. */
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
            jm_layout_add(layout, name, take_width(&width));
        }
        format = jm_str_end(rest);
    }
    return delimiter;
}

/* squeue's names for its memory columns are not their headings; sacct's are. */
static bool has_squeue_names(const struct jm_layout *layout)
{
    for (const struct jm_layout_column *p = layout->columns; p < layout->columns + layout->count;
         p++)
        if (p->heading && p->heading->shows_memory && !jm_str_is_nocase(p->name, p->heading->name))
            return layout->dialect == &jm_slurm_listing;
    return false;
}

/* squeue pads and cuts each value to its width, if it has one. */
static void take_squeue_widths(struct jm_layout *layout)
{
    struct jm_layout_column *last = &layout->columns[layout->count - 1];

    layout->ruled = layout->separator == ' ';
    for (struct jm_layout_column *column = layout->columns; column <= last; column++) {
        column->cut_at = column->end - column->start;
        layout->ruled &= column->cut_at || column == last;
    }
    if (!last->cut_at)
        last->end = SIZE_MAX;
}

/* Plain sacct gives each column its usual width unless told another, and a blank after it. */
static void take_sacct_widths(struct jm_layout *layout)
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

    for (; *separator; separator++) {
        size_t count = jm_row_pieces(row, *separator);
        /* Commas are also inside TRES, which a blank then comes before. */
        if (count > 1 && count >= layout->count &&
            (*separator != ',' || !jm_str_chr(row, ' ') || !jm_str_chr(row, '=')))
            break;
    }
    if (!*separator || layout->count == 1)
        separator = " ";
    else if (row.p[row.n - 1] == *separator && jm_row_pieces(row, *separator) == layout->count + 1)
        jm_layout_add(layout, jm_str_of(""), 0); /* sacct -p */
    set_separator(layout, *separator);
}

int jm_layout_from_format(struct jm_layout *layout, const char *format, struct jm_error *err)
{
    bool has_letters = is_squeue_letters(jm_str_of(format));

    jm_layout_start(layout);
    char delimiter = add_names(layout, format);
    jm_layout_finish(layout, false);
    if (has_letters || has_squeue_names(layout)) {
        jm_layout_start(layout);
        (has_letters ? add_letters : add_squeue_names)(layout, jm_str_of(format));
        if (jm_layout_finish(layout, false))
            take_squeue_widths(layout);
    } else {
        take_sacct_widths(layout);
        layout->guesses_separator = true;
        if (delimiter)
            set_separator(layout, delimiter);
    }
    if (layout->shows_memory)
        return 0;
    return jm_fail(err, JM_USAGE,
                   "--columns: '%s' has no memory column, such as %%m, tres-alloc, ReqMem, "
                   "max_mem or RequestMemory",
                   format);
}

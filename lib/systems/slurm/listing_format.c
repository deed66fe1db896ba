/* The layout of rows that squeue printed with -o or -O. */
#include "listing/layout.h"
#include "systems/slurm/listing.h"

enum { SQUEUE_WIDTH = 20 };

static bool is_squeue_letters(struct jm_str format)
{
    for (const char *sign; (sign = jm_str_chr(format, '%'));) {
        format = jm_str_range(sign + 1, jm_str_end(format));
        jm_layout_take_width(&format);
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

/* Whether the TEXT between two values is more than blanks round one separator. */
static bool is_wordy(struct jm_str text)
{
    text = jm_str_trim(text);
    return text.n > 1 || (text.n && (jm_is_letter(text.p[0]) || strchr("\"'{[(<", text.p[0])));
}

/* squeue -o '%.12i %m|%C', or a template such as '{"id": %i, "mem": "%m"}' */
static void add_letters(struct jm_layout *layout, struct jm_str format)
{
    struct jm_str opening = {0}, text;
    bool is_template = false;

    for (struct jm_str rest = format; jm_str_cut(&rest, '%', &text);) {
        is_template |= is_wordy(text);
        jm_layout_take_width(&rest);
        rest = jm_str_after(rest, rest.n > 0);
    }
    while (jm_str_cut(&format, '%', &text)) {
        for (size_t i = 0; !is_template && i < text.n; i++)
            jm_layout_add_literal(layout, text.p[i]);
        if (layout->count)
            layout->columns[layout->count - 1].text = text;
        else
            opening = text;
        size_t width = jm_layout_take_width(&format);
        if (!format.n)
            break;
        jm_layout_add(layout, name_of_letter(format.p[0]), width);
        format = jm_str_after(format, 1);
    }
    if (is_template)
        layout->opening = opening;
}

/* squeue -O 'JobID:|,MinMemory:.12,NumCPUs' */
static void add_squeue_names(struct jm_layout *layout, struct jm_str format)
{
    for (struct jm_str item, name; jm_str_cut(&format, ',', &item);) {
        jm_str_cut(&item, ':', &name);
        jm_layout_add(layout, jm_str_trim(name),
                      item.p ? jm_layout_take_width(&item) : SQUEUE_WIDTH);
        for (size_t i = 0; i < item.n; i++)
            jm_layout_add_literal(layout, item.p[i]);
    }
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

bool jm_slurm_read_format(struct jm_layout *layout, const char *format)
{
    bool has_letters = is_squeue_letters(jm_str_of(format));

    if (!has_letters && !has_squeue_names(layout))
        return false;
    jm_layout_start(layout, layout->dialects);
    if (has_letters)
        add_letters(layout, jm_str_of(format));
    else
        add_squeue_names(layout, jm_str_of(format));
    if (jm_layout_finish(layout, false))
        take_squeue_widths(layout);
    return true;
}

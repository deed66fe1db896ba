/* Cutting a row where its separators alone do not tell how: by the shapes of the values. */
#ifndef JM_LISTING_SHAPE_H
#define JM_LISTING_SHAPE_H

#include "listing/layout.h"

bool jm_shape_check(enum jm_shape shape, struct jm_str cell);

/* Whether CELL, which is trimmed, could be a value of SHAPE. An empty one could. */
static inline bool jm_shape_fits(enum jm_shape shape, struct jm_str cell)
{
    size_t digits = 0;

    if (shape <= JM_SHAPE_FREE)
        return true;
    while (digits < cell.n && jm_is_digit(cell.p[digits]))
        digits++;
    if (digits == cell.n && (!digits || (shape >= JM_SHAPE_ID && shape <= JM_SHAPE_SIZE)))
        return true; /* most cells are plain numbers */
    return jm_shape_check(shape, cell);
}

/* jm_layout_split() for a row whose values hold separators, as names, TRES and host lists do. It
 * tries each way to cut ROW. Text on which two ways disagree is left unknown. */
bool jm_shape_search(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields);

/* Into how many pieces SEPARATOR cuts ROW. */
static inline size_t jm_row_pieces(struct jm_str row, char separator)
{
    size_t pieces = 1;

    for (size_t i = 0; i < row.n; i++)
        pieces += row.p[i] == separator;
    return pieces;
}

/* CELL without the blanks round it, and the quotes that a spreadsheet adds. */
static inline struct jm_str jm_cell_trimmed(struct jm_str cell)
{
    if (cell.n && cell.p[0] > '"' && cell.p[cell.n - 1] > ' ')
        return cell;
    cell = jm_str_trim(cell);
    if (cell.n >= 2 && cell.p[0] == '"' && cell.p[cell.n - 1] == '"')
        return jm_str_trim((struct jm_str){cell.p + 1, cell.n - 2});
    return cell;
}

/* Store CELL as COLUMN's field. A value that fills its column (IS_FULL) may have been cut with no
 * mark. So drop whatever could be only the start of a longer number, time or list. */
static inline void jm_cell_store(const struct jm_layout_column *column, struct jm_str cell,
                                 bool is_full, struct jm_str *fields)
{
    if (is_full || (column->cut_at && cell.n >= column->cut_at)) {
        if (column->shape == JM_SHAPE_COUNT || column->shape == JM_SHAPE_HOSTS)
            cell = (struct jm_str){0};
        if (column->shape == JM_SHAPE_TIME && jm_row_pieces(cell, ':') < 3)
            cell.n = 0;
        while (column->shape == JM_SHAPE_PAIRS && cell.n && jm_is_digit(cell.p[cell.n - 1]))
            cell.n--;
    }
    fields[column->field] = cell;
}

#endif

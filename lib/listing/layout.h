/* The columns of a text table: from its heading, or from the format that its command was given. */
#ifndef JM_LISTING_LAYOUT_H
#define JM_LISTING_LAYOUT_H

#include "listing/listing.h"

enum { JM_MAX_COLUMNS = 256 };

struct jm_layout_column {
    struct jm_str name;               /* borrowed, and used only until the layout is finished */
    const struct jm_heading *heading; /* NULL if it is not known */
    int field;
    enum jm_shape shape;
    size_t start, end;  /* of its heading in the line; in a ruled table, of the column */
    size_t cut_at;      /* a value this long may have been cut; 0 if that is not known */
    char separator;     /* what follows it; a blank stands for any number of them */
    struct jm_str text; /* what follows it in a template; borrowed from the format */
};

struct jm_layout {
    const struct jm_listing_dialect *const *dialects; /* those that it may be of */
    const struct jm_listing_dialect *dialect;
    size_t count;
    size_t width;          /* of the heading's line */
    char separator;        /* the one that all columns have; else 0 */
    char delimiter[16];    /* one of several characters, in place of the separator */
    struct jm_str opening; /* of each row, if the columns stand in a template; else {NULL, 0} */
    bool shows_memory;
    bool padded;            /* the heading has runs of blanks, so rows should line up with it */
    bool touches;           /* two headings do, so the columns have fixed widths and no separator */
    bool ruled;             /* the columns' exact extents are known */
    bool guesses_separator; /* the first row is to tell the separator */
    /* A row with an empty host list and a blank in its name still has one word for each column. */
    bool has_ambiguous_blanks;
    struct jm_layout_column columns[JM_MAX_COLUMNS];
};

/* Make LAYOUT that of the heading LINE. False if LINE is no heading; LAYOUT is then spoilt. */
bool jm_layout_from_heading(struct jm_layout *layout,
                            const struct jm_listing_dialect *const *dialects, struct jm_str line);

/* Take the columns' extents from LINE if it is a line of dashes. */
void jm_layout_take_ruler(struct jm_layout *layout, struct jm_str line);

/* Make LAYOUT that of the FORMAT that a scheduler's command was given. Fails with JM_USAGE if that
 * shows no memory. */
int jm_layout_from_format(struct jm_layout *layout,
                          const struct jm_listing_dialect *const *dialects, const char *format,
                          struct jm_error *err);

/* Settle the separator of a layout that has none yet, by its first ROW. */
void jm_layout_guess_separator(struct jm_layout *layout, struct jm_str row);

/* Separators of several characters. The first returns the one that stands between all the names of
 * the heading LINE, and the second the one that best cuts ROW into COUNT values; else nothing. */
struct jm_str jm_delimiter_of_heading(struct jm_str line);
struct jm_str jm_delimiter_of_row(struct jm_str row, size_t count);

/* jm_layout_split() for a layout that has a delimiter or a template. */
bool jm_layout_split_at_text(const struct jm_layout *layout, struct jm_str row,
                             struct jm_str *fields);

/* Cut ROW into FIELDS, setting those that LAYOUT has. False if it does not fit the columns, or
 * fits them in two ways that give different figures. */
bool jm_layout_split(const struct jm_layout *layout, struct jm_str row, struct jm_str *fields);

/* The steps by which both kinds of layout are built. Adding fails once it is full. Finishing finds
 * the scheduler that knows most of the names, and returns how many it knows. */
void jm_layout_start(struct jm_layout *layout, const struct jm_listing_dialect *const *dialects);
bool jm_layout_add(struct jm_layout *layout, struct jm_str name, size_t width);
bool jm_layout_add_literal(struct jm_layout *layout, char c);
size_t jm_layout_finish(struct jm_layout *layout, bool may_be_cut);

/* Take the width that *REST starts with, after any sign of alignment; 0 if there is none. */
size_t jm_layout_take_width(struct jm_str *rest);

/* The forms that every scheduler has, for jm_listing_read(). Rows may precede a table's heading,
 * as after sort; other lines there are titles. A later heading starts another table. */
bool jm_rows_is_heading(const struct jm_listing *listing, struct jm_str line);
void jm_rows_read(struct jm_listing *listing);
bool jm_listing_is_json(struct jm_str line);
void jm_listing_read_json(struct jm_listing *listing);

/* Whether LINE is one that a scheduler prints beside its rows, or in place of them. */
bool jm_listing_is_remark(const struct jm_listing *listing, struct jm_str line);

#endif

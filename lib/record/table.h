/* Rows of results on standard output. One list of columns serves the three forms: records,
 * tab-separated columns for a pipe, and a lined-up table for a terminal. */
#ifndef JM_RECORD_TABLE_H
#define JM_RECORD_TABLE_H

#include "base/error.h"
#include "base/term.h"

enum jm_format { JM_FORMAT_AUTO, JM_FORMAT_TEXT, JM_FORMAT_JSON, JM_FORMAT_GCC, JM_FORMAT_DIRAC };

/* A size_unit that means "7.8 GiB" everywhere. */
enum { JM_READABLE_SIZES = -1 };

/* What the output options asked for. */
struct jm_output {
    enum jm_format format;
    const char *columns; /* -o: "A,B", or "+C" to add to the usual ones */
    bool no_header;
    bool terminal;
    bool color;
    int64_t size_unit; /* of sizes in columns; 0 for bytes in a pipe and readable ones in a table */
};

/* Whether results should be records: asked for, or by default in a pipe. */
bool jm_output_is_records(const struct jm_output *output);

enum jm_column_type { JM_TEXT, JM_COUNT, JM_BYTES, JM_SECONDS };

enum {
    JM_COLUMN_USUAL = 1,      /* in a table unless -o chooses */
    JM_COLUMN_IF_ANY = 2,     /* a usual column that is left out while all its cells are empty */
    JM_COLUMN_NULL = 4,       /* null in a record when empty; other columns are then left out */
    JM_COLUMN_DISPLAY = 8,    /* for people only: never in a record */
    JM_COLUMN_SHRINKS = 16,   /* folded to fit the terminal */
    JM_COLUMN_ON_SCREEN = 32, /* usual only in a lined-up table: scripts keep their columns */

    /* A table that is too wide for the terminal loses these columns, unless -o names them. */
    JM_COLUMN_SPARE_IF_SAME = 64, /* first, but only while all its cells say the same */
    JM_COLUMN_SPARE = 128,        /* then these, from right to left */
};

struct jm_column {
    const char *name; /* the key in records, and for -o; NULL ends a list of columns */
    const char *heading;
    enum jm_column_type type;
    unsigned flags;
    const char *help;
};

/* A text cell is empty if text.p is NULL, any other if number is JM_UNSET. A lined-up table shows
 * a number's text, if it has one, in its place ("4 to 20 GiB"). */
struct jm_cell {
    struct jm_str text;
    int64_t number;
    enum jm_color color;
};

static inline struct jm_cell jm_cell_text(const char *text)
{
    return (struct jm_cell){.text = jm_str_of(text), .number = JM_UNSET};
}

static inline struct jm_cell jm_cell_number(int64_t number)
{
    return (struct jm_cell){.number = number};
}

struct jm_table;

/* Fail with JM_USAGE if OUTPUT names an unknown column. KIND and COLUMNS are borrowed. */
struct jm_table *jm_table_open(const char *kind, const struct jm_column *columns,
                               const struct jm_output *output, struct jm_error *err);

/* Whether the table is lined up for people, who may like a total line. */
bool jm_table_is_lined_up(const struct jm_table *table);

/* Whether the column at INDEX is printed, for cells that cost something to work out. */
bool jm_table_shows(const struct jm_table *table, size_t index);

/* Add a row: a cell for each of the columns, in their order. The cells are copied. */
void jm_table_row(struct jm_table *table, const struct jm_cell *cells);

/* Print what is held and free TABLE; accepts NULL. A table with no rows prints nothing. */
void jm_table_close(struct jm_table *table);

#endif

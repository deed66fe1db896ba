#include "record/table.h"

#include <libsmartcols.h>

#include "base/out.h"
#include "base/str.h"
#include "base/units.h"
#include "record/write.h"

/* A longer table is lined up page by page, so that memory stays flat. */
enum { PAGE_ROWS = 2000 };

#define GAP "  "
enum { NARROWEST_FOLD = 16 };

/* Keys are copied at one fixed size, which needs no call. No column's name is nearly as long. */
enum { KEY_ROOM = 32 };

enum form { RECORDS, TABS, LINED_UP };

struct shown {
    const struct jm_column *column;
    size_t index;
    char key[KEY_ROOM]; /* ,"name": */
    size_t key_length;
    bool is_text, always; /* always: in a record even when empty */
    bool has_cells, is_asked_for;
    size_t width;
    const char *first_text; /* of a column that is spare if the same */
    bool varies, is_left_out;
};

struct jm_table {
    struct jm_str opening; /* of a record */
    struct jm_output output;
    enum form form;
    struct shown *shown;
    size_t count;
    bool chosen, headed;
    struct libscols_table *page;
    struct jm_buf text;
    struct jm_arena arena;
};

bool jm_output_is_records(const struct jm_output *output)
{
    return output->format == JM_FORMAT_JSON ||
           (output->format == JM_FORMAT_AUTO && !output->terminal && !output->columns &&
            !output->no_header);
}

static void show(struct jm_table *table, const struct jm_column *columns, size_t index)
{
    table->shown = jm_arena_grow(&table->arena, table->shown, table->count, sizeof *table->shown);
    struct shown *shown = &table->shown[table->count++];
    *shown = (struct shown){
        .column = &columns[index],
        .index = index,
        .is_text = columns[index].type == JM_TEXT,
        .always = table->chosen || columns[index].flags & JM_COLUMN_NULL,
    };
    snprintf(shown->key, sizeof shown->key, ",\"%s\":", columns[index].name);
    shown->key_length = strlen(shown->key);
}

/* Whether COLUMN is printed when -o does not choose. */
static bool is_usual(const struct jm_table *table, const struct jm_column *column)
{
    if (table->form == RECORDS)
        return !(column->flags & JM_COLUMN_DISPLAY);
    if (table->form == TABS && column->flags & (JM_COLUMN_DISPLAY | JM_COLUMN_ON_SCREEN))
        return false;
    return column->flags & (JM_COLUMN_USUAL | JM_COLUMN_IF_ANY);
}

static int choose(struct jm_table *table, const struct jm_column *columns, struct jm_error *err)
{
    const char *asked = table->output.columns ? table->output.columns : "+";
    struct jm_list wanted = {0}, names = {0};

    table->chosen = *asked != '+';
    for (size_t i = 0; columns[i].name; i++) {
        jm_list_add(&names, &table->arena, columns[i].name);
        if (!table->chosen && is_usual(table, &columns[i]))
            show(table, columns, i);
    }
    jm_list_split(&wanted, &table->arena, jm_str_of(asked + !table->chosen));
    for (size_t w = 0; w < wanted.count; w++) {
        size_t i = 0;
        while (columns[i].name && strcasecmp(columns[i].name, wanted.items[w]) != 0)
            i++;
        if (!columns[i].name)
            return jm_fail(err, JM_USAGE, "unknown column '%s'; choose from %s", wanted.items[w],
                           jm_list_join(&names, &table->arena, ", "));
        if (!jm_table_shows(table, i))
            show(table, columns, i);
        for (size_t k = 0; k < table->count; k++)
            table->shown[k].is_asked_for |= table->shown[k].index == i;
    }
    return table->count ? 0 : jm_fail(err, JM_USAGE, "-o names no column");
}

static bool is_hidden(const struct shown *shown)
{
    if (shown->is_asked_for)
        return false;
    if (shown->is_left_out && !shown->varies)
        return true;
    return shown->column->flags & JM_COLUMN_IF_ANY && !shown->has_cells;
}

/* Whether the table fits the terminal if the columns that shrink are folded at FOLD. */
static bool fits_terminal(const struct jm_table *table, size_t fold)
{
    size_t total = 0;

    for (const struct shown *shown = table->shown; shown < table->shown + table->count; shown++) {
        bool shrinks = shown->column->flags & JM_COLUMN_SHRINKS;
        if (!is_hidden(shown))
            total += strlen(GAP) + (shrinks ? JM_MIN(shown->width, fold) : shown->width);
    }
    return total <= jm_term_width() + strlen(GAP);
}

/* Leave out columns that have FLAG, from right to left, until the table fits. */
static void leave_out(struct jm_table *table, unsigned flag)
{
    for (size_t i = table->count; i-- && !fits_terminal(table, SIZE_MAX);)
        if (table->shown[i].column->flags & flag)
            table->shown[i].is_left_out = true;
}

/* The greatest width for the columns that shrink at which the table fits the terminal. */
static size_t fold_width(const struct jm_table *table)
{
    size_t width = jm_term_width();

    while (width > NARROWEST_FOLD && !fits_terminal(table, width))
        width--;
    return width;
}

/* libsmartcols would fold inside words, so it is given cells that are folded already. */
static void fold_column(struct jm_table *table, size_t index, size_t width)
{
    struct libscols_column *column = scols_table_get_column(table->page, index);
    struct libscols_iter *rows = jm_must(scols_new_iter(SCOLS_ITER_FORWARD));
    struct libscols_line *line;

    while (scols_table_next_line(table->page, rows, &line) == 0) {
        table->text.n = 0;
        jm_buf_filled(&table->text, scols_cell_get_data(scols_line_get_cell(line, index)), 0, 0,
                      width);
        scols_line_set_data(line, index, jm_buf_cstr(&table->text));
    }
    scols_free_iter(rows);
    scols_column_set_flags(column, SCOLS_FL_WRAP);
    scols_column_set_wrapfunc(column, scols_wrapnl_chunksize, scols_wrapnl_nextchunk, NULL);
    scols_column_set_safechars(column, "\n");
}

static void print_page(void *holder)
{
    struct jm_table *table = holder;
    char *text = NULL;

    if (!table->page)
        return;
    if (table->output.terminal && !table->headed) {
        leave_out(table, JM_COLUMN_SPARE_IF_SAME);
        leave_out(table, JM_COLUMN_SPARE);
    }
    size_t widest = table->output.terminal ? fold_width(table) : SIZE_MAX;
    for (size_t i = 0; i < table->count; i++) {
        const struct shown *shown = &table->shown[i];
        struct libscols_column *column = scols_table_get_column(table->page, i);
        if (is_hidden(shown))
            scols_column_set_flags(column, SCOLS_FL_HIDDEN);
        else if (shown->column->flags & JM_COLUMN_SHRINKS && shown->width > widest)
            fold_column(table, i, widest);
        else
            scols_column_set_whint(column, (double)shown->width); /* as wide as on earlier pages */
    }
    scols_table_enable_noheadings(table->page, table->output.no_header || table->headed);
    scols_print_table_to_string(table->page, &text);
    struct jm_str rest = jm_str_of(jm_must(text)), line;
    while (jm_str_cut(&rest, '\n', &line) && (line.n || rest.p)) {
        while (line.n && line.p[line.n - 1] == ' ')
            line.n--;
        jm_buf_add(&jm_out, line);
        jm_buf_putc(&jm_out, '\n');
    }
    free(text);
    scols_unref_table(table->page);
    table->page = NULL;
    table->headed = true;
}

struct jm_table *jm_table_open(const char *kind, const struct jm_column *columns,
                               const struct jm_output *output, struct jm_error *err)
{
    struct jm_table *table = jm_alloc(1, sizeof *table);

    jm_record_begin(&table->text, kind);
    table->opening = jm_str_of(jm_arena_copy(&table->arena, jm_buf_str(&table->text)));
    table->output = *output;
    if (jm_output_is_records(output))
        table->form = RECORDS;
    else
        table->form = output->terminal || output->format == JM_FORMAT_TEXT ? LINED_UP : TABS;
    if (choose(table, columns, err) < 0) {
        jm_table_close(table);
        return NULL;
    }
    if (table->form == LINED_UP)
        jm_out_hold(print_page, table);
    return table;
}

bool jm_table_is_lined_up(const struct jm_table *table)
{
    return table->form == LINED_UP;
}

bool jm_table_shows(const struct jm_table *table, size_t index)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->shown[i].index == index)
            return true;
    return false;
}

/* Copy TEXT to TO if it plainly needs no escape in any form, as is usual. */
static inline bool copy_plain(char *to, struct jm_str text)
{
    return jm_json_copy_plain(to, text) == text.n;
}

static void add_record(const struct jm_table *table, const struct jm_cell *cells)
{
    const struct shown *end = table->shown + table->count;

    jm_buf_add(&jm_out, table->opening);
    for (const struct shown *shown = table->shown; shown < end; shown++) {
        const struct jm_cell *cell = &cells[shown->index];
        bool empty = shown->is_text ? !cell->text.p : cell->number == JM_UNSET;
        if (empty && !shown->always)
            continue;
        char *to = jm_buf_reserve(&jm_out, KEY_ROOM + JM_INT_ROOM + cell->text.n);
        to = (char *)memcpy(to, shown->key, KEY_ROOM) + shown->key_length;
        if (empty) {
            to = mempcpy(to, "null", strlen("null"));
        } else if (!shown->is_text) {
            to = jm_put_int(to, cell->number);
        } else if (copy_plain(to + 1, cell->text)) {
            to[0] = to[cell->text.n + 1] = '"';
            to += cell->text.n + 2;
        } else {
            jm_out.n += shown->key_length;
            jm_json_string(&jm_out, cell->text);
            continue;
        }
        jm_out.n = (size_t)(to - jm_out.p);
    }
    jm_record_end(&jm_out);
}

static inline void add_cell(const struct jm_table *table, const struct jm_column *column,
                            const struct jm_cell *cell, struct jm_buf *buf)
{
    bool readable = table->form == LINED_UP;
    int64_t unit = column->type == JM_BYTES ? table->output.size_unit : 0;
    bool is_text = column->type == JM_TEXT || (readable && cell->text.p);

    if (is_text && copy_plain(jm_buf_reserve(buf, cell->text.n), cell->text))
        buf->n += cell->text.n;
    else if (is_text)
        jm_buf_visible(buf, cell->text);
    else if (cell->number == JM_UNSET)
        return;
    else if (unit > 0)
        jm_buf_int(buf, jm_ceil_div(cell->number, unit));
    else if (unit || (readable && column->type == JM_BYTES))
        jm_buf_puts(buf, jm_size_label(cell->number).text);
    else if (readable && column->type == JM_SECONDS)
        jm_buf_puts(buf, jm_duration_label(cell->number).text);
    else
        jm_buf_int(buf, cell->number);
}

static void add_tabs(struct jm_table *table, const struct jm_cell *cells)
{
    for (size_t i = 0; !table->headed && !table->output.no_header && i < table->count; i++)
        jm_buf_printf(&jm_out, "%s%c", table->shown[i].column->name,
                      i + 1 < table->count ? '\t' : '\n');
    table->headed = true;
    for (size_t i = 0; i < table->count; i++) {
        add_cell(table, table->shown[i].column, &cells[table->shown[i].index], &jm_out);
        jm_buf_putc(&jm_out, i + 1 < table->count ? '\t' : '\n');
    }
}

static void start_page(struct jm_table *table)
{
    table->page = jm_must(scols_new_table());
    scols_table_enable_colors(table->page, table->output.color);
    scols_table_enable_noencoding(table->page, true); /* add_cell() has made the text visible */
    scols_table_set_column_separator(table->page, GAP);
    scols_table_set_termforce(table->page, SCOLS_TERMFORCE_NEVER);
    for (size_t i = 0; i < table->count; i++) {
        const struct jm_column *column = table->shown[i].column;
        int flags = column->type == JM_TEXT ? 0 : SCOLS_FL_RIGHT;
        jm_must(scols_table_new_column(table->page, column->heading, 0, flags));
    }
}

/* Note whether TEXT differs from the cells above it. */
static void compare_cell(struct shown *shown, const char *text, struct jm_arena *arena)
{
    if (!shown->first_text)
        shown->first_text = jm_arena_strdup(arena, text);
    shown->varies |= strcmp(shown->first_text, text) != 0;
}

static void add_line(struct jm_table *table, const struct jm_cell *cells)
{
    if (!table->page)
        start_page(table);
    struct libscols_line *line = jm_must(scols_table_new_line(table->page, NULL));
    for (size_t i = 0; i < table->count; i++) {
        struct shown *shown = &table->shown[i];
        const struct jm_cell *cell = &cells[shown->index];
        table->text.n = 0;
        add_cell(table, shown->column, cell, &table->text);
        size_t width = jm_text_width(jm_buf_str(&table->text));
        shown->width = JM_MAX(shown->width, JM_MAX(width, strlen(shown->column->heading)));
        shown->has_cells |= width > 0;
        if (width && shown->column->flags & JM_COLUMN_SPARE_IF_SAME)
            compare_cell(shown, jm_buf_cstr(&table->text), &table->arena);
        scols_line_set_data(line, i, width ? jm_buf_cstr(&table->text) : "-");
        if (cell->color != JM_PLAIN)
            scols_cell_set_color(scols_line_get_cell(line, i), jm_color_code(cell->color, true));
    }
    if (scols_table_get_nlines(table->page) >= PAGE_ROWS)
        print_page(table);
}

void jm_table_row(struct jm_table *table, const struct jm_cell *cells)
{
    if (table->form == RECORDS)
        add_record(table, cells);
    else if (table->form == TABS)
        add_tabs(table, cells);
    else
        add_line(table, cells);
    jm_out_step();
}

void jm_table_close(struct jm_table *table)
{
    if (!table)
        return;
    print_page(table);
    jm_out_hold(NULL, NULL);
    jm_buf_release(&table->text);
    jm_arena_release(&table->arena);
    free(table);
}

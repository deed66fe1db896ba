/* Tables in squeue's manner, with random columns, widths and separators, read back. */
#include "check.h"
#include "listing/layout.h"
#include "systems/system.h"

enum { ROUNDS = 5000, ROWS = 6 };
enum { ID, USER, NAME, CPUS, NODES, TIME, TRES, COLUMNS };

static const char *const headings[] = {"JOBID", "USER", "NAME",      "CPUS",
                                       "NODES", "TIME", "TRES_ALLOC"};
static const int least_widths[] = {14, 6, 10, 6, 6, 8, 32};

struct row {
    const char *cells[COLUMNS];
    int64_t cpus, mib;
};

struct table {
    int order[COLUMNS], widths[COLUMNS];
    const char *separator;
    struct row rows[ROWS];
    struct jm_buf text;
    size_t seen;
};

static struct row random_row(struct jm_arena *arena)
{
    static const char *const tasks[] = {"", "_3", "+1", "_[1,3-9%2]"};
    static const char *const names[] = {"fit", "my job", "a|b;c", "x,y"};
    struct row row = {.cpus = (int64_t)below(500) + 1, .mib = (int64_t)below(900000) + 1};

    row.cells[ID] = jm_arena_printf(arena, "%d%s", (int)below(999) + 1, PICK(tasks));
    row.cells[USER] = "bob";
    row.cells[NAME] = PICK(names);
    row.cells[CPUS] = jm_arena_printf(arena, "%" PRId64, row.cpus);
    row.cells[NODES] = "1";
    row.cells[TIME] = "1:02:03";
    row.cells[TRES] =
        jm_arena_printf(arena, "cpu=%s,mem=%" PRId64 "M,node=1", row.cells[CPUS], row.mib);
    return row;
}

static void add_line(struct table *table, const char *const *cells)
{
    for (int i = 0; i < COLUMNS; i++)
        jm_buf_printf(&table->text, "%*s%s", table->widths[i], cells[table->order[i]],
                      i + 1 < COLUMNS ? table->separator : "\n");
}

static void make_table(struct table *table, struct jm_arena *arena)
{
    static const char *const separators[] = {" ", "  ", "|", ";", "\t", " | ", ","};

    table->separator = PICK(separators);
    for (int i = 0; i < COLUMNS; i++) {
        size_t other = below((uint64_t)i + 1);
        table->order[i] = table->order[other];
        table->order[other] = i;
    }
    for (int i = 0; i < COLUMNS; i++) /* padded on the left, on the right, or not at all */
        table->widths[i] = ((int)below(3) - 1) * (least_widths[table->order[i]] + (int)below(9));
    add_line(table, headings);
    for (int i = 0; i < ROWS; i++) {
        table->rows[i] = random_row(arena);
        add_line(table, table->rows[i].cells);
    }
}

static void check_job(void *context, const struct jm_job_status *job)
{
    struct table *table = context;
    const struct row *row = &table->rows[table->seen++];

    CHECK(jm_str_is(job->id, row->cells[ID]) && job->memory_bytes == row->mib << 20 &&
              job->cpus == row->cpus,
          "row %zu of\n%s", table->seen, jm_buf_cstr(&table->text));
}

int main(void)
{
    struct jm_arena arena = {0};

    for (int round = 0; round < ROUNDS; round++) {
        struct table table = {0};
        struct jm_listing reader = {NULL, check_job, &table, jm_system_listings()};
        struct jm_input in;
        make_table(&table, &arena);
        jm_input_open_text(&in, "table", jm_buf_str(&table.text));
        reader.in = &in;
        jm_listing_read(&reader);
        CHECK(jm_input_close(&in) == JM_OK && table.seen == ROWS, "%s", jm_buf_cstr(&table.text));
        jm_buf_release(&table.text);
        jm_arena_reset(&arena);
    }
    jm_arena_release(&arena);
    return 0;
}

/* The table of --explain: a row for each resource, and a column for each thing the job asks for. */
#include "base/term.h"
#include "match/result.h"

#define COLUMN_CHECKS (JM_AMOUNT_CHECKS | JM_CHECK_BIT(PLATFORM) | JM_CHECK_BIT(TAGS))

enum { NAME, VERDICT, FIRST_CHECK, OTHER = FIRST_CHECK + JM_CHECKS, COLUMNS };
enum { WIDEST_NAME = 26, WIDEST_VALUE = 16, INDENT = 2, HEAD_ROWS = 2 };

struct cell {
    const char *text;
    enum jm_color color;
};

struct row {
    const char *heading; /* a line above it: SITE/CE, or a name too long for its column */
    const char *remark;  /* a line below it */
    struct cell cells[COLUMNS];
};

/* A failed check has a mark, so that colour is never alone. */
static struct cell cell_of(const char *text, bool fails, struct jm_arena *arena)
{
    return (struct cell){jm_arena_printf(arena, "%s %s", fails ? "x" : " ", text),
                         fails ? JM_RED : JM_PLAIN};
}

/* The first of NAMES, and how many follow. A long one keeps its end, where platforms differ. */
static const char *first_of(const struct jm_list *names, struct jm_arena *arena)
{
    size_t length = strlen(names->items[0]);
    size_t cut = length > WIDEST_VALUE ? length - WIDEST_VALUE + 2 : 0;
    const char *more = names->count > 1 ? jm_arena_printf(arena, " +%zu", names->count - 1) : "";

    return JM_JOIN(arena, cut ? ".." : "", names->items[0] + cut, more);
}

/* WORDS, the text for TERMS, shortened for a cell: "4 cores" is "4" under the heading "cores". */
static const char *figure(const struct jm_match_result *result, enum jm_criterion check,
                          const struct jm_terms *terms, const char *words)
{
    if (jm_criteria[check].kind != JM_ENOUGH)
        return strlen(words) > WIDEST_VALUE ? first_of(&terms->names, result->arena) : words;
    bool bare = check != JM_CHECK_MEMORY &&
                (check != JM_CHECK_TIME || result->pool->type->work_name) &&
                terms->amount != JM_UNBOUNDED;
    return bare ? jm_arena_printf(result->arena, "%" PRId64, terms->amount) : words;
}

static const char *offer_text(const struct jm_match_result *result, const struct jm_offer *offer,
                              enum jm_criterion check)
{
    int64_t amount = offer->of[check].amount;

    if (check == JM_CHECK_TAGS) {
        struct jm_list lacking = jm_tags_lacking(offer, &result->need, result->arena);
        if (!lacking.count)
            return "yes";
        return JM_JOIN(result->arena, "no ", first_of(&lacking, result->arena));
    }
    if (check == JM_CHECK_TIME && jm_words_of_work(offer, amount, result->arena))
        return jm_arena_printf(
            result->arena, "%s of %s",
            jm_words_of_work(offer, result->need.of[check].amount, result->arena),
            jm_words_of_work(offer, amount, result->arena));
    return figure(result, check, &offer->of[check],
                  jm_words_of_offer(result->pool, offer, &result->need, check, result->arena));
}

static void name_row(const struct jm_match_result *result, size_t place, struct row *row)
{
    const struct jm_resource *resource = &result->pool->resources[place];
    const char *name = resource->name;

    if (resource->family) {
        int length = (int)(strlen(name) - strlen(resource->short_name)) - 1;
        if (!place || resource[-1].family != resource->family)
            row->heading = jm_arena_printf(result->arena, "%.*s", length, name);
        name = jm_arena_printf(result->arena, "  %s", resource->short_name);
    } else if (strlen(name) > WIDEST_NAME) {
        row->heading = name;
        name = "";
    }
    row->cells[NAME].text = name;
}

/* For a failed CHECK that has no column. */
static const char *other_failure(const struct jm_offer *offer, enum jm_criterion check,
                                 struct jm_arena *arena)
{
    if (check != JM_CHECK_REQUIRED_TAGS)
        return jm_criteria[check].name;
    return JM_JOIN(arena, "requires ", jm_list_join(&offer->of[check].names, arena, "+"));
}

static void fill_row(const struct jm_match_result *result, size_t place, unsigned columns,
                     struct row *row)
{
    const struct jm_offer *offer = &result->pool->index.offers[result->nearest[place]];
    unsigned failures = result->failures[result->nearest[place]];
    struct jm_list others = {0};

    name_row(result, place, row);
    row->cells[VERDICT] = failures ? (struct cell){"no", JM_RED} : (struct cell){"yes", JM_GREEN};
    JM_EACH_CHECK (check, columns)
        row->cells[FIRST_CHECK + check] =
            cell_of(offer_text(result, offer, check), failures >> check & 1, result->arena);
    JM_EACH_CHECK (check, failures & ~columns)
        jm_list_add(&others, result->arena, other_failure(offer, check, result->arena));
    if (others.count)
        row->cells[OTHER] = (struct cell){
            jm_arena_printf(result->arena, "x %s", jm_list_join(&others, result->arena, ", ")),
            JM_RED};
    if (!failures && result->pool->pilots.count &&
        jm_offer_failures(&result->pool->pilots.offers[place], &result->need))
        row->cells[OTHER] = (struct cell){"! not its pilots", JM_YELLOW};
    if (failures & JM_CHECK_BIT(STATE))
        row->remark = jm_offer_fault(offer, &result->need);
}

/* The offer with the largest amount for CHECK that is still too small; NULL if there is none. */
static const struct jm_offer *nearest_miss(const struct jm_match_result *result,
                                           enum jm_criterion check)
{
    const struct jm_offer *best = NULL;

    for (size_t r = 0; r < result->pool->count; r++) {
        const struct jm_offer *offer = &result->pool->index.offers[result->nearest[r]];
        bool fails = result->failures[result->nearest[r]] >> check & 1;
        if (fails && (!best || jm_offer_exceeds(offer, best, check)))
            best = offer;
    }
    return best;
}

static void fill_head(const struct jm_match_result *result, unsigned columns, struct row *names,
                      struct row *needs)
{
    names->cells[NAME] = (struct cell){result->pool->type->noun, JM_BOLD};
    names->cells[VERDICT] = (struct cell){"fits", JM_BOLD};
    needs->cells[NAME].text = "(the job)";
    JM_EACH_CHECK (check, columns) {
        const char *words = jm_words_of_need(result->pool, nearest_miss(result, check),
                                             &result->need, check, result->arena);
        names->cells[FIRST_CHECK + check] = cell_of(jm_criteria[check].name, false, result->arena);
        names->cells[FIRST_CHECK + check].color = JM_BOLD;
        needs->cells[FIRST_CHECK + check] =
            cell_of(figure(result, check, &result->need.of[check], words), false, result->arena);
    }
}

/* Fill in the WIDTHS of the columns, each with the gap after it, and return that of the table. */
static size_t measure(const struct row *rows, size_t count, size_t *widths)
{
    size_t total = INDENT;

    for (size_t c = 0; c < COLUMNS; c++) {
        size_t gap = c == NAME ? 2 : 1;
        widths[c] = 0;
        for (size_t i = 0; i < count; i++)
            if (rows[i].cells[c].text)
                widths[c] =
                    JM_MAX(widths[c], jm_text_width(jm_str_of(rows[i].cells[c].text)) + gap);
        total += widths[c];
    }
    return total - 1;
}

/* For a narrow terminal: the last column goes below each row. */
static void lower_others(struct row *rows, size_t count, struct jm_arena *arena)
{
    for (struct row *row = rows + HEAD_ROWS; row < rows + count; row++) {
        const char *other = row->cells[OTHER].text;
        row->remark =
            other && row->remark ? jm_arena_printf(arena, "%s: %s", other, row->remark) : other;
        row->cells[OTHER].text = NULL;
    }
}

/* For a narrower one: each name goes above its row. */
static void raise_names(struct row *rows, const struct jm_pool *pool)
{
    rows[0].cells[NAME].text = NULL;
    rows[1].cells[NAME].text = NULL;
    rows[1].cells[VERDICT].text = "job";
    for (size_t i = 0; i < pool->count; i++) {
        rows[HEAD_ROWS + i].heading = pool->resources[i].name;
        rows[HEAD_ROWS + i].cells[NAME].text = "";
    }
}

static void write_row(struct jm_buf *buf, const struct row *row, const size_t *widths, bool color)
{
    size_t at = 0, start = INDENT;

    if (row->heading) {
        jm_buf_puts(buf, "  ");
        jm_buf_colored(buf, row->heading, JM_DIM, color);
        jm_buf_putc(buf, '\n');
    }
    for (size_t c = 0; c < COLUMNS; c++) {
        const struct cell *cell = &row->cells[c];
        if (cell->text) {
            jm_buf_repeat(buf, " ", start - at);
            jm_buf_colored(buf, cell->text, cell->color, color);
            at = start + jm_text_width(jm_str_of(cell->text));
        }
        start += widths[c];
    }
    jm_buf_putc(buf, '\n');
    if (row->remark) {
        jm_buf_puts(buf, "      ");
        jm_buf_wrapped(buf, row->remark, 6);
    }
}

void jm_result_write_table(struct jm_buf *buf, struct jm_match_result *result, bool color)
{
    size_t count = HEAD_ROWS + result->pool->count, widths[COLUMNS];
    struct row *rows = jm_arena_array(result->arena, count, sizeof *rows);
    unsigned columns = 0;

    jm_result_weigh(result);
    JM_EACH_CHECK (check, COLUMN_CHECKS & ~JM_CHECK_BIT(DEFAULT_MEMORY))
        columns |= (unsigned)jm_need_asks(&result->need, check) << check;
    fill_head(result, columns, &rows[0], &rows[1]);
    for (size_t i = HEAD_ROWS; i < count; i++)
        fill_row(result, i - HEAD_ROWS, columns, &rows[i]);
    if (measure(rows, count, widths) > jm_term_width())
        lower_others(rows, count, result->arena);
    if (measure(rows, count, widths) > jm_term_width())
        raise_names(rows, result->pool);
    measure(rows, count, widths);
    if (widths[OTHER])
        rows[0].cells[OTHER] = (struct cell){"  other", JM_BOLD};
    jm_buf_putc(buf, '\n');
    for (size_t i = 0; i < count; i++)
        write_row(buf, &rows[i], widths, color);
}

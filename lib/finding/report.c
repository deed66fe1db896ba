#include "finding/report.h"

#include "record/write.h"

/* Of a long line, this many bytes are shown before the place, and this many in all. */
enum { BYTES_BEFORE = 44, BYTES_SHOWN = 68, LONGEST_CHARACTER = 4 };

static json_t *edits_of(const struct jm_source *source, const struct jm_finding *finding)
{
    json_t *edits = json_array();

    for (size_t i = 0; i < finding->edit_count; i++) {
        const struct jm_edit *edit = &finding->edits[i];
        struct jm_position from = jm_source_position(source, edit->span.p);
        struct jm_position to = jm_source_position(source, jm_str_end(edit->span));
        json_array_append_new(edits,
                              json_pack("{sIsIsIsIsosb}", "line", (json_int_t)from.line, "column",
                                        (json_int_t)from.column, "end_line", (json_int_t)to.line,
                                        "end_column", (json_int_t)to.column, "text",
                                        jm_json_text(edit->text), "safe", !finding->unsafe));
    }
    return edits;
}

static void add_record(struct jm_buf *buf, const char *name, const struct jm_source *source,
                       const struct jm_finding *finding, struct jm_position place)
{
    jm_record_begin(buf, "finding");
    jm_record_text(buf, "rule", finding->rule->id);
    jm_record_text(buf, "severity", jm_severity_names[finding->severity]);
    jm_record_text(buf, "file", name);
    jm_record_int(buf, "line", place.line ? (int64_t)place.line : JM_UNSET);
    if (finding->span.p) {
        struct jm_position end = jm_source_position(source, jm_str_end(finding->span));

        jm_record_int(buf, "column", (int64_t)place.column);
        jm_record_int(buf, "end_line", (int64_t)end.line);
        jm_record_int(buf, "end_column", (int64_t)end.column);
    } else {
        jm_record_text(buf, "path", finding->field);
    }
    jm_record_text(buf, "message", finding->message);
    jm_record_text(buf, "help", finding->help);
    if (finding->severity == JM_ERROR)
        jm_record_text(buf, "effect", jm_effect_name(finding->effect));
    if (finding->span.p)
        jm_record_nested(buf, "edits", edits_of(source, finding));
    jm_record_end(buf);
}

static void add_gcc_line(struct jm_buf *buf, const char *name, const struct jm_finding *finding,
                         struct jm_position place)
{
    jm_buf_visible(buf, jm_str_of(name));
    jm_buf_printf(buf, ":%zu:%zu: %s: ", place.line, place.column,
                  jm_severity_names[finding->severity]);
    jm_buf_visible(buf, jm_str_of(finding->message));
    jm_buf_printf(buf, " [%s]\n", finding->rule->id);
}

/* Add TEXT with a tab as one blank, and return how many columns it took. */
static size_t add_source(struct jm_buf *buf, struct jm_str text)
{
    size_t start = buf->n;

    for (struct jm_str piece; jm_str_cut(&text, '\t', &piece);) {
        jm_buf_visible(buf, piece);
        jm_buf_puts(buf, text.p ? " " : "");
    }
    return jm_text_width(jm_str_after(jm_buf_str(buf), start));
}

/* AT, moved on to where a character starts. */
static const char *character_start(const char *at)
{
    for (int i = 1; i < LONGEST_CHARACTER && (*at & 0xC0) == 0x80; i++)
        at++;
    return at;
}

static void add_excerpt(struct jm_buf *buf, const struct jm_finding *finding,
                        struct jm_position place, int margin, bool color)
{
    const char *gutter = jm_color_code(JM_BLUE, color), *plain = jm_color_code(JM_PLAIN, color);
    const char *start = place.text.p, *end = jm_str_end(place.text);
    const char *at = JM_MIN(JM_MAX(finding->span.p, start), end);
    const char *from = start, *to = end;

    if (place.text.n > BYTES_SHOWN + 6) {
        from = at - start > BYTES_BEFORE ? character_start(at - BYTES_BEFORE) : start;
        to = end - from > BYTES_SHOWN ? character_start(from + BYTES_SHOWN) : end;
    }
    const char *marked = JM_MAX(at, JM_MIN(jm_str_end(finding->span), to));
    jm_buf_printf(buf, "%s%*s |\n%zu |%s %s", gutter, margin, "", place.line, plain,
                  from > start ? "..." : "");
    size_t indent = (from > start ? 3 : 0) + add_source(buf, jm_str_range(from, at));
    size_t width = add_source(buf, jm_str_range(at, marked));
    add_source(buf, jm_str_range(marked, to));
    jm_buf_printf(buf, "%s\n%s%*s |%s %*s%s", to < end ? "..." : "", gutter, margin, "", plain,
                  (int)indent, "", jm_color_code(jm_severity_color(finding->severity), color));
    jm_buf_repeat(buf, "^", JM_MAX(width, 1));
    jm_buf_printf(buf, "%s\n", plain);
}

static void add_text(struct jm_buf *buf, const char *name, const struct jm_source *source,
                     const struct jm_finding *finding, struct jm_position place, bool color)
{
    const char *gutter = jm_color_code(JM_BLUE, color), *plain = jm_color_code(JM_PLAIN, color);
    const char *title = jm_arena_printf(source->arena, "%s[%s]",
                                        jm_severity_names[finding->severity], finding->rule->id);
    int margin = snprintf(NULL, 0, "%zu", place.line);

    jm_buf_colored(buf, title, jm_severity_color(finding->severity), color);
    jm_buf_printf(buf, ": %s", jm_color_code(JM_BOLD, color));
    jm_buf_folded(buf, finding->message, strlen(title) + 2, (size_t)margin + 1);
    jm_buf_printf(buf, "%s%s%*s-->%s ", plain, gutter, margin, "", plain);
    jm_buf_visible(buf, jm_str_of(name));
    jm_buf_printf(buf, ":%zu:%zu\n", place.line, place.column);
    add_excerpt(buf, finding, place, margin, color);
    if (finding->help) {
        jm_buf_printf(buf, "%s%*s =%s help: ", gutter, margin, "", plain);
        jm_buf_wrapped(buf, finding->help, (size_t)margin + strlen(" = help: "));
    }
    jm_buf_putc(buf, '\n');
}

static void add_brief_text(struct jm_buf *buf, const char *name, const struct jm_source *source,
                           const struct jm_finding *finding, bool color)
{
    const char *where = finding->line
                            ? jm_arena_printf(source->arena, "%s:%zu", name, finding->line)
                            : finding->field;

    jm_buf_colored(buf, where, JM_BOLD, color);
    jm_buf_puts(buf, ": ");
    jm_buf_colored(buf, jm_severity_names[finding->severity], jm_severity_color(finding->severity),
                   color);
    jm_buf_printf(buf, " [%s]\n  ", finding->rule->id);
    jm_buf_wrapped(buf, finding->message, 2);
}

void jm_report_finding(struct jm_buf *buf, const struct jm_output *output, const char *name,
                       const struct jm_source *source, const struct jm_finding *finding)
{
    struct jm_position place = {finding->line};

    if (finding->span.p)
        place = jm_source_position(source, finding->span.p);
    if (output->format == JM_FORMAT_JSON)
        add_record(buf, name, source, finding, place);
    else if (output->format == JM_FORMAT_GCC)
        add_gcc_line(buf, name, finding, place);
    else if (!finding->span.p)
        add_brief_text(buf, name, source, finding, output->color);
    else
        add_text(buf, name, source, finding, place, output->color);
}

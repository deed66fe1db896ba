/* What stands between tokens: comments, byte-order marks and no-break spaces. */
#include "jdl/parser.h"

enum { WIDEST_INDENT = 64 };

static void take_comment(struct jm_parser *parser)
{
    struct jm_jdl *jdl = parser->jdl;
    struct jm_str comment = {parser->at, 0};

    if (comment.p[0] == '#' || comment.p[1] == '/') {
        comment.n = strcspn(comment.p, "\r\n");
    } else {
        const char *closing = strstr(comment.p + 2, "*/");
        if (!closing) {
            jm_parser_fault(parser, JM_RULE_UNCLOSED, (struct jm_str){comment.p, 2},
                            "this comment is never closed");
            parser->at = parser->end;
            return;
        }
        comment = jm_str_range(comment.p, closing + 2);
    }
    parser->at += comment.n;
    jdl->comments = jm_arena_grow(jdl->arena, jdl->comments, jdl->comment_count, sizeof comment);
    jdl->comments[jdl->comment_count++] = comment;
}

void jm_skip_odd_blank(struct jm_parser *parser)
{
    for (;;) {
        struct jm_str rest = jm_str_range(parser->at, parser->end);
        if (jm_is_space(*rest.p)) {
            parser->at++;
        } else if (jm_starts_comment(rest.p)) {
            take_comment(parser);
        } else if (jm_str_starts(rest, JM_NO_BREAK_SPACE)) {
            parser->at += strlen(JM_NO_BREAK_SPACE);
        } else if (jm_str_starts(rest, JM_BOM)) {
            rest.n = strlen(JM_BOM);
            parser->at += rest.n;
            jm_finding_fix(jm_jdl_flag(parser->jdl, JM_RULE_BOM, rest,
                                       "DIRAC takes this byte-order mark as part of the job"),
                           rest, "");
        } else {
            return;
        }
    }
}

/* COMMENT as lines that start with #. INDENT goes before each but the first. */
static void add_hash_lines(struct jm_buf *text, struct jm_str comment, struct jm_str indent,
                           const char *newline)
{
    struct jm_str rest = jm_str_after(comment, comment.p[0] == '#' ? 1 : 2), line;

    if (jm_str_starts(comment, "/*"))
        rest.n -= 2;
    while (jm_str_cut(&rest, newline[strlen(newline) - 1], &line)) {
        while (line.n && jm_is_space(line.p[line.n - 1]))
            line.n--;
        jm_buf_putc(text, '#');
        for (size_t i = 0; i < line.n; i++) /* a stray line end must not end the comment */
            jm_buf_putc(text, jm_is_line_end(line.p[i]) ? ' ' : line.p[i]);
        if (rest.p)
            jm_buf_printf(text, "%s%.*s", newline, JM_STR_ARG(indent));
    }
}

struct site {
    struct jm_str comment;
    const char *line;    /* where its line starts */
    const char *before;  /* where the blanks before it start */
    bool line_is_inside; /* the line starts within a value or another comment */
    const char *newline;
};

/* Give FINDING the edits that put the comment on lines of its own: above its line if possible. */
static void fix_comment(struct jm_jdl *jdl, struct jm_finding *finding, const struct site *site)
{
    struct jm_str indent = {site->line, JM_MIN(strspn(site->line, " \t"), WIDEST_INDENT)};
    const char *end = jm_str_end(site->comment), *next = end + strspn(end, " \t");
    bool first = site->before == site->line, last = !*next || jm_is_line_end(*next);
    struct jm_str replaced = jm_str_range(first ? site->comment.p : site->before, next);
    struct jm_buf text = {0};

    if (!first)
        jm_buf_printf(&text, "%s%.*s", site->line_is_inside ? site->newline : "",
                      JM_STR_ARG(indent));
    add_hash_lines(&text, site->comment, indent, site->newline);
    if (first || site->line_is_inside) {
        if (!last)
            jm_buf_printf(&text, "%s%.*s", site->newline, JM_STR_ARG(indent));
        jm_finding_fix(finding, replaced, jm_arena_copy(jdl->arena, jm_buf_str(&text)));
    } else {
        jm_buf_puts(&text, site->newline);
        jm_finding_fix(finding, (struct jm_str){site->line, 0},
                       jm_arena_copy(jdl->arena, jm_buf_str(&text)));
        jm_finding_fix(finding, replaced, last || *next == ';' ? "" : " ");
    }
    jm_buf_release(&text);
}

/* NEXT is the statement that COMMENT is in or before; NULL if it follows the last. */
static struct jm_finding *flag_comment(struct jm_jdl *jdl, struct jm_str comment,
                                       const struct jm_statement *next, const char *closing)
{
    const char *kind = "a comment after other text";
    bool after_semicolon = jdl->count && jdl->statements[jdl->count - 1].end[-1] == ';';
    struct jm_finding *finding;

    if (comment.p[0] != '#')
        kind = comment.p[1] == '/' ? "a // comment" : "a /* comment";
    if (next) {
        finding = jm_jdl_flag(jdl, JM_RULE_COMMENT, comment, "DIRAC takes %s as part of the %s %s",
                              kind, next->name.p < comment.p ? "value of" : "next name, and loses",
                              jm_jdl_brief(jdl, next->name));
    } else if (after_semicolon && (!closing || comment.p < closing) && !jm_str_chr(comment, '=')) {
        finding = jm_jdl_flag(jdl, JM_RULE_COMMENT, comment,
                              "%s would make DIRAC lose any attribute added below it", kind);
        finding->severity = JM_WARNING;
    } else {
        finding =
            jm_jdl_flag(jdl, JM_RULE_COMMENT, comment, "DIRAC takes %s as part of the job", kind);
    }
    finding->help = "put it on a line of its own, after #";
    return finding;
}

/* DIRAC trims the file, deletes the comment lines, and then wants the bracket to come first. */
static void check_opening(struct jm_jdl *jdl)
{
    for (size_t i = 0; i < jdl->comment_count && jdl->comments[i].p < jdl->source.opening; i++) {
        const char *from = jm_str_end(jdl->comments[i]), *to = jdl->source.opening;
        if (i + 1 < jdl->comment_count && jdl->comments[i + 1].p < to)
            for (to = jdl->comments[i + 1].p; to > from && !jm_is_line_end(to[-1]);)
                to--;
        if (jdl->comments[i].p[0] != '#')
            continue;
        from += 1 + (from[0] == '\r' && from[1] == '\n');
        if (from < to)
            jm_finding_fix(jm_jdl_flag(jdl, JM_RULE_BLANK_BEFORE_BRACKET, (struct jm_str){from, 0},
                                       "DIRAC refuses blank space between a comment and the ["),
                           jm_str_range(from, to), "");
    }
}

void jm_check_comments(struct jm_jdl *jdl, const char *closing, bool first)
{
    struct site site = {.line = jdl->source.text.p};
    const char *scanned = jdl->source.text.p, *last_end = scanned;
    size_t next = 0;

    if (!jdl->comment_count)
        return;
    site.newline = jm_source_newline(&jdl->source);
    if (first && jdl->source.opening && *jdl->source.opening == '[')
        check_opening(jdl);
    for (size_t i = 0; i < jdl->comment_count; i++) {
        site.comment = jdl->comments[i];
        for (; scanned < site.comment.p; scanned++)
            if (jm_is_line_end(*scanned))
                site.line = scanned + 1;
        if (strncmp(site.line, JM_BOM, strlen(JM_BOM)) == 0)
            site.line += strlen(JM_BOM);
        for (site.before = site.comment.p; site.before > site.line && jm_is_space(site.before[-1]);)
            site.before--;
        for (; next < jdl->count; next++) {
            const struct jm_value *value = &jdl->statements[next].value;
            if (value->kind != JM_BRACED && value->span.p < site.line &&
                jm_str_end(value->span) <= site.comment.p)
                last_end = JM_MAX(last_end, jm_str_end(value->span));
            if (jdl->statements[next].end > site.comment.p)
                break;
        }
        site.line_is_inside = last_end > site.line || (!first && site.line == jdl->source.text.p);
        last_end = jm_str_end(site.comment);
        if (site.comment.p[0] != '#' || site.before != site.line)
            fix_comment(jdl,
                        flag_comment(jdl, site.comment,
                                     next < jdl->count ? &jdl->statements[next] : NULL, closing),
                        &site);
    }
}

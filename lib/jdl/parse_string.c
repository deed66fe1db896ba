/* Strings, in whatever quotes they were typed. */
#include "jdl/parser.h"

/* The typographic quotes U+2018 to U+201F differ in their last byte; the first four are single. */
static bool is_typographic(const char *at, bool single)
{
    return at[0] == '\xE2' && at[1] == '\x80' && (at[2] & 0xFC) == (single ? 0x98 : 0x9C);
}

/* The length of the single or double quote at AT; 0 if there is none. */
static size_t quote_length(const char *at, bool single)
{
    if (*at == (single ? '\'' : '"'))
        return 1;
    return is_typographic(at, single) ? 3 : 0;
}

/* Whether a value or an item may end just before AT. */
static bool may_end(const char *at)
{
    at += strspn(at, " \t");
    return strchr(";,}]\r\n", *at) || jm_starts_comment(at);
}

/* The next quote of that kind on the line; with ENDING, the next that may end the value. */
static const char *next_quote(const char *at, bool single, bool ending)
{
    for (; *at && !jm_is_line_end(*at); at++)
        if (quote_length(at, single) && (!ending || may_end(at + quote_length(at, single))))
            return at;
    return NULL;
}

bool jm_starts_string(const char *at)
{
    size_t single = quote_length(at, true);
    const char *closing = single ? next_quote(at + single, true, false) : NULL;

    /* 'a' 'b' is unquoted text, whose quotes are for the shell. */
    return quote_length(at, false) || (closing && may_end(closing + quote_length(closing, true)));
}

void jm_join_lines(struct jm_parser *parser, struct jm_value *value)
{
    char *joined = jm_arena_alloc(parser->jdl->arena, value->text.n + 1), *to = joined;
    const char *end = jm_str_end(value->text), *glued = NULL;

    for (const char *at = value->text.p; at < end;) {
        if (!jm_is_line_end(*at)) {
            *to++ = *at++;
            continue;
        }
        const char *line_end = at;
        at += strspn(at, "\r\n");
        if (at[strspn(at, " \t")] == '#')
            at += strcspn(at, "\r\n");
        else if (at < end && to > joined && !glued &&
                 (to[-1] == '\\' || (!strchr(" \t,", to[-1]) && !jm_is_space(*at))))
            glued = line_end;
    }
    value->text = jm_str_range(joined, to);
    if (glued)
        jm_finding_guess(
            jm_jdl_flag(parser->jdl, JM_RULE_LINE_BREAK, (struct jm_str){glued, 0},
                        "DIRAC deletes this line break, %s",
                        glued[-1] == '\\' ? "but not the backslash" : "which joins two words"),
            jm_str_range(glued - (glued[-1] == '\\'), glued + strspn(glued, "\r\n")), " ");
}

/* Where the string that is open at the end of a line, AT, closes; NULL if it was left open. */
static const char *later_closing(struct jm_parser *parser, const char *at)
{
    while (jm_is_line_end(*at)) {
        const char *last = at - 1;
        while (*last == ' ' || *last == '\t')
            last--;
        while (jm_is_space(*at))
            at++;
        if (*last == ';')
            return NULL;
        at += strcspn(at, *at == '#' ? "\r\n" : "\"\r\n");
    }
    parser->saw_end |= !*at;
    return *at && may_end(at + 1) ? at : NULL;
}

static bool flag_unclosed(struct jm_parser *parser)
{
    struct jm_str span = jm_str_trim((struct jm_str){parser->at, strcspn(parser->at, "\r\n")});
    struct jm_finding *finding =
        jm_parser_fault(parser, JM_RULE_UNCLOSED, span, "this string has no closing quote");

    while (span.n > 1 && strchr(";},", span.p[span.n - 1]))
        span.n--;
    jm_finding_guess(finding, (struct jm_str){jm_str_end(span), 0}, "\"");
    parser->at += span.n;
    return false;
}

/* The string holds \" : flag it, with the guess that single quotes will do. */
static bool flag_escapes(struct jm_parser *parser, const char *escape)
{
    const char *closing = escape + 1;
    struct jm_buf text = {0};
    struct jm_finding *finding =
        jm_parser_fault(parser, JM_RULE_QUOTE_IN_VALUE, (struct jm_str){escape, 2},
                        "JDL has no escapes, so a string cannot hold a double quote");

    finding->help = "use single quotes inside it";
    while (closing && closing[-1] == '\\')
        closing = next_quote(closing + 1, false, false);
    if (!closing)
        return false;
    jm_buf_replaced(&text, jm_str_range(escape, closing), "\\\"", jm_str_of("'"));
    jm_finding_guess(finding, jm_str_range(escape, closing),
                     jm_arena_copy(parser->jdl->arena, jm_buf_str(&text)));
    jm_buf_release(&text);
    parser->at = closing;
    return false;
}

static bool parse_odd_quotes(struct jm_parser *parser, struct jm_value *value)
{
    bool single = quote_length(parser->at, true);
    struct jm_str opening = {parser->at, quote_length(parser->at, single)};
    struct jm_str closing = {next_quote(jm_str_end(opening), single, true), 0};

    if (!closing.p)
        return flag_unclosed(parser);
    closing.n = quote_length(closing.p, single);
    parser->at = jm_str_end(closing);
    *value = (struct jm_value){JM_QUOTED, jm_str_range(opening.p, parser->at),
                               jm_str_range(jm_str_end(opening), closing.p)};
    if (jm_str_chr(value->text, '"')) {
        jm_parser_fault(parser, JM_RULE_QUOTE_IN_VALUE, value->span,
                        "a JDL string stands in double quotes, and cannot hold any")
            ->help = "put double quotes outside, and single ones inside";
        return false;
    }
    struct jm_finding *finding = jm_jdl_flag(parser->jdl, JM_RULE_QUOTE_STYLE, value->span,
                                             "DIRAC keeps %s quotes as part of the value",
                                             *opening.p == '\'' ? "single" : "typographic");
    finding->help = "write plain double quotes";
    jm_finding_fix(jm_finding_fix(finding, opening, "\""), closing, "\"");
    return true;
}

bool jm_parse_string(struct jm_parser *parser, struct jm_value *value)
{
    const char *opening = parser->at, *closing = opening + 1;

    if (*opening != '"')
        return parse_odd_quotes(parser, value);
    while (*closing != '"' && (unsigned char)*closing > '\r')
        closing++;
    if (*closing != '"')
        closing += strcspn(closing, "\"\r\n");
    bool one_line = *closing == '"';
    if (one_line && closing[-1] == '\\' && !may_end(closing + 1))
        return flag_escapes(parser, closing - 1);
    if (!one_line &&
        (next_quote(opening + 1, false, true) || !(closing = later_closing(parser, closing))))
        return parse_odd_quotes(parser, value);
    parser->at = closing + 1;
    *value = (struct jm_value){JM_QUOTED, jm_str_range(opening, parser->at),
                               jm_str_range(opening + 1, closing)};
    if (!one_line)
        jm_join_lines(parser, value);
    return true;
}

/* Values: unquoted text and lists, and telling them from strings and records. */
#include "jdl/parser.h"

static const char *after_spaces(const char *at)
{
    while (jm_is_space(*at))
        at++;
    return at;
}

/* Whether the comment sign at AT, in unquoted text, starts a comment. DIRAC's own API writes
 * JobName = fit #2; so it does not if a semicolon after it plainly ends the statement. */
static bool is_comment_in_text(const char *at)
{
    struct jm_str rest = {at, strcspn(at, ";\r\n")};
    const char *next = jm_str_end(rest);

    if (at[0] == '/' && at[1] == '*')
        return *next != ';' || jm_str_find(jm_str_after(rest, 2), "*/");
    if (*next != ';')
        return true;
    next += 1 + strspn(next + 1, " \t");
    return !strchr("]\r\n", *next) && !jm_starts_statement(next) && !jm_starts_comment(next);
}

/* Whether the line after the line end at AT may hold more of an unquoted value. */
static bool may_continue(const char *at)
{
    const char *next = after_spaces(at);

    return *next && *next != ']' && *next != '[' && *next != ';' && !jm_starts_statement(next) &&
           !jm_starts_comment(next) &&
           (next[-1] == ' ' || next[-1] == '\t' || !jm_is_letter(*next) || strchr(",&|(+", at[-1]));
}

/* Whether unquoted text ends at AT, where OPEN brackets and braces of its own are open. */
static bool ends_text(const struct jm_parser *parser, const char *at, int open, bool in_list)
{
    switch (*at) {
    case '\0':
    case ';':
        return true;
    case '\r':
    case '\n':
        return in_list || !may_continue(at);
    case ',':
    case '}':
        return in_list && !open;
    case ']':
        return !open && parser->depth && strchr(";[]#/\r\n", at[1 + strspn(at + 1, " \t")]);
    default:
        return false;
    }
}

static const char *after_comment_lines(const char *at)
{
    while (*(at = after_spaces(at)) == '#')
        at += strcspn(at, "\r\n");
    return at;
}

static const char *unquoted_end(const struct jm_parser *parser, bool in_list)
{
    const char *at = parser->at, *first_line_end = NULL;
    bool signs_are_text = false;

    for (int open = 0; jm_is_digit(*at) || !ends_text(parser, at, open, in_list); at++) {
        if (!signs_are_text && at > parser->at && jm_is_space(at[-1]) && jm_starts_comment(at)) {
            if (in_list || is_comment_in_text(at))
                return at;
            signs_are_text = true;
        }
        open += (*at == '{' || *at == '[') - (open && (*at == '}' || *at == ']'));
        if (jm_is_line_end(*at)) {
            first_line_end = first_line_end ? first_line_end : at;
            at = after_spaces(at) - 1;
        }
    }
    /* Only a semicolon shows that further lines belong to the value. */
    return first_line_end && *after_comment_lines(at) != ';' ? first_line_end : at;
}

static void parse_unquoted(struct jm_parser *parser, struct jm_value *value, bool in_list)
{
    struct jm_str text = jm_str_trim(jm_str_range(parser->at, unquoted_end(parser, in_list)));

    while (jm_str_ends(text, JM_NO_BREAK_SPACE))
        text = jm_str_trim((struct jm_str){text.p, text.n - strlen(JM_NO_BREAK_SPACE)});
    *value = (struct jm_value){JM_UNQUOTED, text, text};
    parser->at = jm_str_end(text);
    if (!in_list && (jm_str_chr(text, '\n') || jm_str_chr(text, '\r')))
        jm_join_lines(parser, value);
}

/* DIRAC takes such text as it is, but it is surely a typo. */
static bool refuse_typo(struct jm_parser *parser, const struct jm_statement *statement)
{
    const struct jm_attribute *attribute = &jm_attributes[statement->id];
    struct jm_str text = statement->value.span, rest = text, word;

    if (text.p[0] == '=') {
        jm_parser_fault(parser, JM_RULE_SYNTAX, (struct jm_str){text.p, 1}, "one = is enough");
        return true;
    }
    if (attribute->type == JM_TYPE_LIST && text.p[0] == '(' && jm_str_ends(text, ")")) {
        jm_parser_fault(parser, JM_RULE_SQUARE_LIST, text,
                        "a list stands in braces, not parentheses");
        return true;
    }
    if (attribute->type == JM_TYPE_ANY || statement->id == JM_ATTR_Arguments ||
        !jm_str_chr(text, '='))
        return false;
    for (jm_str_word(&rest, &word); jm_str_word(&rest, &word);) {
        word.n = strcspn(word.p, "= \t\r\n;");
        if (jm_starts_statement(word.p) && jm_attribute_exact(word) != JM_ATTR_UNKNOWN) {
            jm_parser_fault(parser, JM_RULE_MISSING_SEMICOLON, word,
                            "a semicolon seems to be missing before this name");
            return true;
        }
    }
    return false;
}

static bool parse_list(struct jm_parser *parser, struct jm_value *list, char closing);

static bool parse_item(struct jm_parser *parser, struct jm_value *item)
{
    const char *start = parser->at;

    if (*start == '"' || jm_starts_string(start))
        return jm_parse_string(parser, item);
    if (*start == '{')
        return parse_list(parser, item, '}');
    if (*start != '[') {
        parse_unquoted(parser, item, true);
        return true;
    }
    return jm_parse_record(parser, item);
}

/* Fail if LIST, which is otherwise sound, holds a record. */
static bool refuse_records(struct jm_parser *parser, const struct jm_value *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kind != JM_RECORD)
            continue;
        jm_parser_fault(parser, JM_RULE_RECORD_IN_LIST, (struct jm_str){list->items[i].span.p, 1},
                        "DIRAC's submit command hangs on a record inside a list")
            ->help = "remove it; gLite's DataRequirements becomes InputData, a list of LFNs";
        return false;
    }
    return true;
}

static bool parse_list(struct jm_parser *parser, struct jm_value *list, char closing)
{
    const char *opening = parser->at, *last_end = opening + 1;
    bool separated = true;

    *list = (struct jm_value){.kind = JM_BRACED};
    if (!jm_parser_enter(parser))
        return false;
    for (jm_skip_blank(parser); *parser->at != closing; jm_skip_blank(parser)) {
        const char *at = parser->at;
        struct jm_str gap = {last_end, 0};
        struct jm_value item;
        if (*at == ',') {
            if (separated) /* an empty item, which makes a job in a parametric set */
                jm_value_add(list, (struct jm_value){JM_UNQUOTED, {at, 0}, {at, 0}},
                             parser->jdl->arena);
            separated = true;
            parser->at++;
            continue;
        }
        if (strchr(";]}", *at) || (!separated && jm_starts_statement(at))) {
            jm_finding_guess(jm_parser_fault(parser, JM_RULE_UNCLOSED, (struct jm_str){opening, 1},
                                             "this list has no closing brace"),
                             gap, "}")
                ->edit_count = closing == '}';
            return false;
        }
        if (!separated) {
            jm_finding_guess(jm_parser_fault(parser, JM_RULE_MISSING_COMMA, (struct jm_str){at, 1},
                                             "a comma is missing before this item"),
                             gap, ",");
            return false;
        }
        if (!parse_item(parser, &item))
            return false;
        jm_value_add(list, item, parser->jdl->arena);
        last_end = parser->at;
        separated = false;
    }
    parser->depth--;
    list->span = jm_str_range(opening, ++parser->at);
    return refuse_records(parser, list);
}

/* A [ that no statement follows is a list, as other languages write it. */
static bool parse_square(struct jm_parser *parser, struct jm_value *value)
{
    const char *first = after_spaces(parser->at + 1);

    if (*first == ']' || *first == '[' || jm_starts_statement(first) || jm_starts_comment(first))
        return jm_parse_record(parser, value);
    if (!parse_list(parser, value, ']'))
        return false;
    struct jm_finding *finding =
        jm_parser_fault(parser, JM_RULE_SQUARE_LIST, value->span,
                        "DIRAC reads square brackets as an empty record, and loses these items");
    finding->help = "put a list in braces";
    jm_finding_guess(finding, (struct jm_str){value->span.p, 1}, "{");
    jm_finding_guess(finding, (struct jm_str){parser->at - 1, 1}, "}");
    return false;
}

/* To DIRAC, "a", "b" is a list too. */
static bool parse_strings(struct jm_parser *parser, struct jm_value *value)
{
    struct jm_value list = {.kind = JM_BRACED, .span = {parser->at, 0}};

    while (jm_parse_string(parser, value)) {
        const char *comma = *parser->at == ';' ? "" : parser->at + strspn(parser->at, " \t");
        bool more = *comma == ',' && jm_starts_string(after_spaces(comma + 1));
        if (more || list.count)
            jm_value_add(&list, *value, parser->jdl->arena);
        if (!more) {
            list.span = jm_str_range(list.span.p, parser->at);
            if (list.count)
                *value = list;
            return true;
        }
        parser->at = after_spaces(comma + 1);
    }
    return false;
}

/* Whether AT begins 'a','b' in Arguments, which is no list but text for the shell. */
static bool is_shell_series(const struct jm_statement *statement, const char *at)
{
    const char *closing = *at == '\'' ? strchr(at + 1, '\'') : NULL;

    return closing && closing[1 + strspn(closing + 1, " \t")] == ',' &&
           jm_attribute_find(statement->name) == JM_ATTR_Arguments;
}

/* Single quotes around Arguments work as written, as the shell's, so mending them is a guess. */
static bool has_two_meanings(struct jm_parser *parser, const struct jm_statement *statement)
{
    struct jm_jdl *jdl = parser->jdl;
    const struct jm_value *value = &statement->value;

    if (*value->span.p != '\'' || value->kind != JM_QUOTED ||
        jm_attribute_find(statement->name) != JM_ATTR_Arguments ||
        strcspn(value->text.p, "' \t$*?&|<>()`\\~") == value->text.n)
        return false;
    struct jm_finding *finding = &jdl->source.findings[jdl->source.finding_count - 1];
    finding->effect = JM_UNREADABLE;
    finding->unsafe = true;
    finding->message = "these single quotes may be meant for DIRAC or for the shell";
    finding->help = "write \"a b\" for several words, or \"'a b'\" for one";
    return true;
}

bool jm_parse_value(struct jm_parser *parser, struct jm_statement *statement)
{
    struct jm_value *value = &statement->value;
    struct jm_str gap = {parser->at, 0};

    while (*parser->at == ' ')
        parser->at++;
    const char *same_line = parser->at;
    if (!jm_starts_comment(same_line) || is_comment_in_text(same_line))
        jm_skip_blank(parser);
    const char *at = parser->at;
    if (*at == '"' || (jm_starts_string(at) && !is_shell_series(statement, at)))
        return parse_strings(parser, value) && !has_two_meanings(parser, statement);
    if (*at == '{')
        return parse_list(parser, value, '}');
    if (*at == '[')
        return parse_square(parser, value);
    if (!strchr(";]", *at) &&
        (at == same_line || at < gap.p + strcspn(gap.p, "\r\n") || !jm_starts_statement(at))) {
        parse_unquoted(parser, value, false);
        return !refuse_typo(parser, statement);
    }
    const char *message = jm_arena_printf(parser->jdl->arena, "%s has no value",
                                          jm_jdl_brief(parser->jdl, statement->name));
    jm_finding_guess(jm_parser_fault(parser, JM_RULE_EMPTY_VALUE, statement->name, message),
                     jm_str_range(gap.p, same_line), " \"\"")
        ->help = "write \"\", or remove the statement";
    return false;
}

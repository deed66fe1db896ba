#include "jdl/document.h"

#include "jdl/parser.h"

struct statements {
    struct jm_statement *items;
    size_t count;
};

static const char *name_end(const char *at)
{
    while (jm_is_name_character(*at))
        at++;
    return at;
}

bool jm_starts_statement(const char *at)
{
    const char *after = name_end(at);

    after += strspn(after, " \t");
    return (jm_is_letter(*at) || *at == '_') && after[0] == '=' && after[1] != '=';
}

struct jm_finding *jm_parser_fault(struct jm_parser *parser, const struct jm_rule *rule,
                                   struct jm_str span, const char *message)
{
    struct jm_finding *finding = jm_jdl_flag(parser->jdl, rule, span, "%s", message);

    finding->effect = JM_UNREADABLE;
    parser->faults++;
    return finding;
}

bool jm_parser_enter(struct jm_parser *parser)
{
    if (++parser->depth <= JM_MAX_DEPTH) {
        parser->at++;
        return true;
    }
    jm_parser_fault(parser, JM_RULE_TOO_DEEP, (struct jm_str){parser->at, 1},
                    "nested deeper than the limit of 32");
    parser->faults = JM_MAX_MESSAGES; /* nothing after this can be trusted */
    return false;
}

/* After a fault: go on where a statement begins or the job ends. */
static void recover(struct jm_parser *parser)
{
    const char *at = parser->at;
    bool new_line;

    do {
        at += strcspn(at, ";\r\n");
        at += *at == ';';
        for (new_line = false; jm_is_space(*at); at++)
            new_line |= jm_is_line_end(*at);
    } while (*at && !jm_starts_statement(at) && !(*at == ']' && parser->depth) &&
             !(new_line && at[-1] == '\n' && *at == '['));
    parser->at = at;
}

static struct jm_str rest_of_statement(const char *at)
{
    return jm_str_trim((struct jm_str){at, JM_MAX(strcspn(at, ";\r\n"), *at != '\0')});
}

static void flag_no_statement(struct jm_parser *parser, struct jm_str name)
{
    const char *at = parser->at;

    if (name.n && *at == ':' && !jm_is_line_end(at[1])) {
        struct jm_finding *finding = jm_parser_fault(parser, JM_RULE_SYNTAX, (struct jm_str){at, 1},
                                                     "a name is followed by =, not by a colon");
        jm_finding_guess(finding, finding->span, at == jm_str_end(name) ? " =" : "=");
    } else if (*name.p == ']' || *name.p == '}') {
        jm_parser_fault(parser, JM_RULE_SYNTAX, (struct jm_str){name.p, 1},
                        "this closing bracket has no opening one");
    } else {
        jm_parser_fault(parser, JM_RULE_SYNTAX, rest_of_statement(name.p),
                        "this text is neither a statement (Name = value;) nor a comment")
            ->help = "if it is a title or a comment, put # before it";
    }
    parser->at = name.p;
}

/* Whether the text at NEXT may be more of STATEMENT's value, as DIRAC takes it to be. */
static bool may_go_on(const struct jm_statement *statement, const char *next)
{
    return statement->value.kind == JM_UNQUOTED &&
           (!jm_starts_statement(next) ||
            (jm_attribute_find(statement->name) == JM_ATTR_Arguments &&
             jm_attribute_find(jm_str_range(next, name_end(next))) == JM_ATTR_UNKNOWN));
}

/* Read what follows a value, up to and with its semicolon. */
static bool end_statement(struct jm_parser *parser, struct jm_statement *statement)
{
    struct jm_str after = {parser->at, 0};
    bool is_record = statement->value.kind == JM_RECORD;

    jm_skip_blank(parser);
    const char *next = parser->at;
    statement->end = *next == ';' ? ++parser->at : after.p;
    bool is_ended = *next == ';' || *next == ']' || !*next;
    if (is_record ? *after.p == ';' : is_ended)
        return true;
    if (!is_ended && !jm_starts_statement(next) && after.p + strcspn(after.p, "\r\n") >= next) {
        struct jm_finding *finding =
            jm_parser_fault(parser, JM_RULE_SYNTAX, rest_of_statement(next),
                            *next == ',' ? "a statement ends with a semicolon, not a comma"
                                         : "the value has ended, so a semicolon belongs here");
        if (*next == ',')
            jm_finding_guess(finding, (struct jm_str){next, 1}, ";");
        return false;
    }
    struct jm_str last = {after.p - 1, 1};
    struct jm_finding *finding =
        is_record ? jm_jdl_flag(parser->jdl, JM_RULE_MISSING_SEMICOLON, last,
                                "DIRAC hangs unless a semicolon directly follows this record")
                  : jm_jdl_flag(parser->jdl, JM_RULE_MISSING_SEMICOLON, last,
                                "no semicolon after %s, so DIRAC loses the next attribute",
                                jm_jdl_brief(parser->jdl, statement->name));
    jm_finding_fix(finding, after, ";");
    if (*next != ';' && !is_record && may_go_on(statement, next)) {
        finding->effect = JM_UNREADABLE;
        finding->unsafe = true;
        finding->help = "put one there, or put the whole value in quotes on one line";
    }
    if (*next == ';')
        jm_finding_fix(finding, (struct jm_str){next, 1}, "");
    return true;
}

static void parse_statement(struct jm_parser *parser, struct statements *list)
{
    struct jm_str name = jm_str_range(parser->at, name_end(parser->at));
    int depth = parser->depth;

    parser->at += name.n;
    size_t comments = parser->jdl->comment_count, findings = parser->jdl->source.finding_count;
    jm_skip_blank(parser);
    if (!name.n || *parser->at != '=') {
        parser->jdl->comment_count = comments; /* what was passed over will be read again */
        parser->jdl->source.finding_count = findings;
        flag_no_statement(parser, name);
        recover(parser);
        return;
    }
    parser->at++;
    list->items = jm_arena_grow(parser->jdl->arena, list->items, list->count, sizeof *list->items);
    struct jm_statement *statement = &list->items[list->count++];
    *statement = (struct jm_statement){.id = jm_attribute_exact(name), .name = name};
    if (jm_parse_value(parser, statement) && end_statement(parser, statement))
        return;
    statement->faulty = true;
    statement->value = (struct jm_value){.span = name, .text = {name.p, 0}};
    parser->depth = depth;
    if (!jm_starts_statement(parser->at) && *parser->at != ']')
        recover(parser);
    statement->end = parser->at;
}

static struct jm_finding *flag_extra_semicolons(struct jm_parser *parser, const char *message)
{
    struct jm_str span = {parser->at, strspn(parser->at, ";")};

    parser->at += span.n;
    return jm_finding_fix(jm_jdl_flag(parser->jdl, JM_RULE_EXTRA_SEMICOLON, span, "%s", message),
                          span, "");
}

/* The client does not see the attribute after one, which matters for those that it acts on. */
static void flag_doubled_semicolon(struct jm_parser *parser)
{
    struct jm_finding *finding = flag_extra_semicolons(parser, "this semicolon ends no statement");
    const char *next = parser->at + strspn(parser->at, " \t\r\n");
    enum jm_attribute_id id = jm_attribute_exact(jm_str_range(next, name_end(next)));

    if (id == JM_ATTR_InputSandbox || id == JM_ATTR_Executable || id == JM_ATTR_Parameters) {
        finding->severity = JM_ERROR;
        finding->message = jm_arena_printf(parser->jdl->arena, "this semicolon hides %s from DIRAC",
                                           jm_attributes[id].name);
    }
}

/* Read statements up to the bracket that closes the one at OPENING; with no OPENING, up to the end
 * or the next job. Return where that bracket is, or NULL. */
static const char *parse_statements(struct jm_parser *parser, const char *opening,
                                    struct statements *list)
{
    while (parser->faults < JM_MAX_MESSAGES) {
        jm_skip_blank(parser);
        if (*parser->at == ']' && opening) {
            parser->depth--;
            return parser->at++;
        }
        if (!*parser->at || *parser->at == '[')
            break;
        if (*parser->at == ';')
            flag_doubled_semicolon(parser);
        else
            parse_statement(parser, list);
    }
    if (opening && !parser->faults)
        jm_parser_fault(parser, JM_RULE_UNCLOSED, (struct jm_str){opening, 1},
                        "this [ is never closed")
            ->help = "put ] after its last statement";
    return NULL;
}

static void add_tidy(struct jm_buf *text, const struct jm_value *value)
{
    const char *quote = value->kind == JM_QUOTED ? "\"" : "";

    if (value->kind != JM_BRACED) {
        jm_buf_printf(text, "%s%.*s%s", quote, JM_STR_ARG(value->text), quote);
        return;
    }
    jm_buf_putc(text, '{');
    for (size_t i = 0; i < value->count; i++) {
        jm_buf_puts(text, i ? ", " : "");
        add_tidy(text, &value->items[i]);
    }
    jm_buf_putc(text, '}');
}

bool jm_parse_record(struct jm_parser *parser, struct jm_value *value)
{
    const char *opening = parser->at;
    struct statements list = {0};
    struct jm_buf text = {0};

    if (!jm_parser_enter(parser) || !parse_statements(parser, opening, &list))
        return false;
    jm_buf_puts(&text, "[ ");
    for (size_t i = 0; i < list.count; i++) {
        list.items[i].id = JM_ATTR_UNKNOWN;
        jm_jdl_flag_garbled(parser->jdl, &list.items[i]);
        jm_buf_printf(&text, "%.*s = ", JM_STR_ARG(list.items[i].name));
        add_tidy(&text, &list.items[i].value);
        jm_buf_puts(&text, "; ");
    }
    jm_buf_putc(&text, ']');
    *value = (struct jm_value){JM_RECORD,
                               jm_str_range(opening, parser->at),
                               {jm_arena_copy(parser->jdl->arena, jm_buf_str(&text)), text.n}};
    jm_buf_release(&text);
    return true;
}

/* Take the rest of the closing bracket's line, unless another job starts on it. */
static void end_job(struct jm_parser *parser)
{
    const char *next = parser->at + strspn(parser->at, " \t\r\n");

    if (*next == ';') {
        parser->at = next;
        flag_extra_semicolons(parser, "DIRAC refuses a semicolon after the closing bracket")
            ->severity = JM_ERROR;
    }
    parser->at += strspn(parser->at, " \t");
    if (jm_starts_comment(parser->at))
        jm_skip_blank(parser);
    parser->at += *parser->at == '\r';
    parser->saw_end |= !*parser->at;
    parser->at += *parser->at == '\n';
}

/* Replace all that was found by one finding, if the text is in another language. */
static bool reject_other_language(struct jm_parser *parser, struct jm_str text)
{
    struct jm_jdl *jdl = parser->jdl;
    bool odd = jdl->source.finding_count > 0 || !jdl->source.opening;

    for (size_t i = 0; i < jdl->count; i++)
        odd |= jdl->statements[i].id == JM_ATTR_UNKNOWN;
    const char *language = odd ? jm_other_language(jdl->source.text) : NULL;
    if (!language)
        return false;
    jdl->count = jdl->source.finding_count = jdl->comment_count = 0;
    jdl->source.text = text;
    jm_jdl_flag(jdl, JM_RULE_NOT_JDL,
                rest_of_statement(jdl->source.opening ? jdl->source.opening : text.p),
                "this is %s, not DIRAC's JDL", language);
    return true;
}

static void flag_bad_encoding(struct jm_jdl *jdl)
{
    uint64_t bits = 0, word;
    size_t checked = 0;

    for (; checked + sizeof word <= jdl->source.text.n; checked += sizeof word) {
        memcpy(&word, jdl->source.text.p + checked, sizeof word);
        bits |= word;
    }
    for (; checked < jdl->source.text.n; checked++)
        bits |= (unsigned char)jdl->source.text.p[checked];
    for (size_t i = 0; bits & 0x8080808080808080 && i < jdl->count; i++) {
        struct jm_value *value = &jdl->statements[i].value;
        struct jm_str rest = jm_value_as_text(value, jdl->arena);
        for (size_t length; rest.n && (length = jm_utf8_length(rest));)
            rest = jm_str_after(rest, length);
        if (rest.n) {
            jm_jdl_flag(jdl, JM_RULE_ENCODING, jm_value_span(value, (struct jm_str){rest.p, 1}),
                        "this text is not UTF-8")
                ->help = "save the file as UTF-8";
            return;
        }
    }
}

bool jm_jdl_parse(struct jm_jdl *jdl, struct jm_str text, unsigned flags)
{
    struct jm_parser parser = {.jdl = jdl, .at = text.p, .end = jm_str_end(text)};
    struct statements list = {0};

    jdl->source.text = text;
    jm_skip_blank(&parser);
    jdl->source.opening = *parser.at ? parser.at : NULL;
    bool bracketed = *parser.at == '[' && jm_parser_enter(&parser);
    const char *closing = parse_statements(&parser, bracketed ? jdl->source.opening : NULL, &list);
    if (closing) {
        end_job(&parser);
    } else if (parser.faults >= JM_MAX_MESSAGES) {
        const char *next_job = strstr(parser.at, "\n[");
        parser.at = next_job ? next_job + 1 : parser.end;
    }
    if (!(flags & JM_PARSE_LAST) && (parser.saw_end || (!closing && parser.at == parser.end)))
        return false;

    jdl->source.text = jm_str_range(text.p, parser.at);
    jdl->statements = list.items;
    jdl->count = list.count;
    if (flags & JM_PARSE_FIRST && reject_other_language(&parser, text))
        return true;
    if (!list.count && !parser.faults && (jdl->source.opening || flags & JM_PARSE_FIRST))
        jm_jdl_flag(jdl, JM_RULE_EMPTY_JDL,
                    (struct jm_str){jdl->source.opening ? jdl->source.opening : text.p, 0},
                    "there is no attribute here, so no job");
    jm_check_comments(jdl, closing, flags & JM_PARSE_FIRST);
    flag_bad_encoding(jdl);
    jm_jdl_resolve_names(jdl);
    return true;
}

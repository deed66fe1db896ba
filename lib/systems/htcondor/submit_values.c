/* The values of submit commands: numbers, sizes, expressions and lists of words. */
#include "systems/htcondor/submit_file.h"

#include "base/units.h"

static int64_t take_sum(struct jm_str *rest, int depth);

/* Take one of the MARKS off *REST, and return it; else 0. */
static char take_mark(struct jm_str *rest, const char *marks)
{
    *rest = jm_str_trim(*rest);
    if (!rest->n || !strchr(marks, rest->p[0]))
        return 0;
    *rest = jm_str_after(*rest, 1);
    return rest->p[-1];
}

static int64_t take_factor(struct jm_str *rest, int depth)
{
    int64_t sign = take_mark(rest, "+-") == '-' ? -1 : 1, value;

    if (take_mark(rest, "(")) {
        value = depth < JM_MAX_DEPTH ? take_sum(rest, depth + 1) : JM_UNSET;
        return take_mark(rest, ")") ? jm_product(sign, value) : JM_UNSET;
    }
    struct jm_str digits = jm_leading_number(*rest);
    *rest = jm_str_after(*rest, digits.n);
    return jm_str_int(digits, &value) ? sign * value : JM_UNSET;
}

static int64_t take_product(struct jm_str *rest, int depth)
{
    int64_t value = take_factor(rest, depth);

    for (char mark; value != JM_UNSET && (mark = take_mark(rest, "*/%"));) {
        int64_t factor = take_factor(rest, depth);

        if (mark == '*')
            value = jm_product(value, factor);
        else if (factor == JM_UNSET || !factor)
            value = JM_UNSET;
        else
            value = mark == '/' ? value / factor : value % factor;
    }
    return value;
}

static int64_t take_sum(struct jm_str *rest, int depth)
{
    int64_t value = take_product(rest, depth);

    for (char mark; value != JM_UNSET && (mark = take_mark(rest, "+-"));) {
        int64_t term = jm_product(take_product(rest, depth), mark == '-' ? -1 : 1);

        if (term == JM_UNSET || __builtin_add_overflow(value, term, &value))
            return JM_UNSET;
    }
    return value;
}

int64_t jm_sub_integer(struct jm_str text)
{
    int64_t value = take_sum(&text, 0);

    return jm_str_trim(text).n ? JM_UNSET : value;
}

int64_t jm_sub_size(struct jm_str text, int64_t unit)
{
    struct jm_str suffix = {jm_str_end(text), 0};
    int64_t bytes;

    while (suffix.n < text.n && jm_is_letter(suffix.p[-1]))
        suffix = (struct jm_str){suffix.p - 1, suffix.n + 1};
    if (suffix.n && (suffix.n > 2 || !strchr("kmgt", jm_lower(suffix.p[0]))))
        return JM_UNSET;
    if (jm_size_parse(text, unit, &bytes))
        return jm_product(jm_sub_integer(text), unit);
    return jm_product(jm_ceil_div(bytes, unit), unit);
}

/* The length of the string that TEXT begins with; 0 if it is not closed. */
static size_t string_length(struct jm_str text)
{
    for (size_t i = 1; i < text.n; i += text.p[i] == '\\' ? 2 : 1)
        if (text.p[i] == text.p[0])
            return i + 1;
    return 0;
}

/* Enough of the grammar to find the usual typos; whatever else is left to condor_submit. */
const char *jm_sub_expression_fault(struct jm_str text)
{
    bool after_operand = false, after_string = false;
    int depth = 0;

    for (size_t length; (text = jm_str_trim(text)).n; text = jm_str_after(text, length)) {
        struct jm_str word = jm_leading_word(text);
        char c = text.p[0];
        bool is_string = c == '"' || c == '\'';
        bool is_operator = jm_str_is_nocase(word, "is") || jm_str_is_nocase(word, "isnt");
        bool is_operand = is_string || (word.n && !is_operator);

        length = is_string ? string_length(text) : JM_MAX(word.n, 1);
        if (!length)
            return "a quote is not closed";
        if (c == '#' || c == '@' || c & 0x80)
            return "it has a character that no expression may have";
        size_t digits = jm_leading_number(word).n;
        if (digits && digits < word.n && !strchr("eEx", word.p[digits]))
            return "a number in an expression takes no unit";
        if (is_operand && after_operand && !(is_string && after_string))
            return "two words follow each other with no operator";
        depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
        if (depth < 0)
            break;
        after_operand = is_operand || strchr(")]}", c) || (c == '.' && length == text.n);
        after_string = is_string;
    }
    if (depth)
        return "its parentheses are not balanced";
    return after_operand ? NULL : "it ends with an operator";
}

/* Words as in "a 'b c' 'it''s' ""d""", without the outer quotes. TO has room for them all. */
static const char *split_quoted(struct jm_str text, char *to, struct jm_list *words,
                                struct jm_arena *arena)
{
    bool is_quoted = false, in_word = false;

    for (size_t i = 0; i < text.n; i++) {
        char c = text.p[i];
        bool is_doubled = i + 1 < text.n && text.p[i + 1] == c;

        if (c == '"' && !is_doubled)
            return "a double quote inside the outer ones must be doubled";
        if (jm_is_space(c) && !is_quoted) {
            to += in_word;
            in_word = false;
            continue;
        }
        if (!in_word)
            jm_list_add(words, arena, to);
        in_word = true;
        if (c == '\'' && !(is_quoted && is_doubled)) {
            is_quoted = !is_quoted;
        } else {
            *to++ = c;
            i += c == '"' || c == '\'';
        }
    }
    return is_quoted ? "a single quote is not closed" : NULL;
}

static const char *split_at_blanks(struct jm_str text, char *to, struct jm_list *words,
                                   struct jm_arena *arena)
{
    for (struct jm_str word; jm_str_word(&text, &word); to++) {
        jm_list_add(words, arena, to);
        for (size_t i = 0; i < word.n; i++) {
            if (word.p[i] == '"')
                return "double quotes can only go around the whole value";
            i += jm_str_starts(jm_str_after(word, i), "\\\"");
            *to++ = word.p[i];
        }
    }
    return NULL;
}

const char *jm_sub_words(struct jm_str text, enum jm_sub_kind kind, struct jm_list *words,
                         struct jm_arena *arena)
{
    char *room = jm_arena_array(arena, text.n + 1, 1);

    if (jm_str_starts(text, "\"")) {
        if (text.n < 2 || !jm_str_ends(text, "\""))
            return "it begins with a double quote, and does not end with one";
        return split_quoted((struct jm_str){text.p + 1, text.n - 2}, room, words, arena);
    }
    if (kind == JM_SUB_ARGUMENTS)
        return split_at_blanks(text, room, words, arena);
    for (struct jm_str item; jm_str_cut(&text, ';', &item);)
        if (jm_str_trim(item).n)
            jm_list_add(words, arena, jm_arena_copy(arena, jm_str_trim(item)));
    return NULL;
}

#include "script/lines.h"

/* The word that ends the here-document whose << TEXT follows. */
static struct jm_str delimiter_of(struct jm_str text)
{
    while (text.n && strchr("-~ \t'\"\\", text.p[0]))
        text = jm_str_after(text, 1);
    if (jm_str_starts(text, "!"))
        return (struct jm_str){text.p, 1};
    return text.n && jm_is_digit(text.p[0]) ? (struct jm_str){0} : jm_leading_word(text);
}

/* Only as much of the shell's syntax as tells where a string or a here-document begins. */
static void follow_command(struct jm_lines *lines)
{
    struct jm_str line = lines->line;

    for (size_t i = 0; i < line.n; i++) {
        char c = line.p[i];

        if (c == '\\' && lines->quote != '\'')
            i++;
        else if (lines->quote)
            lines->quote = c == lines->quote ? '\0' : lines->quote;
        else if (c == '"' || c == '\'')
            lines->quote = c;
        else if (c == '#' && i && jm_is_space(line.p[i - 1]))
            return;
        else if (c == '<' && i && line.p[i - 1] == '<' && (i < 2 || line.p[i - 2] != '<'))
            lines->delimiter = delimiter_of(jm_str_after(line, i + 1));
    }
}

bool jm_lines_next(struct jm_lines *lines)
{
    if (!jm_jobfile_line(&lines->rest, &lines->line))
        return false;
    struct jm_str text = jm_str_trim(lines->line);
    if (lines->delimiter.n) {
        lines->kind = JM_LINE_HERE;
        if (jm_str_same(text, lines->delimiter))
            lines->delimiter.n = 0;
    } else if (!lines->quote && (!text.n || text.p[0] == '#')) {
        lines->kind = text.n ? JM_LINE_COMMENT : JM_LINE_BLANK;
    } else {
        lines->kind = lines->quote ? JM_LINE_QUOTED : JM_LINE_COMMAND;
        follow_command(lines);
    }
    return true;
}

/* Where LINE has the word PROGRAM. The program may follow another, as in "time srun". */
static const char *find_program(struct jm_str line, const char *program)
{
    static const char operators[] = ";&|(`";
    bool is_echoed = false, is_quoted = false;

    while (line.n && line.p[0] != '#') {
        struct jm_str word = {line.p, 0};

        while (word.n < line.n && !jm_is_space(line.p[word.n]) &&
               !strchr(operators, line.p[word.n]))
            word.n++;
        const char *slash = memrchr(word.p, '/', word.n);
        struct jm_str name = slash ? jm_str_range(slash + 1, jm_str_end(word)) : word;
        if (!is_echoed && jm_str_is(name, program))
            return name.p;
        is_echoed |= jm_str_is(name, "echo");
        if (word.n == line.n)
            break;
        for (size_t i = 0; i < word.n; i++)
            is_quoted ^= word.p[i] == '"' || word.p[i] == '\'';
        if (!jm_is_space(line.p[word.n]) && !is_quoted) /* another command begins */
            is_echoed = false;
        line = jm_str_after(line, word.n + 1);
    }
    return NULL;
}

const char *jm_find_in_commands(struct jm_str text, const char *needle, enum jm_search search)
{
    if (!jm_str_find(text, needle))
        return NULL;
    for (struct jm_str line; jm_jobfile_line(&text, &line);) {
        const char *at =
            search == JM_ANYWHERE ? jm_str_find(line, needle) : find_program(line, needle);

        if (at && !jm_str_starts(jm_str_trim(line), "#"))
            return at;
    }
    return NULL;
}

struct jm_str jm_skip_blanks(struct jm_str text)
{
    while (text.n && (jm_is_space(text.p[0]) || jm_str_starts(text, JM_NO_BREAK_SPACE)))
        text = jm_str_after(text, jm_is_space(text.p[0]) ? 1 : strlen(JM_NO_BREAK_SPACE));
    return text;
}

size_t jm_typographic_dash(struct jm_str text)
{
    /* U+2010 to U+2015, and U+2212 */
    bool is_dash = text.n >= 3 && jm_str_starts(text, "\xE2\x80") &&
                   (unsigned char)text.p[2] >= 0x90 && (unsigned char)text.p[2] <= 0x95;

    return is_dash || jm_str_starts(text, "\xE2\x88\x92") ? 3 : 0;
}

static bool starts_with_option(struct jm_str text)
{
    if (jm_str_starts(text, "--"))
        text = jm_str_after(text, 1);
    return jm_typographic_dash(text) || (text.n > 1 && text.p[0] == '-' && jm_is_letter(text.p[1]));
}

/* Whether the OPTIONS end in a script, as in a comment that shows how to submit it. */
static bool names_script(struct jm_str options)
{
    static const char *const signs[] = {".sh", "<", "$0", "--wrap", NULL};
    struct jm_str last = {0}, before = {0};

    for (struct jm_str word; jm_str_word(&options, &word) && word.p[0] != '#'; last = word) {
        before = last;
        if (jm_str_has_any(word, signs))
            return true;
    }
    if (!before.n || last.p[0] == '-')
        return false;
    bool is_value = before.p[0] == '-' && !jm_str_chr(before, '=');
    return !is_value;
}

static bool is_misspelling(struct jm_str word, const char *keyword)
{
    struct jm_list right = {&keyword, 1};
    size_t length = strlen(keyword);

    /* One more letter in front switches a line off, and another first letter may be that of
     * another scheduler. */
    if (word.n >= length && jm_lower(word.p[0]) != jm_lower(keyword[0]) &&
        jm_str_ends(word, keyword + 1))
        return false;
    return jm_list_within(&right, word, 1);
}

enum jm_likeness jm_line_likeness(struct jm_str line, const char *keyword, struct jm_str *mark)
{
    struct jm_str text = jm_skip_blanks(line);
    bool has_hash = jm_str_starts(text, "#");
    struct jm_str after = jm_str_after(text, has_hash);

    if (has_hash && text.p == line.p && jm_str_starts(after, keyword)) {
        *mark = (struct jm_str){line.p, 1 + strlen(keyword)};
        return JM_DIRECTIVE;
    }
    struct jm_str word =
        jm_leading_word(jm_skip_blanks(jm_str_after(after, jm_str_starts(after, "!"))));
    struct jm_str options = jm_skip_blanks(jm_str_range(jm_str_end(word), jm_str_end(line)));
    bool is_exact = jm_str_is(word, keyword);

    if (!word.n || !starts_with_option(options))
        return JM_NO_DIRECTIVE;
    *mark = jm_str_range(line.p, jm_str_end(word));
    if (!has_hash)
        return is_exact ? JM_UNMARKED : JM_NO_DIRECTIVE;
    if (word.p != after.p)
        return is_exact ? JM_SPACED : JM_NO_DIRECTIVE;
    if (is_exact)
        return JM_INDENTED;
    return is_misspelling(word, keyword) && !names_script(options) ? JM_MISSPELT : JM_NO_DIRECTIVE;
}

enum jm_likeness jm_text_likeness(struct jm_str text, const char *keyword)
{
    enum jm_likeness closest = JM_NO_DIRECTIVE;
    bool in_header = true;
    struct jm_str mark;

    for (struct jm_lines lines = {text}; closest != JM_DIRECTIVE && jm_lines_next(&lines);) {
        if (lines.kind > JM_LINE_COMMAND || (lines.kind == JM_LINE_COMMAND && !in_header))
            continue;
        enum jm_likeness likeness = jm_line_likeness(lines.line, keyword, &mark);
        if (in_header || likeness == JM_DIRECTIVE)
            closest = JM_MAX(closest, likeness);
        in_header &= lines.kind != JM_LINE_COMMAND;
    }
    return closest;
}

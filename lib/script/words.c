/* Cutting a directive's line into words. Unless the script is read as written, what a word
 * processor put in is flagged and then read as it was meant, so that it gives one message. */
#include "script/script.h"

enum { LONGEST_NAME = 64 };

static const struct {
    const char *open, *close, *plain;
} curly_quotes[] = {
    {"\xE2\x80\x9C", "\xE2\x80\x9D", "\""},
    {"\xE2\x80\x9D", "\xE2\x80\x9D", "\""},
    {"\xE2\x80\x98", "\xE2\x80\x99", "'"},
};

struct splitter {
    struct jm_script *script;
    struct jm_str rest;
    char *word, *to;     /* the word so far */
    struct jm_str quote; /* the one that is open */
    const char *closer;
    bool lacks_curly; /* no curly quote in the rest is closed */
};

static void skip(struct splitter *splitter, size_t count)
{
    splitter->rest = jm_str_after(splitter->rest, count);
}

static bool at_blank(const struct splitter *splitter)
{
    return jm_is_space(splitter->rest.p[0]) || (!splitter->script->source.as_written &&
                                                jm_str_starts(splitter->rest, JM_NO_BREAK_SPACE));
}

static void skip_blanks(struct splitter *splitter)
{
    while (splitter->rest.n && at_blank(splitter) && !jm_script_is_too_large(splitter->script)) {
        struct jm_str blank = {splitter->rest.p, jm_utf8_length(splitter->rest)};

        if (blank.n > 1)
            jm_finding_fix(jm_flag(&splitter->script->source, JM_RULE_TYPOGRAPHIC, blank,
                                   "this is a no-break space, which %s does not read as a space",
                                   splitter->script->dialect->program),
                           blank, " ");
        skip(splitter, blank.n);
    }
}

static bool is_start_of_long_name(struct jm_str text)
{
    return text.n <= LONGEST_NAME && jm_str_starts(text, "--") &&
           jm_is_letter(text.p[text.n - 1]) && !jm_str_chr(text, '=');
}

/* Take the dashes before or inside an option's name, if one of them is typographic. */
static bool take_dashes(struct splitter *splitter)
{
    struct jm_str so_far = jm_str_range(splitter->word, splitter->to), after = splitter->rest;
    const struct jm_dialect *dialect = splitter->script->dialect;

    if (!so_far.n && jm_str_starts(after, "-"))
        after = jm_str_after(after, 1);
    if (!jm_typographic_dash(after) || (so_far.n && !is_start_of_long_name(so_far)))
        return false;
    while (jm_typographic_dash(after) || jm_str_starts(after, "-"))
        after = jm_str_after(after, JM_MAX(jm_typographic_dash(after), 1));
    bool is_long = !so_far.n && after.n > 1 && jm_is_letter(after.p[0]) && jm_is_letter(after.p[1]);
    const char *plain = is_long ? dialect->long_dashes : "-";
    struct jm_str dashes = jm_str_range(splitter->rest.p, after.p);
    struct jm_source *source = &splitter->script->source;
    struct jm_finding *finding =
        jm_flag(source, JM_RULE_TYPOGRAPHIC, dashes,
                "this is a typographic dash, so %s sees no option here", dialect->program);

    jm_finding_fix(jm_finding_help(source, finding, "type %s in its place", plain), dashes, plain);
    splitter->to = stpcpy(splitter->to, plain);
    splitter->rest = after;
    return true;
}

static bool take_curly_quote(struct splitter *splitter)
{
    if (splitter->lacks_curly || (splitter->to > splitter->word && splitter->to[-1] != '='))
        return false;
    for (size_t i = 0; i < JM_LENGTH(curly_quotes); i++) {
        struct jm_str open = {splitter->rest.p, strlen(curly_quotes[i].open)};

        if (!jm_str_starts(splitter->rest, curly_quotes[i].open))
            continue;
        const char *close =
            jm_str_find(jm_str_after(splitter->rest, open.n), curly_quotes[i].close);
        splitter->lacks_curly = !close;
        if (!close)
            return false;
        struct jm_finding *finding =
            jm_flag(&splitter->script->source, JM_RULE_TYPOGRAPHIC, open,
                    "typographic quotes do not work as quotes; they become part of the value");
        finding->effect = JM_SUSPECT;
        jm_finding_fix(finding, open, curly_quotes[i].plain);
        jm_finding_fix(finding, (struct jm_str){close, open.n}, curly_quotes[i].plain);
        splitter->quote = open;
        splitter->closer = curly_quotes[i].close;
        skip(splitter, open.n);
        return true;
    }
    return false;
}

/* Take the next character of a word; false at its end. */
static bool take_character(struct splitter *splitter)
{
    const struct jm_script *script = splitter->script;
    char c = splitter->rest.p[0];

    if (c == '\\' && (script->dialect->has_escapes || splitter->rest.n == 1)) {
        skip(splitter, 1);
    } else if (splitter->quote.p) {
        if (jm_str_starts(splitter->rest, splitter->closer)) {
            skip(splitter, splitter->quote.n);
            splitter->quote.p = NULL;
            return true;
        }
    } else if (c == '"' || c == '\'') {
        splitter->quote = (struct jm_str){splitter->rest.p, 1};
        splitter->closer = c == '"' ? "\"" : "'";
        skip(splitter, 1);
        return true;
    } else if (at_blank(splitter) || (c == '#' && script->dialect->has_escapes)) {
        return false;
    } else if (!script->source.as_written &&
               (take_dashes(splitter) || take_curly_quote(splitter))) {
        return true;
    }
    if (splitter->rest.n) {
        *splitter->to++ = splitter->rest.p[0];
        skip(splitter, 1);
    }
    return true;
}

static void add_word(struct jm_script *script, struct jm_script_word word)
{
    script->words =
        jm_arena_grow(script->source.arena, script->words, script->word_count, sizeof word);
    script->words[script->word_count++] = word;
}

static void flag_empty_word(struct jm_script *script, struct jm_str word, struct jm_str rest)
{
    rest = jm_str_trim(rest);
    if (rest.n && rest.p[0] != '#')
        jm_flag(&script->source, JM_RULE_CUT_LINE, word,
                "an empty word ends the line, so %s ignores '%s'", script->dialect->program,
                jm_brief(rest, script->source.arena))
            ->help = "remove it and its option";
}

bool jm_script_split(struct jm_script *script, struct jm_str text)
{
    struct splitter splitter = {script, jm_str_trim(text)};
    bool continues = !script->dialect->has_escapes && jm_str_ends(splitter.rest, "\\");
    size_t first = script->word_count;

    splitter.to = jm_arena_alloc(script->source.arena, text.n + 1);
    while (skip_blanks(&splitter), !jm_script_is_too_large(script)) {
        const char *start = splitter.rest.p;

        if (!splitter.rest.n || *start == '#' || jm_str_is(splitter.rest, "\\"))
            break;
        splitter.word = splitter.to;
        while (splitter.rest.n && take_character(&splitter))
            continue;
        *splitter.to++ = '\0';
        struct jm_script_word word = {splitter.word, jm_str_range(start, splitter.rest.p),
                                      script->word_count == first};
        if (splitter.quote.p)
            jm_flag(&script->source, JM_RULE_OPEN_QUOTE, splitter.quote, "this quote is not closed")
                ->help = "close it on the same line; if this is a comment, put a # before it";
        if (!*word.text && script->dialect->has_escapes) {
            flag_empty_word(script, word.span, splitter.rest);
            break;
        }
        if (jm_str_starts(splitter.rest, "#"))
            word.cut = splitter.rest;
        add_word(script, word);
    }
    return continues;
}

const struct jm_script_word *jm_script_neighbour(const struct jm_script *script, size_t index)
{
    if (index + 1 >= script->word_count || script->words[index + 1].begins_line)
        return NULL;
    return &script->words[index + 1];
}

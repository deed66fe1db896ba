/* Telling which language an input is in. */
#include "job/stream.h"

static const struct jm_language *choose(const struct jm_language *const *languages,
                                        struct jm_str text, bool is_whole)
{
    const struct jm_language *usual = NULL;

    for (; *languages; languages++) {
        if (!(*languages)->begins)
            usual = *languages;
        else if ((is_whole || !(*languages)->needs_whole) && (*languages)->begins(text))
            return *languages;
    }
    return usual;
}

const struct jm_language *jm_language_of(const struct jm_language *const *languages,
                                         struct jm_str start)
{
    return choose(languages, start, true);
}

/* Whether the first LINE that is no comment opens a record or a JDL. */
static bool opens_stream(struct jm_str line)
{
    if (line.p[0] == '[')
        return !jm_str_starts(line, "[ -") && !jm_str_starts(line, "[["); /* the shell's tests */
    if (line.p[0] == '{' || jm_str_starts(line, "//") || jm_str_starts(line, "/*"))
        return true;
    return jm_str_ends(line, "\";") && jm_str_chr(line, '=');
}

/* Records and JDL are taken piece by piece, so their input must not be waited for. */
static bool is_stream(struct jm_str text)
{
    if (jm_str_starts(text, "#!"))
        return false;
    for (struct jm_str line; jm_str_cut(&text, '\n', &line);) {
        line = jm_str_trim(line);
        if (line.n && line.p[0] != '#')
            return opens_stream(line);
    }
    return false;
}

const struct jm_language *jm_language_of_input(const struct jm_language *const *languages,
                                               struct jm_input *in)
{
    for (;;) {
        struct jm_str text = jm_input_peek(in, 2);
        const struct jm_language *language = choose(languages, text, false);

        if (language->begins || is_stream(text))
            return language;
        /* What is too large is left to its reader to refuse. */
        if (in->ended || in->broken || jm_input_pending(in).n > JM_MAX_ITEM_BYTES)
            return choose(languages, text, true);
        jm_input_more(in, JM_MAX_ITEM_BYTES, "file");
    }
}

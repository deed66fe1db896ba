#include "jdl/document.h"

static const struct {
    const struct jm_rule *rule;
    const char *what, *help;
} harms[] = {
    {JM_RULE_SEMICOLON_IN_VALUE, "holds a semicolon, where DIRAC cuts it even in quotes",
     "join commands with &&, or ship a script"},
    {JM_RULE_BRACKET_IN_VALUE, "holds a square bracket, on which DIRAC's parser hangs or fails",
     "use ? or * in a pattern, or ship a script"},
    {JM_RULE_QUOTE_IN_VALUE, "holds a double quote, which DIRAC cannot carry",
     "put double quotes outside, and single ones inside"},
    {JM_RULE_LINE_BREAK, "holds a line break, which DIRAC deletes", "ship a script"},
    {JM_RULE_BRACES_IN_VALUE, "holds braces, which DIRAC alters",
     "write $NAME for ${NAME}; for anything else, rename the file or ship a script"},
    {JM_RULE_COMMA_IN_VALUE, "holds a comma, where DIRAC splits it even in quotes",
     "use another character"},
    {JM_RULE_COMMA_IN_ARGUMENTS, "holds a comma, after which DIRAC's server puts a blank",
     "write $(printf '\\054') outside single quotes, or ship a script"},
    {JM_RULE_SPACE_IN_ITEM, "has an item with a space, where DIRAC splits it", "rename the file"},
    {JM_RULE_PARAMETER_SPACE, "has a value with a space, which DIRAC deletes",
     "keep the fixed words in Arguments, and give each word that differs a list of its own"},
};

/* Where a character may do harm. Blanks are common, and matter only in a list's items. */
enum { IN_ITEM = JM_IN_LONE_ITEM | JM_IN_ITEM, ANYWHERE = IN_ITEM | JM_IN_TEXT };
static const unsigned char suspect[256] = {
    [';'] = ANYWHERE, ['['] = ANYWHERE,  ['"'] = ANYWHERE,  ['{'] = ANYWHERE, ['}'] = ANYWHERE,
    [','] = ANYWHERE, ['\n'] = ANYWHERE, ['\r'] = ANYWHERE, [' '] = IN_ITEM,  ['\t'] = IN_ITEM,
};

/* The server rewrites a comma as ", " between trimmed words, so that form is safe. */
static bool is_tidy_comma(struct jm_str text, size_t at)
{
    return at && !jm_is_space(text.p[at - 1]) && at + 2 < text.n && text.p[at + 1] == ' ' &&
           !jm_is_space(text.p[at + 2]) && text.p[at + 2] != ',';
}

static const struct jm_rule *comma_harm(enum jm_attribute_id id, struct jm_str text, size_t at,
                                        enum jm_text_place place)
{
    const struct jm_attribute *attribute = &jm_attributes[id];

    if (id == JM_ATTR_Arguments)
        return is_tidy_comma(text, at) ? NULL : JM_RULE_COMMA_IN_ARGUMENTS;
    if (attribute->flags & JM_KEEPS_COMMAS)
        return is_tidy_comma(text, at) ? NULL : JM_RULE_COMMA_IN_VALUE;
    if (attribute->flags & JM_SEQUENCE || id == JM_ATTR_JobType)
        return NULL;
    return place != JM_IN_TEXT || attribute->type == JM_TYPE_TEXT ? JM_RULE_COMMA_IN_VALUE : NULL;
}

static const struct jm_rule *harm_at(enum jm_attribute_id id, struct jm_str text, size_t at,
                                     enum jm_text_place place)
{
    switch (text.p[at]) {
    case ';':
        return JM_RULE_SEMICOLON_IN_VALUE;
    case '[':
        return JM_RULE_BRACKET_IN_VALUE;
    case '"':
        return JM_RULE_QUOTE_IN_VALUE;
    case '\n':
    case '\r':
        return JM_RULE_LINE_BREAK;
    case '{':
    case '}':
        return jm_attributes[id].flags & JM_NO_BRACES ? JM_RULE_BRACES_IN_VALUE : NULL;
    case ',':
        return comma_harm(id, text, at, place);
    case ' ':
    case '\t':
        if (id == JM_ATTR_Parameters)
            return JM_RULE_PARAMETER_SPACE;
        /* The client splits InputSandbox however short it is. */
        if (place == JM_IN_LONE_ITEM && id != JM_ATTR_InputSandbox)
            return NULL;
        return jm_attributes[id].flags & JM_FILES ? JM_RULE_SPACE_IN_ITEM : NULL;
    default:
        return NULL;
    }
}

static struct jm_garbling describe(const struct jm_rule *rule, const char *where)
{
    size_t i = 0;

    while (harms[i].rule != rule)
        i++;
    return (struct jm_garbling){rule, {where, 1}, harms[i].what, harms[i].help};
}

/* The first place in TEXT, from AT on, with a character that may do harm in PLACE; else its end.
 * Nearly all text has none, so four are tried at once. */
static size_t next_suspect(struct jm_str text, size_t at, enum jm_text_place place)
{
    const unsigned char *c = (const unsigned char *)text.p;

    while (
        at + 4 <= text.n &&
        !((suspect[c[at]] | suspect[c[at + 1]] | suspect[c[at + 2]] | suspect[c[at + 3]]) & place))
        at += 4;
    while (at < text.n && !(suspect[c[at]] & place))
        at++;
    return at;
}

struct jm_garbling jm_jdl_garbling(enum jm_attribute_id id, struct jm_str text,
                                   enum jm_text_place place, const struct jm_job *job,
                                   const char *name)
{
    for (size_t at = 0; (at = next_suspect(text, at, place)) < text.n; at++) {
        const struct jm_rule *rule = harm_at(id, text, at, place);
        if (rule && !(job && jm_job_lifts(job, name, rule->id)))
            return describe(rule, text.p + at);
    }
    return (struct jm_garbling){NULL};
}

/* Return whether anything was flagged. */
static bool flag_value(struct jm_jdl *jdl, const struct jm_statement *statement,
                       const struct jm_value *value, enum jm_text_place place)
{
    for (size_t i = 0; i < value->count; i++)
        if (flag_value(jdl, statement, &value->items[i],
                       place == JM_IN_ITEM ? place : jm_item_place(value->count)))
            return true;
    struct jm_garbling harm = jm_jdl_garbling(statement->id, value->text, place, NULL, NULL);
    const char *closing = value->kind == JM_UNQUOTED ? jm_str_chr(value->text, ']') : NULL;
    if (harm.rule == JM_RULE_QUOTE_IN_VALUE && jm_attributes[statement->id].type == JM_TYPE_ANY)
        harm.rule = NULL; /* they are deleted, from text that nothing reads */
    if (!harm.rule && closing)
        harm = describe(JM_RULE_BRACKET_IN_VALUE, closing);
    if (!harm.rule)
        return false;
    jm_jdl_flag(jdl, harm.rule, jm_value_span(value, harm.where), "%s %s",
                jm_jdl_brief(jdl, statement->name), harm.what)
        ->help = harm.help;
    return true;
}

void jm_jdl_flag_garbled(struct jm_jdl *jdl, const struct jm_statement *statement)
{
    const struct jm_value *value = &statement->value;
    struct jm_value list;

    if (jm_attributes[statement->id].type == JM_TYPE_LIST) {
        list = jm_value_as_list(value, jdl->arena);
        value = &list;
    }
    if (value->kind != JM_RECORD)
        flag_value(jdl, statement, value, JM_IN_TEXT);
}

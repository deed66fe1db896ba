/* Making directives of words, and saying what is wrong with one. */
#include "script/script.h"

struct jm_directive *jm_directive_add(struct jm_script *script, struct jm_script_part *part,
                                      const struct jm_script_option *option,
                                      const struct jm_script_word *word, size_t length)
{
    struct jm_arena *arena = script->source.arena;
    struct jm_str name = {word->text, length};
    struct jm_directive directive = {option, .value = "", .span = word->span, .amount = JM_UNSET,
                                     .most = JM_UNSET};

    directive.name = option ? option->name : jm_arena_copy(arena, name);
    if (word->span.n >= length && memcmp(word->span.p, name.p, length) == 0)
        directive.name_span = (struct jm_str){word->span.p, length};
    part->directives = jm_arena_grow(arena, part->directives, part->count, sizeof directive);
    part->directives[part->count] = directive;
    return &part->directives[part->count++];
}

void jm_directive_set(struct jm_directive *directive, const struct jm_script_word *word,
                      size_t offset)
{
    directive->value = word->text + offset;
    directive->cut = word->cut;
    directive->span = jm_str_range(directive->span.p, jm_str_end(word->span));
    if (word->span.n >= offset && memcmp(word->span.p, word->text, offset) == 0)
        directive->value_span = jm_str_after(word->span, offset);
}

struct jm_finding *jm_directive_flag(struct jm_script *script, const struct jm_directive *directive,
                                     const struct jm_rule *rule, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct jm_finding *finding = jm_vflag(&script->source, rule, directive->span, format, args);
    va_end(args);
    finding->field = directive->option ? directive->option->field : NULL;
    return finding;
}

void jm_directive_take_value(struct jm_script *script, struct jm_directive *directive,
                             size_t *index)
{
    const struct jm_script_word *next =
        *index + 1 < script->word_count ? &script->words[*index + 1] : NULL;
    bool is_option = next && next->span.p[0] == '-' && !jm_is_digit(next->text[1]) &&
                     (next->begins_line || next->text[1] == '-');
    struct jm_finding *finding = NULL;

    if (!next) {
        finding = jm_directive_flag(script, directive, JM_RULE_MISSING_VALUE, "%s has no value",
                                    directive->name);
        finding->effect = JM_INVALID;
    } else if (is_option) {
        finding =
            jm_directive_flag(script, directive, JM_RULE_MISSING_VALUE,
                              "%s has no value, so it takes the next option, '%s', as its value",
                              directive->name, jm_brief(next->span, script->source.arena));
    }
    if (finding)
        finding->help = "give it a value, or remove it";
    if (next && (!is_option || script->source.as_written))
        jm_directive_set(directive, &script->words[++*index], 0);
    else
        directive->is_faulty = true;
}

static bool differs_only_in_form(const char *typed, const char *meant)
{
    for (; *typed && *meant; typed++, meant++)
        if (jm_lower(*typed) != *meant && !(*typed == '_' && *meant == '-'))
            return false;
    return *typed == *meant;
}

void jm_directive_flag_unknown(struct jm_script *script, struct jm_directive *directive,
                               const char *meant, size_t *index)
{
    const struct jm_script_word *next = jm_script_neighbour(script, *index);
    const char *name = jm_brief(jm_str_of(directive->name), script->source.arena);
    const char *program = script->dialect->program;

    if (!*directive->value && next && next->text[0] != '-')
        jm_directive_set(directive, &script->words[++*index], 0);
    if (!meant) {
        jm_directive_flag(script, directive, JM_RULE_UNKNOWN_OPTION,
                          "jm does not know %s as an option of %s", name, program)
            ->help = "it is refused, unless your site or a newer release adds it";
        return;
    }
    struct jm_finding *finding = jm_directive_flag(script, directive, JM_RULE_WRONG_OPTION,
                                                   "%s has no option %s", program, name);
    if (*meant)
        jm_finding_help(&script->source, finding, "did you mean %s?", meant);
    if (*meant && directive->name_span.p && jm_str_starts(jm_str_of(meant), "--"))
        jm_finding_fix(finding, directive->name_span, meant)->unsafe =
            !differs_only_in_form(directive->name, meant);
}

struct jm_finding *jm_script_flag_stray(struct jm_script *script, size_t *index)
{
    const struct jm_script_word *first = &script->words[*index], *next;

    while ((next = jm_script_neighbour(script, *index)) && next->text[0] != '-')
        ++*index;
    struct jm_str span = jm_str_range(first->span.p, jm_str_end(script->words[*index].span));
    struct jm_finding *finding =
        jm_flag(&script->source, JM_RULE_STRAY_WORD, span, "'%s' is neither an option nor a value",
                jm_brief(span, script->source.arena));
    finding->help = first->begins_line
                        ? "an option begins with a dash, and a comment has a space after its #"
                        : "put a # before a comment, and quotes around a value with spaces";
    return finding;
}

static struct jm_str find_typographic_dash(struct jm_str text)
{
    while (text.n && !jm_typographic_dash(text))
        text = jm_str_after(text, 1);
    return (struct jm_str){text.p, jm_typographic_dash(text)};
}

struct jm_finding *jm_directive_refuse(struct jm_script *script, struct jm_directive *directive,
                                       const char *why, const char *mended)
{
    struct jm_str dash = find_typographic_dash(directive->value_span);
    struct jm_finding *finding =
        jm_directive_flag(script, directive, dash.n ? JM_RULE_TYPOGRAPHIC : JM_RULE_OPTION_VALUE,
                          "%s refuses '%s' for %s: %s", script->dialect->program,
                          jm_brief(jm_str_of(directive->value), script->source.arena),
                          directive->name, dash.n ? "it has a typographic dash" : why);

    directive->is_faulty = true;
    if (dash.n)
        return jm_finding_fix(finding, dash, "-");
    if (mended)
        jm_finding_help(&script->source, finding, "write %s", mended);
    if (mended && directive->value_span.n)
        jm_finding_fix(finding, directive->value_span, mended);
    return finding;
}

void jm_directive_guess(struct jm_finding *finding, const struct jm_directive *directive,
                        const char *value)
{
    if (directive->value_span.n && !finding->edit_count)
        jm_finding_guess(finding, directive->value_span, value);
}

void jm_directive_read_count(struct jm_script *script, struct jm_directive *directive)
{
    int64_t count;

    if (jm_str_int(jm_str_trim(jm_str_of(directive->value)), &count) && count > 0 &&
        count <= INT32_MAX)
        directive->amount = count;
    else
        jm_directive_refuse(script, directive, "it takes a whole number above 0", NULL);
}

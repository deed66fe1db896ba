#include "finding/finding.h"

#include "base/term.h"

/* Beyond this many findings about one source, only those that stop its reading are kept. */
enum { MOST_FINDINGS = 50000, BRIEF_BYTES = 70 };

const char *const jm_severity_names[JM_SEVERITY_COUNT] = {"note", "warning", "error"};

const struct jm_rule *jm_rule_find(const struct jm_rule *const *rules, struct jm_str id)
{
    while (*rules && !jm_str_is_nocase(id, (*rules)->id))
        rules++;
    return *rules;
}

static bool is_known(const struct jm_source *source, const struct jm_rule *rule, struct jm_str span)
{
    for (size_t i = 0; i < source->finding_count; i++)
        if (source->findings[i].rule == rule && source->findings[i].span.p == span.p)
            return true;
    return false;
}

struct jm_finding *jm_vflag(struct jm_source *source, const struct jm_rule *rule,
                            struct jm_str span, const char *format, va_list args)
{
    static struct jm_finding unkept;
    struct jm_finding finding = {rule, rule->severity, rule->effect, .span = span};

    if ((source->finding_count >= MOST_FINDINGS && finding.effect < JM_SUSPECT && span.p) ||
        (source->repeating && is_known(source, rule, span))) {
        unkept = finding;
        return &unkept;
    }
    finding.message = jm_arena_vprintf(source->arena, format, args);
    source->findings =
        jm_arena_grow(source->arena, source->findings, source->finding_count, sizeof finding);
    source->findings[source->finding_count] = finding;
    return &source->findings[source->finding_count++];
}

struct jm_finding *jm_flag(struct jm_source *source, const struct jm_rule *rule, struct jm_str span,
                           const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct jm_finding *finding = jm_vflag(source, rule, span, format, args);
    va_end(args);
    return finding;
}

struct jm_finding *jm_finding_fix(struct jm_finding *finding, struct jm_str span, const char *text)
{
    finding->edits[finding->edit_count++] = (struct jm_edit){span, text};
    return finding;
}

struct jm_finding *jm_finding_guess(struct jm_finding *finding, struct jm_str span,
                                    const char *text)
{
    finding->unsafe = true;
    return jm_finding_fix(finding, span, text);
}

struct jm_finding *jm_finding_help(struct jm_source *source, struct jm_finding *finding,
                                   const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (finding->message) /* else it was not kept */
        finding->help = jm_arena_vprintf(source->arena, format, args);
    va_end(args);
    return finding;
}

const char *jm_finding_sentence(const struct jm_finding *finding, struct jm_arena *arena)
{
    return jm_arena_printf(arena, "%s%s%s [%s]", finding->message, finding->help ? "; " : "",
                           finding->help ? finding->help : "", finding->rule->id);
}

const char *jm_brief(struct jm_str text, struct jm_arena *arena)
{
    if (text.n <= BRIEF_BYTES)
        return jm_arena_copy(arena, text);
    for (text.n = BRIEF_BYTES; text.n && (text.p[text.n] & 0xC0) == 0x80;)
        text.n--;
    return jm_arena_printf(arena, "%.*s...", JM_STR_ARG(text));
}

struct jm_position jm_source_position(const struct jm_source *source, const char *at)
{
    struct jm_position position = {.line = source->line};
    const char *start = source->text.p;

    for (const char *c = start; c < at; c++) {
        if (*c == '\n' || (*c == '\r' && c[1] != '\n')) {
            position.line++;
            start = c + 1;
        }
    }
    if (start < at && strncmp(start, JM_BOM, strlen(JM_BOM)) == 0)
        start = JM_MIN(at, start + strlen(JM_BOM));
    position.column = 1 + jm_text_width(jm_str_range(start, at));
    position.text = (struct jm_str){start, strcspn(start, "\r\n")};
    return position;
}

const char *jm_source_newline(const struct jm_source *source)
{
    const char *end = source->text.p + strcspn(source->text.p, "\r\n");

    if (*end != '\r')
        return "\n";
    return end[1] == '\n' ? "\r\n" : "\r";
}

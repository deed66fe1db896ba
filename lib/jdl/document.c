#include "jdl/document.h"

#include "base/term.h"

/* Beyond this many findings about one JDL, only those that stop its reading are kept. */
enum { MOST_FINDINGS = 50000, BRIEF_BYTES = 70 };

static bool is_known(const struct jm_jdl *jdl, enum jm_rule_id rule, struct jm_str span)
{
    for (size_t i = 0; i < jdl->finding_count; i++)
        if (jdl->findings[i].rule == rule && jdl->findings[i].span.p == span.p)
            return true;
    return false;
}

struct jm_finding *jm_jdl_flag(struct jm_jdl *jdl, enum jm_rule_id rule, struct jm_str span,
                               const char *format, ...)
{
    static struct jm_finding unkept;
    struct jm_finding finding = {rule, jm_rules[rule].severity, jm_rules[rule].effect, span};
    va_list args;

    if ((jdl->finding_count >= MOST_FINDINGS && finding.effect != JM_UNREADABLE) ||
        (jdl->repeating && is_known(jdl, rule, span))) {
        unkept = finding;
        return &unkept;
    }
    va_start(args, format);
    finding.message = jm_arena_vprintf(jdl->arena, format, args);
    va_end(args);
    jdl->findings = jm_arena_grow(jdl->arena, jdl->findings, jdl->finding_count, sizeof finding);
    jdl->findings[jdl->finding_count] = finding;
    return &jdl->findings[jdl->finding_count++];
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

bool jm_finding_blocks(const struct jm_jdl *jdl, const struct jm_finding *finding)
{
    bool as_written = jdl->literal && !jdl->known[JM_ATTR_JobID];

    return finding->effect == JM_UNREADABLE ||
           (as_written && finding->effect != JM_READABLE && finding->severity == JM_ERROR);
}

struct jm_str jm_value_span(const struct jm_value *value, struct jm_str part)
{
    uintptr_t offset = (uintptr_t)part.p - (uintptr_t)value->span.p;

    return offset < value->span.n ? part : value->span;
}

static void flatten(const struct jm_value *value, struct jm_value *list, struct jm_arena *arena)
{
    for (size_t i = 0; i < value->count; i++) {
        struct jm_value item = value->items[i];
        item.text = jm_str_trim(item.text);
        if (item.kind == JM_BRACED)
            flatten(&item, list, arena);
        else if (item.text.n)
            jm_value_add(list, item, arena);
    }
}

static bool is_flat(const struct jm_value *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].text.n || jm_str_trim(list->items[i].text).n != list->items[i].text.n)
            return false;
    return true;
}

struct jm_value jm_value_as_list(const struct jm_value *value, struct jm_arena *arena)
{
    struct jm_value list = {.kind = JM_BRACED, .span = value->span};
    struct jm_str rest = value->text, piece;

    if (value->kind == JM_BRACED && is_flat(value))
        return *value;
    flatten(value, &list, arena);
    while (jm_str_cut(&rest, ',', &piece)) {
        piece = jm_str_trim(piece);
        if (piece.n)
            jm_value_add(&list, (struct jm_value){value->kind, jm_value_span(value, piece), piece},
                         arena);
    }
    return list;
}

bool jm_jdl_is_in_force(const struct jm_jdl *jdl, enum jm_attribute_id id)
{
    const struct jm_statement *first =
        jm_attributes[id].flags & JM_FALLBACK ? jm_jdl_get(jdl, id - 1) : NULL;

    return !first ||
           (id == JM_ATTR_BannedSite && !jm_value_as_list(&first->value, jdl->arena).count);
}

struct jm_str jm_value_as_text(const struct jm_value *value, struct jm_arena *arena)
{
    struct jm_list texts = {0};

    if (value->kind != JM_BRACED)
        return value->text;
    struct jm_value list = jm_value_as_list(value, arena);
    for (size_t i = 0; i < list.count; i++)
        jm_list_add(&texts, arena, jm_arena_copy(arena, list.items[i].text));
    return jm_str_of(jm_list_join(&texts, arena, ", "));
}

const char *jm_jdl_brief(const struct jm_jdl *jdl, struct jm_str text)
{
    if (text.n <= BRIEF_BYTES)
        return jm_arena_copy(jdl->arena, text);
    for (text.n = BRIEF_BYTES; text.n && (text.p[text.n] & 0xC0) == 0x80;)
        text.n--;
    return jm_arena_printf(jdl->arena, "%.*s...", JM_STR_ARG(text));
}

struct jm_str jm_statement_extent(const struct jm_jdl *jdl, const struct jm_statement *statement)
{
    if (!jdl->source.p) /* the statements of --set stand in no file */
        return statement->name;
    const char *from = statement->name.p, *to = statement->end + strspn(statement->end, " \t");

    while (from > jdl->source.p && (from[-1] == ' ' || from[-1] == '\t'))
        from--;
    if ((from > jdl->source.p && !jm_is_line_end(from[-1])) || !jm_is_line_end(*to))
        return jm_str_range(statement->name.p, to);
    return jm_str_range(from, to + 1 + (to[0] == '\r' && to[1] == '\n'));
}

struct jm_position jm_jdl_position(const struct jm_jdl *jdl, const char *at)
{
    struct jm_position place = {.line = jdl->line};
    const char *start = jdl->source.p;

    for (const char *c = start; c < at; c++) {
        if (*c == '\n' || (*c == '\r' && c[1] != '\n')) {
            place.line++;
            start = c + 1;
        }
    }
    if (start < at && strncmp(start, JM_BOM, strlen(JM_BOM)) == 0)
        start = JM_MIN(at, start + strlen(JM_BOM));
    place.column = 1 + jm_text_width(jm_str_range(start, at));
    place.text = (struct jm_str){start, strcspn(start, "\r\n")};
    return place;
}

const char *jm_jdl_newline(const struct jm_jdl *jdl)
{
    const char *end = jdl->source.p + strcspn(jdl->source.p, "\r\n");

    return *end != '\r' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
}

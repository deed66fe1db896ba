#include "jdl/document.h"

#define RULE JM_DEFINE_RULE
#include "jdl/rules.def"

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

bool jm_value_has_empty_item(const struct jm_value *value)
{
    struct jm_str rest = value->text, piece;

    for (size_t i = 0; i < value->count; i++)
        if (value->items[i].kind != JM_BRACED && !jm_str_trim(value->items[i].text).n)
            return true;
    if (!jm_str_chr(rest, ','))
        return false;
    while (jm_str_cut(&rest, ',', &piece))
        if (!jm_str_trim(piece).n)
            return true;
    return false;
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

struct jm_str jm_statement_extent(const struct jm_jdl *jdl, const struct jm_statement *statement)
{
    if (!jdl->source.text.p) /* the statements of --set stand in no file */
        return statement->name;
    const char *from = statement->name.p, *to = statement->end + strspn(statement->end, " \t");

    while (from > jdl->source.text.p && (from[-1] == ' ' || from[-1] == '\t'))
        from--;
    if ((from > jdl->source.text.p && !jm_is_line_end(from[-1])) || !jm_is_line_end(*to))
        return jm_str_range(statement->name.p, to);
    return jm_str_range(from, to + 1 + (to[0] == '\r' && to[1] == '\n'));
}

const char *jm_statement_field(const struct jm_jdl *jdl, const struct jm_statement *statement)
{
    const char *name = jm_attributes[jm_attribute_main(statement->id)].name;

    return name ? name : jm_arena_copy(jdl->arena, statement->name);
}

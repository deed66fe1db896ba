#include "base/list.h"

void jm_list_add_all(struct jm_list *list, struct jm_arena *arena, const char *const *items)
{
    for (; items && *items; items++)
        jm_list_add(list, arena, *items);
}

void jm_list_add_once(struct jm_list *list, struct jm_arena *arena, const char *item)
{
    if (!jm_list_has(list, item))
        jm_list_add(list, arena, item);
}

void jm_list_split(struct jm_list *list, struct jm_arena *arena, struct jm_str text)
{
    for (struct jm_str piece; jm_str_cut(&text, ',', &piece);) {
        piece = jm_str_trim(piece);
        if (piece.n)
            jm_list_add(list, arena, jm_arena_copy(arena, piece));
    }
}

struct jm_list jm_list_copy(const struct jm_list *list, struct jm_arena *arena)
{
    struct jm_list copy = {0};

    for (size_t i = 0; i < list->count; i++)
        jm_list_add(&copy, arena, jm_arena_strdup(arena, list->items[i]));
    return copy;
}

void jm_list_remove(struct jm_list *list, size_t index)
{
    memmove(list->items + index, list->items + index + 1,
            (list->count-- - index) * sizeof *list->items);
}

static bool has(const struct jm_list *list, const char *item,
                int (*compare)(const char *, const char *))
{
    for (size_t i = 0; i < list->count; i++)
        if (compare(list->items[i], item) == 0)
            return true;
    return false;
}

bool jm_list_has(const struct jm_list *list, const char *item)
{
    return has(list, item, strcmp);
}

bool jm_list_has_nocase(const struct jm_list *list, const char *item)
{
    return has(list, item, strcasecmp);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void jm_list_sort(struct jm_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_bytes);
}

char *jm_list_join(const struct jm_list *list, struct jm_arena *arena, const char *separator)
{
    size_t size = 1;

    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + strlen(separator);
    char *text = jm_arena_alloc(arena, size), *end = text;
    *end = '\0';
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return text;
}

char *jm_list_brief(const struct jm_list *list, struct jm_arena *arena, size_t most)
{
    struct jm_list shown = {list->items, JM_MIN(list->count, most)};
    char *text = jm_list_join(&shown, arena, ", ");

    if (list->count <= most)
        return text;
    return jm_arena_printf(arena, "%s and %zu more", text, list->count - most);
}

bool jm_commas_hold(const char *value, const char *item)
{
    for (struct jm_str rest = jm_str_of(value), piece; jm_str_cut(&rest, ',', &piece);)
        if (jm_str_is(jm_str_trim(piece), item))
            return true;
    return false;
}

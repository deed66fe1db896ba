/* A list of strings in an arena. Start with {0}. The strings are borrowed unless said otherwise. */
#ifndef JM_BASE_LIST_H
#define JM_BASE_LIST_H

#include "base/arena.h"
#include "base/buf.h"

struct jm_list {
    const char **items; /* a NULL follows the last, so a list that is not empty is an argv */
    size_t count;
};

static inline void jm_list_add(struct jm_list *list, struct jm_arena *arena, const char *item)
{
    list->items = jm_arena_grow(arena, list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
}

/* A list with no item that can still serve as an argv. */
static inline struct jm_list jm_list_empty(struct jm_arena *arena)
{
    return (struct jm_list){jm_arena_array(arena, 4, sizeof(const char *))};
}

/* Add the ITEMS up to a NULL. ITEMS may be NULL. */
void jm_list_add_all(struct jm_list *list, struct jm_arena *arena, const char *const *items);

/* Add ITEM unless it is there. */
void jm_list_add_once(struct jm_list *list, struct jm_arena *arena, const char *item);

/* Add copies of the pieces of TEXT between commas, trimmed, but for the empty ones. */
void jm_list_split(struct jm_list *list, struct jm_arena *arena, struct jm_str text);

/* A list of its own, with copies of the strings. */
struct jm_list jm_list_copy(const struct jm_list *list, struct jm_arena *arena);

/* Take out the item at INDEX, keeping the order. */
void jm_list_remove(struct jm_list *list, size_t index);

bool jm_list_has(const struct jm_list *list, const char *item);
bool jm_list_has_nocase(const struct jm_list *list, const char *item);

/* Whether ITEM, in that case, is among the comma-separated items of VALUE, which may be NULL. */
bool jm_commas_hold(const char *value, const char *item);
void jm_list_sort(struct jm_list *list);

/* The items with SEPARATOR between them. */
char *jm_list_join(const struct jm_list *list, struct jm_arena *arena, const char *separator);

/* For a message: "a, b, c and 7 more", with at most MOST names. */
char *jm_list_brief(const struct jm_list *list, struct jm_arena *arena, size_t most);

/* The item that WORD is most likely a typo for, or NULL if none is near. */
const char *jm_list_nearest(const struct jm_list *list, const char *word);

/* The same, where a typo is at most so many EDITS. */
const char *jm_list_within(const struct jm_list *list, struct jm_str typed, size_t edits);

/* For a message about an unknown WORD: "did you mean 'x'?", else "choose from a, b, c". */
char *jm_list_hint(const struct jm_list *list, struct jm_arena *arena, const char *word);

#endif

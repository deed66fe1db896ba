#include "base/list.h"

enum { LONGEST_COMPARED = 80, CHOICES_SHOWN = 24 };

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

/* Insertions, deletions, changes and swaps of neighbours that turn A into B, whatever the case;
 * TOO_FAR as soon as that many are sure to be needed. */
static size_t edit_distance(struct jm_str a, struct jm_str b, size_t too_far)
{
    unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];

    for (size_t i = 0; i <= a.n; i++) {
        size_t least = too_far;
        for (size_t j = 0; j <= b.n; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (jm_lower(a.p[i - 1]) != jm_lower(b.p[j - 1]));
                best = JM_MIN(best, JM_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && jm_lower(a.p[i - 1]) == jm_lower(b.p[j - 2]) &&
                jm_lower(a.p[i - 2]) == jm_lower(b.p[j - 1]))
                best = JM_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
            least = JM_MIN(least, cost[i][j]);
        }
        if (least == too_far)
            return too_far;
    }
    return cost[a.n][b.n];
}

const char *jm_list_within(const struct jm_list *list, struct jm_str typed, size_t edits)
{
    size_t too_far = 1 + edits;
    const char *nearest = NULL;

    for (size_t i = 0; i < list->count; i++) {
        struct jm_str item = jm_str_of(list->items[i]);
        size_t longer = JM_MAX(item.n, typed.n), shorter = JM_MIN(item.n, typed.n);
        if (longer > LONGEST_COMPARED || longer - shorter >= too_far)
            continue;
        size_t distance = edit_distance(typed, item, too_far);
        if (distance < too_far) {
            too_far = distance;
            nearest = item.p;
        }
    }
    return nearest;
}

const char *jm_list_nearest(const struct jm_list *list, const char *word)
{
    return jm_list_within(list, jm_str_of(word), JM_MIN(3, (strlen(word) + 1) / 4));
}

char *jm_list_hint(const struct jm_list *list, struct jm_arena *arena, const char *word)
{
    const char *nearest = jm_list_nearest(list, word);

    if (nearest)
        return jm_arena_printf(arena, "did you mean '%s'?", nearest);
    if (!list->count)
        return jm_arena_strdup(arena, "there are none");
    return jm_arena_printf(arena, "choose from %s", jm_list_brief(list, arena, CHOICES_SHOWN));
}

bool jm_commas_hold(const char *value, const char *item)
{
    for (struct jm_str rest = jm_str_of(value), piece; jm_str_cut(&rest, ',', &piece);)
        if (jm_str_is(jm_str_trim(piece), item))
            return true;
    return false;
}

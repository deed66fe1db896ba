/* "Did you mean ...?": finding the item of a list that a mistyped word is nearest to. */
#include "base/list.h"

enum { LONGEST_COMPARED = 80, CHOICES_SHOWN = 24 };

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

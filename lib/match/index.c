#include "match/index.h"

enum { MOST_NAME_BYTES = 4 << 20, BYTES_OF_AN_ENTRY = 128 };

static jm_bits *new_set(const struct jm_index *index, struct jm_arena *arena)
{
    return jm_arena_array(arena, index->words, sizeof(jm_bits));
}

static int by_amount(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

const int64_t *jm_index_amounts(struct jm_index *index, enum jm_criterion check)
{
    if (!index->of[check].amounts) {
        index->of[check].amounts = jm_arena_array(&index->arena, index->count, sizeof(int64_t));
        for (size_t i = 0; i < index->count; i++)
            index->of[check].amounts[i] = index->offers[i].of[check].amount;
    }
    return index->of[check].amounts;
}

static void list_levels(struct jm_index *index, enum jm_criterion check)
{
    int64_t *levels = jm_arena_array(&index->arena, index->count, sizeof *levels);
    size_t count = 0;

    memcpy(levels, jm_index_amounts(index, check), index->count * sizeof *levels);
    qsort(levels, index->count, sizeof *levels, by_amount);
    for (size_t i = 0; i < index->count; i++)
        if (!count || levels[i] != levels[count - 1])
            levels[count++] = levels[i];
    index->of[check].levels = levels;
    index->of[check].level_count = count;
    index->of[check].at_level = jm_arena_array(&index->arena, count + 1, sizeof(jm_bits *));
}

void jm_index_init(struct jm_index *index, const struct jm_offer *offers, size_t count)
{
    *index = (struct jm_index){.offers = offers, .count = count, .words = count / 64 + 1};
    index->all = new_set(index, &index->arena);
    index->scratch = new_set(index, &index->arena);
    JM_EACH_CHECK (check, JM_ALL_CHECKS)
        index->of[check].picky = new_set(index, &index->arena);
    for (size_t i = 0; i < count; i++) {
        jm_bits_add(index->all, i);
        index->checks |= ~offers[i].takes_any & JM_ALL_CHECKS;
        JM_EACH_CHECK (check, ~offers[i].takes_any & JM_ALL_CHECKS)
            jm_bits_add(index->of[check].picky, i);
    }
}

void jm_index_release(struct jm_index *index)
{
    jm_arena_release(&index->arena);
    jm_arena_release(&index->names);
}

/* The offers that pass CHECK for a job that asks only for TERMS. */
static jm_bits *ask_each(const struct jm_index *index, enum jm_criterion check,
                         struct jm_terms terms, struct jm_arena *arena)
{
    jm_bits *set = new_set(index, arena);
    struct jm_need need = {0};

    need.of[check] = terms;
    for (size_t i = 0; i < index->count; i++)
        if (jm_offer_passes(&index->offers[i], &need, check))
            jm_bits_add(set, i);
    return set;
}

/* It lasts until the next call. */
static const jm_bits *with_name(struct jm_index *index, enum jm_criterion check, const char *name)
{
    struct jm_str key = jm_str_of(name);
    jm_bits *set = jm_map_get(&index->of[check].by_name, key);

    if (set)
        return set;
    index->name_bytes += BYTES_OF_AN_ENTRY + key.n + index->words * sizeof *set;
    if (index->name_bytes > MOST_NAME_BYTES) {
        JM_EACH_CHECK (each, JM_ALL_CHECKS)
            index->of[each].by_name = (struct jm_map){0};
        jm_arena_reset(&index->names);
        index->name_bytes = 0;
    }
    set = ask_each(index, check, (struct jm_terms){.names = {&name, 1}}, &index->names);
    return *jm_map_slot(&index->of[check].by_name, &index->names, key) = set;
}

/* All amounts between two levels have the same answer. */
static const jm_bits *with_amount(struct jm_index *index, enum jm_criterion check, int64_t amount)
{
    if (!index->of[check].levels)
        list_levels(index, check);
    size_t low = 0, high = index->of[check].level_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (index->of[check].levels[middle] < amount)
            low = middle + 1;
        else
            high = middle;
    }
    jm_bits **set = &index->of[check].at_level[low];
    if (!*set)
        *set = ask_each(index, check, (struct jm_terms){.amount = amount}, &index->arena);
    return *set;
}

/* The offers that have any of NAMES. It lasts until the next call. */
static const jm_bits *with_one_of(struct jm_index *index, enum jm_criterion check,
                                  const struct jm_list *names)
{
    jm_bits *restrict all = index->scratch;
    size_t words = index->words;

    if (names->count == 1)
        return with_name(index, check, names->items[0]);
    memset(all, 0, words * sizeof *all);
    for (size_t i = 0; i < names->count; i++) {
        const jm_bits *one = with_name(index, check, names->items[i]);
        for (size_t w = 0; w < words; w++)
            all[w] |= one[w];
    }
    return all;
}

/* Return whether any member is left. */
static bool intersect(jm_bits *restrict set, const jm_bits *other, size_t words)
{
    jm_bits left = 0;

    for (size_t w = 0; w < words; w++)
        left |= set[w] &= other[w];
    return left;
}

/* A rule of its own is asked of each offer that is still in SET and might fail it. */
static void ask_doubtful(struct jm_index *index, const struct jm_need *need,
                         enum jm_criterion check, jm_bits *set)
{
    const jm_bits *doubtful = index->of[check].picky;

    if (check == JM_CHECK_BANNED_SITES && !jm_need_asks(need, check))
        return;
    if (check == JM_CHECK_BANNED_SITES)
        doubtful = with_one_of(index, JM_CHECK_SITE, &need->of[check].names);
    for (size_t w = 0; w < index->words; w++)
        for (jm_bits left = set[w] & doubtful[w]; left; left &= left - 1)
            if (!jm_offer_passes(&index->offers[w * 64 + (size_t)__builtin_ctzll(left)], need,
                                 check))
                set[w] &= ~(left & -left);
}

static jm_bits *passing(struct jm_index *index, const struct jm_need *need, unsigned checks,
                        struct jm_arena *arena)
{
    size_t words = index->words, size = words * sizeof(jm_bits);
    jm_bits *set = memcpy(jm_arena_alloc(arena, size), index->all, size);

    JM_EACH_CHECK (check, checks & index->checks) {
        const struct jm_terms *terms = &need->of[check];
        if (jm_criteria[check].kind == JM_OTHER)
            ask_doubtful(index, need, check, set);
        else if (!terms->names.count && terms->amount)
            intersect(set, with_amount(index, check, terms->amount), words);
        else if (terms->names.count && jm_criteria[check].kind == JM_ONE_OF)
            intersect(set, with_one_of(index, check, &terms->names), words);
        else
            for (size_t i = 0; i < terms->names.count; i++)
                if (!intersect(set, with_name(index, check, terms->names.items[i]), words))
                    break;
    }
    return set;
}

jm_bits *jm_index_fits(struct jm_index *index, const struct jm_need *need, struct jm_arena *arena)
{
    jm_bits *set = passing(index, need, JM_ALL_CHECKS, arena);

    if (index->checks & JM_CHECK_BIT(OWNER))
        JM_EACH_BIT (i, index, index->of[JM_CHECK_OWNER].picky)
            if (index->offers[i].rules->skips_checks(&index->offers[i], need))
                jm_bits_add(set, i);
    return set;
}

unsigned *jm_index_failures(struct jm_index *index, const struct jm_need *need,
                            struct jm_arena *arena)
{
    unsigned *failures = jm_arena_array(arena, index->count, sizeof *failures);
    const jm_bits *fits = jm_index_fits(index, need, arena);

    JM_EACH_CHECK (check, index->checks) {
        const jm_bits *passes = passing(index, need, 1U << check, arena);
        for (size_t w = 0; w < index->words; w++)
            for (jm_bits left = index->all[w] & ~passes[w] & ~fits[w]; left; left &= left - 1)
                failures[w * 64 + (size_t)__builtin_ctzll(left)] |= 1U << check;
    }
    return failures;
}

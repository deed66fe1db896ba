/* jm_offer_passes() for many offers at once. For each name and amount that jobs ask for, it keeps
 * the set of offers that pass, so that a job costs a few words of logic and not a pass over them
 * all.
 */
#ifndef JM_MATCH_INDEX_H
#define JM_MATCH_INDEX_H

#include "match/check.h"

/* A set of offers has a bit for each, in index->words words. */
typedef uint64_t jm_bits;

struct jm_index {
    const struct jm_offer *offers;
    size_t count, words;
    unsigned checks; /* those that some offer can fail */
    struct {
        jm_bits *picky;   /* the offers that can fail it */
        int64_t *amounts; /* of each offer */
        int64_t *levels;  /* the amounts on offer, rising */
        jm_bits **at_level;
        size_t level_count;
        struct jm_map by_name;
    } of[JM_CHECKS];
    jm_bits *all, *scratch;
    struct jm_arena arena, names; /* the second is emptied when it grows large */
    size_t name_bytes;
};

/* OFFERS are borrowed. */
void jm_index_init(struct jm_index *index, const struct jm_offer *offers, size_t count);
void jm_index_release(struct jm_index *index);

/* The set, in ARENA, of the offers that take the job. */
jm_bits *jm_index_fits(struct jm_index *index, const struct jm_need *need, struct jm_arena *arena);

/* For each offer, the checks that the job fails there. */
unsigned *jm_index_failures(struct jm_index *index, const struct jm_need *need,
                            struct jm_arena *arena);

/* The amount that each offer has for CHECK, side by side, which is faster to pass over. */
const int64_t *jm_index_amounts(struct jm_index *index, enum jm_criterion check);

/* Sums of 2, 4 and then 8 bits. On plain x86-64, __builtin_popcount() would be a call. */
static inline int jm_count_bits(jm_bits bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

static inline void jm_bits_add(jm_bits *set, size_t bit)
{
    set[bit / 64] |= (jm_bits)1 << bit % 64;
}

static inline bool jm_bits_has(const jm_bits *set, size_t bit)
{
    return set[bit / 64] >> bit % 64 & 1;
}

/* The first member of SET from FROM on; index->count if there is none. */
static inline size_t jm_bits_next(const struct jm_index *index, const jm_bits *set, size_t from)
{
    for (; from < index->count; from = (from | 63) + 1)
        if (set[from / 64] >> from % 64)
            return from + (size_t)__builtin_ctzll(set[from / 64] >> from % 64);
    return index->count;
}

#define JM_EACH_BIT(bit, index, set)                                       \
    for (size_t bit = jm_bits_next(index, set, 0); (bit) < (index)->count; \
         (bit) = jm_bits_next(index, set, (bit) + 1))

#endif

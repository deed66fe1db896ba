/* Needs and offers in the user's terms. All text lives in ARENA. */
#ifndef JM_MATCH_WORDS_H
#define JM_MATCH_WORDS_H

#include "match/pool.h"

enum { JM_NAMES_SHOWN = 4 }; /* in a sentence; the rest are counted */

/* "16 GiB", "4 cores", "EL8 or EL9". */
const char *jm_words_of_need(const struct jm_pool *pool, const struct jm_need *need,
                             enum jm_criterion check, struct jm_arena *arena);
const char *jm_words_of_offer(const struct jm_pool *pool, const struct jm_offer *offer,
                              const struct jm_need *need, enum jm_criterion check,
                              struct jm_arena *arena);

/* "memory (needs 16 GiB; it has 7.8 GiB)" */
const char *jm_words_of_failure(const struct jm_pool *pool, const struct jm_offer *offer,
                                const struct jm_need *need, enum jm_criterion check,
                                struct jm_arena *arena);

/* The time that WORK takes at OFFER ("2.6 h"); NULL if its power is not known. */
const char *jm_words_of_work(const struct jm_offer *offer, int64_t work, struct jm_arena *arena);

/* The tags of NEED that OFFER lacks. */
struct jm_list jm_tags_lacking(const struct jm_offer *offer, const struct jm_need *need,
                               struct jm_arena *arena);

#endif

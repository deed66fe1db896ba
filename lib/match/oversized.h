/* Jobs that draw pilots to a queue although a smaller one of the same CE would do, and the
 * RequiredTag that keeps them away. */
#ifndef JM_MATCH_OVERSIZED_H
#define JM_MATCH_OVERSIZED_H

#include "match/pool.h"

enum { JM_MOST_REMEDIES = 4 };

/* A tag that the queue might require, and what the jobs so far would do then. */
struct jm_remedy {
    const char *tag;
    int64_t still_oversized;
    int64_t shut_out; /* jobs that need the queue, but lack the tag */
};

struct jm_load {
    int64_t jobs, oversized;
    int64_t memory, cores;
    size_t first, end; /* the places of its CE's queues, if one of them is smaller; else equal */
    struct jm_remedy remedies[JM_MOST_REMEDIES];
    size_t remedy_count;
};

/* A load of no jobs for each resource of POOL, in its arena. */
struct jm_load *jm_loads_of(struct jm_pool *pool);

/* Count JOBS that have the TAGS (with those that the system adds) and fit the set of offers FITS.
 */
void jm_loads_add(struct jm_load *loads, const struct jm_pool *pool, const jm_bits *fits,
                  const struct jm_list *tags, int64_t jobs);

/* The change to the queue at PLACE that best stops its oversized jobs; NULL if it has none. */
struct jm_advice *jm_load_advice(const struct jm_load *loads, struct jm_pool *pool, size_t place,
                                 struct jm_arena *arena);

#endif

/* A hash table from bytes to a pointer. Start with {0}, or {.nocase = true} to ignore case. */
#ifndef JM_BASE_MAP_H
#define JM_BASE_MAP_H

#include "base/arena.h"

struct jm_map {
    struct jm_map_entry *entries;
    size_t count, room;
    bool nocase;
};

/* What is stored under KEY, or NULL. */
void *jm_map_get(const struct jm_map *map, struct jm_str key);

/* Where KEY's value is kept, until the next call; a new key holds NULL. The map and its copies of
 * the keys live in ARENA. */
void **jm_map_slot(struct jm_map *map, struct jm_arena *arena, struct jm_str key);

#endif

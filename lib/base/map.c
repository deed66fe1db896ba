#include "base/map.h"

struct jm_map_entry {
    struct jm_str key; /* key.p is NULL in a free entry */
    uint64_t hash;
    void *value;
};

static uint64_t hash_of(const struct jm_map *map, struct jm_str key)
{
    /* Setting bit 5 of each byte makes the two cases of a letter hash alike. */
    const uint64_t fold = map->nocase ? 0x2020202020202020 : 0, odd = 0x9E3779B97F4A7C15;
    uint64_t hash = key.n, word;

    for (; key.n >= sizeof word; key = jm_str_after(key, sizeof word)) {
        memcpy(&word, key.p, sizeof word);
        hash = (hash ^ (word | fold)) * odd;
        hash ^= hash >> 32;
    }
    for (word = 0; key.n; key.n--)
        word = word << 8 | (unsigned char)key.p[key.n - 1];
    hash = (hash ^ (word | fold)) * odd;
    return (hash ^ hash >> 32) * odd >> 24;
}

static struct jm_map_entry *find(const struct jm_map *map, struct jm_str key, uint64_t hash)
{
    for (uint64_t i = hash;; i++) {
        struct jm_map_entry *entry = &map->entries[i & (map->room - 1)];
        if (!entry->key.p)
            return entry;
        if (entry->hash == hash &&
            (jm_str_same(key, entry->key) || (map->nocase && jm_str_is_nocase(key, entry->key.p))))
            return entry;
    }
}

void *jm_map_get(const struct jm_map *map, struct jm_str key)
{
    return map->count ? find(map, key, hash_of(map, key))->value : NULL;
}

static void enlarge(struct jm_map *map, struct jm_arena *arena)
{
    struct jm_map old = *map;

    map->room = JM_MAX(16, old.room * 2);
    map->entries = jm_arena_array(arena, map->room, sizeof *map->entries);
    for (size_t i = 0; i < old.room; i++)
        if (old.entries[i].key.p)
            *find(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

void **jm_map_slot(struct jm_map *map, struct jm_arena *arena, struct jm_str key)
{
    uint64_t hash = hash_of(map, key);

    if (map->count * 2 >= map->room)
        enlarge(map, arena);
    struct jm_map_entry *entry = find(map, key, hash);
    if (!entry->key.p) {
        *entry = (struct jm_map_entry){{jm_arena_copy(arena, key), key.n}, hash, NULL};
        map->count++;
    }
    return &entry->value;
}

#include "match/pool.h"

#include <fnmatch.h>

struct jm_pool *jm_pool_new(const struct jm_pool_type *type, const char *origin)
{
    struct jm_pool *pool = jm_alloc(1, sizeof *pool);

    pool->type = type;
    pool->origin = origin;
    pool->version = JM_UNSET;
    return pool;
}

void jm_pool_add(struct jm_pool *pool, struct jm_resource resource)
{
    pool->resources = jm_arena_grow(&pool->arena, pool->resources, pool->count, sizeof resource);
    resource.short_name = resource.short_name ? resource.short_name : resource.name;
    pool->resources[pool->count++] = resource;
}

void jm_pool_free(struct jm_pool *pool)
{
    if (!pool)
        return;
    jm_index_release(&pool->index);
    jm_index_release(&pool->pilots);
    jm_arena_release(&pool->arena);
    free(pool);
}

static bool is_at(const struct jm_resource *resource, const char *site)
{
    return resource->site && strcasecmp(resource->site, site) == 0;
}

static bool is_called(const struct jm_resource *resource, const char *pattern)
{
    return strcmp(pattern, resource->name) == 0 || fnmatch(pattern, resource->name, 0) == 0 ||
           fnmatch(pattern, resource->short_name, 0) == 0;
}

static int unknown(struct jm_pool *pool, bool is_site, const char *word, struct jm_error *err)
{
    struct jm_list names = {0};
    struct jm_map seen = {0};

    for (const struct jm_resource *r = pool->resources; r < pool->resources + pool->count; r++) {
        const char *name = strchr(word, '/') ? r->name : r->short_name;

        if (is_site)
            name = r->site;
        if (!name || !r->chosen || jm_map_get(&seen, jm_str_of(name)))
            continue;
        *jm_map_slot(&seen, &pool->arena, jm_str_of(name)) = &names;
        jm_list_add(&names, &pool->arena, name);
    }
    return jm_fail(err, JM_USAGE, "%s: no %s %s '%s'; %s", is_site ? "--site" : "--queue",
                   pool->type->noun, is_site ? "is at the site" : "is called", word,
                   jm_list_hint(&names, &pool->arena, word));
}

/* Of the chosen resources, keep those that one of the WORDS MEANS. A word that means none is an
 * error, unless LENIENT. */
static int narrow(struct jm_pool *pool, const struct jm_list *words, bool lenient,
                  bool (*means)(const struct jm_resource *, const char *), struct jm_error *err)
{
    bool *meant = jm_arena_array(&pool->arena, pool->count + 1, sizeof *meant);

    for (size_t w = 0; w < words->count; w++) {
        bool found = lenient;
        for (size_t i = 0; i < pool->count; i++)
            if (pool->resources[i].chosen && means(&pool->resources[i], words->items[w]))
                found = meant[i] = true;
        if (!found)
            return unknown(pool, means == is_at, words->items[w], err);
    }
    for (size_t i = 0; words->count && i < pool->count; i++)
        pool->resources[i].chosen = meant[i];
    return 0;
}

struct jm_pool *jm_pool_finish(struct jm_pool *pool, const struct jm_resource_filter *selection,
                               struct jm_error *err)
{
    size_t kept = 0, count = 0;

    for (size_t i = 0; i < pool->count; i++) {
        pool->resources[i].chosen = true;
        count += pool->resources[i].offer_count;
    }
    if (narrow(pool, &selection->sites, selection->may_be_absent, is_at, err) < 0 ||
        narrow(pool, &selection->patterns, selection->may_be_absent, is_called, err) < 0) {
        jm_pool_free(pool);
        return NULL;
    }
    struct jm_offer *offers = jm_arena_alloc(&pool->arena, count * sizeof *offers), *next = offers;
    for (size_t i = 0; i < pool->count; i++) {
        struct jm_resource resource = pool->resources[i];
        if (!resource.chosen && !selection->keep_others)
            continue;
        resource.offers = memcpy(next, resource.offers, resource.offer_count * sizeof *next);
        for (; next < resource.offers + resource.offer_count; next++)
            next->resource = kept;
        pool->resources[kept++] = resource;
    }
    pool->count = kept;
    jm_index_init(&pool->index, offers, (size_t)(next - offers));
    return pool;
}

/* Memory for many small things that end together, such as the parts of one job. Start with {0}. */
#ifndef JM_BASE_ARENA_H
#define JM_BASE_ARENA_H

#include "base/str.h"

struct jm_arena {
    struct jm_arena_block *block; /* the newest; it points to the older ones */
    char *next;
    size_t left;
};

/* Only for jm_arena_alloc(), which has aligned SIZE. */
void jm_arena_extend(struct jm_arena *arena, size_t size);

/* SIZE bytes, not cleared, aligned for pointers and 64-bit numbers. */
static inline void *jm_arena_alloc(struct jm_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena->next || size > arena->left)
        jm_arena_extend(arena, size);
    char *start = arena->next;
    arena->next += size;
    arena->left -= size;
    return start;
}

/* COUNT cleared items. */
static inline void *jm_arena_array(struct jm_arena *arena, size_t count, size_t size)
{
    return memset(jm_arena_alloc(arena, count * size), 0, count * size);
}

/* A copy of TEXT that ends in a NUL. */
static inline char *jm_arena_copy(struct jm_arena *arena, struct jm_str text)
{
    char *copy = jm_arena_alloc(arena, text.n + 1);

    if (text.n)
        memcpy(copy, text.p, text.n);
    copy[text.n] = '\0';
    return copy;
}

/* The same as a piece of text. {NULL, 0} stays as it is. */
static inline struct jm_str jm_arena_str(struct jm_arena *arena, struct jm_str text)
{
    return (struct jm_str){text.p ? jm_arena_copy(arena, text) : NULL, text.n};
}

/* Make room for one more item in ARRAY, which holds COUNT and only ever grew through this
 * function (or is NULL). Its room is implied: the next power of two, and at least 4. */
static inline void *jm_arena_grow(struct jm_arena *arena, void *array, size_t count, size_t size)
{
    if (!array)
        return jm_arena_alloc(arena, 4 * size);
    if (count < 4 || (count & (count - 1)))
        return array;
    return memcpy(jm_arena_alloc(arena, 2 * count * size), array, count * size);
}

/* NULL stays NULL. */
char *jm_arena_strdup(struct jm_arena *arena, const char *text);
char *jm_arena_printf(struct jm_arena *arena, const char *format, ...) JM_PRINTF(2, 3);
char *jm_arena_vprintf(struct jm_arena *arena, const char *format, va_list args) JM_PRINTF(2, 0);

/* The PARTS, up to a NULL, as one text. It spares printf for text that each job gets. */
char *jm_arena_join(struct jm_arena *arena, const char *const *parts);
#define JM_JOIN(arena, ...) jm_arena_join(arena, (const char *const[]){__VA_ARGS__, NULL})

/* Free everything that was allocated, but keep a block for the next round. */
void jm_arena_reset(struct jm_arena *arena);
void jm_arena_release(struct jm_arena *arena);

#endif

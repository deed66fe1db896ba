#include "base/arena.h"

enum { FIRST_BLOCK = 8 << 10, LARGEST_BLOCK = 1 << 20 };

struct jm_arena_block {
    struct jm_arena_block *older;
    size_t size;
    char bytes[];
};

void jm_arena_extend(struct jm_arena *arena, size_t size)
{
    size_t usual = arena->block ? JM_MIN(arena->block->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
    size = JM_MAX(size, usual);
    struct jm_arena_block *block = jm_must(malloc(sizeof *block + size));

    *block = (struct jm_arena_block){arena->block, size};
    *arena = (struct jm_arena){block, block->bytes, size};
}

char *jm_arena_strdup(struct jm_arena *arena, const char *text)
{
    return text ? jm_arena_copy(arena, jm_str_of(text)) : NULL;
}

char *jm_arena_vprintf(struct jm_arena *arena, const char *format, va_list args)
{
    va_list again;

    /* Print into the free space first. If the text fits, the allocation returns that very place,
     * since the room that is left is always a multiple of the alignment. */
    va_copy(again, args);
    size_t room = arena->left;
    int length = vsnprintf(arena->next, room, format, args);
    size_t size = (size_t)length + 1;
    char *text = jm_must(length < 0 ? NULL : jm_arena_alloc(arena, size));
    if (size > room)
        vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *jm_arena_join(struct jm_arena *arena, const char *const *parts)
{
    size_t size = 1;

    for (size_t i = 0; parts[i]; i++)
        size += strlen(parts[i]);
    char *text = jm_arena_alloc(arena, size), *end = text;
    for (*end = '\0'; *parts; parts++)
        end = stpcpy(end, *parts);
    return text;
}

char *jm_arena_printf(struct jm_arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = jm_arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

static void free_blocks(struct jm_arena_block *block)
{
    while (block) {
        struct jm_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void jm_arena_reset(struct jm_arena *arena)
{
    struct jm_arena_block *block = arena->block;

    if (!block)
        return;
    free_blocks(block->older);
    block->older = NULL;
    *arena = (struct jm_arena){block, block->bytes, block->size};
}

void jm_arena_release(struct jm_arena *arena)
{
    free_blocks(arena->block);
    *arena = (struct jm_arena){0};
}

#include "match/classes.h"

enum { MOST_BYTES = 6 << 20, BYTES_OF_AN_ENTRY = 256 };

struct jm_class *jm_classes_add(struct jm_classes *classes, struct jm_str data)
{
    struct jm_class *class = jm_arena_alloc(&classes->arena, sizeof *class);

    *class = (struct jm_class){.data = {jm_arena_copy(&classes->arena, data), data.n}};
    if (classes->last)
        classes->last->next = class;
    else
        classes->first = class;
    classes->bytes += BYTES_OF_AN_ENTRY + classes->key.n + data.n;
    *jm_map_slot(&classes->map, &classes->arena, jm_buf_str(&classes->key)) = class;
    return classes->last = class;
}

bool jm_classes_are_full(const struct jm_classes *classes)
{
    return classes->bytes > MOST_BYTES;
}

void jm_classes_empty(struct jm_classes *classes)
{
    jm_arena_reset(&classes->arena);
    *classes = (struct jm_classes){.key = classes->key, .arena = classes->arena};
}

void jm_classes_release(struct jm_classes *classes)
{
    jm_buf_release(&classes->key);
    jm_arena_release(&classes->arena);
}

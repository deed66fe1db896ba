/* Jobs that have the same key, such as those with the same requirements. Real queues hold few
 * classes, so each is judged once. The store is bounded: empty it when it is full. Start with {0}.
 */
#ifndef JM_MATCH_CLASSES_H
#define JM_MATCH_CLASSES_H

#include "base/buf.h"
#include "base/map.h"

struct jm_class {
    struct jm_class *next; /* in the order of their making */
    int64_t jobs;
    int verdict;
    struct jm_str data; /* aligned for words; a NUL follows it */
    void *more;
};

struct jm_classes {
    struct jm_buf key; /* the caller fills it before each look-up */
    struct jm_class *first, *last;
    size_t bytes;
    struct jm_map map;
    struct jm_arena arena;
};

/* The class of the key, or NULL. */
static inline struct jm_class *jm_classes_find(const struct jm_classes *classes)
{
    return jm_map_get(&classes->map, jm_buf_str(&classes->key));
}

/* Make it, with a copy of DATA. */
struct jm_class *jm_classes_add(struct jm_classes *classes, struct jm_str data);

bool jm_classes_are_full(const struct jm_classes *classes);

/* Forget all classes; the key stays. */
void jm_classes_empty(struct jm_classes *classes);
void jm_classes_release(struct jm_classes *classes);

#endif

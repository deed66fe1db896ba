#include "jdl/attributes.h"

#include "job/job.h"

const struct jm_attribute jm_attributes[JM_ATTR_UNKNOWN + 1] = {
#define KEYED(name, type, member, flags) \
    {#name, JM_TYPE_##type, JM_KEYED | (flags), offsetof(struct jm_job, member)},
#define CARRIED(name, type, flags) {#name, JM_TYPE_##type, flags},
#define RENAMED(old, new) {#old, JM_TYPE_ANY, JM_RENAMED, .right = JM_ATTR_##new},
#define IGNORED(name, text) {#name, JM_TYPE_ANY, JM_IGNORED, .advice = (text)},
#include "jdl/attributes.def"
};

enum { SLOTS = 512 };

/* Each name of each job is looked up, so the hash reads only the length and three letters. */
static size_t first_slot(struct jm_str name)
{
    unsigned first = name.p[0] & 31, middle = name.p[name.n / 2] & 31,
             last = name.p[name.n - 1] & 31;

    return (first * 37 + middle * 11 + last + name.n * 59) % SLOTS;
}

static enum jm_attribute_id find(struct jm_str name, bool *exact)
{
    static struct {
        struct jm_str name;
        enum jm_attribute_id id;
    } slots[SLOTS];
    static bool filled;

    for (enum jm_attribute_id id = 0; !filled && id < JM_ATTR_UNKNOWN; id++) {
        struct jm_str known = jm_str_of(jm_attributes[id].name);
        size_t i = first_slot(known);
        while (slots[i].name.p)
            i = (i + 1) % SLOTS;
        slots[i].name = known;
        slots[i].id = id;
    }
    filled = true;
    for (size_t i = name.n ? first_slot(name) : 0; slots[i].name.p; i = (i + 1) % SLOTS) {
        *exact = jm_str_same(name, slots[i].name);
        if (*exact || jm_str_is_nocase(name, slots[i].name.p))
            return slots[i].id;
    }
    const char *dot = jm_str_chr(name, '.');
    enum jm_attribute_id id = dot ? find(jm_str_range(name.p, dot), exact) : JM_ATTR_UNKNOWN;
    return jm_attributes[id].flags & JM_SEQUENCE ? id : JM_ATTR_UNKNOWN;
}

enum jm_attribute_id jm_attribute_find(struct jm_str name)
{
    bool exact;

    return find(name, &exact);
}

enum jm_attribute_id jm_attribute_exact(struct jm_str name)
{
    bool exact = false;
    enum jm_attribute_id id = find(name, &exact);

    return exact ? id : JM_ATTR_UNKNOWN;
}

void jm_attribute_names(struct jm_list *names, struct jm_arena *arena)
{
    for (const struct jm_attribute *attribute = jm_attributes; attribute->name; attribute++)
        if (!(attribute->flags & (JM_RENAMED | JM_IGNORED | JM_SET_BY_SERVER)))
            jm_list_add(names, arena, attribute->name);
}

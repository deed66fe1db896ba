/* DIRAC's configuration: a tree of sections and options, from dirac.cfg syntax or from JSON.
 * Names are case-sensitive. Every look-up takes NULL for a section that is not there. */
#ifndef JM_SYSTEMS_DIRAC_CFG_H
#define JM_SYSTEMS_DIRAC_CFG_H

#include "base/input.h"
#include "base/list.h"
#include "base/map.h"

struct jm_cfg {
    const char *name;
    const char *value; /* NULL in a section, and in an option that was taken out */
    bool is_section;
    size_t line; /* 0 in a tree from JSON */
    struct jm_cfg *parent, *first, *next;

    size_t name_length;
    struct jm_cfg *last;
    struct jm_map *index; /* of a section that has many children */
    size_t count, room;   /* a section's children; the length of an option that += extends */
};

/* The root of the tree that IN holds, in ARENA; NULL after a fault of IN. */
struct jm_cfg *jm_cfg_read(struct jm_input *in, struct jm_arena *arena);

/* A root with no children. */
struct jm_cfg *jm_cfg_new(struct jm_arena *arena);

/* The section, or the option, called NAME directly in SECTION; else NULL. */
struct jm_cfg *jm_cfg_section(const struct jm_cfg *section, const char *name);
struct jm_cfg *jm_cfg_option(const struct jm_cfg *section, const char *name);

/* The section at PATH ("Resources/Sites") below SECTION; else NULL. */
struct jm_cfg *jm_cfg_at(const struct jm_cfg *section, const char *path);

/* That option's value, or NULL. */
const char *jm_cfg_get(const struct jm_cfg *section, const char *name);

/* The whole number that VALUE, which may be NULL, stands for; else OTHERWISE. */
int64_t jm_cfg_integer(const char *value, int64_t otherwise);

/* Give NAME the borrowed VALUE, or take it out with NULL. Return the old value, to undo that. */
const char *jm_cfg_set(struct jm_cfg *section, struct jm_arena *arena, const char *name,
                       const char *value);

/* "/Resources/Sites/LCG" */
const char *jm_cfg_path(const struct jm_cfg *node, struct jm_arena *arena);

static inline struct jm_cfg *jm_cfg_first(const struct jm_cfg *section)
{
    return section ? section->first : NULL;
}

/* NODE or the first after it that is a section or, without SECTIONS, an option; else NULL. */
static inline struct jm_cfg *jm_cfg_from(struct jm_cfg *node, bool sections)
{
    while (node && !(sections ? node->is_section : node->value != NULL))
        node = node->next;
    return node;
}

/* Loops over what lies directly in a section, in the file's order. */
#define JM_CFG_EACH(node, section, sections)                                          \
    for (struct jm_cfg * (node) = jm_cfg_from(jm_cfg_first(section), sections); node; \
         (node) = jm_cfg_from((node)->next, sections))
#define JM_EACH_SECTION(node, section) JM_CFG_EACH(node, section, true)
#define JM_EACH_OPTION(node, section) JM_CFG_EACH(node, section, false)

#endif

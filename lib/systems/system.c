#include "systems/system.h"

#include "script/file.h"

#define SYSTEM(name) extern const struct jm_system jm_##name##_system;
#include "systems/list.def"
#undef SYSTEM

const struct jm_system *const jm_systems[] = {
#define SYSTEM(name) &jm_##name##_system,
#include "systems/list.def"
    NULL,
};

const struct jm_system *jm_system_named(const char *name)
{
    const struct jm_system *const *system = jm_systems;

    while (*system && !jm_str_is_nocase(jm_str_of(name), (*system)->name))
        system++;
    return *system;
}

void jm_system_names(struct jm_list *names, struct jm_arena *arena)
{
    for (size_t i = 0; jm_systems[i]; i++)
        jm_list_add(names, arena, jm_systems[i]->name);
}

const struct jm_listing_dialect *const *jm_system_listings(void)
{
    static const struct jm_listing_dialect *dialects[JM_LENGTH(jm_systems)];

    for (size_t i = 0, count = 0; jm_systems[i]; i++)
        if (jm_systems[i]->listing)
            dialects[count++] = jm_systems[i]->listing;
    return dialects;
}

const struct jm_backlog_reader *const *jm_system_backlogs(void)
{
    static const struct jm_backlog_reader *readers[JM_LENGTH(jm_systems)];

    for (size_t i = 0, count = 0; jm_systems[i]; i++)
        if (jm_systems[i]->backlog)
            readers[count++] = jm_systems[i]->backlog;
    return readers;
}

/* Holds the two lists below for as long as the program runs. */
static struct jm_arena lasting;

/* Add ITEM to the COUNT pointers in ARRAY, and a NULL after it. */
#define APPEND(array, count, item)                                          \
    ((array) = jm_arena_grow(&lasting, array, (count) + 1, sizeof(void *)), \
     (array)[(count)++] = (item), (array)[count] = NULL)

const struct jm_language *const *jm_system_languages(void)
{
    static const struct jm_language **all;

    if (all)
        return all;
    for (size_t i = 0, count = 0; jm_systems[i]; i++)
        for (size_t k = 0; jm_systems[i]->languages && jm_systems[i]->languages[k]; k++)
            APPEND(all, count, jm_systems[i]->languages[k]);
    return all;
}

const struct jm_rule *const *jm_system_rules(void)
{
    static const struct jm_rule **all;
    size_t count = 0;

    if (all)
        return all;
    for (size_t i = 0; jm_systems[i]; i++)
        for (size_t k = 0; jm_systems[i]->rules && jm_systems[i]->rules[k]; k++)
            APPEND(all, count, jm_systems[i]->rules[k]);
    for (size_t k = 0; jm_script_rules[k]; k++)
        APPEND(all, count, jm_script_rules[k]);
    APPEND(all, count, JM_RULE_SUPPRESSION);
    return all;
}

/* What requirements.c and requirements_places.c share. */
#ifndef JM_SYSTEMS_DIRAC_REQUIREMENTS_H
#define JM_SYSTEMS_DIRAC_REQUIREMENTS_H

#include "systems/dirac/check.h"

/* A new list with the items of KEY, else of the attribute ID, else of its fallback. */
struct jm_list jm_dirac_items_of(struct jm_dirac_check *check, const struct jm_list *key,
                                 enum jm_attribute_id id);

/* The task queue keeps each list in a column of 64 characters that ignores case. Sort LIST, merge
 * its repeats, and flag what that column cannot hold. */
void jm_dirac_store_items(struct jm_dirac_check *check, struct jm_list *list,
                          enum jm_attribute_id id);

/* The order that this gives, for qsort() and bsearch(). */
int jm_dirac_compare_items(const void *a, const void *b);

/* ITEM, shortened for a message. */
static inline const char *jm_dirac_brief(const struct jm_dirac_check *check, const char *item)
{
    return jm_brief(jm_str_of(item), check->arena);
}

/* Check the job's sites, CEs and platforms, and fill them in. */
void jm_dirac_read_places(struct jm_dirac_check *check);

#endif

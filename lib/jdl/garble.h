/* The values that DIRAC's reading of a JDL does not leave intact. */
#ifndef JM_JDL_GARBLE_H
#define JM_JDL_GARBLE_H

#include "jdl/document.h"

struct jm_garbling {
    enum jm_rule_id rule; /* JM_NO_RULE if the text is safe */
    struct jm_str where;
    const char *what; /* to follow an attribute's name: "holds a ..., which DIRAC ..." */
    const char *help;
};

/* What DIRAC would do to TEXT as the value of the attribute ID or, if IS_ITEM, as an item of it.
 * Rules among the IGNORED, which may be NULL, are passed over. */
struct jm_garbling jm_jdl_garbling(enum jm_attribute_id id, struct jm_str text, bool is_item,
                                   const struct jm_list *ignored);

/* Flag what DIRAC would garble in STATEMENT's value. */
void jm_jdl_flag_garbled(struct jm_jdl *jdl, const struct jm_statement *statement);

#endif

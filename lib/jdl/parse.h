/* The one JDL parser. It reads what the writer meant, records each repair as a finding with its
 * edit, and goes on after a fault. */
#ifndef JM_JDL_PARSE_H
#define JM_JDL_PARSE_H

#include "jdl/document.h"

enum jm_parse_flags {
    JM_PARSE_FIRST = 1, /* TEXT is the start of a file */
    JM_PARSE_LAST = 2,  /* nothing more will follow TEXT */
};

/* Parse the first JDL of TEXT, which a NUL must follow; jdl->source is then the part taken. Return
 * false if more text could change the result. What follows the last JDL of a file has no opening.
 */
bool jm_jdl_parse(struct jm_jdl *jdl, struct jm_str text, unsigned flags);

/* Settle which attribute each statement is, and which statements count. The parser does this
 * itself; it is for statements that were made in another way. */
void jm_jdl_resolve_names(struct jm_jdl *jdl);

#endif

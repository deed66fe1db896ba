/* Applying the edits of findings. */
#ifndef JM_LINT_FIX_H
#define JM_LINT_FIX_H

#include "jdl/document.h"

/* Add JDL's source to TEXT with the safe edits made, and with UNSAFE the others too. A finding
 * whose edits touch another's waits for the next round. Return how many findings were fixed. */
size_t jm_fix_jdl(const struct jm_jdl *jdl, bool unsafe, struct jm_buf *text);

#endif

/* The JDLs of one input, one at a time. */
#ifndef JM_JDL_READER_H
#define JM_JDL_READER_H

#include "base/input.h"
#include "jdl/document.h"

/* Set the first three members and clear the rest; release the arena at the end. */
struct jm_jdl_reader {
    struct jm_input *in;
    struct jm_version version;
    bool literal;

    struct jm_arena arena;
    struct jm_jdl jdl;
    size_t count; /* of JDLs so far */
};

/* The next JDL, valid until the next call; NULL at the end. The comments after the last job come
 * as a JDL with no opening. */
struct jm_jdl *jm_jdl_next(struct jm_jdl_reader *reader);

/* For the two readers: clear the JDL for the pending input; take the source of the finished one. */
struct jm_jdl *jm_jdl_start(struct jm_jdl_reader *reader);
struct jm_jdl *jm_jdl_take(struct jm_jdl_reader *reader);

/* Whether START, the first bytes of an input, look like what dirac-wms-job-get-jdl prints. */
bool jm_dictionaries_begin(struct jm_str start);

/* As jm_jdl_next(), for an input of such dictionaries. */
struct jm_jdl *jm_jdl_next_dictionary(struct jm_jdl_reader *reader);

#endif

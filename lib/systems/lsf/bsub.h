/* Scripts with #BSUB lines, read as "bsub < script" is documented to read them. Where IBM's manuals
 * are silent, the reader follows OpenLava, which descends from early LSF. */
#ifndef JM_SYSTEMS_LSF_BSUB_H
#define JM_SYSTEMS_LSF_BSUB_H

#include "script/script.h"

#define RULE JM_DECLARE_RULE
#include "systems/lsf/rules.def"
#undef RULE

extern const struct jm_language jm_bsub_language;
extern const struct jm_rule *const jm_bsub_rules[];

/* The rest is for the reader's own files. */

/* Make the script's directives of its words, and read their values. */
void jm_bsub_parse(struct jm_script *script);

/* The parts of "name[1-9]%2". */
struct jm_bsub_name {
    struct jm_str name;
    struct jm_str indices; /* {0} if it is no array */
    int64_t cap;           /* 0 for none, and -1 if what follows the [ is malformed */
};
struct jm_bsub_name jm_bsub_name(const char *value);

#endif

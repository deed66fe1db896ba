/* Which DIRAC a JDL is meant for. */
#ifndef JM_JDL_VERSION_H
#define JM_JDL_VERSION_H

#include "base/common.h"

/* {0} is "not known". */
struct jm_version {
    int major;  /* 8 or 9 */
    int memory; /* whose memory rules hold: 8 up to 9.0.14, else 9 */
};

/* Read "8", "9", "v8" or a full version such as "9.0.14"; false if TEXT is none of these. */
bool jm_jdl_version_parse(const char *text, struct jm_version *version);

#endif

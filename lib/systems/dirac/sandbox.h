/* Sandboxes as DIRAC's stores hold them: compressed tar files, named after their SHA-256. */
#ifndef JM_SYSTEMS_DIRAC_SANDBOX_H
#define JM_SYSTEMS_DIRAC_SANDBOX_H

#include "base/error.h"
#include "base/list.h"

struct jm_store {
    int64_t largest;  /* the bytes of an archive */
    bool keeps_links; /* its own client packs, and does not follow the links in a directory */
};

/* Add to ARCHIVE a tar.bz2 of the files and directories PATHS, each under its base name, following
 * links. The same content always gives the same bytes. Fail with JM_NO if a file cannot be read,
 * or the archive would be too large for STORE. */
int jm_sandbox_pack(const struct jm_list *paths, struct jm_store store, struct jm_buf *archive,
                    struct jm_error *err);

/* Fail as jm_sandbox_pack() would, mostly without its cost. */
int jm_sandbox_check(const struct jm_list *paths, struct jm_store store, struct jm_error *err);

/* Unpack ARCHIVE (tar, with bzip2 or zstd) into FOLDER, an absolute path without links. A damaged
 * archive, a device, and a name or link that leads outside fail with JM_NO; what was unpacked
 * before that stays. */
int jm_sandbox_unpack(struct jm_str archive, const char *folder, struct jm_error *err);

#endif

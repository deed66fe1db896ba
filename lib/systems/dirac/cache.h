/* Answers of DIRAC's commands, kept for a few minutes in private files.
 *
 * An answer is found again only with the same environment, commands, proxy and local configuration.
 * The cache only saves time, so nothing here fails: an answer is then not found, or not kept. */
#ifndef JM_SYSTEMS_DIRAC_CACHE_H
#define JM_SYSTEMS_DIRAC_CACHE_H

#include "base/arena.h"
#include "base/digest.h"
#include "systems/dirac/cfg.h"

/* With {0}, nothing is found or kept. */
struct jm_dirac_cache {
    const char *folder;
    struct jm_checksum key;
    struct jm_arena *arena; /* borrowed; it gets all that is read */
};

/* Call this before the commands run. It gives {0} if there is no proxy file, or no home. */
struct jm_dirac_cache jm_dirac_cache_open(struct jm_arena *arena);

/* The answer called NAME; {NULL, 0} if there is none, or it is too old. */
struct jm_str jm_dirac_cache_read(const struct jm_dirac_cache *cache, const char *name);

/* Keep ANSWER under NAME, and remove all that is too old. */
void jm_dirac_cache_write(const struct jm_dirac_cache *cache, const char *name,
                          struct jm_str answer);

/* The same for the configuration ROOT, in dirac.cfg syntax. The user's own files are merged into
 * it and may hold secrets, so only what a send needs is kept. */
void jm_dirac_cache_write_settings(const struct jm_dirac_cache *cache, const char *name,
                                   const struct jm_cfg *root);

#endif

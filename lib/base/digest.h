/* Checksums, and words that name something uniquely. */
#ifndef JM_BASE_DIGEST_H
#define JM_BASE_DIGEST_H

#include "base/str.h"

/* The SHA-256 of BYTES, in lower-case hexadecimal. */
struct jm_checksum {
    char hex[65];
} jm_checksum(struct jm_str bytes);

/* Ten lower-case letters and digits. */
struct jm_word {
    char text[11];
};

/* The word that stands for TEXT. */
struct jm_word jm_word_for(const char *text);

/* The word for the first ten BYTES. */
struct jm_word jm_word_of_bytes(const unsigned char *bytes);

/* A word that nobody can foresee. */
struct jm_word jm_random_word(void);

bool jm_is_word(struct jm_str text);

#endif

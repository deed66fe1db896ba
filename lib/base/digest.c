#include "base/digest.h"

#include <openssl/sha.h>

struct jm_checksum jm_checksum(struct jm_str bytes)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    struct jm_checksum sum;

    SHA256((const unsigned char *)bytes.p, bytes.n, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(sum.hex + 2 * i, sizeof "ff", "%02x", digest[i]);
    return sum;
}

struct jm_word jm_word_for(const char *text)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];

    return jm_word_of_bytes(SHA256((const unsigned char *)text, strlen(text), digest));
}

/* Apart from digest.c, so that a tool which takes no checksum does not load libcrypto. */
#include <unistd.h>

#include "base/digest.h"

enum { WORD_LENGTH = sizeof(struct jm_word) - 1 };

struct jm_word jm_word_of_bytes(const unsigned char *bytes)
{
    static const char letters[] = "0123456789abcdefghjkmnpqrstvwxyz";
    struct jm_word word = {0};

    for (size_t i = 0; i < WORD_LENGTH; i++)
        word.text[i] = letters[bytes[i] % (sizeof letters - 1)];
    return word;
}

struct jm_word jm_random_word(void)
{
    unsigned char bytes[WORD_LENGTH];

    if (getentropy(bytes, sizeof bytes) < 0)
        abort();
    return jm_word_of_bytes(bytes);
}

bool jm_is_word(struct jm_str text)
{
    for (size_t i = 0; i < text.n; i++)
        if (!jm_is_digit(text.p[i]) && (text.p[i] < 'a' || text.p[i] > 'z'))
            return false;
    return text.n == WORD_LENGTH;
}

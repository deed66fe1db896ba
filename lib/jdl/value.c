#include "jdl/value.h"

bool jm_jdl_integer(struct jm_str text, int64_t *value)
{
    char digits[64];
    size_t count = 0;

    text = jm_str_trim(text);
    if (jm_str_int(text, value))
        return true;
    for (size_t i = 0; i < text.n && text.n <= sizeof digits; i++) {
        bool between_digits =
            i && i + 1 < text.n && jm_is_digit(text.p[i - 1]) && jm_is_digit(text.p[i + 1]);
        if (text.p[i] != '_' || !between_digits)
            digits[count++] = text.p[i];
    }
    return count && jm_str_int((struct jm_str){digits, count}, value);
}

bool jm_jdl_is_yes(struct jm_str text)
{
    text = jm_str_trim(text);
    return jm_str_is(text, "1") || jm_str_is_nocase(text, "y") || jm_str_is_nocase(text, "yes") ||
           jm_str_is_nocase(text, "true");
}

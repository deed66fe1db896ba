#include "jdl/version.h"

#include "base/str.h"

enum { LAST_WITH_OLD_MEMORY = 14 };

bool jm_jdl_version_parse(const char *text, struct jm_version *version)
{
    text += jm_lower(*text) == 'v';
    if ((text[0] != '8' && text[0] != '9') || (text[1] && text[1] != '.'))
        return false;
    bool early = strncmp(text, "9.0.", 4) == 0 && jm_is_digit(text[4]) &&
                 strtol(text + 4, NULL, 10) <= LAST_WITH_OLD_MEMORY;
    *version = (struct jm_version){text[0] - '0', early ? 8 : text[0] - '0'};
    return true;
}

#include "systems/slurm/slurm.h"

#include "base/units.h"

bool jm_slurm_is_missing(struct jm_str text)
{
    return !text.n || jm_str_is(text, "(null)") || jm_str_is_nocase(text, "n/a") ||
           jm_str_is_nocase(text, "none");
}

static bool is_unlimited(struct jm_str text)
{
    return jm_str_is_nocase(text, "unlimited") || jm_str_is_nocase(text, "infinite");
}

int64_t jm_slurm_size(struct jm_str text)
{
    int64_t bytes;

    if (is_unlimited(text))
        return JM_SLURM_UNLIMITED;
    return jm_size_parse(text, JM_MIB, &bytes) ? JM_UNSET : bytes;
}

static bool read_part(struct jm_str text, int64_t *number)
{
    return jm_str_int(text, number) && *number >= 0 && *number <= INT32_MAX;
}

int64_t jm_slurm_time(struct jm_str text)
{
    int64_t days = 0, seconds = 0, number;
    bool has_days = jm_str_chr(text, '-');
    struct jm_str part;
    int parts = 0;

    if (is_unlimited(text))
        return JM_SLURM_UNLIMITED;
    if (!text.n || (has_days && !(jm_str_cut(&text, '-', &part) && read_part(part, &days))))
        return JM_UNSET;
    while (jm_str_cut(&text, ':', &part)) {
        if (++parts > 3 || !read_part(part, &number))
            return JM_UNSET;
        seconds = seconds * 60 + number;
    }
    /* After days the first part is hours; a number alone is minutes. */
    for (; parts < (has_days ? 3 : 2); parts++)
        seconds *= 60;
    return days * 86400 + seconds;
}

struct jm_str jm_slurm_tres(struct jm_str tres, const char *name)
{
    size_t length = strlen(name);

    for (struct jm_str item; jm_str_cut(&tres, ',', &item);)
        if (item.n > length && item.p[length] == '=' && jm_str_starts(item, name))
            return jm_str_after(item, length + 1);
    return (struct jm_str){0};
}

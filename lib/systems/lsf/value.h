/* Single values as LSF prints them and as bsub takes them. */
#ifndef JM_SYSTEMS_LSF_VALUE_H
#define JM_SYSTEMS_LSF_VALUE_H

#include "base/str.h"

/* The bytes in "1.5 Gbytes", "8 G", "768.00 MB" or a bare number of BARE_UNITs. JM_UNSET for 0, for
 * a bare number if BARE_UNIT is 0, and for anything else. */
int64_t jm_lsf_size(struct jm_str text, int64_t bare_unit);

/* Whether TEXT is a size in one of those forms, be it 0 or bare. */
bool jm_lsf_is_size(struct jm_str text);

/* The seconds in "95 second(s)", "900.0 sec." or "00:01:35.20"; else JM_UNSET. */
int64_t jm_lsf_seconds(struct jm_str text);

/* What a resource requirement reserves. */
struct jm_lsf_rusage {
    struct jm_str size;   /* {NULL, 0} if it has no mem=; empty if it has several, or phases */
    struct jm_str method; /* "task", "host", "job", or empty */
};
struct jm_lsf_rusage jm_lsf_rusage(struct jm_str requirement);

struct jm_lsf_hosts {
    int64_t hosts, slots;
};

/* Add the hosts of "4*a:2*b", "a:a:b" or "<4*a> <2*b>" to COUNTS. LSF lists a host's slots
 * together, so a new name is a new host. */
void jm_lsf_count_hosts(struct jm_str list, struct jm_lsf_hosts *counts);

/* jm_str_find() for short texts, on which memmem() takes several times as long. */
static inline const char *jm_lsf_find(struct jm_str text, const char *needle)
{
    for (const char *at; (at = jm_str_chr(text, needle[0])); text = jm_str_after(text, 1)) {
        text = jm_str_range(at, jm_str_end(text));
        if (jm_str_starts(text, needle))
            return at;
    }
    return NULL;
}

/* What stands in TEXT between the first OPEN and the next CLOSE; {NULL, 0} if either is missing. */
static inline struct jm_str jm_lsf_between(struct jm_str text, const char *open, const char *close)
{
    const char *start = jm_lsf_find(text, open);

    if (!start)
        return (struct jm_str){0};
    text = jm_str_range(start + strlen(open), jm_str_end(text));
    const char *end = jm_lsf_find(text, close);
    return end ? jm_str_range(text.p, end) : (struct jm_str){0};
}

#endif

/* Sizes and durations as people write them, in exact integer arithmetic. */
#ifndef JM_BASE_UNITS_H
#define JM_BASE_UNITS_H

#include "base/str.h"

#define JM_KIB (INT64_C(1) << 10)
#define JM_MIB (INT64_C(1) << 20)
#define JM_GIB (INT64_C(1) << 30)

/* The bytes in the unit NAME (B, or K to P with an optional B or iB; any case); 0 if it is none. */
int64_t jm_size_unit(struct jm_str name);

/* Read "16G", "16 GB" or "1.5g", rounding up to a byte. A bare number counts BARE_UNITs; if that
 * is 0, only "0" may be bare. Return NULL, or why TEXT is no size, to follow it in a message:
 * "has no unit (add K, M, G, T or P)". */
const char *jm_size_parse(struct jm_str text, int64_t bare_unit, int64_t *bytes);

/* Read "90s", "2h30m", "1.5h", "3d", "HH:MM:SS" or "D-HH:MM:SS", rounding up to a second. The
 * result is as for jm_size_parse(). */
const char *jm_duration_parse(struct jm_str text, int64_t *seconds);

/* A short text by value, so that several can stand among the arguments of one printf. */
struct jm_label {
    char text[32];
};

struct jm_label jm_int_label(int64_t value);

/* For reading, to one decimal: "16 GiB", "7.8 GiB"; "45 min", "2.6 h". */
struct jm_label jm_size_label(int64_t bytes);
struct jm_label jm_duration_label(int64_t seconds);

/* For an option, exact and short: "16G", "1501M"; "90s", "2h30m". */
struct jm_label jm_size_option(int64_t bytes);
struct jm_label jm_duration_option(int64_t seconds);

#endif

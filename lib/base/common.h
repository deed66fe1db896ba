/* What every file of jm relies on: standard headers, limits, and memory that cannot run out. */
#ifndef JM_BASE_COMMON_H
#define JM_BASE_COMMON_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef sprintf
#pragma GCC poison strcpy strcat sprintf strtok

#define JM_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define JM_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define JM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define JM_MAX(a, b) ((a) > (b) ? (a) : (b))

/* An amount that was not given or is not known. Zero is an amount. */
#define JM_UNSET INT64_MIN

/* The limits on input, as jm(7) states them. */
enum {
    JM_MAX_ITEM_BYTES = 16 << 20,    /* one JDL, line or record */
    JM_MAX_DOCUMENT_BYTES = 1 << 30, /* a configuration or one JSON document */
    JM_MAX_DEPTH = 32,
    JM_MAX_SET_JOBS = 1000000,
    JM_MAX_MESSAGES = 20, /* about one file; the rest are counted */
};

/* Return POINTER, the result of an allocation. Running out of memory is the one failure that the
 * library does not return: it ends the program with a message and status 3. */
void *jm_must(void *pointer) __attribute__((returns_nonnull));

/* Zeroed memory, for free(). */
void *jm_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Make room in ARRAY, which holds COUNT of *ROOM items, for one more. Return where it now is. */
void *jm_grow(void *array, size_t count, size_t *room, size_t size)
    __attribute__((returns_nonnull));

/* The environment's NAME, or OTHERWISE if that is unset or empty. */
const char *jm_getenv(const char *name, const char *otherwise);

/* A clock that only goes forward. */
int64_t jm_now_ms(void);

enum { JM_DAY_S = 86400 };

/* AMOUNT (not negative) in whole UNITs, rounded up. */
static inline int64_t jm_ceil_div(int64_t amount, int64_t unit)
{
    return amount / unit + (amount % unit != 0);
}

#endif

/* For the property tests: a seeded source of numbers, and a check that names its place. */
#ifndef JM_TESTS_CHECK_H
#define JM_TESTS_CHECK_H

#include "base/common.h"

#define CHECK(holds, ...)                                               \
    do {                                                                \
        if (!(holds)) {                                                 \
            fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, #holds); \
            fprintf(stderr, __VA_ARGS__);                               \
            fputc('\n', stderr);                                        \
            exit(1);                                                    \
        }                                                               \
    } while (0)

#define PICK(array) ((array)[below(JM_LENGTH(array))])

/* A number from 0 to BOUND - 1. The series is fixed; $JM_SEED chooses another. */
static inline uint64_t below(uint64_t bound)
{
    static uint64_t state;
    const char *seed = state ? NULL : getenv("JM_SEED");

    state += (seed ? strtoull(seed, NULL, 10) : 0) + 0x9E3779B97F4A7C15;
    uint64_t mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9;
    return (mixed ^ mixed >> 27) % bound;
}

#endif

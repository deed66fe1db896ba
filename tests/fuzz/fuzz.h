/* A fuzz target is one file with this function. It aborts if a promise is broken. */
#ifndef JM_TESTS_FUZZ_H
#define JM_TESTS_FUZZ_H

#undef NDEBUG
#include <assert.h>

#include "base/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif

#include "base/common.h"

#include <err.h>
#include <time.h>

#include "base/error.h"

void *jm_must(void *pointer)
{
    if (!pointer)
        errx(JM_IO, "out of memory");
    return pointer;
}

void *jm_alloc(size_t count, size_t size)
{
    return jm_must(calloc(count ? count : 1, size));
}

void *jm_grow(void *array, size_t count, size_t *room, size_t size)
{
    if (array && count < *room)
        return array;
    *room = JM_MAX(16, count * 2);
    return jm_must(reallocarray(array, *room, size));
}

const char *jm_getenv(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

int64_t jm_now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

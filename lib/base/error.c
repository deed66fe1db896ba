#include "base/error.h"

#include <errno.h>

#include "base/buf.h"

JM_PRINTF(4, 0)
static int set(struct jm_error *err, enum jm_status status, const char *cause, const char *format,
               va_list args)
{
    struct jm_buf text = {0};

    jm_buf_vprintf(&text, format, args);
    if (cause)
        jm_buf_printf(&text, ": %s", cause);
    free(err->message);
    *err = (struct jm_error){status, jm_buf_detach(&text)};
    return -1;
}

int jm_fail(struct jm_error *err, enum jm_status status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    set(err, status, NULL, format, args);
    va_end(args);
    return -1;
}

int jm_fail_errno(struct jm_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    set(err, JM_IO, strerror(errno), format, args);
    va_end(args);
    return -1;
}

int jm_fail_within(struct jm_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    set(err, err->status, err->message, format, args);
    va_end(args);
    return -1;
}

void jm_error_clear(struct jm_error *err)
{
    free(err->message);
    *err = (struct jm_error){0};
}

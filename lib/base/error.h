/* Failures as values. A function that can fail returns -1 (or NULL) and fills in an error. */
#ifndef JM_BASE_ERROR_H
#define JM_BASE_ERROR_H

#include "base/common.h"

/* The exit status of every tool. A larger one is worse. */
enum jm_status {
    JM_OK = 0,
    JM_NO = 1,    /* a faulty input, or a negative answer */
    JM_USAGE = 2, /* a wrong command line or configuration */
    JM_IO = 3,    /* a failure of I/O or of a server */
};

/* Start with {0}. The message is owned; it has no final stop and says what to do next. */
struct jm_error {
    enum jm_status status;
    char *message;
};

/* Set ERR and return -1. The arguments may point into ERR's old message. */
int jm_fail(struct jm_error *err, enum jm_status status, const char *format, ...) JM_PRINTF(3, 4);

/* The same with JM_IO, and errno's text after a colon. */
int jm_fail_errno(struct jm_error *err, const char *format, ...) JM_PRINTF(2, 3);

/* Put context and a colon before ERR's message, and return -1. */
int jm_fail_within(struct jm_error *err, const char *format, ...) JM_PRINTF(2, 3);

void jm_error_clear(struct jm_error *err);

static inline enum jm_status jm_worse(enum jm_status a, enum jm_status b)
{
    return a > b ? a : b;
}

#endif

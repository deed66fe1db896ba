/* Writing a number in place. It is inline since it runs several times for each row of a listing. */
#ifndef JM_BASE_DIGITS_H
#define JM_BASE_DIGITS_H

#include "base/common.h"

enum { JM_INT_ROOM = 20 };

/* Write VALUE at TO, which has room for JM_INT_ROOM bytes, and return where it ends. */
static inline char *jm_put_int(char *to, int64_t value)
{
    static const char pairs[] = "0001020304050607080910111213141516171819202122232425262728293031"
                                "3233343536373839404142434445464748495051525354555657585960616263"
                                "6465666768697071727374757677787980818283848586878889909192939495"
                                "96979899";
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t length = 1;

    *to = '-';
    to += value < 0;
    for (uint64_t bound = 10; bound <= rest; bound *= 10)
        length++;
    for (char *at = to + length; rest >= 10; rest /= 100) {
        at -= 2;
        memcpy(at, pairs + rest % 100 * 2, 2);
    }
    if (length % 2)
        *to = (char)('0' + rest);
    return to + length;
}

#endif

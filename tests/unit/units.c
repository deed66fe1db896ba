/* Sizes and durations agree with plain 128-bit arithmetic. */
#include "base/units.h"

#include "base/buf.h"
#include "check.h"

static void check_size(void)
{
    static const char *const endings[] = {"", "B", "iB", "b"};
    uint64_t whole = below(UINT64_C(1) << below(40)), thousandths = below(1000),
             power = 1 + below(5);
    __int128 exact =
        (((__int128)whole * 1000 + thousandths) * ((__int128)1 << 10 * power) + 999) / 1000;
    char text[64];
    int64_t bytes = 0;

    snprintf(text, sizeof text, "%" PRIu64 ".%03" PRIu64 "%s%c%s", whole, thousandths,
             below(2) ? " " : "", (below(2) ? " KMGTP" : " kmgtp")[power], PICK(endings));
    const char *fault = jm_size_parse(jm_str_of(text), 0, &bytes);
    CHECK(exact > INT64_MAX ? fault != NULL : !fault && bytes == exact, "%s gave %" PRId64, text,
          bytes);
}

static void check_duration(void)
{
    int days = (int)below(400), hours = (int)below(24), minutes = (int)below(60),
        seconds = (int)below(60);
    char texts[3][64];

    snprintf(texts[0], sizeof texts[0], "%d-%02d:%02d:%02d", days, hours, minutes, seconds);
    snprintf(texts[1], sizeof texts[1], "%d:%02d:%02d", days * 24 + hours, minutes, seconds);
    snprintf(texts[2], sizeof texts[2], "%dd%dh%dm%ds", days, hours, minutes, seconds);
    for (size_t i = 0; i < JM_LENGTH(texts); i++) {
        int64_t total = 0;
        CHECK(!jm_duration_parse(jm_str_of(texts[i]), &total) &&
                  total == ((days * 24 + hours) * 60 + minutes) * 60 + seconds,
              "%s gave %" PRId64, texts[i], total);
    }
}

static void check_integer(void)
{
    int64_t value = (int64_t)(below(UINT64_MAX) >> below(64));
    struct jm_buf ours = {0};
    char theirs[32];

    jm_buf_int(&ours, value);
    snprintf(theirs, sizeof theirs, "%" PRId64, value);
    CHECK(strcmp(jm_buf_cstr(&ours), theirs) == 0, "%s was written as %s", theirs, ours.p);
    jm_buf_release(&ours);
}

int main(void)
{
    for (int i = 0; i < 20000; i++) {
        check_size();
        check_duration();
        check_integer();
    }
    return 0;
}

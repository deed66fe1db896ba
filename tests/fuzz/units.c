/* Sizes and durations. An amount, written as an option, reads back the same. */
#include "base/units.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jm_str text = {(const char *)data, size};
    int64_t amount, again;

    if (!jm_size_parse(text, size % 2 ? JM_MIB : 0, &amount)) {
        assert(!jm_size_parse(jm_str_of(jm_size_option(amount).text), 0, &again));
        assert(again == amount && amount >= 0 && *jm_size_label(amount).text);
    }
    if (!jm_duration_parse(text, &amount)) {
        assert(!jm_duration_parse(jm_str_of(jm_duration_option(amount).text), &again));
        assert(again == amount && amount >= 0 && *jm_duration_label(amount).text);
    }
    return 0;
}

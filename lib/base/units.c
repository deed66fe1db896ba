#include "base/units.h"

static const char prefixes[] = "BKMGTP";

static const struct {
    char letter;
    int64_t seconds;
} time_units[] = {{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};

/* A decimal number, as the digits on either side of its point. */
struct decimal {
    struct jm_str whole, fraction;
};

static inline struct jm_str take_digits(struct jm_str *rest)
{
    struct jm_str digits = {rest->p, 0};

    while (digits.n < rest->n && jm_is_digit(rest->p[digits.n]))
        digits.n++;
    *rest = jm_str_after(*rest, digits.n);
    return digits;
}

static inline bool take_decimal(struct jm_str *rest, struct decimal *number)
{
    *number = (struct decimal){.whole = take_digits(rest)};
    if (rest->n && rest->p[0] == '.') {
        *rest = jm_str_after(*rest, 1);
        number->fraction = take_digits(rest);
    }
    return number->whole.n || number->fraction.n;
}

/* NUMBER times UNIT, rounded up; false on overflow. */
static inline bool scale(struct decimal number, int64_t unit, int64_t *result)
{
    int64_t whole = 0, part = 0;
    bool inexact = false;

    /* Long multiplication from the last digit is exact for a fraction of any length. */
    for (size_t i = number.fraction.n; i--;) {
        part += (number.fraction.p[i] - '0') * unit;
        inexact |= part % 10 != 0;
        part /= 10;
    }
    return (!number.whole.n || jm_str_int(number.whole, &whole)) &&
           !__builtin_mul_overflow(whole, unit, &whole) &&
           !__builtin_add_overflow(whole, part + inexact, result);
}

int64_t jm_size_unit(struct jm_str name)
{
    for (int power = 0; name.n && prefixes[power]; power++) {
        if (jm_lower(name.p[0]) != jm_lower(prefixes[power]))
            continue;
        struct jm_str ending = jm_str_after(name, 1);
        bool known = !ending.n ||
                     (power && (jm_str_is_nocase(ending, "B") || jm_str_is_nocase(ending, "iB")));
        return known ? INT64_C(1) << 10 * power : 0;
    }
    return 0;
}

static const char *why_no_size(struct jm_str text)
{
    if (jm_str_starts(text, "-"))
        return "is negative";
    if (jm_str_chr(text, ','))
        return "has a comma, which may separate columns (write a fraction as 8.5G)";
    return "is not a size (write a number and B, K, M, G, T or P, as in 16G)";
}

const char *jm_size_parse(struct jm_str text, int64_t bare_unit, int64_t *bytes)
{
    struct jm_str rest = text = jm_str_trim(text);
    struct decimal number;

    if (!text.n || !take_decimal(&rest, &number))
        return why_no_size(text);
    int64_t unit = rest.n ? jm_size_unit(jm_str_trim(rest)) : JM_MAX(bare_unit, 1);
    if (!unit)
        return why_no_size(text);
    if (!scale(number, unit, bytes))
        return "is too large (it overflows 63 bits)";
    if (!rest.n && !bare_unit && *bytes)
        return "has no unit (add K, M, G, T or P)";
    return NULL;
}

static bool parse_clock(struct jm_str text, int64_t *seconds)
{
    static const char separators[] = "-::";
    static const int64_t most[] = {INT32_MAX, 23, 59, 59};
    size_t first = jm_str_chr(text, '-') ? 0 : 1;

    *seconds = 0;
    for (size_t i = first; i < JM_LENGTH(time_units); i++) {
        int64_t value;
        if (!jm_str_int(take_digits(&text), &value) || value > most[i == first ? 0 : i])
            return false;
        *seconds += value * time_units[i].seconds;
        if (!separators[i])
            break;
        if (!text.n || text.p[0] != separators[i])
            return false;
        text = jm_str_after(text, 1);
    }
    return !text.n;
}

static bool parse_with_units(struct jm_str text, int64_t *seconds)
{
    *seconds = 0;
    for (size_t i = 0; i < JM_LENGTH(time_units) && text.n; i++) {
        struct jm_str rest = text;
        struct decimal number;
        int64_t part;
        if (!take_decimal(&rest, &number))
            return false;
        rest = jm_str_trim(rest);
        if (!rest.n || jm_lower(rest.p[0]) != time_units[i].letter)
            continue;
        if (!scale(number, time_units[i].seconds, &part) ||
            __builtin_add_overflow(*seconds, part, seconds))
            return false;
        text = jm_str_trim(jm_str_after(rest, jm_str_is_nocase(rest, "min") ? rest.n : 1));
    }
    return !text.n;
}

const char *jm_duration_parse(struct jm_str text, int64_t *seconds)
{
    struct jm_str rest = text = jm_str_trim(text);

    if (text.n && (parse_with_units(text, seconds) || parse_clock(text, seconds)))
        return NULL;
    /* 90 and 1:30 are ambiguous, so they get a message of their own. */
    if (text.n && take_digits(&rest).n && jm_str_starts(rest, ":")) {
        rest = jm_str_after(rest, 1);
        take_digits(&rest);
    }
    if (text.n && !rest.n)
        return "means different things to different schedulers (write 90m, 1h30m or 01:30:00)";
    return "is not a duration (write 90s, 45m, 2h30m, 3d, HH:MM:SS or D-HH:MM:SS)";
}

struct jm_label jm_int_label(int64_t value)
{
    struct jm_label label;

    *jm_put_int(label.text, value) = '\0';
    return label;
}

/* AMOUNT in UNITs to one decimal, with none if that is 0. */
static struct jm_label tenths_label(int64_t amount, int64_t unit, const char *name)
{
    int64_t tenths = (amount % unit * 10 + unit / 2) / unit, whole = amount / unit + tenths / 10;
    struct jm_label label;

    char *end = jm_put_int(label.text, whole);
    if (tenths % 10) {
        *end++ = '.';
        end = jm_put_int(end, tenths % 10);
    }
    stpcpy(stpcpy(end, " "), name);
    return label;
}

struct jm_label jm_size_label(int64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t power = 0;

    while (power + 1 < JM_LENGTH(names) && bytes >> 10 * (power + 1) > 0)
        power++;
    return tenths_label(bytes, INT64_C(1) << 10 * power, names[power]);
}

struct jm_label jm_duration_label(int64_t seconds)
{
    if (seconds < 60)
        return tenths_label(seconds, 1, "s");
    return seconds < 3600 ? tenths_label(seconds, 60, "min") : tenths_label(seconds, 3600, "h");
}

struct jm_label jm_size_option(int64_t bytes)
{
    struct jm_label label;
    size_t power = 0;

    for (; prefixes[power + 1] && bytes && bytes % 1024 == 0; bytes /= 1024)
        power++;
    snprintf(label.text, sizeof label.text, "%" PRId64 "%c", bytes, prefixes[power]);
    return label;
}

struct jm_label jm_duration_option(int64_t seconds)
{
    struct jm_label label = {"0s"};
    int used = 0;

    for (size_t i = 0; i < JM_LENGTH(time_units); i++) {
        if (seconds >= time_units[i].seconds)
            used += snprintf(label.text + used, sizeof label.text - (size_t)used, "%" PRId64 "%c",
                             seconds / time_units[i].seconds, time_units[i].letter);
        seconds %= time_units[i].seconds;
    }
    return label;
}

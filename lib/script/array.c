#include "script/array.h"

struct range {
    int64_t first, last, step;
};

struct indices {
    unsigned char *bits;
    int64_t last;
};

static bool read_index(struct jm_str text, int64_t *index)
{
    text = jm_str_trim(text);
    return text.n && jm_is_digit(text.p[0]) && jm_str_int(text, index);
}

/* Take the next range off *REST. A malformed one has a step of 0. */
static bool next_range(struct jm_str *rest, struct range *range)
{
    struct jm_str step = {0}, last, first;

    while (!step.n)
        if (!jm_str_cut(rest, ',', &step))
            return false;
    jm_str_cut(&step, ':', &last);
    jm_str_cut(&last, '-', &first);
    *range = (struct range){.step = 1};
    if (!read_index(first, &range->first) || !read_index(last.p ? last : first, &range->last) ||
        (step.p && (!last.p || !read_index(step, &range->step))))
        range->step = 0;
    range->step = JM_MIN(range->step, JM_MAX_ARRAY_INDEX + 1);
    return true;
}

/* DIRECTIVE's value with the ".." of a shell's range made a dash; NULL if it has no such range. */
static const char *without_dots(const struct jm_directive *directive, struct jm_arena *arena)
{
    struct jm_str value = jm_str_of(directive->value), first = jm_leading_number(value);
    struct jm_str rest = jm_str_after(value, first.n);

    if (!first.n || !jm_str_starts(rest, "..") || !jm_is_digit(rest.p[2]) ||
        jm_str_find(jm_str_after(rest, 2), ".."))
        return NULL;
    return jm_arena_printf(arena, "%.*s-%s", JM_STR_ARG(first), rest.p + 2);
}

void jm_array_check(struct jm_script *script, struct jm_directive *directive, struct jm_str indices,
                    int64_t least)
{
    static const char malformed[] = "indices are written as in 1-20, 1,5,7 or 1-20:2";
    const char *why = NULL;
    int64_t count = 0, highest = 0;

    for (struct range range; !why && next_range(&indices, &range);) {
        if (!range.step)
            why = malformed;
        else if (range.first > range.last)
            why = "a range must go from the lower index to the higher";
        else if (range.first < least)
            why = "indices start at 1";
        else
            count += JM_MIN(range.last - range.first, INT32_MAX) / range.step + 1;
        highest = JM_MAX(highest, range.last);
    }
    if (why || !count) {
        jm_directive_refuse(script, directive, why ? why : malformed,
                            without_dots(directive, script->source.arena));
    } else if (highest > JM_MAX_ARRAY_INDEX || count > JM_MAX_ARRAY_INDEX + 1) {
        jm_directive_flag(script, directive, JM_RULE_FILE_LIMIT,
                          "the array goes beyond the limit of %d", JM_MAX_ARRAY_INDEX);
        directive->is_faulty = true;
    } else if (highest > JM_USUAL_ARRAY_INDEX) {
        jm_directive_flag(script, directive, JM_RULE_ARRAY_INDEX,
                          "an index above %d is refused, unless the site has raised its limit",
                          JM_USUAL_ARRAY_INDEX);
    }
}

static bool has(const struct indices *set, int64_t index)
{
    return index <= set->last && set->bits[index / 8] >> index % 8 & 1;
}

/* The first in SET from INDEX on; past its last if there is none. */
static int64_t next_index(const struct indices *set, int64_t index)
{
    while (index <= set->last && !has(set, index))
        index++;
    return index;
}

/* The longest even run from FIRST. One with gaps needs three indices, and leaves alone the start
 * of a run without gaps. */
static struct range run_from(const struct indices *set, int64_t first)
{
    struct range run = {first, first, next_index(set, first + 1) - first};

    while (has(set, run.last + run.step) && next_index(set, run.last + 1) == run.last + run.step &&
           (run.step == 1 || !has(set, run.last + run.step + 1)))
        run.last += run.step;
    if (run.step > 1 && run.last - first == run.step)
        run.last = first;
    return run;
}

void jm_array_set(struct jm_script *script, struct jm_str indices, int64_t cap)
{
    struct indices set = {0};
    struct jm_buf text = {0};
    struct range range;

    for (struct jm_str rest = indices; next_range(&rest, &range);)
        set.last = JM_MAX(set.last, range.last);
    set.bits = jm_alloc((size_t)set.last / 8 + 1, 1);
    while (next_range(&indices, &range))
        for (int64_t index = range.first; index <= range.last; index += range.step)
            set.bits[index / 8] |= (unsigned char)(1 << index % 8);
    script->job.copies = 0;
    for (int64_t at = next_index(&set, 0); at <= set.last; at = next_index(&set, range.last + 1)) {
        range = run_from(&set, at);
        script->job.copies += (range.last - range.first) / range.step + 1;
        jm_buf_printf(&text, "%s%" PRId64, text.n ? "," : "", range.first);
        if (range.last > range.first)
            jm_buf_printf(&text, "-%" PRId64, range.last);
        if (range.last > range.first && range.step > 1)
            jm_buf_printf(&text, ":%" PRId64, range.step);
    }
    if (cap > 0)
        jm_buf_printf(&text, "%%%" PRId64, cap);
    script->job.array = jm_arena_copy(script->source.arena, jm_buf_str(&text));
    jm_buf_release(&text);
    free(set.bits);
}

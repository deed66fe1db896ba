#include "systems/slurm/slurm.h"

enum { MOST_BRACKETS = 8 };

/* One name with brackets, split at its first pair. */
struct pattern {
    struct jm_str before, ranges, after;
};

static bool read_number(struct jm_str text, int64_t *number)
{
    return text.n && text.n <= 10 && jm_is_digit(text.p[0]) && jm_str_int(text, number);
}

bool jm_range_read(struct jm_str text, struct jm_range *range)
{
    struct jm_str bounds = text, first = text;

    jm_str_cut(&text, ':', &bounds);
    jm_str_cut(&bounds, '-', &first);
    *range = (struct jm_range){.stride = 1, .width = (int)first.n};
    return read_number(first, &range->first) &&
           read_number(bounds.p ? bounds : first, &range->last) && range->first <= range->last &&
           (!text.p || (read_number(text, &range->stride) && range->stride > 0));
}

int64_t jm_ranges_count(struct jm_str ranges)
{
    int64_t count = 0;
    struct jm_range range;

    for (struct jm_str item; jm_str_cut(&ranges, ',', &item);) {
        if (!jm_range_read(item, &range))
            return -1;
        count += (range.last - range.first) / range.stride + 1;
    }
    return count;
}

/* Take the next name off *REST: up to a comma or blank outside brackets. */
static bool take_name(struct jm_str *rest, struct jm_str *name)
{
    bool inside = false;
    size_t n = 0;

    while (rest->n && (rest->p[0] == ',' || jm_is_space(rest->p[0])))
        *rest = jm_str_after(*rest, 1);
    for (; n < rest->n && (inside || (rest->p[n] != ',' && !jm_is_space(rest->p[n]))); n++)
        inside = rest->p[n] == '[' || (inside && rest->p[n] != ']');
    *name = (struct jm_str){rest->p, n};
    *rest = jm_str_after(*rest, n);
    return n > 0;
}

static bool split(struct jm_str name, struct pattern *parts)
{
    const char *open = jm_str_chr(name, '['), *close = jm_str_chr(name, ']');

    if (!open || !close || close < open)
        return false;
    *parts = (struct pattern){jm_str_range(name.p, open), jm_str_range(open + 1, close),
                              jm_str_range(close + 1, jm_str_end(name))};
    return true;
}

static int64_t count_name(struct jm_str name)
{
    int64_t count = 1;
    int brackets = 0;

    for (struct pattern parts; split(name, &parts); name = parts.after) {
        int64_t numbers = jm_ranges_count(parts.ranges);
        if (numbers < 0 || numbers > JM_MAX_HOSTS / count || ++brackets > MOST_BRACKETS)
            return -1;
        count *= numbers;
    }
    return jm_str_chr(name, '[') || jm_str_chr(name, ']') ? -1 : count;
}

int64_t jm_hostlist_count(struct jm_str text)
{
    int64_t total = 0;

    if (!text.n || jm_str_is(text, "(null)") || jm_str_is_nocase(text, "n/a"))
        return 0;
    for (struct jm_str name; take_name(&text, &name);) {
        int64_t count = count_name(name);
        total += count;
        if (count < 0 || total > JM_MAX_HOSTS)
            return -1;
    }
    return total;
}

/* Add each host that starts with START and goes on as NAME, which is well formed. */
static void expand_name(struct jm_buf *start, struct jm_str name, struct jm_list *hosts,
                        struct jm_arena *arena)
{
    size_t kept = start->n;
    struct pattern parts;
    struct jm_range range;

    if (!split(name, &parts)) {
        jm_buf_add(start, name);
        jm_list_add(hosts, arena, jm_arena_copy(arena, jm_buf_str(start)));
        return;
    }
    for (struct jm_str item;
         jm_str_cut(&parts.ranges, ',', &item) && jm_range_read(item, &range);) {
        for (int64_t number = range.first; number <= range.last; number += range.stride) {
            start->n = kept;
            jm_buf_printf(start, "%.*s%0*" PRId64, JM_STR_ARG(parts.before), range.width, number);
            expand_name(start, parts.after, hosts, arena);
        }
    }
}

bool jm_hostlist_expand(struct jm_str text, struct jm_list *hosts, struct jm_arena *arena)
{
    int64_t count = jm_hostlist_count(text);
    struct jm_buf start = {0};

    for (struct jm_str name; count > 0 && take_name(&text, &name); start.n = 0)
        expand_name(&start, name, hosts, arena);
    jm_buf_release(&start);
    return count >= 0;
}

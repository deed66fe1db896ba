/* The values that sbatch takes. */
#include "systems/slurm/sbatch.h"

#include "base/units.h"
#include "script/array.h"
#include "systems/slurm/slurm.h"

static bool read_number(struct jm_str text, int64_t *number)
{
    return jm_str_int(text, number) && *number >= 0 && *number <= INT32_MAX;
}

static void check_bare_size(struct jm_script *script, const struct jm_directive *directive)
{
    int64_t mib = directive->amount / JM_MIB;

    if (!mib || mib >= JM_FEW_MEGABYTES)
        return;
    struct jm_finding *finding =
        jm_directive_flag(script, directive, JM_RULE_BARE_SIZE,
                          "with no unit, %s asks for only %" PRId64 " MiB", directive->name, mib);
    const char *meant = jm_arena_printf(script->source.arena, "%" PRId64 "G", mib);
    jm_finding_help(&script->source, finding, "write %s, or %" PRId64 "M if that is meant", meant,
                    mib);
    jm_directive_guess(finding, directive, meant);
}

void jm_sbatch_read_size(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str text = jm_str_of(directive->value + (directive->value[0] == '+'));
    struct jm_str number = jm_leading_number(text), unit = jm_str_after(text, number.n);
    int64_t bytes, unit_bytes = jm_size_unit(unit);
    bool is_size = !jm_size_parse(text, JM_MIB, &bytes) && bytes <= INT64_MAX - JM_MIB;
    bool knows_unit = unit.n <= 2 && unit_bytes >= JM_KIB && unit_bytes <= JM_GIB * JM_KIB;

    if (is_size)
        bytes = jm_ceil_div(bytes, JM_MIB) * JM_MIB;
    if (is_size && number.n && (!unit.n || knows_unit)) {
        directive->amount = bytes;
        if (!unit.n)
            check_bare_size(script, directive);
        return;
    }
    /* A fraction with no unit was hardly meant as MiB. */
    bool is_clear = is_size && bytes > JM_MIB && jm_is_letter(text.p[text.n - 1]);
    const char *mended = NULL;
    if (is_clear && bytes % JM_GIB)
        mended = jm_arena_printf(script->source.arena, "%" PRId64 "M", bytes / JM_MIB);
    else if (is_clear)
        mended = jm_arena_printf(script->source.arena, "%" PRId64 "G", bytes / JM_GIB);
    jm_directive_refuse(script, directive, "a size is a whole number with K, M, G or T", mended);
}

static const char *clock_text(int64_t seconds, struct jm_arena *arena)
{
    return jm_arena_printf(arena, "%02" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / 3600,
                           seconds / 60 % 60, seconds % 60);
}

/* "30:00" and "00:30" are common and may well be right, so only what could be hours is flagged. */
static void check_minutes(struct jm_script *script, const struct jm_directive *directive,
                          int64_t seconds)
{
    static const char usual_hours[] = "1,2,3,4,6,8,12,16,18,23,24,36,47,48,72,96";
    struct jm_arena *arena = script->source.arena;
    const char *value = directive->value, *colon = strchr(value, ':');

    if (!colon || strchr(colon + 1, ':') || strchr(value, '-'))
        return;
    struct jm_finding *finding =
        jm_directive_flag(script, directive, JM_RULE_TIME_MINUTES,
                          "%s is minutes and seconds, so the limit is %" PRId64 " min",
                          jm_brief(jm_str_of(value), arena), directive->amount / 60);
    const char *meant = clock_text(seconds * 60, arena);
    jm_finding_help(&script->source, finding, "for hours write %s; for minutes, %s", meant,
                    clock_text(seconds, arena));
    jm_directive_guess(finding, directive, meant);
    if (seconds >= 60 &&
        !jm_commas_hold(usual_hours, jm_arena_printf(arena, "%" PRId64, seconds / 60)))
        finding->severity = JM_NOTE;
}

void jm_sbatch_read_time(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str text = jm_str_of(directive->value);
    const char *padded =
        jm_str_ends(text, "-") ? jm_arena_printf(script->source.arena, "%s0", text.p) : text.p;
    int64_t seconds = strchr(padded, '+') ? JM_UNSET : jm_slurm_time(jm_str_of(padded));

    if (jm_str_is(text, "-1") || seconds == 0 || seconds == JM_SLURM_UNLIMITED)
        return;
    if (seconds != JM_UNSET) {
        directive->amount = jm_ceil_div(seconds, 60) * 60;
        check_minutes(script, directive, seconds);
        return;
    }
    bool has_unit = text.n && jm_is_letter(text.p[text.n - 1]) &&
                    !jm_duration_parse(text, &seconds) && seconds > 0;
    jm_directive_refuse(script, directive,
                        "a time is minutes, HOURS:MINUTES:SECONDS or DAYS-HOURS, with no unit",
                        has_unit ? clock_text(seconds, script->source.arena) : NULL);
}

/* A count of nodes may end in k, for 1024. */
static bool read_node_count(struct jm_str text, int64_t *count)
{
    bool is_kilo = text.n && jm_lower(text.p[text.n - 1]) == 'k';

    if (!read_number((struct jm_str){text.p, text.n - is_kilo}, count))
        return false;
    *count *= is_kilo ? 1024 : 1;
    return true;
}

void jm_sbatch_read_nodes(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str rest = jm_str_of(directive->value), item, bounds, first;
    int64_t least = INT64_MAX, most = 0, low, high, step = 1;

    directive->says_more = strpbrk(rest.p, ",:");
    while (jm_str_cut(&rest, ',', &item)) {
        jm_str_cut(&item, ':', &bounds);
        jm_str_cut(&bounds, '-', &first);
        if (!read_node_count(first, &low) || !read_node_count(bounds.p ? bounds : first, &high) ||
            (high < low) || (item.p && (!read_number(item, &step) || !step))) {
            jm_directive_refuse(script, directive, "it takes a number, or a range such as 2-4",
                                NULL);
            return;
        }
        least = JM_MIN(least, low);
        most = JM_MAX(most, high);
    }
    if (least) {
        directive->amount = least;
        directive->most = most;
    }
}

/* The GPUs in "2", "TYPE" or "TYPE:2"; JM_UNSET if TEXT is none of these. A type may begin with a
 * digit, as 1g.5gb does. */
static int64_t count_gpus(struct jm_str text, bool *has_type)
{
    struct jm_str type;
    int64_t count;

    if (read_number(text, &count))
        return count;
    *has_type = true;
    if (!jm_str_cut(&text, ':', &type) || !type.n || jm_str_chr(type, '=') || type.p[0] == '-')
        return JM_UNSET;
    if (!text.p)
        return 1;
    return read_number(text, &count) ? count : JM_UNSET;
}

/* Slurm adds up GPUs of different types, and otherwise takes the last figure. */
static void add_gpus(struct jm_directive *directive, int64_t count, bool has_type)
{
    directive->says_more |= has_type || directive->amount != JM_UNSET;
    directive->amount = has_type ? JM_MAX(directive->amount, 0) + count : count;
}

void jm_sbatch_read_gpus(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str rest = jm_str_of(directive->value), item;

    if (jm_str_starts(rest, "gpu:")) {
        jm_directive_refuse(script, directive,
                            "it takes COUNT or TYPE:COUNT, and 'gpu' is not a type",
                            strpbrk(rest.p, " \t\"'#\\") || rest.n == 4 ? NULL : rest.p + 4);
        return;
    }
    while (jm_str_cut(&rest, ',', &item) && !directive->is_faulty) {
        bool has_type = false;
        int64_t count = count_gpus(item, &has_type);

        if (count == JM_UNSET)
            jm_directive_refuse(script, directive, "it takes COUNT or TYPE:COUNT", NULL);
        else
            add_gpus(directive, count, has_type);
    }
}

/* What ITEM, the whole of a faulty --gres, can only mean; else NULL. */
static const char *mend_gres(struct jm_str item, struct jm_arena *arena)
{
    struct jm_str name = jm_leading_word(item), first;
    struct jm_str rest = jm_str_after(item, JM_MIN(name.n + 1, item.n));
    int64_t count;

    if (!jm_str_cut(&rest, ':', &first) || !read_number(first, &count))
        return NULL;
    if (!rest.p)
        return jm_arena_printf(arena, "gpu:%" PRId64, count);
    if (rest.n && jm_leading_word(rest).n == rest.n && jm_is_letter(rest.p[0]))
        return jm_arena_printf(arena, "gpu:%.*s:%" PRId64, JM_STR_ARG(rest), count);
    return NULL;
}

/* ITEM with a colon in place of the = before its count, which only newer releases take. */
static struct jm_str check_equals(struct jm_script *script, const struct jm_directive *directive,
                                  struct jm_str item)
{
    const char *equals = jm_str_chr(item, '=');

    if (!equals || !jm_str_is(jm_leading_word(item), "gpu") ||
        !read_number(jm_str_range(equals + 1, jm_str_end(item)), &(int64_t){0}))
        return item;
    struct jm_finding *finding = jm_directive_flag(
        script, directive, JM_RULE_OPTION_VALUE,
        "Slurm 22.05 refuses an = before the count in --gres, though 24.11 takes it");
    finding->help = "a colon works in both, as in gpu:2";
    finding->effect = JM_SUSPECT;
    size_t offset = (size_t)(equals - directive->value);
    if (directive->value_span.n > offset &&
        memcmp(directive->value_span.p, directive->value, offset + 1) == 0)
        jm_finding_fix(finding, (struct jm_str){directive->value_span.p + offset, 1}, ":");
    char *mended = jm_arena_copy(script->source.arena, item);
    mended[equals - item.p] = ':';
    return jm_str_of(mended);
}

void jm_sbatch_read_gres(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str rest = jm_str_of(directive->value), item;

    bool is_whole = !jm_str_chr(rest, ',');

    while (jm_str_cut(&rest, ',', &item)) {
        bool has_type = false;

        if (jm_str_starts(item, "gres:") || jm_str_starts(item, "gres/"))
            item = jm_str_after(item, strlen("gres:"));
        if (!jm_script_is_too_large(script))
            item = check_equals(script, directive, item);
        struct jm_str name = jm_leading_word(item), after = jm_str_after(item, name.n);
        if (!jm_str_is(name, "gpu") && !jm_str_is(name, "gpus")) {
            directive->says_more = true;
            continue;
        }
        int64_t count = after.n ? count_gpus(jm_str_after(after, 1), &has_type) : 1;
        if (after.n && after.p[0] != ':' && after.p[0] != '=') { /* a resource such as gpu-mem */
            directive->says_more = true;
        } else if (count == JM_UNSET || name.n > strlen("gpu") || jm_str_starts(after, "=")) {
            jm_directive_refuse(script, directive, "GPUs are written gpu:COUNT or gpu:TYPE:COUNT",
                                is_whole ? mend_gres(item, script->source.arena) : NULL);
            return;
        } else {
            add_gpus(directive, count, has_type);
        }
    }
}

/* The indices in DIRECTIVE, without brackets and the cap, which may stand after any of them. */
static struct jm_str split_array(const struct jm_directive *directive, int64_t *cap,
                                 struct jm_arena *arena)
{
    struct jm_str after = jm_str_of(directive->value), indices = after;

    jm_str_cut(&after, '%', &indices);
    if (indices.n > 1 && jm_str_starts(indices, "[") && jm_str_ends(indices, "]"))
        indices = (struct jm_str){indices.p + 1, indices.n - 2};
    if (!read_number(jm_leading_number(after), cap))
        *cap = 0;
    const char *more = jm_str_chr(after, ',');
    return more ? jm_str_of(jm_arena_printf(arena, "%.*s%s", JM_STR_ARG(indices), more)) : indices;
}

void jm_sbatch_read_array(struct jm_script *script, struct jm_directive *directive)
{
    jm_array_check(script, directive, split_array(directive, &(int64_t){0}, script->source.arena),
                   0);
}

void jm_sbatch_set_array(struct jm_script *script, const struct jm_directive *directive)
{
    int64_t cap;
    struct jm_str indices = split_array(directive, &cap, script->source.arena);

    jm_array_set(script, indices, cap);
}

/* Of some choices sbatch reads only the first letter, so no more is checked. */
void jm_sbatch_read_choice(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str rest = jm_str_of(directive->option->choices), choice;

    while (jm_str_cut(&rest, ',', &choice))
        if (!*directive->value || jm_lower(*directive->value) == choice.p[0])
            return;
    jm_finding_help(
        &script->source,
        jm_directive_refuse(script, directive, "it is not one of the allowed values", NULL),
        "the choices are %s", directive->option->choices);
}

void jm_sbatch_read_mail(struct jm_script *script, struct jm_directive *directive)
{
    static const char *events[] = {
        "NONE",          "BEGIN",          "END",         "FAIL",       "REQUEUE",
        "ALL",           "INVALID_DEPEND", "STAGE_OUT",   "TIME_LIMIT", "TIME_LIMIT_90",
        "TIME_LIMIT_80", "TIME_LIMIT_50",  "ARRAY_TASKS",
    };
    const struct jm_list known = {events, JM_LENGTH(events)};
    struct jm_arena *arena = script->source.arena;
    struct jm_list given = {0};
    const char *unknown = NULL;
    bool has_known = false;

    jm_list_split(&given, arena, jm_str_of(directive->value));
    for (size_t i = 0; i < given.count; i++) {
        if (jm_list_has_nocase(&known, given.items[i]))
            has_known = true;
        else
            unknown = given.items[i];
    }
    if (!has_known)
        jm_directive_refuse(script, directive, "it names no event, such as END or FAIL", NULL);
    else if (unknown)
        jm_directive_flag(script, directive, JM_RULE_MAIL_TYPE,
                          "sbatch drops the unknown event '%s'",
                          jm_brief(jm_str_of(unknown), arena))
            ->help = jm_list_hint(&known, arena, unknown);
}

void jm_sbatch_read_dependency(struct jm_script *script, struct jm_directive *directive)
{
    struct jm_str value = jm_str_of(directive->value);

    if (value.n && !jm_is_digit(value.p[0]) && strncasecmp(value.p, "after", 5) != 0 &&
        strncasecmp(value.p, "singleton", 9) != 0 && strncasecmp(value.p, "expand", 6) != 0)
        jm_directive_refuse(script, directive,
                            "it takes singleton, or a type and job ids, such as afterok:17", NULL);
}

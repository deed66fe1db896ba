/* Which findings count: --ignore, and the file's own "# jm-lint disable=RULE" comments. */
#include "finding/finding.h"

JM_DEFINE_RULE(
    SUPPRESSION, "suppression", WARNING, HARMLESS, "A jm-lint comment that switches nothing off",
    "A line '# jm-lint disable=RULE,RULE' covers the attribute or line after it. This one names no "
    "rule, or one that is not broken there.",
    "", "# jm-lint disable=unknown-name\nJobName = \"fit\";",
    "# jm-lint disable=unknown-name\nBeam = \"proton\";")

/* The rules that COMMENT switches off; {0} if it is an ordinary comment. */
static struct jm_str disabled_by(struct jm_str comment)
{
    struct jm_str rest = jm_str_after(comment, 1), word;

    if (comment.p[0] != '#' || !jm_str_word(&rest, &word) || !jm_str_is(word, "jm-lint"))
        return (struct jm_str){0};
    rest = jm_str_trim(rest);
    return jm_str_starts(rest, "disable=") ? jm_str_after(rest, strlen("disable=")) : word;
}

void jm_source_read_comment(struct jm_source *source, struct jm_str comment, const char *end,
                            const char *field)
{
    struct jm_str rules = disabled_by(comment), piece, name;

    while (jm_str_cut(&rules, ',', &piece) && jm_str_word(&piece, &name)) {
        source->suppressions =
            jm_arena_grow(source->arena, source->suppressions, source->suppression_count,
                          sizeof *source->suppressions);
        source->suppressions[source->suppression_count++] =
            (struct jm_suppression){name, end, field};
    }
}

static bool covers(const struct jm_suppression *suppression, const struct jm_finding *finding)
{
    return finding->span.p > suppression->rule.p && finding->span.p < suppression->end &&
           jm_str_is_nocase(suppression->rule, finding->rule->id);
}

/* How many of SOURCE's suppressions stand before AT. */
static size_t count_before(const struct jm_source *source, const char *at)
{
    size_t low = 0, high = source->suppression_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (source->suppressions[middle].rule.p < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The suppressions end in the order in which they begin, so only the nearest can cover FINDING. */
static bool is_suppressed(const struct jm_source *source, const struct jm_finding *finding)
{
    size_t i = count_before(source, finding->span.p);

    while (i-- && finding->span.p < source->suppressions[i].end)
        if (covers(&source->suppressions[i], finding))
            return true;
    return false;
}

bool jm_finding_stops_reading(const struct jm_source *source, const struct jm_finding *finding,
                              const struct jm_list *ignored)
{
    if (finding->effect == JM_UNREADABLE ||
        (source->as_written && finding->effect && finding->severity == JM_ERROR))
        return true;
    if (finding->effect < JM_SUSPECT || jm_list_has(ignored, finding->rule->id))
        return false;
    return !is_suppressed(source, finding);
}

static int by_place(const void *a, const void *b)
{
    const struct jm_finding *first = a, *second = b;

    if (first->span.p != second->span.p)
        return first->span.p < second->span.p ? -1 : 1;
    return strcmp(first->rule->id, second->rule->id);
}

static void sort(struct jm_source *source)
{
    if (source->finding_count > 1)
        qsort(source->findings, source->finding_count, sizeof *source->findings, by_place);
}

/* A finding that is switched off loses its message. */
static void apply_comments(struct jm_source *source, const struct jm_rule *const *rules)
{
    size_t sorted = source->finding_count, first = 0;

    for (size_t s = 0; s < source->suppression_count; s++) {
        const struct jm_suppression *suppression = &source->suppressions[s];
        const struct jm_rule *rule = jm_rule_find(rules, suppression->rule);
        bool is_used = false;

        while (first < sorted && source->findings[first].span.p < suppression->rule.p)
            first++;
        for (size_t i = first; i < sorted && source->findings[i].span.p < suppression->end; i++) {
            if (covers(suppression, &source->findings[i])) {
                source->findings[i].message = NULL;
                is_used = true;
            }
        }
        if (!rule)
            jm_flag(source, JM_RULE_SUPPRESSION, suppression->rule, "there is no rule of this name")
                ->help = "write # jm-lint disable=RULE,RULE; --list-rules shows the names";
        else if (!is_used)
            jm_flag(source, JM_RULE_SUPPRESSION, suppression->rule,
                    "the next statement does not break the rule %s, so this comment has no effect",
                    rule->id);
    }
}

void jm_source_filter(struct jm_source *source, const struct jm_rule *const *rules,
                      const struct jm_list *ignored)
{
    size_t kept = 0;

    sort(source);
    apply_comments(source, rules);
    for (size_t i = 0; i < source->finding_count; i++)
        if (source->findings[i].message && !jm_list_has(ignored, source->findings[i].rule->id))
            source->findings[kept++] = source->findings[i];
    source->finding_count = kept;
    sort(source);
}

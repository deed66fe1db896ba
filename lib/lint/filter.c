#include "lint/filter.h"

static int by_place(const void *a, const void *b)
{
    const struct jm_finding *first = a, *second = b;

    if (first->span.p != second->span.p)
        return first->span.p < second->span.p ? -1 : 1;
    return (int)first->rule - (int)second->rule;
}

static void sort(struct jm_jdl *jdl)
{
    if (jdl->finding_count > 1)
        qsort(jdl->findings, jdl->finding_count, sizeof *jdl->findings, by_place);
}

/* The rules that COMMENT switches off; {0} if it is an ordinary comment. */
static struct jm_str disabled_by(struct jm_str comment)
{
    struct jm_str rest = jm_str_after(comment, 1), word;

    if (comment.p[0] != '#' || !jm_str_word(&rest, &word) || !jm_str_is(word, "jm-lint"))
        return (struct jm_str){0};
    rest = jm_str_trim(rest);
    return jm_str_starts(rest, "disable=") ? jm_str_after(rest, strlen("disable=")) : word;
}

/* Switch RULE off in the sorted FINDINGS that begin before END. Return whether it had any. */
static bool suppress(struct jm_finding *findings, size_t count, const char *end,
                     enum jm_rule_id rule)
{
    bool found = false;

    for (size_t i = 0; i < count && findings[i].span.p < end; i++) {
        if (findings[i].rule == rule) {
            findings[i].message = NULL;
            found = true;
        }
    }
    return found;
}

static void apply_comments(struct jm_jdl *jdl)
{
    size_t sorted = jdl->finding_count, first = 0, next = 0;

    for (size_t i = 0; i < jdl->comment_count; i++) {
        struct jm_str comment = jdl->comments[i], rules = disabled_by(comment), piece, name;
        while (first < sorted && jdl->findings[first].span.p < comment.p)
            first++;
        while (next < jdl->count && jdl->statements[next].end <= comment.p)
            next++;
        const char *end = next < jdl->count ? jdl->statements[next].end : comment.p;
        while (jm_str_cut(&rules, ',', &piece) && jm_str_word(&piece, &name)) {
            enum jm_rule_id rule = jm_rule_find(jm_jdl_brief(jdl, name));
            if (rule == JM_NO_RULE)
                jm_jdl_flag(jdl, JM_RULE_SUPPRESSION, name, "there is no rule of this name")->help =
                    "write # jm-lint disable=RULE,RULE; --list-rules shows the names";
            else if (first == sorted || !suppress(jdl->findings + first, sorted - first, end, rule))
                jm_jdl_flag(jdl, JM_RULE_SUPPRESSION, name, "the next attribute does not break %s",
                            jm_rules[rule].id);
        }
    }
}

void jm_filter_findings(struct jm_jdl *jdl, const bool ignored[JM_RULE_COUNT])
{
    size_t kept = 0;

    sort(jdl);
    apply_comments(jdl);
    for (size_t i = 0; i < jdl->finding_count; i++)
        if (jdl->findings[i].message && !ignored[jdl->findings[i].rule])
            jdl->findings[kept++] = jdl->findings[i];
    jdl->finding_count = kept;
    sort(jdl);
}

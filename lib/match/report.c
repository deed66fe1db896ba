#include "match/result.h"

#include "base/term.h"

enum { RESOURCES_SHOWN = 6 };

void jm_pool_write_heading(struct jm_buf *buf, const struct jm_pool *pool, bool color)
{
    size_t count = 0;

    for (size_t i = 0; i < pool->count; i++)
        count += pool->resources[i].chosen;
    jm_buf_puts(buf, jm_color_code(JM_DIM, color));
    jm_buf_printf(buf, "%s, ", pool->system);
    jm_buf_visible(buf, jm_str_of(pool->origin));
    jm_buf_printf(buf, ": %zu %s%s%s\n", count, pool->type->noun, jm_plural(count),
                  jm_color_code(JM_PLAIN, color));
}

void jm_verdicts_write(struct jm_buf *buf, const int64_t counts[JM_VERDICTS])
{
    int64_t all = counts[JM_FITS] + counts[JM_NOWHERE] + counts[JM_NOT_QUEUED];

    jm_buf_printf(
        buf, "%" PRId64 " job%s: %" PRId64 " fit, %" PRId64 " nowhere, %" PRId64 " refused\n", all,
        jm_plural((size_t)all), counts[JM_FITS], counts[JM_NOWHERE], counts[JM_NOT_QUEUED]);
}

const char *jm_result_reason(const struct jm_match_result *result)
{
    struct jm_list reasons = {0};

    if (result->verdict != JM_NOWHERE)
        return result->need.refusal;
    for (size_t i = 0; i < result->blocker_count && result->blockers[i].decisive; i++)
        jm_list_add(&reasons, result->arena,
                    jm_arena_printf(result->arena, "%s (%s)",
                                    jm_criteria[result->blockers[i].check].name,
                                    result->blockers[i].text));
    return jm_list_join(&reasons, result->arena, ", ");
}

static void write_resources(struct jm_buf *buf, const struct jm_match_result *result)
{
    size_t count = result->resources.count,
           shown = count > RESOURCES_SHOWN ? RESOURCES_SHOWN - 1 : count;

    for (size_t i = 0; i < shown; i++) {
        jm_buf_puts(buf, "  ");
        jm_buf_visible(buf, jm_str_of(result->resources.items[i]));
        jm_buf_putc(buf, '\n');
    }
    if (shown < count)
        jm_buf_printf(buf, "  and %zu more, which --explain shows\n", count - shown);
}

static void write_blockers(struct jm_buf *buf, const struct jm_match_result *result, bool color)
{
    const struct jm_blocker *end = result->blockers + result->blocker_count;
    struct jm_list others = {0};
    size_t width = 0, all = result->considered;

    for (const struct jm_blocker *b = result->blockers; b < end && b->decisive; b++)
        width = JM_MAX(width, strlen(jm_criteria[b->check].name));
    for (const struct jm_blocker *b = result->blockers; b < end; b++) {
        const char *name = jm_criteria[b->check].name;
        if (!b->decisive) {
            jm_list_add(&others, result->arena,
                        jm_arena_printf(result->arena, "%s %zu", name, b->stops));
            continue;
        }
        jm_buf_puts(buf, "  ");
        jm_buf_colored(buf, name, JM_BOLD, color);
        jm_buf_repeat(buf, " ", width + 2 - strlen(name));
        jm_buf_wrapped(buf,
                       b->stops == all ? b->text
                                       : jm_arena_printf(result->arena, "stops %zu of %zu: %s",
                                                         b->stops, all, b->text),
                       width + 4);
    }
    if (others.count) {
        jm_buf_puts(buf, "  ");
        jm_buf_wrapped(buf,
                       jm_arena_printf(result->arena, "(%ss that other checks stop: %s)",
                                       result->pool->type->noun,
                                       jm_list_join(&others, result->arena, ", ")),
                       2);
    }
}

static void write_advice(struct jm_buf *buf, const struct jm_match_result *result, bool color)
{
    for (const struct jm_advice *advice = result->advice; advice; advice = advice->next) {
        bool first = advice == result->advice;
        const char *lead =
            first ? "Ask the administrator to set:" : "Or ask the administrator to set:";

        if (advice->to_job)
            lead = jm_arena_printf(result->arena, "%s fit %s%s:", first ? "To" : "Or, to",
                                   advice->resource, advice->how);
        jm_advice_write(buf, advice, lead, color);
    }
}

void jm_warnings_write(struct jm_buf *buf, const struct jm_list *warnings, bool color)
{
    for (size_t i = 0; i < warnings->count; i++) {
        jm_buf_puts(buf, "  ");
        jm_buf_colored(buf, "warning:", JM_YELLOW, color);
        jm_buf_putc(buf, ' ');
        jm_buf_wrapped(buf, warnings->items[i], strlen("  warning: "));
    }
}

void jm_result_write_causes(struct jm_buf *buf, const struct jm_match_result *result, bool color)
{
    write_blockers(buf, result, color);
    write_advice(buf, result, color);
    jm_warnings_write(buf, &result->warnings, color);
}

void jm_result_write_text(struct jm_buf *buf, struct jm_match_result *result, bool explain,
                          bool color)
{
    const struct jm_pool *pool = result->pool;

    if (result->verdict == JM_NOT_QUEUED) {
        jm_buf_colored(buf, "refused", JM_RED, color);
        jm_buf_puts(buf, "\n  ");
        jm_buf_wrapped(buf, result->need.refusal, 2);
        return;
    }
    jm_buf_colored(buf, result->verdict == JM_FITS ? "fits" : "fits nowhere",
                   result->verdict == JM_FITS ? JM_GREEN : JM_RED, color);
    if (result->verdict == JM_FITS)
        jm_buf_printf(buf, " %zu of %zu %s%s", result->resources.count, pool->count,
                      pool->type->noun, jm_plural(pool->count));
    jm_buf_putc(buf, '\n');
    if (explain)
        jm_result_write_table(buf, result, color);
    else
        write_resources(buf, result);
    if (explain && (result->blocker_count || result->warnings.count))
        jm_buf_putc(buf, '\n');
    jm_result_write_causes(buf, result, color);
}

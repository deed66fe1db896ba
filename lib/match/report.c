#include "match/report.h"

#include "base/term.h"
#include "match/words.h"

enum { RESOURCES_SHOWN = 6 };

void jm_pool_write_heading(struct jm_buf *buf, const struct jm_pool *pool, bool color)
{
    const struct jm_dirac *version = pool->grid ? &pool->grid->version : NULL;
    size_t count = 0;

    for (size_t i = 0; i < pool->count; i++)
        count += pool->resources[i].chosen;
    jm_buf_puts(buf, jm_color_code(JM_DIM, color));
    if (!version)
        jm_buf_puts(buf, "Slurm, ");
    else if (!version->major)
        jm_buf_puts(buf, "DIRAC 9 (assumed), ");
    else
        jm_buf_printf(buf, "DIRAC %d%s, ", version->major,
                      version->memory != version->major ? " (memory as in 8)" : "");
    jm_buf_visible(buf, jm_str_of(pool->origin));
    jm_buf_printf(buf, ": %zu %s%s%s\n", count, pool->type->noun, jm_plural(count),
                  jm_color_code(JM_PLAIN, color));
}

void jm_verdicts_write(struct jm_buf *buf, const int64_t counts[JM_VERDICTS])
{
    int64_t all = counts[JM_FITS] + counts[JM_NOWHERE] + counts[JM_REFUSED];

    jm_buf_printf(
        buf, "%" PRId64 " job%s: %" PRId64 " fit, %" PRId64 " nowhere, %" PRId64 " refused\n", all,
        jm_plural((size_t)all), counts[JM_FITS], counts[JM_NOWHERE], counts[JM_REFUSED]);
}

const char *jm_fate_reason(const struct jm_fate *fate)
{
    struct jm_list reasons = {0};

    if (fate->verdict != JM_NOWHERE)
        return fate->need.refusal;
    for (size_t i = 0; i < fate->blocker_count && fate->blockers[i].decisive; i++)
        jm_list_add(&reasons, fate->arena,
                    jm_arena_printf(fate->arena, "%s (%s)", jm_checks[fate->blockers[i].check].name,
                                    fate->blockers[i].text));
    return jm_list_join(&reasons, fate->arena, ", ");
}

static void write_resources(struct jm_buf *buf, const struct jm_fate *fate)
{
    size_t count = fate->resources.count,
           shown = count > RESOURCES_SHOWN ? RESOURCES_SHOWN - 1 : count;

    for (size_t i = 0; i < shown; i++) {
        jm_buf_puts(buf, "  ");
        jm_buf_visible(buf, jm_str_of(fate->resources.items[i]));
        jm_buf_putc(buf, '\n');
    }
    if (shown < count)
        jm_buf_printf(buf, "  and %zu more, which --explain shows\n", count - shown);
}

static void write_blockers(struct jm_buf *buf, const struct jm_fate *fate, bool color)
{
    const struct jm_blocker *end = fate->blockers + fate->blocker_count;
    struct jm_list others = {0};
    size_t width = 0, all = fate->pool->count;

    for (const struct jm_blocker *b = fate->blockers; b < end && b->decisive; b++)
        width = JM_MAX(width, strlen(jm_checks[b->check].name));
    for (const struct jm_blocker *b = fate->blockers; b < end; b++) {
        const char *name = jm_checks[b->check].name;
        if (!b->decisive) {
            jm_list_add(&others, fate->arena,
                        jm_arena_printf(fate->arena, "%s %zu", name, b->stops));
            continue;
        }
        jm_buf_puts(buf, "  ");
        jm_buf_colored(buf, name, JM_BOLD, color);
        jm_buf_repeat(buf, " ", width + 2 - strlen(name));
        jm_buf_wrapped(buf,
                       b->stops == all ? b->text
                                       : jm_arena_printf(fate->arena, "stops %zu of %zu: %s",
                                                         b->stops, all, b->text),
                       width + 4);
    }
    if (others.count) {
        jm_buf_puts(buf, "  ");
        jm_buf_wrapped(buf,
                       jm_arena_printf(fate->arena, "(%ss that other checks stop: %s)",
                                       fate->pool->type->noun,
                                       jm_list_join(&others, fate->arena, ", ")),
                       2);
    }
}

static void write_advice(struct jm_buf *buf, const struct jm_fate *fate, bool color)
{
    for (const struct jm_advice *advice = fate->advice; advice; advice = advice->next) {
        bool first = advice == fate->advice;
        bool in_jdl =
            fate->pool->grid && advice->count && strcmp(advice->changes[0].name, "OwnerGroup") != 0;
        const char *lead =
            advice->to_job ? jm_arena_printf(fate->arena, "%s fit %s%s:", first ? "To" : "Or, to",
                                             advice->resource,
                                             in_jdl             ? ", change the JDL"
                                             : fate->pool->grid ? ""
                                                                : ", give")
            : first        ? "Ask the administrator to set:"
                           : "Or ask the administrator to set:";
        jm_advice_write(buf, advice, lead, color);
    }
}

void jm_fate_write_text(struct jm_buf *buf, struct jm_fate *fate, bool explain, bool color)
{
    const struct jm_pool *pool = fate->pool;

    if (fate->verdict == JM_REFUSED) {
        jm_buf_colored(buf, "refused", JM_RED, color);
        jm_buf_puts(buf, "\n  ");
        jm_buf_wrapped(buf, fate->need.refusal, 2);
        return;
    }
    jm_buf_colored(buf, fate->verdict == JM_FITS ? "fits" : "fits nowhere",
                   fate->verdict == JM_FITS ? JM_GREEN : JM_RED, color);
    if (fate->verdict == JM_FITS)
        jm_buf_printf(buf, " %zu of %zu %s%s", fate->resources.count, pool->count, pool->type->noun,
                      jm_plural(pool->count));
    jm_buf_putc(buf, '\n');
    if (explain)
        jm_fate_write_table(buf, fate, color);
    else
        write_resources(buf, fate);
    if (explain && (fate->blocker_count || fate->warnings.count))
        jm_buf_putc(buf, '\n');
    write_blockers(buf, fate, color);
    write_advice(buf, fate, color);
    for (size_t i = 0; i < fate->warnings.count; i++) {
        jm_buf_puts(buf, "  ");
        jm_buf_colored(buf, "warning:", JM_YELLOW, color);
        jm_buf_putc(buf, ' ');
        jm_buf_wrapped(buf, fate->warnings.items[i], strlen("  warning: "));
    }
}

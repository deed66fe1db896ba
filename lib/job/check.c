#include "job/check.h"

enum { NAMES_SHOWN = 12 };

struct jm_finding *jm_check_flag(struct jm_check *check, const struct jm_rule *rule,
                                 const char *field, const char *item, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct jm_finding *finding = jm_vflag(&check->found, rule, (struct jm_str){0}, format, args);
    va_end(args);
    finding->field = field;
    finding->item = item;
    return finding;
}

void jm_check_suggest(struct jm_check *check, struct jm_finding *finding,
                      const struct jm_list *names)
{
    struct jm_arena *arena = check->found.arena;

    /* The search is slow, and nobody would see its result. */
    if (check->found.finding_count > JM_MAX_MESSAGES)
        return;
    const char *all = names->count ? jm_list_brief(names, arena, NAMES_SHOWN) : "none";

    finding->guess = jm_list_nearest(names, finding->item);
    if (!finding->guess)
        finding->help = jm_arena_printf(arena, "it has %s", all);
    else if (names->count <= NAMES_SHOWN)
        finding->help = jm_arena_printf(arena, "did you mean %s? It has %s", finding->guess, all);
    else
        finding->help = jm_arena_printf(arena, "did you mean %s?", finding->guess);
}

bool jm_check_stops(const struct jm_check *check, const struct jm_finding *finding)
{
    if (finding->severity != JM_ERROR || finding->effect < check->least)
        return false;
    if (check->job->literal)
        return finding->effect >= JM_REFUSED;
    return finding->effect == JM_UNREADABLE ||
           !jm_job_lifts(check->job, finding->field, finding->rule->id);
}

const char *jm_check_refusal(const struct jm_check *check)
{
    for (size_t i = 0; i < check->found.finding_count; i++)
        if (jm_check_stops(check, &check->found.findings[i]))
            return jm_finding_sentence(&check->found.findings[i], check->found.arena);
    return NULL;
}

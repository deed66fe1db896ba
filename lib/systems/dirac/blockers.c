/* What DIRAC's own rules add to the sentence about a check that stops a job. */
#include "match/result.h"
#include "systems/dirac/pool.h"

static void add_time(struct jm_buf *text, const struct jm_match_result *result,
                     const struct jm_offer *best)
{
    const struct jm_requirements *asked = result->need.native;
    int64_t work = best->of[JM_CHECK_TIME].amount;
    const char *needed = jm_words_of_work(best, asked->cpu_time, result->arena);
    const char *offered = jm_words_of_work(best, work, result->arena);

    if (needed)
        jm_buf_printf(text, ". At its power of %.3g, that is %s against %s%s", best->power, needed,
                      strcmp(needed, offered) == 0 ? "just under " : "", offered);
    if (asked->work <= work)
        jm_buf_printf(
            text, ". The job's own %" PRId64 " would fit, but DIRAC rounds it up to a CPU segment",
            asked->work);
}

/* DIRAC takes a job with a CE or tag that the grid has never heard of, and lets it wait. */
static void add_likely_name(struct jm_buf *text, const struct jm_list *names,
                            const struct jm_list *known)
{
    for (size_t i = 0; i < JM_MIN(names->count, JM_NAMES_SHOWN); i++) {
        const char *name = names->items[i];
        const char *meant = jm_list_has_nocase(known, name) ? NULL : jm_list_nearest(known, name);
        if (meant) {
            jm_buf_printf(text, ". The grid has no '%s'; did you mean '%s'?", name, meant);
            return;
        }
    }
}

void jm_dirac_explain_blocker(const struct jm_match_result *result,
                              const struct jm_blocker *blocker, struct jm_buf *text)
{
    enum jm_criterion check = blocker->check;
    const struct jm_terms *needed = &result->need.of[check];
    const struct jm_grid *grid = jm_pool_grid(result->pool);

    if (check == JM_CHECK_TIME)
        add_time(text, result, blocker->best);
    else if (check == JM_CHECK_CE || check == JM_CHECK_TAGS)
        add_likely_name(text, &needed->names, check == JM_CHECK_CE ? &grid->ces : &grid->tags);
    else if (jm_criteria[check].kind == JM_ENOUGH && needed->names.count &&
             needed->amount <= blocker->best->of[check].amount)
        jm_buf_printf(text, ", but DIRAC matches only from 2 to %d %s, in jobs and %ss alike",
                      JM_MOST_TAGGED, check == JM_CHECK_MEMORY ? "GB" : "cores",
                      result->pool->type->noun);
}
